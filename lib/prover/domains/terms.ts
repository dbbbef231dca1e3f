// The values that a check may use. Any expression that runs before the check will do: the planner saves it.
import type { Field, FunctionDeclaration, Variable } from "../../clang/declarations";
import type { NodeId } from "../../clang/nodes";

/** What a term may compute. lib/plan defines each in C. */
export type Computation =
  | `${Side}_${"sum" | "product"}`
  | "size"
  | "signed_affine"
  | "difference"
  | "minimum"
  | "offset"
  | "distance"
  | "room"
  | "ends_within"
  | "pointee"
  | "quotient"
  | "request_size"
  | "precision"
  | "length";

export type CheckTerm =
  | { readonly kind: "integer"; readonly value: bigint }
  /** The value that the node had when it was last evaluated, or the address that it had. */
  | { readonly kind: "value" | "address"; readonly node: NodeId }
  /** The length, or the bytes, of the variable-length array that the node names or declares. */
  | { readonly kind: "length" | "size"; readonly node: NodeId }
  /** What `field` held when the node, a member of the same struct, was evaluated. */
  | { readonly kind: "sibling"; readonly node: NodeId; readonly field: Field }
  /** A parameter's value on entry; the address of a variable that is in scope. */
  | { readonly kind: "entry" | "storage"; readonly variable: Variable }
  /** The result of a computation or a helper. With `located`, it also gets the site's file and word. */
  | {
      readonly kind: "call";
      readonly helper: string;
      readonly operands: readonly CheckTerm[];
      readonly located?: boolean;
      /** Further arguments after the file and the word. */
      readonly trailing?: readonly CheckTerm[];
    }
  | { readonly kind: "function"; readonly declaration: FunctionDeclaration }
  /** Only one of the two is evaluated. */
  | { readonly kind: "choice"; readonly test: CheckTerm; readonly yes: CheckTerm; readonly no: CheckTerm }
  | { readonly kind: "text"; readonly text: string }
  /** Before a call: evaluated once, ahead of the first check that uses this very object. */
  | { readonly kind: "shared"; readonly term: CheckTerm; readonly type: "integer" | "pointer" }
  /** In what stands in for a call: the call itself, with these arguments replaced. */
  | { readonly kind: "original"; readonly substitutes?: ReadonlyMap<number, CheckTerm> };

const LARGEST = 2n ** 64n - 1n;

export function integerTerm(value: bigint | number): CheckTerm {
  return { kind: "integer", value: BigInt(value) };
}

export const NO_LIMIT: CheckTerm = integerTerm(LARGEST);

/** What the call returns. */
export const RESULT: CheckTerm = { kind: "original" };

export function valueTerm(node: NodeId): CheckTerm {
  return { kind: "value", node };
}

export function computedTerm(computation: Computation, ...operands: CheckTerm[]): CheckTerm {
  return { kind: "call", helper: computation, operands };
}

export function sharedTerm(term: CheckTerm, type: "integer" | "pointer" = "integer"): CheckTerm {
  return { kind: "shared", term, type };
}

export function choiceTerm(test: CheckTerm, yes: CheckTerm, no = integerTerm(0)): CheckTerm {
  return { kind: "choice", test, yes, no };
}

/** A negative number counts as zero. */
export function sizeTerm(term: CheckTerm, signed: boolean): CheckTerm {
  if (term.kind === "integer") return term.value < 0n ? integerTerm(0) : term;
  return signed ? computedTerm("size", term) : term;
}

/** Arithmetic that overflows fails closed: what is needed becomes the largest size, and what there is zero. */
export type Side = "need" | "have";

function saturated(value: bigint, side: Side): CheckTerm {
  return integerTerm(value <= LARGEST ? value : side === "need" ? LARGEST : 0n);
}

export function productTerm(side: Side, a: CheckTerm, b: CheckTerm): CheckTerm {
  if (a.kind === "integer" && b.kind === "integer") return saturated(a.value * b.value, side);
  if (a.kind === "integer") return productTerm(side, b, a);
  return b.kind === "integer" && b.value === 1n ? a : computedTerm(`${side}_product`, a, b);
}

export function sumTerm(side: Side, a: CheckTerm, b: CheckTerm): CheckTerm {
  if (b.kind === "integer" && b.value < 0n) return differenceTerm(a, integerTerm(-b.value));
  if (a.kind === "integer" && b.kind === "integer") return saturated(a.value + b.value, side);
  return b.kind === "integer" && b.value === 0n ? a : computedTerm(`${side}_sum`, a, b);
}

/** It stops at zero. */
export function differenceTerm(a: CheckTerm, b: CheckTerm): CheckTerm {
  if (a.kind === "integer" && b.kind === "integer")
    return integerTerm(a.value > b.value ? a.value - b.value : 0n);
  return b.kind === "integer" && b.value === 0n ? a : computedTerm("difference", a, b);
}

export function minimumTerm(a: CheckTerm, b: CheckTerm): CheckTerm {
  if (a.kind === "integer" && b.kind === "integer") return a.value < b.value ? a : b;
  return computedTerm("minimum", a, b);
}

/** The pointer `bytes` further on. */
export function offsetTerm(pointer: CheckTerm, bytes: bigint): CheckTerm {
  return bytes === 0n ? pointer : computedTerm("offset", pointer, integerTerm(bytes));
}
