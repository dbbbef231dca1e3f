// A guard holds an access to the object of its root, but a pointer that leaves its function becomes a root
// itself. So it is tested where it is made, if its use is all but certain. An end pointer never is.
import { Kind, NO_NODE, Operator } from "../../clang/nodes";
import { type IrFunction, Op, type Site, type Value } from "../../ir/model";
import { type CheckTerm, integerTerm, offsetTerm, valueTerm } from "../domains/terms";
import type { Judgement } from "../judgements";
import type { Values } from "../values/values";
import { NULL_PAGES } from "./accesses";
import type { CallJudge } from "./call-judge";

const ALWAYS = integerTerm(1);

/** Whether the pointer may be far from what it was computed from, or from the dead pages if that is null. */
export function isComputed(values: Values, pointer: Value): boolean {
  if (pointer.type.shape !== "pointer") return false;
  let step = pointer;
  while (step.op === Op.Field) step = step.a as Value;
  return step.op === Op.Element || step.op === Op.Phi || values.pointer(pointer).offset.lowest >= NULL_PAGES;
}

/** `return &items[index]`, as an accessor does. */
export function judgeReturnedElement(values: Values, { instruction, node }: Site): Judgement[] {
  const { ast } = values;
  if (!instruction.a || ast.kind(node) !== Kind.Return || !isComputed(values, instruction.a)) return [];
  const at = ast.withoutCasts(ast.child(node, 0));
  let place = ast.kind(at) === Kind.AddressOf || ast.kind(at) === Kind.Decay ? ast.child(at, 0) : NO_NODE;
  while (place !== NO_NODE && ast.kind(place) === Kind.Member) place = ast.child(place, 0);
  if (place === NO_NODE || ast.kind(place) !== Kind.Subscript) return [];
  const index = ast.withoutCasts(ast.child(place, 1));
  // `&items[-first]` is a biased base.
  if (ast.kind(index) === Kind.Unary && ast.operator(index) === Operator.Negate) return [];
  return [{ kind: "handed-on", pointer: valueTerm(at), when: ALWAYS, at }];
}

function handOn(judge: CallJudge, argument: number, when: CheckTerm | undefined, offset = 0n): void {
  if (!isComputed(judge.values, judge.call.args[argument])) return;
  const pointer = judge.term(argument);
  judge.add({ kind: "handed-on", pointer: pointer && offsetTerm(pointer, offset), when });
}

/** A byte that the callee is certain to access is tested, since the argument itself may be a biased base. */
export function judgeAccessedArguments(judge: CallJudge, callee: IrFunction): void {
  const offsets = new Map<number, bigint>();
  const { requirements } = judge.values.subject.inference;
  for (const { parameter, bytes, string, when } of requirements.of(callee)) {
    const argument = Number(parameter.constant);
    if (when || offsets.has(argument)) continue;
    if (string) offsets.set(argument, 0n);
    else if (bytes && !bytes.variable) offsets.set(argument, bytes.constant - 1n);
  }
  for (const [argument, offset] of offsets) handOn(judge, argument, ALWAYS, offset);
}

/** What the library reaches by a scan or by its output. A buffer of known length has an ordinary guard. */
export function judgeLibraryPointers(
  judge: CallJudge,
  judgements: readonly Judgement[] = [...judge.judgements],
): void {
  for (const judgement of judgements) {
    if (judgement.kind === "string") handOn(judge, judgement.argument, judgement.limit);
    else if (judgement.kind === "output") handOn(judge, judgement.argument, judgement.capacity);
    else if (judgement.kind === "printf") {
      if (judgement.destination) handOn(judge, 0, judgement.destination.capacity);
      judgeLibraryPointers(judge, judgement.operands);
    }
  }
}
