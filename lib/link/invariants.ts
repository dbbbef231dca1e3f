// An invariant that one unit inferred of a struct in a header holds only if no other unit stores otherwise.
import type { UnitRecord } from "./record";

export interface InvariantCounts {
  headerInvariants: number;
  unverified: number;
}

/** A program need not keep an invariant that it never stated, so a broken one is counted and not reported. */
export function countInvariants(units: readonly UnitRecord[], allRecorded: boolean): InvariantCounts {
  const claims = new Map<string, { fields: string[]; keepers: Set<UnitRecord> }>();
  const writers = new Map<string, UnitRecord[]>();
  for (const unit of units) {
    for (const { pointer, count, size } of unit.interface.invariants) {
      const key = `${pointer} ${count} ${size}`;
      const claim = claims.get(key) ?? { fields: [pointer, count], keepers: new Set() };
      claims.set(key, claim);
      claim.keepers.add(unit);
    }
    for (const field of unit.interface.storedFields) {
      if (!writers.has(field)) writers.set(field, []);
      writers.get(field)?.push(unit);
    }
  }
  const verified = [...claims.values()].filter(({ fields, keepers }) =>
    fields.every((field) => (writers.get(field) ?? []).every((unit) => keepers.has(unit))),
  );
  return { headerInvariants: claims.size, unverified: claims.size - (allRecorded ? verified.length : 0) };
}
