// A result that may be null, and that is used before anything has tested it. This needs no paths.
//
// Programs often know that a lookup will succeed. So only those count whose answer lies outside the program, and in a
// small program a search for a key that is not a constant.

import type { Contract } from "../../library";
import { type Instruction, Is, Opcode, sourcesOf } from "../ir/code";
import { Flow } from "../ir/flow";
import { type PathFault, Problem } from "../ir/summary";
import type { Body, Program } from "../resolve/program";

/** It opens something, or looks it up by name. */
function asksOutside({ result, parameters }: Contract): boolean {
  if (result.kind !== "pointer" || result.null !== "may" || !parameters[0]?.string) return false;
  return result.origin.kind === "static" || (result.origin.kind === "fresh" && !result.extent);
}

/** It loops, and returns either null or something that it has not allocated. */
function isSearch({ instructions, blocks }: Body): boolean {
  const returns = instructions.filter((each) => each.op === Opcode.Return && each.is(Is.Pointer));
  const sources = returns.flatMap(({ a }) => (a ? sourcesOf(a) : []));
  const loops = blocks.some(({ index, successors }) => successors.some((next) => next <= index));
  return (
    loops && sources.some(({ op }) => op === Opcode.Constant) && !sources.some(({ op }) => op === Opcode.Call)
  );
}

function mayBeNull(call: Instruction, program: Program): boolean {
  const { targets, exact } = program.callees(call);
  if (!exact || !call.is(Is.Pointer) || call.is(Is.Ignored)) return false;
  const [{ contract, known, body }] = targets;
  if (contract) return asksOutside(contract);
  const constantKey = call.args.some(({ op }) => op === Opcode.Constant || op === Opcode.Text);
  return program.isSmallExecutable && known && !constantKey && isSearch(body as Body);
}

export function uncheckedResults(body: Body, program: Program): PathFault[] {
  const flow = new Flow(body, () => false);
  return (body.outline || body.irregular ? [] : body.calls).flatMap((call): PathFault[] => {
    const uses = (each: Instruction): boolean =>
      each.index > call.index && !each.isStep && [each.a, each.b, ...each.args].includes(call);
    const first = mayBeNull(call, program) ? body.instructions.find(uses) : undefined;
    if (!first || first.is(Is.Unsafe) || !flow.unavoidable(first.block, call.block)) return [];
    const argument = first.args.indexOf(call);
    if (first.op !== Opcode.Use && program.contractOf(first)?.parameters[argument]?.null !== "forbidden")
      return [];
    const born = { at: call.index };
    return [{ problem: Problem.Unchecked, doubts: ["may-be-intended"], at: first.index, argument, born }];
  });
}
