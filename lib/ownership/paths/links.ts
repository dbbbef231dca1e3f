// Lists and trees. A summary names only their first nodes, so it also names the links that its function follows, and a
// caller follows those through the nodes that it knows.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { baseOf, bit, type Instruction, Opcode } from "../ir/code";
import { includes } from "../ir/ranges";
import { type Link, Sort } from "../ir/summary";
import type { Write } from "./path";
import type { PathState } from "./state";
import { POINTER_BYTES, type Term } from "./terms";

type Known = Pick<PathState, "body" | "flow" | "routine" | "program">;

export const NO_LINKS: readonly Link[] = [];

/** The member of `node` that the value is loaded from. */
function linkFrom(node: Instruction, { op, a, n, place }: Instruction): Link | undefined {
  return op === Opcode.Load && a === node && place ? { offset: n, place: place.key } : undefined;
}

function testsForNull({ op, a }: Instruction, isPointer: (value: Instruction) => boolean): boolean {
  const tested = a?.op === Opcode.Compare && a.b?.op === Opcode.Constant ? a.a : a;
  return op === Opcode.Branch && tested !== undefined && isPointer(tested);
}

/** A loop does `node = node->next`, or `holder = &(*holder)->next`. */
function loopLinks(node: Instruction): readonly Link[] {
  if (node.op === Opcode.Phi) return node.args.flatMap((next) => linkFrom(node, next) ?? []);
  const holder = node.a as Instruction;
  if (holder.op !== Opcode.Phi || node.n !== 0) return NO_LINKS;
  return holder.args.flatMap((next) => {
    const link = next.op === Opcode.Index ? undefined : linkFrom(holder, baseOf(next));
    return link ? { ...link, offset: next.op === Opcode.Offset ? next.n : 0 } : [];
  });
}

/** The function calls itself for members of the parameter. */
function recursiveLinks(
  { body, routine }: Known,
  node: Instruction,
  counts = (_: Instruction): boolean => true,
): readonly Link[] {
  return body.calls.flatMap((call) => {
    const link = call.a?.symbol === routine.name && call.args[node.n] && linkFrom(node, call.args[node.n]);
    return link && counts(call) ? link : [];
  });
}

/** The links along which the function goes on to do to other nodes what it does to this one. */
export function linksOf(known: Known, operand: Instruction): readonly Link[] {
  const node = baseOf(operand);
  if (node.op === Opcode.Parameter) return known.routine.recurses ? recursiveLinks(known, node) : NO_LINKS;
  return node.op === Opcode.Phi || node.op === Opcode.Load ? loopLinks(node) : NO_LINKS;
}

/** Those along which `at` releases every node, since nothing but a null link stops it. */
export function releasedLinks(known: Known, node: Instruction, at: Instruction): readonly Link[] {
  const { body, flow, routine } = known;
  const { blocks, instructions } = body;
  if (node.op === Opcode.Parameter && routine.recurses && routine.alwaysReleased & bit(node.n))
    return recursiveLinks(known, node, (call) => {
      const [before, other] = blocks[call.block].predecessors;
      const isChild = (value: Instruction): boolean => value.place === call.args[node.n].place;
      const isTested = other === undefined && testsForNull(instructions[blocks[before ?? 0].end], isChild);
      const from = isTested ? before : call.block;
      return flow.dominates(from, at.block) || flow.inevitable(from, at.block);
    });
  const links = node.op === Opcode.Phi ? loopLinks(node) : NO_LINKS;
  if (links.length === 0) return links;
  const header = blocks[node.block];
  const members = flow.loopBlocks(header);
  const stays = (block: number): boolean =>
    blocks[block].successors.every((next) => members.has(next)) ||
    testsForNull(instructions[blocks[block].end], (value) => value === node);
  const isWhole = flow.latches(header).every((latch) => flow.dominates(at.block, latch));
  return isWhole && [...members].every(stays) ? links : NO_LINKS;
}

/** What the links led to from the first node, as far as the path has made or visited the nodes on the way. */
export function nodesBehind(
  { memory, program }: Pick<PathState, "memory" | "program">,
  latest: Write | undefined,
  first: Term,
  links: readonly Link[],
): Term[] {
  const nodes = new Set([first]);
  for (const node of nodes) {
    const isKnown = node.root.identified || !includes(node.root.facts.range, 0);
    for (const { offset, place } of isKnown && nodes.size < LIMITS.linkedNodes ? links : NO_LINKS) {
      const next = memory.loadAfter(latest, node, offset, POINTER_BYTES, program.place(place));
      if (next.sort !== Sort.Constant && next.sort !== Sort.Unset) nodes.add(next);
    }
  }
  return [...nodes].slice(1);
}
