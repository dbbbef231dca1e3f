// Whether a call's variadic arguments are what its literal format takes.
import type { Ast } from "../../clang/ast";
import type { Field, Type } from "../../clang/declarations";
import { Kind, type NodeId } from "../../clang/nodes";
import type { Wording } from "../../findings/finding";
import { missingArguments, wrongArgument } from "../../findings/messages";
import type { Forwarding } from "../../infer/argument-lists";
import { argumentNode } from "../../ir/model";
import type { Operand } from "../../library";
import type { CallJudge } from "../sites/call-judge";
import type { KnownFormat } from "../values/format-facts";

const INT: Operand = { kind: "integer", bytes: 4 };

/** Whether the argument is the address of one variable or member. */
function isWhole(ast: Ast, node: NodeId): boolean {
  const place = ast.child(node, 0);
  if (ast.kind(node) !== Kind.AddressOf) return false;
  return ast.kind(place) === Kind.Member
    ? !ast.declaration<Field>(place).record.union
    : ast.kind(place) === Kind.Name;
}

/** "harmful" if the call would access memory wrongly. */
function compare(operand: Operand, given: Type, whole: boolean): "fits" | "differs" | "harmful" {
  const isWord = given.shape === "pointer" || (given.shape === "integer" && given.size === 8);
  switch (operand.kind) {
    case "integer":
      return (operand.bytes === 8 ? isWord : given.shape === "integer" && given.size <= 4)
        ? "fits"
        : "differs";
    case "real":
      return given.shape === "float" && given.size === operand.bytes ? "fits" : "differs";
    case "address":
      return isWord ? "fits" : "differs";
  }
  if (given.shape !== "pointer") return isWord ? "differs" : "harmful";
  const { shape, size } = given.inner;
  if (shape !== "integer" && shape !== "float" && shape !== "bool") return "fits";
  if (operand.kind === "string") return size === operand.unit ? "fits" : "differs";
  return whole && size < operand.bytes ? "harmful" : "fits";
}

/** Finds the arguments from `first` on that do not fit the format, and returns whether all do. */
export function matchFormat(
  judge: CallJudge,
  format: KnownFormat,
  first: number,
  wrapper?: Forwarding,
): boolean {
  const { values, call } = judge;
  const { ast } = values;
  let fits = true;
  const mismatch = (wording: Wording, harmful: boolean, argument: number): void => {
    const doubt = harmful ? "lossy-summary" : "may-be-intended";
    fits = false;
    if (harmful && wrapper?.always !== false) {
      const fault = judge.overrun(wording);
      judge.add({ kind: "doomed", facet: "spatial", argument, fault, guarded: !wrapper });
    } else judge.faults.add(call, "spatial", { ...wording, id: "format-mismatch" }, doubt);
  };

  const passed = call.args.length - first;
  if (format.argumentCount > passed) {
    mismatch(missingArguments(call, format.argumentCount, passed, wrapper?.call), true, first - 1);
    return false;
  }
  for (const { text, width, precision, argument, operand } of format.conversions) {
    const taken = [width, precision].flatMap((amount): [number, Operand][] =>
      typeof amount === "object" ? [[amount.argument, INT]] : [],
    );
    if (argument !== undefined && operand) taken.push([argument, operand]);
    for (const [index, wanted] of taken) {
      const node = argumentNode(ast, call, first + index);
      const verdict = compare(wanted, ast.type(node), isWhole(ast, node));
      if (verdict === "fits") continue;
      mismatch(
        wrongArgument(ast, call, text, wanted, node, wrapper?.call),
        verdict === "harmful",
        first + index,
      );
    }
  }
  return fits;
}
