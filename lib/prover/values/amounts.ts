// The library table's terms at one call: as forms for proofs, and as terms for checks.
import type { Ast } from "../../clang/ast";
import { isInteger, parameterTypesOf, type Type } from "../../clang/declarations";
import { Operator } from "../../clang/nodes";
import { argumentNode, calleeOf, Op, type Value } from "../../ir/model";
import type { LibraryTerm } from "../../library";
import { type Interval, least, operate } from "../domains/interval";
import { constantForm, type Linear } from "../domains/linear";
import type { Amount } from "../domains/pointers";
import {
  type CheckTerm,
  computedTerm,
  differenceTerm,
  integerTerm,
  minimumTerm,
  productTerm,
  type Side,
  sizeTerm,
  sumTerm,
  valueTerm,
} from "../domains/terms";
import { formattedAmount } from "./format-facts";
import type { Values } from "./values";

const LARGEST_SIZE = constantForm(2n ** 64n - 1n);

export function constantAmount(value: bigint): Amount {
  return { form: constantForm(value), term: integerTerm(value) };
}

export function argumentTerm(ast: Ast, call: Value, index: number): CheckTerm | undefined {
  const argument = call.args[index];
  if (argument.op === Op.Constant) return integerTerm(argument.constant);
  const node = argumentNode(ast, call, index);
  return node >= 0 && ast.type(node).shape !== "record" ? valueTerm(node) : undefined;
}

export function argumentAmount(values: Values, call: Value, index: number): Amount | undefined {
  const argument = call.args.at(index);
  if (!argument || !isInteger(argument.type) || argument.type.bits > 64) return undefined;
  const term = argumentTerm(values.ast, call, index);
  return { form: values.integer(argument), term: term && sizeTerm(term, argument.type.signed) };
}

/** The mathematical product, which does not wrap. */
function product(values: Values, a: Linear, b: Linear): Linear {
  if (a.isConstant) return b.times(a.constant);
  if (b.isConstant) return a.times(b.constant);
  return values.numbered([a.key, b.key].sort().join(" by "), () =>
    values.facts.unknown(operate(Operator.Multiply, a.range, b.range, 0) as Interval),
  );
}

/** Of a size, so that a negative one counts as zero. */
function quotient({ facts }: Values, size: Linear, divisor: bigint): Linear {
  const [low, high] = [size.lowest, size.highest].map((end) => (end < 0n ? 0n : end / divisor));
  if (low === high) return constantForm(low);
  const result = facts.unknown({ low, high });
  if (facts.proves(size)) facts.assumeAtMost(result.times(divisor), size);
  return result;
}

export function minimum({ facts }: Values, a: Linear, b: Linear): Linear {
  if (facts.provesAtMost(a, b)) return a;
  if (facts.provesAtMost(b, a)) return b;
  const [first, second] = [a.range, b.range];
  const result = facts.unknown({ low: least(first.low, second.low), high: least(first.high, second.high) });
  facts.assumeAtMost(result, a);
  facts.assumeAtMost(result, b);
  return result;
}

/** Some builtins, and functions with no prototype, take the type of their argument. */
function declaredPointee({ ast }: Values, call: Value, index: number): Type {
  const callee = calleeOf(call)?.type ?? call.a?.type.inner;
  const node = argumentNode(ast, call, index);
  return (
    (callee && parameterTypesOf(callee).at(index)) ??
    (node < 0 ? call.args[index].type : ast.type(node))
  ).inner;
}

/** The integer that an argument points to, or zero if the argument is null. */
function pointeeAmount(values: Values, call: Value, index: number): Amount | undefined {
  const pointee = declaredPointee(values, call, index);
  if (!isInteger(pointee) || pointee.size > 8) return undefined;
  const { size, signed } = pointee;
  const address = argumentTerm(values.ast, call, index);
  const value = address && computedTerm("pointee", address, integerTerm(size), integerTerm(Number(signed)));
  return {
    form: values.numbered(`pointee ${call.id} ${index}`, () =>
      values.facts.unknown({ low: 0n, high: 2n ** BigInt(8 * size) - 1n }),
    ),
    term: value && sizeTerm(value, signed),
  };
}

/** What a check can use "to have" must last beyond the call, which a string's measured length does not. */
export function amountOf(
  values: Values,
  call: Value,
  term: LibraryTerm,
  side: Side,
  result?: Amount,
): Amount | undefined {
  if (term.kind === "result") return result;
  if (term.kind === "pointee") return pointeeAmount(values, call, term.index);
  if (term.kind === "formatted") return { form: formattedAmount(values, call), term: undefined };
  if (term.kind === "length") {
    const length = values.strings.atCalls.get(call)?.[term.index];
    const lasts = side === "need" || length?.term?.kind === "integer";
    return length && { form: length.form, term: lasts ? length.term : undefined };
  }
  if (term.kind === "constant") return constantAmount(BigInt(term.value));
  if (term.kind === "argument") return argumentAmount(values, call, term.index);
  if (term.kind === "sizeof")
    return constantAmount(BigInt(Math.max(declaredPointee(values, call, term.index).size, 1)));
  const [left, right] = [
    amountOf(values, call, term.left, side, result),
    amountOf(values, call, term.right, side, result),
  ];
  if (!left || !right) return undefined;
  const combined = (form: Linear, combine: (a: CheckTerm, b: CheckTerm) => CheckTerm): Amount => ({
    form,
    term: left.term && right.term && combine(left.term, right.term),
  });
  switch (term.kind) {
    case "add": {
      const sum = left.form.add(right.form);
      // The library's own sum may wrap, and it then allocates less.
      const mayWrap = side === "have" && !values.facts.provesAtMost(sum, LARGEST_SIZE);
      return mayWrap ? undefined : combined(sum, (a, b) => sumTerm(side, a, b));
    }
    case "subtract":
      return combined(left.form.minus(right.form), differenceTerm);
    case "divide":
      return combined(quotient(values, left.form, right.form.constant), (a, b) =>
        a.kind === "integer" ? integerTerm(a.value / right.form.constant) : computedTerm("quotient", a, b),
      );
    case "multiply":
      return combined(product(values, left.form, right.form), (a, b) => productTerm(side, a, b));
    default:
      return combined(minimum(values, left.form, right.form), minimumTerm);
  }
}
