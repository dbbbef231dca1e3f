// Lives that the library begins or ends in ways that a contract does not spell: mappings, line buffers and paths.

import type { Contract } from "../../library";
import type { Instruction } from "../ir/code";
import { ANY, between, NOT_ZERO, singleton } from "../ir/ranges";
import { End, Sort } from "../ir/summary";
import { isNullTerm } from "../paths/conditions";
import { Guessed } from "../paths/path";
import { MAPPING, type Term } from "../paths/terms";
import type { CallSite } from "./call-site";
import type { Machine } from "./machine";

export function endFor({ path }: Machine, at: Instruction, object: Term, end: End): void {
  path.end(object, { end, origin: { at: at.index }, at, settled: true, doubts: ["lossy-summary"] });
}

/** Only a mapping that is unmapped whole is gone, and one that is mapped over is back. */
function changeMapping(machine: Machine, { at, args: [address, length] }: CallSite, maps: boolean): void {
  const { path, values } = machine;
  const isMapping = address.sort === Sort.Fresh && address.name === MAPPING;
  if (!maps && isMapping && address.facts.extent === length) endFor(machine, at, address, End.Freed);
  if (maps && address.root.name === MAPPING) path.edit(address.root).lifeEnd = undefined;
  if (!maps || !isNullTerm(address)) return;
  const mapping = path.define(at, values.newObject(Sort.Fresh, { at: at.index }, MAPPING));
  values.setExtent(mapping, length);
  path.lose(mapping);
}

/** `dirname` returns its argument, cut short, unless that has no slash. */
function nameDirectory({ path, terms, forks }: Machine, { at, args }: CallSite): boolean {
  return forks.choose(
    [terms.inside(args[0]), terms.opaque()].map((result) => () => {
      path.guess(Guessed.Input, at, 0, [], false);
      return path.narrow(path.define(at, result), NOT_ZERO);
    }),
  );
}

/** After the call's own effects. False if the path ends. */
export function followLives(machine: Machine, call: CallSite, { name }: Contract): boolean {
  if (name === "mmap" || name === "munmap") changeMapping(machine, call, name === "mmap");
  return name !== "dirname" || nameDirectory(machine, call);
}

/** `getline` may move the buffer whenever it reads a line, and at the end of the input leaves it where it is. */
export function replaceBuffer(machine: Machine, at: Instruction, buffer: Term): boolean {
  const { path, values, coverage, forks } = machine;
  const result = values.of(at);
  const goOn = (read: boolean): boolean => {
    path.guess(Guessed.Input, at, 0, [], false);
    if (read) endFor(machine, at, buffer, End.Reallocated);
    return path.narrow(result, read ? between(1, ANY.high) : singleton(-1)) && coverage.admit(at);
  };
  const inUse = !isNullTerm(buffer) && buffer.sort !== Sort.Unset && !buffer.root.facts.lifeEnd;
  return !inUse || forks.choose([() => goOn(true), () => goOn(false)]);
}
