// Arguments of which only the call itself, or a guard that is made for it, can tell how much is touched.
import { type Contract, requestOperand } from "../../library";
import type { Amount } from "../domains/pointers";
import { computedTerm } from "../domains/terms";
import { isCertain } from "../judgements";
import { judgeRange } from "../sites/bounds";
import type { CallJudge } from "../sites/call-judge";
import { constantAmount } from "../values/amounts";

/** `most` is an upper bound of the bytes, if there is one. */
export function judgeUnmeasured(judge: CallJudge, argument: number, most?: Amount): void {
  const pointer = judge.pointer(argument);
  const proof = most && judgeRange(judge.values, pointer, most.form).proof;
  if (pointer.isNull) judge.prove(argument, "spatial");
  else judge.add({ kind: "unmeasured", argument, proof, live: judge.isLive(argument) });
}

export function judgeKernelAccess(judge: CallJudge, argument: number, most: Amount): void {
  const pointer = judge.pointer(argument);
  const range = judgeRange(judge.values, pointer, most.form);
  if (pointer.isNull || most.form.highest <= 0n || isCertain(range.proof))
    judge.touches(argument, most, undefined, true);
  else judge.add({ kind: "kernel", argument, range, live: judge.isLive(argument), capacity: most.term });
}

/** Returns the argument that the request accounts for, if any. */
function judgeRequest(judge: CallJudge, name: string, request: number): number | undefined {
  const { values, call } = judge;
  const number = values.integer(call.args[request]).knownValue;
  const operand = number === undefined ? undefined : requestOperand(name, Number(BigInt.asUintN(32, number)));
  const argument = operand?.argument ?? request + 1;
  const type = call.args.at(argument)?.type;
  const given = judge.term(request);
  if (operand && type?.shape === "pointer")
    judgeKernelAccess(judge, argument, constantAmount(BigInt(operand.bytes)));
  else if (
    type?.shape === "pointer"
      ? name === "ioctl" && number === undefined
      : operand && type?.shape === "integer" && type.size === 8
  ) {
    // The pointer is passed as a number, or the request is not known before the call.
    const capacity = operand
      ? constantAmount(BigInt(operand.bytes)).term
      : given && computedTerm("request_size", given);
    judge.add({ kind: "kernel", argument, range: { reason: "unknown-extent" }, live: false, capacity });
  }
  return operand?.argument;
}

/** The variadic arguments of a function that has no format. */
export function judgeVariadic(judge: CallJudge, { name, request, parameters }: Contract): void {
  const known = request === undefined ? undefined : judgeRequest(judge, name, request);
  judge.call.args.forEach(({ type }, argument) => {
    const isData = type.shape === "pointer" && type.inner.shape !== "function";
    if (argument >= parameters.length && argument !== known && isData) judgeUnmeasured(judge, argument);
  });
}
