import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Operator } from "../../lib/clang/nodes";
import { evaluate, INT } from "../../lib/ir/integers";
import { Facts } from "../../lib/prover/domains/facts";
import {
  contains,
  exactly,
  inType,
  join,
  meet,
  operate,
  rangeOfWidth,
} from "../../lib/prover/domains/interval";
import { constantForm, formOf, type Linear } from "../../lib/prover/domains/linear";

const settings = { seed: 20270102, numRuns: 400 };
const small = fc.bigInt({ min: -40n, max: 40n });
const anySize = fc.oneof(small, fc.bigInt({ min: -(2n ** 31n), max: 2n ** 31n - 1n }));
/** An interval, and a value in it. */
const member = fc.tuple(anySize, anySize, anySize).map((three) => {
  const [low, value, high] = three.sort((a, b) => Number(a - b));
  return { range: { low, high }, value };
});
const interval = member.map(({ range }) => range);

describe("intervals", () => {
  test("form a lattice", () => {
    fc.assert(
      fc.property(interval, interval, interval, (a, b, c) => {
        expect(join(a, b)).toEqual(join(b, a));
        expect(join(a, join(b, c))).toEqual(join(join(a, b), c));
        expect(join(a, a)).toEqual(a);
        expect(meet(a, join(a, b))).toEqual(a);
        expect(contains(join(a, b), a)).toBe(true);
        expect(contains(c, a) && contains(c, b)).toBe(contains(c, join(a, b)));
      }),
      settings,
    );
  });

  test("hold every result of every operation, also after wrapping", () => {
    const operator = fc.integer({ min: Operator.Add, max: Operator.BitXor });
    fc.assert(
      fc.property(operator, member, member, (operation, a, b) => {
        const unsigned = operation <= Operator.Multiply ? { ...INT, signed: false } : INT;
        const result = evaluate(operation, a.value, b.value, unsigned);
        fc.pre(result !== undefined);
        const range = inType(operate(operation, a.range, b.range, 32), rangeOfWidth(32, true));
        expect(contains(range, exactly(BigInt.asIntN(32, result as bigint)))).toBe(true);
      }),
      { ...settings, numRuns: 3000 },
    );
  });
});

describe("the solver", () => {
  const row = fc.tuple(
    fc.array(fc.bigInt({ min: -3n, max: 3n }), { minLength: 3, maxLength: 3 }),
    fc.bigInt({ min: -6n, max: 6n }),
  );
  const span = [-4n, -3n, -2n, -1n, 0n, 1n, 2n, 3n, 4n];
  const points = span.flatMap((x) => span.flatMap((y) => span.map((z) => [x, y, z])));
  const holds = ([factors, constant]: [bigint[], bigint], point: bigint[]) =>
    factors.reduce((sum, factor, index) => sum + factor * point[index], constant) >= 0n;

  test("proves only what holds at every point, and forgets it on the way back", () => {
    let proofs = 0;
    fc.assert(
      fc.property(fc.array(row, { maxLength: 4 }), row, (assumed, goal) => {
        const facts = new Facts(false);
        const atoms = [0, 1, 2].map(() => formOf(facts.newAtom({ low: -4n, high: 4n })));
        const formFor = ([factors, constant]: [bigint[], bigint]): Linear =>
          atoms.reduce((sum, atom, index) => sum.add(atom, factors[index]), constantForm(constant));
        const solutions = points.filter((point) => assumed.every((each) => holds(each, point)));
        if (!assumed.every((each) => facts.assume(formFor(each)))) expect(solutions).toEqual([]);
        else if (facts.proves(formFor(goal))) {
          proofs++;
          expect(solutions.filter((point) => !holds(goal, point))).toEqual([]);
        }
        facts.rewind(0);
        expect(atoms.map((atom) => [atom.range, atom.atoms[0].facts])).toEqual(
          atoms.map(() => [{ low: -4n, high: 4n }, []]),
        );
      }),
      settings,
    );
    expect(proofs).toBeGreaterThan(20);
  });
});
