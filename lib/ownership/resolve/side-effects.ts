// What a function may do on any path, callees included. These facts err towards "may", unlike a summary's.

import { type Contract, isRelease } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { bit } from "../ir/code";
import {
  ANY_BYTES,
  ANY_POINTER,
  ANY_STRING,
  ANYWHERE,
  EVERY_PLACE,
  namesShared,
  PlaceSet,
  placeKey,
} from "../ir/places";

export const ALL_ARGUMENTS = 2 ** 30 - 1;

/** Stands for every place in a list that grew too long. */
export const ANY_PLACE = placeKey("", ANY_POINTER);

/** The headers whose functions let another thread's or a handler's writes be seen. */
const SYNCHRONISING = /^(pthread|threads|semaphore|ucontext|signal|dlfcn)\.h$/;

export class SideEffects {
  readonly writes = new PlaceSet();
  /** Masks of parameters whose objects it may: fill with bytes, write at all, store, release, hand to unknown code, return. */
  fills = 0;
  changes = 0;
  keeps = 0;
  releases = 0;
  handsOver = 0;
  returns = 0;
  /** The places whose pointees it may release, sorted. */
  released: readonly string[] = [];
  /** The places that may get a parameter, sorted. */
  stores: readonly { position: number; name: string }[] = [];
  /** It may return what is neither null, a parameter nor a new allocation. */
  returnsShared = false;
  /** It may end the program or jump out of it. */
  stops = false;
  /** The function without a body that it may reach, or "" for a function pointer without targets. */
  unknown: string | undefined = undefined;

  /**
   * Some release is known to be within reach, which is what a finding needs. A proof needs the opposite default, that
   * unknown code releases: that is `Effect.Releases` in lib/infer.
   */
  get reachesRelease(): boolean {
    return this.releases !== 0 || this.released.length > 0;
  }

  release(key: string): void {
    if (this.released[0] === ANY_PLACE || this.released.includes(key)) return;
    this.released =
      key === ANY_PLACE || this.released.length === LIMITS.effectPlaces
        ? [ANY_PLACE]
        : [...this.released, key].sort();
  }

  store(position: number, name: string): void {
    if (!namesShared(name) || this.stores.length === LIMITS.effectPlaces) return;
    if (this.stores.some((each) => each.position === position && each.name === name)) return;
    this.stores = [...this.stores, { position, name }].sort(
      (a, b) => a.position - b.position || (a.name < b.name ? -1 : 1),
    );
  }

  inherit(callee: SideEffects): void {
    this.writes.addAll(callee.writes);
    this.unknown ??= callee.unknown;
    this.stops ||= callee.stops;
    for (const key of callee.released) this.release(key);
  }

  /** Grows whenever an effect on the parameters or the result is added. */
  onParameters(): number {
    const { fills, changes, keeps, releases, handsOver, returns, stores, returnsShared } = this;
    return fills + changes + keeps + releases + handsOver + returns + stores.length + Number(returnsShared);
  }
}

export function unknownEffects(name: string): SideEffects {
  const effects = new SideEffects();
  effects.writes.addAll(EVERY_PLACE);
  effects.changes = effects.keeps = effects.handsOver = ALL_ARGUMENTS;
  effects.returnsShared = true;
  effects.unknown = name;
  return effects;
}

export const UNKNOWN_TARGET = unknownEffects("");

export const ASSEMBLY = unknownEffects("inline assembly");

export function libraryEffects(contract: Contract): SideEffects {
  const effects = new SideEffects();
  const { parameters, result } = contract;
  parameters.forEach(({ access, effect, out, callback }, index) => {
    if (access === "write" || access === "update") effects.fills |= bit(index);
    if (isRelease(effect)) effects.releases |= bit(index);
    else if (effect?.kind === "escape" || effect?.kind === "retain") effects.keeps |= bit(index);
    if (out?.replaces) effects.release(ANY_STRING.key);
    if (out || contract.guard?.wraps || callback?.when === "entry")
      effects.writes.add(out ? ANY_BYTES : ANYWHERE);
  });
  if (contract.variadic && contract.format?.kind !== "printf")
    effects.fills |= ALL_ARGUMENTS & ~(bit(parameters.length) - 1);
  if (contract.synchronises && SYNCHRONISING.test(contract.header)) effects.writes.add(ANYWHERE);
  effects.changes = effects.fills;
  for (const origin of result.kind === "pointer" ? [result.origin, result.orElse] : [])
    if (origin?.kind === "argument" || origin?.kind === "interior") effects.returns |= bit(origin.index);
    else if (origin && origin.kind !== "fresh") effects.returnsShared = true;
  return effects;
}

export function keepsForGood(contract: Contract | undefined, index: number): boolean {
  return contract?.parameters[index]?.effect?.kind === "escape" && contract.keeps === true;
}
