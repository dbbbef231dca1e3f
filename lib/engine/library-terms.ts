// The library table's terms at one call: as forms for proofs, and as terms for checks.
import { isInteger, parameterTypesOf } from "../clang/declarations";
import { Operator } from "../clang/nodes";
import { argumentNode, calleeOf, Op, type Value } from "../ir/model";
import type { Term as LibraryTerm } from "../library";
import { numbered } from "./integer-values";
import { type Interval, least, operate, rangeOfType } from "./interval";
import { add, constantForm, isConstant, keyOf, type Linear, rangeOf, subtract, times } from "./linear";
import type { State } from "./state";
import {
  differenceTerm,
  integerTerm,
  minimumTerm,
  productTerm,
  type Side,
  sizeTerm,
  sumTerm,
  type Term,
  valueTerm,
} from "./terms";

/** A size, both ways. Without a term it cannot be checked. */
export interface Amount {
  readonly form: Linear;
  readonly term: Term | undefined;
}

export function constantAmount(value: bigint): Amount {
  return { form: constantForm(value), term: integerTerm(value) };
}

export function argumentTerm(state: State, call: Value, index: number): Term | undefined {
  const argument = call.args[index];
  if (argument.op === Op.Constant) return integerTerm(argument.constant);
  const node = argumentNode(state.ast, call, index);
  return node >= 0 && state.ast.type(node).shape !== "record" ? valueTerm(node) : undefined;
}

export function argumentAmount(state: State, call: Value, index: number): Amount | undefined {
  const argument = call.args.at(index);
  if (!argument || !isInteger(argument.type) || argument.type.bits > 64) return undefined;
  const term = argumentTerm(state, call, index);
  return { form: state.integer(argument), term: term && sizeTerm(term, argument.type.signed) };
}

/** The mathematical product, which does not wrap. */
function product(state: State, a: Linear, b: Linear): Linear {
  if (isConstant(a)) return times(b, a.constant);
  if (isConstant(b)) return times(a, b.constant);
  return numbered(state, [keyOf(a), keyOf(b)].sort().join(" by "), () =>
    state.facts.unknown(operate(Operator.Multiply, rangeOf(a), rangeOf(b), 0) as Interval),
  );
}

function minimum({ facts }: State, a: Linear, b: Linear): Linear {
  if (facts.provesAtMost(a, b)) return a;
  if (facts.provesAtMost(b, a)) return b;
  const [first, second] = [rangeOf(a), rangeOf(b)];
  const result = facts.unknown({ low: least(first.low, second.low), high: least(first.high, second.high) });
  facts.assumeAtMost(result, a);
  facts.assumeAtMost(result, b);
  return result;
}

/** Nothing for a term that depends on memory or on the call's result. */
export function amountOf(state: State, call: Value, term: LibraryTerm, side: Side): Amount | undefined {
  if (term.kind === "constant") return constantAmount(BigInt(term.value));
  if (term.kind === "argument") return argumentAmount(state, call, term.index);
  if (term.kind === "sizeof") {
    const declared = parameterTypesOf((calleeOf(call) ?? call).type).at(term.index);
    return declared && constantAmount(BigInt(Math.max(declared.inner.size, 1)));
  }
  if (!("left" in term)) return undefined;
  const [left, right] = [amountOf(state, call, term.left, side), amountOf(state, call, term.right, side)];
  if (!left || !right) return undefined;
  const combined = (form: Linear, combine: (a: Term, b: Term) => Term): Amount => ({
    form,
    term: left.term && right.term && combine(left.term, right.term),
  });
  switch (term.kind) {
    case "add":
      return combined(add(left.form, right.form), (a, b) => sumTerm(side, a, b));
    case "subtract":
      return combined(subtract(left.form, right.form), differenceTerm);
    case "multiply":
      return combined(product(state, left.form, right.form), (a, b) => productTerm(side, a, b));
    default:
      return combined(minimum(state, left.form, right.form), minimumTerm);
  }
}

/** The integer that a call returns, within the bounds that its contract gives. */
export function libraryResult(state: State, call: Value): Linear {
  const { facts } = state;
  const result = facts.unknown(rangeOfType(call.type));
  const promised = call.contract?.result;
  if (promised?.kind !== "int" || facts.blind) return result;
  const [min, max] = [promised.min, promised.max].map(
    (bound) => bound && amountOf(state, call, bound, "have")?.form,
  );
  if (min && isConstant(min)) facts.assumeAtMost(min, result);
  // A negative size counts as zero, which the form does not say.
  if (max && facts.proves(max)) facts.assumeAtMost(result, max);
  return result;
}
