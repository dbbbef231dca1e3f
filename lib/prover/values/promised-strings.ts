// A string that a function is given ends where it did only until something may overwrite its terminator.

import { Effect, writtenArguments } from "../../infer/effects";
import { isStore, isZero, Op, type Value } from "../../ir/model";
import { PROVER_LIMITS } from "../../support/limits";
import type { Linear } from "../domains/linear";
import type { Base } from "../domains/pointers";
import type { Values } from "./values";

function mayOverwriteEnd({ subject, memory }: Values, change: Value, string: Value): boolean {
  const mayReach = (pointer: Value): boolean => memory.mayOverlap(subject.origins.of(pointer), string);
  if (isStore(change)) return change.op !== Op.Clear && !isZero(change.b) && mayReach(change.a as Value);
  if (!(subject.inference.effects.of(change) & Effect.Writes)) return false;
  const { contract } = change;
  if (!contract || contract.synchronises) return true;
  return writtenArguments(subject.inference.unit.ast, change, contract)?.some(mayReach) ?? true;
}

/** The length that `base` was promised to have, if a proof may still rest on it in the state `memory`. */
export function promisedLength(values: Values, base: Base, memory: Value): Linear | undefined {
  const { stringLength, value: string } = base;
  // A guard stands behind every assumption, and what is only trusted is no proof.
  if (!stringLength || values.subject.options.runtime) return stringLength;
  if (!base.extents.some(({ end, assumes }) => assumes && end.minus(stringLength).isConstant))
    return stringLength;
  const since = string.op === Op.Load ? string.memory : string;
  const seen = new Set([memory]);
  for (const change of seen) {
    values.facts.steps++;
    if (change === since) continue;
    if (seen.size > PROVER_LIMITS.stringLookBack) return undefined;
    if (change.op === Op.Phi) for (const arg of change.args) seen.add(arg);
    else if (change.memory) {
      if (mayOverwriteEnd(values, change, string)) return undefined;
      seen.add(change.memory);
    }
  }
  return stringLength;
}
