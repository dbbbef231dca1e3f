// What CodeGen does with no access of the program's to show for it: an array's allocation, and a builtin's work.
import { Flag, NO_NODE } from "../../clang/nodes";
import { onlyUsesAddresses } from "../../ir/intrinsics";
import { calleeOf, type Site } from "../../ir/model";
import { type CheckTerm, integerTerm, productTerm, valueTerm } from "../domains/terms";
import { CERTAIN, type Judgement } from "../judgements";
import type { Values } from "../values/values";
import type { CallJudge } from "./call-judge";

/** No stack is larger, and a negative size counts as a huge one. */
function fitsStack({ ast }: Values, most: bigint, bytes: CheckTerm | undefined): Judgement {
  const limit = 1n << BigInt(Math.min(ast.pointerBits - 1, 47));
  return { kind: "array-size", proof: most <= limit ? CERTAIN : undefined, bytes, limit: integerTerm(limit) };
}

/** A call of `alloca`. */
export function judgeStackBlock(judge: CallJudge): void {
  const { values, call } = judge;
  judge.add(fitsStack(values, values.integer(call.args[0]).highest, judge.term(0)));
}

/** A variable-length array's size must be the product of its lengths, since each bound rests on that. */
export function judgeArraySize(values: Values, { instruction, lengthNodes, size }: Site): Judgement {
  const { ast } = values;
  const most = instruction.args.reduce(
    (bytes, length) => bytes * values.integer(length).highest,
    BigInt(size),
  );
  const nameable = lengthNodes.every((node) =>
    lengthNodes.length > 1 ? values.canSave(node) : node !== NO_NODE && !ast.has(node, Flag.Pinned),
  );
  const bytes = nameable
    ? lengthNodes.reduce((product, node) => productTerm("need", valueTerm(node), product), integerTerm(size))
    : undefined;
  return fitsStack(values, most, bytes);
}

/** A builtin, or a function of the platform, that takes a pointer and has no contract. */
export function judgeBuiltin(judge: CallJudge): void {
  const { call, site } = judge;
  const callee = calleeOf(call);
  const argument = call.args.findIndex(({ type }) => type.shape === "pointer");
  if (argument < 0) return;
  // A literal names something, as in `__builtin_cpu_supports("avx")`.
  const named = call.args.length === 1 && call.args[0].storage?.kind === "text";
  const unlisted = callee?.builtin
    ? !named && !onlyUsesAddresses(callee)
    : judge.values.subject.inference.effects.isSystem(call);
  if (site.expands) judge.add({ kind: "expansion", argument });
  else if (unlisted && !callee?.defined)
    judge.add({ kind: "untested", facet: "spatial", argument, reason: "unknown-callee" });
}
