// A path's memory is the list of its writes. A load looks back for the last one that may have changed its bytes.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import type { Instruction } from "../ir/code";
import { ANY_BYTES, ANYWHERE, BYTES, type Place, type PlaceSet } from "../ir/places";
import { between, NOT_NEGATIVE } from "../ir/ranges";
import { Change, Sort } from "../ir/summary";
import type { Clobber, Path, Write } from "./path";
import { CARRIER, NEVER, type Term, type Terms } from "./terms";

const WHOLE_OBJECT = 2 ** 40;
const AT_LEAST_ONE = between(1, Number.POSITIVE_INFINITY);

function mayAlias(a: Term, b: Term, time: number): boolean {
  if (a.identified && b.identified) return false;
  if (a.private) return !b.inherited && a.facts.exposedAt <= time;
  return !b.private || (!a.inherited && b.facts.exposedAt <= time);
}

export class PathMemory {
  /** Writes looked at, which count as steps. */
  searched = 0;

  constructor(
    private readonly path: Path,
    private readonly terms: Terms,
    /** What globals hold on entry, if that is the program's start. */
    private readonly initialValues: ReadonlyMap<string, number> | undefined,
  ) {}

  write(
    change: Change,
    address: Term,
    offset: number,
    size: number,
    place: Place,
    at: Instruction,
    value?: Term,
    clobber?: Clobber,
  ): void {
    const { path } = this;
    if (value && place.pointer) path.expose(value);
    const { base } = address;
    const time = path.tick();
    const previous = path.history.writes;
    offset += address.offset;
    path.history.writes = { change, base, offset, size, place, value, clobber, at, time, previous };
  }

  havoc(address: Term, place: Place, at: Instruction, size = 0): void {
    if (address.sort !== Sort.Constant) this.write(Change.Havoc, address, 0, size, place, at);
  }

  clobber(places: PlaceSet, passed: readonly Term[] | undefined, at: Instruction, mild = false): void {
    if (!places.empty)
      this.write(Change.Clobber, this.terms.zero, 0, 0, ANYWHERE, at, undefined, { places, passed, mild });
  }

  private isClobbered({ places, passed, mild }: Clobber, time: number, root: Term, place: Place): boolean {
    const own = root.private;
    if (own && passed && root.facts.exposedAt > time && !passed.includes(root)) return false;
    // A callee may see a local's integers under other types.
    if (mild ? places.names(place) : places.mayChange(place) || (own && passed && !place.pointer))
      return true;
    if (own || mild || this.path.history.ended) this.path.history.assumedUnchanged = true;
    return false;
  }

  /** The last write from `latest` back that may have changed the bytes, or that the search stopped at. */
  private lastChange(
    latest: Write | undefined,
    base: Term,
    offset: number,
    size: number,
    place: Place,
  ): Write | undefined {
    const { root } = base;
    let write = latest;
    for (let left = LIMITS.writesSearched; write && left > 0; write = write.previous, left--) {
      this.searched++;
      if (write.clobber) {
        if (this.isClobbered(write.clobber, write.time, root, place)) break;
      } else if (write.base === base && write.size > 0) {
        if (write.offset < offset + size && offset < write.offset + write.size) break;
      } else if (write.base.root === root) {
        const typed =
          write.change === Change.Store ||
          (write.place.type === BYTES && (write.base !== base || write.offset !== offset));
        if (!typed || place.type === BYTES || write.place.mayChange(place)) break;
        // A store that names no member may be part of a copy made by hand.
        if (write.change === Change.Store && !write.place.name) {
          if (root.sort === Sort.Local) break;
          this.path.history.assumedUnchanged = true;
        }
      } else if (mayAlias(write.base.root, root, write.time) && write.place.mayChange(place)) break;
    }
    return write;
  }

  load(address: Term, displacement: number, size: number, place: Place): Term {
    return this.loadAfter(this.path.history.writes, address, displacement, size, place);
  }

  loadAfter(
    latest: Write | undefined,
    address: Term,
    displacement: number,
    size: number,
    place: Place,
  ): Term {
    const { terms, path } = this;
    const { base, root } = address;
    if (root.sort === Sort.Constant) return terms.opaque();
    const offset = address.offset + displacement;
    const write = this.lastChange(latest, base, offset, size, place);
    if (write?.base === base && write.offset <= offset && offset + size <= write.offset + write.size) {
      if (write.change === Change.Clear) return terms.zero;
      const stored = write.change === Change.Store ? write.value : undefined;
      if (stored && write.size === size && write.place.pointer === place.pointer) return stored;
    }
    const initial = !write && root.sort === Sort.Global ? this.initialValues?.get(root.name) : undefined;
    if (initial !== undefined) {
      // A constructor may have run.
      path.history.assumedUnchanged = true;
      return terms.constant(initial);
    }
    let term: Term;
    if (!write && base.entry && base.depth < LIMITS.entryDepth)
      term = terms.make(Sort.Entry, base, undefined, offset, size);
    else if (!write && place.pointer && isUntouched(root)) term = terms.make(Sort.Unset, root, base, offset);
    // Until the next write the bytes hold one value, whatever it is.
    else term = terms.make(Sort.Opaque, terms.offset(base, offset), undefined, write?.time ?? 0, size);
    term.place ??= place;
    if (place.pointer) path.keepContents(root);
    if (place.counts) path.narrow(term, AT_LEAST_ONE);
    return term;
  }

  /** The characters, of `unit` bytes each, in the string at the pointer. */
  lengthAfter(latest: Write | undefined, pointer: Term, unit: number): Term {
    const { terms, path } = this;
    const { base, root, offset } = pointer;
    if (base.sort === Sort.Text && offset >= 0 && offset < base.size)
      return terms.constant((base.size - offset) / unit - 1);
    // A length is never the ground for an error, so what its search assumes casts no doubt on the path.
    const { assumedUnchanged } = path.history;
    const write = this.lastChange(latest, base, offset, WHOLE_OBJECT, ANY_BYTES);
    const written = write?.base === base ? this.lengthLeftBy(write, offset, unit) : undefined;
    path.history.assumedUnchanged = assumedUnchanged;
    if (written) return written;
    if (!write && pointer.entry && root.inherited) return terms.make(Sort.Length, pointer, undefined, unit);
    const length = terms.make(Sort.Opaque, pointer, undefined, write?.time ?? 0, -unit);
    path.narrow(length, NOT_NEGATIVE);
    return length;
  }

  private lengthLeftBy(write: Write, start: number, unit: number): Term | undefined {
    const { change, base, offset, size, value, previous } = write;
    if (change === Change.String) return offset === start ? value : undefined;
    const ends =
      change === Change.Clear || (change === Change.Store && size === unit && value === this.terms.zero);
    if (!ends) return undefined;
    if (offset <= start) return this.terms.zero;
    const fill = this.lastChange(previous, base, start, offset - start, ANY_BYTES);
    const full =
      fill?.change === Change.Fill &&
      fill.base === base &&
      fill.offset <= start &&
      fill.offset + fill.size >= offset;
    return full ? this.terms.constant((offset - start) / unit) : undefined;
  }

  /** The pointers known to lie in `size` bytes at `from`, as stores to be made at the same offsets elsewhere. */
  pointersIn(from: Term, size: number): Write[] {
    const found: Write[] = [];
    for (const write of this.recent(LIMITS.writesSearched)) {
      const start = write.offset - from.offset;
      if (found.length === LIMITS.copiedPointers || write.base !== from.base || !write.value) continue;
      if (write.place.pointer && start >= 0 && start + write.size <= size && this.stands(write))
        found.push({ ...write, offset: start });
    }
    return found;
  }

  /** Newest first. */
  recent(most: number): Write[] {
    const writes: Write[] = [];
    for (let write = this.path.history.writes; write && writes.length < most; write = write.previous)
      writes.push(write);
    return writes;
  }

  /** The last write that may have changed what this one left, which may be itself. */
  lastOver({ base, offset, size, place }: Write): Write | undefined {
    return this.lastChange(this.path.history.writes, base, offset, size, place);
  }

  storeAll(pointers: readonly Write[], to: Term, at: Instruction): void {
    for (const { offset, size, place, value } of pointers)
      this.write(Change.Store, to, offset, size, place, at, value);
  }

  /** Whether nothing has changed what the write left. */
  stands(write: Write): boolean {
    return this.lastOver(write) === write;
  }
}

function isUntouched({ sort, name, facts }: Term): boolean {
  return sort === Sort.Local && name !== CARRIER && !facts.passed && facts.exposedAt === NEVER;
}
