import { type IrFunction, Op, type Value } from "../ir/model";

/** A value's representative, by id. A value that has no entry stands for itself. */
export type Representatives = readonly (Value | undefined)[];

/**
 * Follows each value back through `parentOf`, and through every phi whose operands all lead to one value.
 * Loops are first taken to change nothing, and then corrected until that holds.
 */
export function findRepresentatives(
  body: IrFunction,
  merges: (phi: Value) => boolean,
  parentOf: (value: Value) => Value | undefined,
): Representatives {
  const found = new Array<Value | undefined>(body.valueCount).fill(undefined);
  const parents = found.slice();
  const chain: Value[] = [];
  const inherits = new Uint8Array(body.valueCount);
  for (const value of body.values) {
    parents[value.id] = value.op === Op.Phi ? undefined : parentOf(value);
    if (value.op === Op.Phi ? !merges(value) : !parents[value.id]) continue;
    chain.push(value);
    inherits[value.id] = 1;
  }
  const current = (value: Value): Value | undefined => (inherits[value.id] ? found[value.id] : value);
  const merged = (phi: Value): Value | undefined => {
    let common: Value | undefined;
    for (const arg of phi.args) {
      const next = current(arg);
      if (next && common && next !== common) return phi;
      common ??= next;
    }
    return common;
  };
  const hasPhi = chain.some(({ op }) => op === Op.Phi);
  for (let changed = true; changed; ) {
    changed = false;
    for (const value of chain) {
      if (found[value.id] === value) continue;
      const next = value.op === Op.Phi ? merged(value) : current(parents[value.id] as Value);
      // Without a phi, each value comes after all that it depends on.
      changed ||= hasPhi && next !== found[value.id];
      found[value.id] = next;
    }
  }
  return found;
}
