// The sizes and string lengths in a library function's contract, on the current path.

import { Operator } from "../../clang/nodes";
import type { Contract, LibraryTerm, Parameter } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Instruction, Is } from "../ir/code";
import { Sort } from "../ir/summary";
import type { PathState } from "../paths/state";
import { addSums, constantSum, extentOf, leastOf, offsetSum, termSum } from "../paths/sums";
import { POINTER_BYTES, type Term } from "../paths/terms";
import { calleeName } from "../resolve/program";
import type { CallSite } from "./call-site";
import type { Machine } from "./machine";

const SIZE_TYPE = 64;
const OPERATORS: Partial<Record<LibraryTerm["kind"], Operator>> = {
  add: Operator.Add,
  subtract: Operator.Subtract,
  multiply: Operator.Multiply,
};

/** The term's value before the call has changed anything, if it has one that we follow. */
export function contractValue(
  state: PathState,
  args: readonly Term[],
  contract: Contract,
  size: LibraryTerm | undefined,
): Term | undefined {
  const { terms, memory, path } = state;
  if (size?.kind === "constant") return terms.constant(size.value);
  if (size?.kind === "argument") return args[size.index];
  if (size?.kind === "length")
    return memory.lengthAfter(path.history.writes, args[size.index], contract.parameters[size.index].unit);
  if (!size || !("left" in size)) return undefined;
  const [left, right] = [size.left, size.right].map((each) => contractValue(state, args, contract, each));
  if (!left || !right) return undefined;
  const operator = OPERATORS[size.kind];
  if (size.kind !== "min")
    return operator === undefined ? undefined : terms.arithmetic(operator, left, right, SIZE_TYPE);
  const [a, b] = [termSum(left), termSum(right)];
  return leastOf(addSums(b, a, -1)) >= 0 ? left : leastOf(addSums(a, b, -1)) >= 0 ? right : undefined;
}

/** An allocator that we cannot see into is taken, by its name, to return what its integer arguments ask for. */
export function guessExtent({ path, terms, values }: PathState, at: Instruction): void {
  const result = path.values[at.index];
  if (result?.sort !== Sort.Opaque || !at.is(Is.Pointer)) return;
  const [, kind] = /(m|c)alloc$/i.exec(calleeName(at)) ?? [];
  const sizes = kind ? at.args.filter((each) => !each.mayPoint).map((each) => values.of(each)) : [];
  if (sizes.length !== (kind?.toLowerCase() === "m" ? 1 : 2)) return;
  // A small constant is more likely a count of pages or nodes.
  if (sizes.length === 1 && sizes[0].sort === Sort.Constant && sizes[0].n < POINTER_BYTES) return;
  result.born = { at: at.index };
  path.edit(result).extent = sizes.reduce((a, b) => terms.arithmetic(Operator.Multiply, a, b, SIZE_TYPE));
}

/** Programs give `snprintf` a generous limit on purpose, so only the strings whose lengths are known count. */
function leastPrinted(
  { memory, path }: Machine,
  { at, args }: Pick<CallSite, "at" | "args">,
  { parameters }: Contract,
  unit: number,
): number {
  const lengths = args
    .filter((_, index) => index >= parameters.length && at.args[index].mayPoint)
    .map((text) => memory.lengthAfter(path.history.writes, text, unit));
  return unit * lengths.reduce((sum, { sort, n }) => sum + (sort === Sort.Constant ? n : 0), 1);
}

export function checkLibraryBounds(
  machine: Machine,
  { at, args, chosen }: CallSite,
  contract: Contract,
  { bytes, stops, access, unit }: Parameter,
  argument: number,
): void {
  const pointer = args[argument];
  const { root } = pointer;
  if (!bytes || chosen || !(root.inherited || extentOf(root))) return;
  const size = contractValue(machine, args, contract, bytes);
  // A call may not fill its capacity, but one that is a constant was meant to be the buffer's size.
  const isCapacity =
    access === "write" && bytes.kind !== "constant" && (stops === "output" || stops === "kernel");
  if (!size || (stops && !(isCapacity && size.sort === Sort.Constant && size.n < LIMITS.capacity))) return;
  const start = offsetSum(pointer);
  const stored =
    stops && contract.format
      ? constantSum(Math.min(size.n, leastPrinted(machine, { at, args }, contract, unit)))
      : termSum(size);
  machine.judge.bounds.check({ at, argument, root, start, end: addSums(start, stored), guards: [] });
}
