// What stays the same over all walks of a function.
import { isUnsanitized } from "../clang/declarations";
import type { ArgumentLists } from "../infer/argument-lists";
import { Effect } from "../infer/effects";
import type { Inference } from "../infer/infer";
import type { Origins } from "../infer/origins";
import { findRepresentatives, type Representatives } from "../infer/representatives";
import { type IrFunction, Op, type Value } from "../ir/model";
import type { Basis } from "./domains/pointers";

export interface ProverOptions {
  /** Guards are available. */
  readonly runtime: boolean;
  readonly zeroInit: boolean;
  /** The user asked that signed arithmetic wrap. */
  readonly wraps: boolean;
  /** Steps for each function; 0 is unlimited. */
  readonly budget: number;
}

interface UnitSubject {
  readonly inference: Inference;
  readonly options: ProverOptions;
  readonly lists: ArgumentLists;
}

export interface Subject extends UnitSubject {
  readonly body: IrFunction;
  readonly origins: Origins;
  /** Two states of memory have one representative if nothing between them can release an object. */
  readonly epochs: Representatives;
  /** By block: the lowest index of a block that can run after it. */
  readonly earliestAfter: Int32Array;
  /** `no_sanitize("address")`: the function steps outside objects on purpose. */
  readonly unsanitized: boolean;
  /** What is not proven safe in this function is guarded. */
  readonly guards: boolean;
  /** It writes an atomic, after which another thread may free an object at any time. */
  readonly handsOver: boolean;
}

function earliestAfter({ blocks }: IrFunction): Int32Array {
  const earliest = new Int32Array(blocks.length).fill(blocks.length);
  // Going back from each block in order, the first to find another is the earliest that it reaches.
  for (const target of blocks)
    for (const pending = [target]; pending.length > 0; )
      for (const from of pending.pop()?.predecessors ?? []) {
        if (earliest[from.index] < blocks.length) continue;
        earliest[from.index] = target.index;
        pending.push(from);
      }
  return earliest;
}

/** What stands behind a requirement: every call is in this unit, or other units are trusted to meet it. */
export function basisInCallers({ inference, body }: Subject): Basis {
  return inference.graph.closed.has(body) ? { assumes: "caller-requirement" } : { trust: "caller-contract" };
}

export function subjectOf(unit: UnitSubject, body: IrFunction): Subject {
  const { inference, options, lists } = unit;
  const keepsObjects = (value: Value): boolean =>
    value.op !== Op.Access &&
    value.op !== Op.Return &&
    value.op !== Op.Leave &&
    (value.memory === undefined || !(inference.effects.of(value) & Effect.Releases));
  const unsanitized = isUnsanitized(body.declaration);
  return {
    inference,
    options,
    lists,
    body,
    origins: inference.origins.get(body) as Origins,
    epochs: findRepresentatives(
      body,
      (phi) => phi.type.shape === "void",
      (value) => (keepsObjects(value) ? value.memory : undefined),
    ),
    earliestAfter: earliestAfter(body),
    unsanitized,
    guards: options.runtime && !unsanitized,
    handsOver: body.values.some(({ op, type }) => op === Op.Atomic || (op === Op.Store && type.atomic)),
  };
}
