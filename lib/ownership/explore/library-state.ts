// The pointers that the library loads and stores: through its arguments, and in state of its own.

import type { Instruction } from "../ir/code";
import { ANY_STRING, placeKey, stateName } from "../ir/places";
import { Change, Sort } from "../ir/summary";
import type { PathState } from "../paths/state";
import { POINTER_BYTES, type Term } from "../paths/terms";

/** The pointer that is stored at an address. */
export function pointerAt({ memory, program }: PathState, address: Term, key = ANY_STRING.key): Term {
  return memory.load(address, 0, POINTER_BYTES, program.place(key));
}

export function storePointer(
  state: PathState,
  address: Term,
  value: Term,
  at: Instruction,
  key = ANY_STRING.key,
): void {
  state.memory.write(Change.Store, address, 0, POINTER_BYTES, state.program.place(key), at, value);
}

/** Hidden state is a global that only the library names. */
export function recall(state: PathState, what: string): Term {
  const name = stateName(what);
  return pointerAt(state, state.terms.named(Sort.Global, name), placeKey(name, "state"));
}

export function remember(state: PathState, what: string, value: Term, at: Instruction): void {
  const name = stateName(what);
  storePointer(state, state.terms.named(Sort.Global, name), value, at, placeKey(name, "state"));
}
