// What a call needs of an object besides its size and its life: that it can be written, or has been.
import { isConstantVariable, isStore, Op, rootOf, type Value } from "../../ir/model";
import type { CallJudge } from "../sites/call-judge";

/** Whether an instruction can run before the call. It errs towards yes. */
export function mayPrecede({ values, call }: CallJudge, { block, id }: Value): boolean {
  return (
    (block === call.block && id < call.id) || values.subject.earliestAfter[block.index] <= call.block.index
  );
}

/** A program may have made the page writable, and a constant local is writable anyway, so this is no fault. */
export function judgeWritable(judge: CallJudge, argument: number): void {
  if (isConstantVariable(judge.pointer(argument).base.value))
    judge.add({ kind: "untested", facet: "spatial", argument, reason: "inexpressible" });
}

function mayWrite(instruction: Value, object: Value): boolean {
  const { op, a, args, contract } = instruction;
  if (isStore(instruction)) return rootOf(a as Value) === object;
  return (
    op === Op.Call &&
    args.some((each, index) => rootOf(each) === object && contract?.parameters[index]?.access !== "read")
  );
}

/** Without zero-initialisation, a local or a new block holds anything until something writes to it. */
export function judgeInitialised(judge: CallJudge, argument: number): void {
  const { options, origins, body } = judge.values.subject;
  if (options.zeroInit) return;
  const object = judge.pointer(argument).base.value;
  const block = object.contract?.result;
  const isNew =
    block?.kind === "pointer" &&
    block.extent &&
    !block.zeroed &&
    !block.string &&
    !object.contract?.mayRelease;
  if (!isNew && object.storage?.kind !== "local") return;
  const written = body.values.some((each) => mayPrecede(judge, each) && mayWrite(each, object));
  if (!written && !origins.escaped.has(object))
    judge.add({ kind: "untested", facet: "spatial", argument, reason: "no-zero-init" });
}
