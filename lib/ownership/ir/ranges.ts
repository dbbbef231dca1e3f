// The values that a path allows a term: an interval, less a few points.
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";

export interface ValueRange {
  readonly low: number;
  readonly high: number;
  readonly except: readonly number[];
}

const NONE: readonly number[] = [];

export function between(low: number, high: number): ValueRange {
  return { low, high, except: NONE };
}
export function singleton(value: number): ValueRange {
  return between(value, value);
}
export function allBut(...except: number[]): ValueRange {
  return { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY, except };
}

export const ANY = allBut();
export const ONLY_ZERO = singleton(0);
export const ONE = singleton(1);
export const NOT_ZERO = allBut(0);
export const TRUTH = between(0, 1);

export function includes({ low, high, except }: ValueRange, value: number): boolean {
  return value >= low && value <= high && !except.includes(value);
}

export function isOnlyZero({ low, high }: ValueRange): boolean {
  return low === 0 && high === 0;
}

export function within(inner: ValueRange, outer: ValueRange): boolean {
  return (
    inner.low >= outer.low &&
    inner.high <= outer.high &&
    !outer.except.some((value) => includes(inner, value))
  );
}

/** Nothing if they share no value. */
export function intersect(a: ValueRange, b: ValueRange): ValueRange | undefined {
  if (a === ANY) return b;
  if (within(a, b)) return a;
  let low = Math.max(a.low, b.low);
  let high = Math.min(a.high, b.high);
  if (low > high) return undefined;
  const except = b.except.concat(a.except.filter((value) => !b.except.includes(value)));
  while (except.includes(low)) low++;
  while (except.includes(high)) high--;
  if (low > high) return undefined;
  return {
    low,
    high,
    except: except.filter((value) => value > low && value < high).slice(0, LIMITS.rangeExceptions),
  };
}

export function hull(a: ValueRange, b: ValueRange): ValueRange {
  if (within(b, a)) return a;
  const [low, high] = [Math.min(a.low, b.low), Math.max(a.high, b.high)];
  const except = [...new Set([0, ...a.except, ...b.except])].filter(
    (value) => value > low && value < high && !includes(a, value) && !includes(b, value),
  );
  return low === ANY.low && high === ANY.high && except.length === 0 ? ANY : { low, high, except };
}

export function shifted({ low, high, except }: ValueRange, by: number): ValueRange {
  return { low: low + by, high: high + by, except: except.map((value) => value + by) };
}

/** JSON has no infinity. */
export type StoredRange = readonly [low: number | null, high: number | null, ...except: number[]];

export function storedRange({ low, high, except }: ValueRange): StoredRange {
  return [Number.isFinite(low) ? low : null, Number.isFinite(high) ? high : null, ...except];
}

export function restoredRange(range: StoredRange): ValueRange {
  return {
    low: range[0] ?? ANY.low,
    high: range[1] ?? ANY.high,
    except: range.length > 2 ? (range.slice(2) as number[]) : NONE,
  };
}

export function rangeText({ low, high, except }: ValueRange): string {
  if (low === ANY.low && high === ANY.high) return except.length > 0 ? `is not ${except}` : "is anything";
  return low === high
    ? `is ${low}`
    : `is in [${low}, ${high}]${except.length > 0 ? ` but not ${except}` : ""}`;
}

export function single({ low, high }: ValueRange): number | undefined {
  return low === high ? low : undefined;
}

export const NOT_NEGATIVE = between(0, ANY.high);
