// The functions that a module exports, and what their types and names say of how they are meant to be called.

import { type Instruction, Opcode } from "../ir/code";
import { STREAM } from "../ir/places";
import type { ParameterInterface } from "../ir/unit";
import type { Body, Program, Routine } from "../resolve/program";

export interface Export {
  readonly routine: Routine;
  /** It sets up an object that its caller provides, or the module itself. */
  readonly opens: boolean;
  /** It may be the last call on an object, and so may leave dead pointers there. */
  readonly closes: boolean;
  /** By parameter: an integer that it never tests, but indexes by. */
  readonly trusts: readonly boolean[];
  /** By parameter: a pointer that it tests for null. */
  readonly optional: readonly boolean[];
}

const OPENS = / (init|initiali[sz]e|setup|open|create|new|make|construct|start|begin) /;
const CLOSES =
  / (free|destroy|destruct|dtor|dispose|deinit|uninit|fini|finish|finali[sz]e|cleanup|shutdown|teardown)/;
/** With a key or an index, these take out one element and leave the object in use. */
const MAY_CLOSE =
  / (close|del|delete|release|drop|unref|put|end|done|exit|stop|term|terminate|unload|final) /;

/** The module's own objects are what pointers to structs point to. */
export function isHandle({ type, bytes }: ParameterInterface): boolean {
  return bytes !== undefined && type !== STREAM;
}

function wordsOf({ declared }: Routine): string {
  return ` ${declared.name.replace(/_|(?<=[a-z\d])(?=[A-Z])/g, " ").toLowerCase()} `;
}

/** What the function does with a number, itself or in the functions that it passes it to. */
function usesOf(program: Program, routine: Routine, position: number, seen = new Set<Routine>()): Opcode[] {
  if (!routine.body || seen.has(routine)) return [];
  seen.add(routine);
  const derived = new Set<Instruction | undefined>();
  return routine.body.instructions.flatMap((each) => {
    const { op, a, b, args, n } = each;
    const isUser = derived.has(a) || derived.has(b) || args.some((argument) => derived.has(argument));
    const carries = op === Opcode.Convert || op === Opcode.Arithmetic || op === Opcode.Phi;
    if (op === Opcode.Parameter ? n === position : isUser && carries) derived.add(each);
    if (!isUser || op !== Opcode.Call) return isUser ? [op] : [];
    const passed = args.findIndex((argument) => derived.has(argument));
    return program.callees(each).targets.flatMap((callee) => usesOf(program, callee, passed, seen));
  });
}

function testsPointer({ op, a, b }: Instruction, position: number): boolean {
  const isTest = op === Opcode.Branch || (op === Opcode.Compare && b?.op === Opcode.Constant);
  return isTest && a?.op === Opcode.Parameter && a.n === position && a.mayPoint;
}

export function exportsOf(program: Program): Export[] {
  const routines = program.defined.flat().filter((each) => each.known && !each.declared.internal);
  const subjectOf = ({ declared }: Routine): string | undefined => declared.parameters.find(isHandle)?.type;
  const isNamedCloser = (routine: Routine): boolean =>
    CLOSES.test(wordsOf(routine)) ||
    (MAY_CLOSE.test(wordsOf(routine)) && routine.declared.parameters.every(isHandle));
  const closed = new Set(routines.filter(isNamedCloser).map(subjectOf));
  return routines.map((routine) => {
    const { parameters } = routine.declared;
    const { instructions } = routine.body as Body;
    const looksFinal =
      parameters.length === Number(subjectOf(routine) !== undefined) &&
      routine.effects.reachesRelease &&
      !instructions.some(({ op, a }) => op === Opcode.Return && a);
    const trusts = parameters.map(({ type }, position) => {
      const uses = type ? [] : usesOf(program, routine, position);
      return uses.includes(Opcode.Index) && !uses.includes(Opcode.Compare);
    });
    return {
      routine,
      opens: OPENS.test(wordsOf(routine)) && !routine.declared.returnsPointer,
      closes: isNamedCloser(routine) || (looksFinal && !closed.has(subjectOf(routine))),
      trusts,
      optional: parameters.map((_, position) => instructions.some((each) => testsPointer(each, position))),
    };
  });
}
