// Which functions are worth exploring: only those in which a life ends can have a lifetime bug.

import { allocatesOnStack } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { baseOf, bit, type Instruction, Is, Opcode, Role, sourcesOf } from "../ir/code";
import { Flow } from "../ir/flow";
import { Demand, type FunctionSummary, Sort } from "../ir/summary";
import { MAPPING, POINTER_BYTES } from "../paths/terms";
import { isShared } from "../resolve/effects";
import type { Body, Program, Routine } from "../resolve/program";
import { keepsForGood } from "../resolve/side-effects";

function endsLives({ cases, preconditions, terms }: FunctionSummary, small: boolean): boolean {
  return (
    cases.some(({ releases }) => releases.length > 0) ||
    preconditions.some(
      ({ demand, lossy, guards, term }) =>
        demand === Demand.Release &&
        !lossy &&
        (small || guards.length === 0 || terms[term].sort === Sort.Parameter),
    )
  );
}

/** Whether the call ends a life in a way that a path would follow. Its effects may allow much more. */
export function callEndsLives(call: Instruction, program: Program): boolean {
  for (const { summary, effects, known, contract, promises } of program.callees(call).targets)
    if (!known || contract) {
      if (
        (contract ? effects.reachesRelease : effects.releases !== 0) ||
        contract?.invalidates.length ||
        contract?.name === MAPPING ||
        contract?.parameters.some(({ callback }) => callback?.when === "entry" && callback.arguments[0] >= 0)
      )
        return true;
    } else if (promises.some(Boolean) || (summary && endsLives(summary, program.small))) return true;
  return false;
}

function isOnStack(pointer: Instruction | undefined, program: Program): boolean {
  if (!pointer?.mayPoint) return false;
  return sourcesOf(pointer).some(
    (each) => each.op === Opcode.Local || allocatesOnStack(program.contractOf(each)),
  );
}

/** Whether a pointer to a local may get further than its name does. `left` collects the locals whose scope has ended. */
function spreadsLocal(instruction: Instruction, left: Set<Instruction>, program: Program): boolean {
  const { op, a, b, args } = instruction;
  if (op === Opcode.Phi) return args.some((argument) => isOnStack(argument, program));
  if (op === Opcode.Store || op === Opcode.Return)
    return instruction.is(Is.Pointer) && isOnStack(op === Opcode.Store ? b : a, program);
  if (op === Opcode.Use) return a !== undefined && left.has(baseOf(a));
  if (op === Opcode.Leave) left.add(a as Instruction);
  if (op !== Opcode.Call) return false;
  const listed = program.contractOf(instruction);
  if (listed && args.some((argument, index) => isOnStack(argument, program) && keepsForGood(listed, index)))
    return true;
  if (left.size > 0 && args.some((argument) => left.has(baseOf(argument)))) return true;
  return program.callees(instruction).targets.some(({ known, contract, effects }) => {
    const stored =
      known && effects.stores.length + effects.changes > 0 ? effects.keeps & ~effects.handsOver : 0;
    const spread = (instruction.is(Is.Ignored) ? 0 : effects.returns) | (stored & ~effects.returns);
    return (known || contract) && args.some((each, index) => spread & bit(index) && isOnStack(each, program));
  });
}

/** Whether it may load a pointer from a local that no other code can have set. */
function mayLoadUnset({ instructions }: Body): boolean {
  const loaded = new Set(
    instructions
      .filter((each) => each.op === Opcode.Load && each.is(Is.Pointer) && each.a?.op === Opcode.Local)
      .map(({ a }) => a),
  );
  if (loaded.size > 0)
    for (const { op, a, args } of instructions)
      for (const given of op === Opcode.Clear || op === Opcode.Havoc ? [a] : args) loaded.delete(given);
  return loaded.size > 0;
}

/** Whether it goes on to use a pointer that a callee was to set, whatever that call returns. */
function trustsOutParameter(body: Body, program: Program): boolean {
  const flow = new Flow(body, () => false);
  const isLocal = ({ op, size }: Instruction): boolean => op === Opcode.Local && size === POINTER_BYTES;
  return body.calls.some((call) => {
    if (call.is(Is.Ignored) || !call.args.some(isLocal)) return false;
    const { known, contract } = program.callees(call).targets[0] ?? {};
    const isSet = (pointer: Instruction | undefined): boolean =>
      pointer?.op === Opcode.Load && pointer.mayPoint && call.args.includes(pointer.a as Instruction);
    const uses = (each: Instruction): boolean =>
      each.index > call.index &&
      (each.op === Opcode.Use ? isSet(each.a) : each.args.some(isSet)) &&
      flow.unavoidable(each.block, call.block);
    return (known || contract?.parameters.some(({ out }) => out)) && body.instructions.some(uses);
  });
}

function allocates(call: Instruction, program: Program): boolean {
  return program
    .callees(call)
    .targets.some(({ contract, summary, annotated }) =>
      contract
        ? [contract.result, ...contract.parameters.map(({ out }) => out)].some(
            (value) =>
              value && "origin" in value && (value.origin.kind === "fresh" || value.orElse?.kind === "fresh"),
          )
        : annotated || summary?.terms.some(({ sort }) => sort === Sort.Fresh),
    );
}

export const enum Interest {
  None,
  /** What its callees leave in its locals, or do with its allocations. */
  Lends,
  /** Its locals, its promises or what it returns. */
  Own,
  /** An object's life ends in it, and any callee may then use the object. */
  Releases,
}

/** It needs every function's effects, and the summaries of the callees that end lives. */
export function interestIn(routine: Routine, program: Program): Interest {
  const body = routine.body as Body;
  const { leaks, allocationFailures } = program.options;
  if (body.calls.some((each) => callEndsLives(each, program))) return Interest.Releases;
  if ((leaks || allocationFailures) && body.calls.some((each) => allocates(each, program)))
    return Interest.Lends;
  const left = new Set<Instruction>();
  const risky = (each: Instruction): boolean =>
    each.op === Opcode.UseUnset || (each.role !== Role.Computed && spreadsLocal(each, left, program));
  if (trustsOutParameter(body, program)) return Interest.Lends;
  return routine.annotated || body.instructions.some(risky) || mayLoadUnset(body)
    ? Interest.Own
    : Interest.None;
}

/** Whether an array or an allocation of the function's own gets to where the prover cannot see its size. */
export function spreadsBuffer({ instructions }: Body, program: Program): boolean {
  const isBuffer = (source: Instruction): boolean =>
    source.is(Is.Array) ||
    (source.op === Opcode.Call &&
      source.is(Is.Pointer) &&
      // A pool's allocator returns shared memory too, and is given a size.
      (!isShared(source, program) || source.args.some((each) => !each.is(Is.Pointer))));
  const holds = (pointer: Instruction | undefined): boolean =>
    pointer?.mayPoint === true && sourcesOf(pointer).some(isBuffer);
  if (instructions.some(({ op }) => op === Opcode.Subscript)) return true;
  if (instructions.length > LIMITS.boundsFunction) return false;
  return instructions.some((each) => {
    if (each.op === Opcode.Use) return each.b !== undefined && holds(each.a);
    if (each.op === Opcode.Store) return holds(each.b) && instructions.length < LIMITS.smallFunction;
    if (each.op !== Opcode.Call || !each.args.some(holds)) return false;
    const { known, contract } = program.callees(each).targets[0] ?? {};
    return contract
      ? contract.parameters.some(({ bytes }, index) => bytes && holds(each.args[index]))
      : known;
  });
}
