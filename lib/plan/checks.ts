// Every kind of check and guard, in the shorthand of prelude.ts. To add one, add its row here or in
// library-checks.ts, and place it from lib/plan/enforce.
import type { NodeId } from "../clang/nodes";
import type { Template } from "../ledger/model/vocabulary";
import type { CheckTerm } from "../prover/domains/terms";
import { LIBRARY_CHECKS } from "./library-checks";

export interface CheckDefinition {
  /** What the ledger and a failure call it. */
  readonly template: Template;
  /** The site's file and word follow these, and then the `trailing` ones. */
  readonly parameters: readonly string[];
  readonly trailing?: string;
  /** When an inline check fails. A row without this is a guard, which the runtime or the guard passes carry out. */
  readonly fails?: string;
  /** The two numbers that a failure's report gives. */
  readonly reports?: string;
  /** An address in the object, by which the runtime describes it. */
  readonly object?: string;
  readonly withoutRuntime?: true;
  readonly withRuntime?: true;
}

const BOUNDS_CHECKS = {
  index: {
    template: "index",
    parameters: ["u64 $index", "u64 $count"],
    fails: "$index >= $count",
    reports: "$index, $count",
  },
  span: {
    template: "span",
    parameters: ["address $p", "u64 $width", "address $start", "u64 $bytes", "int $word"],
    fails:
      "(size)$p - (size)$start >= __weavec_difference($bytes, $width - 1) && !($word && (size)$p % $width == 0 && __weavec_room($p, $start, $bytes))",
    reports: "(size)$p - (size)$start, $bytes",
  },
  len: {
    template: "len",
    parameters: ["u64 $need", "u64 $have"],
    fails: "$need > $have",
    reports: "$need, $have",
  },
} as const;

const { index, span, len } = BOUNDS_CHECKS;
const IN_OBJECT = { object: "$start", withRuntime: true } as const;

export const CHECKS = {
  nonnull: { template: "nonnull", parameters: ["address $p"], fails: "!$p" },
  nonnull_n: { template: "nonnull", parameters: ["address $p", "u64 $n"], fails: "!$p && $n" },
  ...BOUNDS_CHECKS,
  // The same tests, with a report that describes the object.
  index_in: { ...index, ...IN_OBJECT, parameters: [...index.parameters, "address $start"] },
  span_in: { ...span, ...IN_OBJECT },
  len_in: { ...len, ...IN_OBJECT, parameters: [...len.parameters, "address $start"] },
  string: {
    template: "len",
    parameters: ["const char *$s", "u64 $have"],
    fails: "$s && __weavec_strnlen($s, $have) == $have",
    reports: "$have + 1, $have",
    object: "$s",
  },
  disjoint: {
    template: "disjoint",
    parameters: ["address $a", "address $b", "u64 $n"],
    // The first test is implied by the rest. It keeps the usual case to one compare.
    fails:
      "__builtin_expect((size)$a - (size)$b + $n < __weavec_need_sum($n, $n), 0) && ((size)$a - (size)$b < $n || (size)$b - (size)$a < $n) && $a != $b",
    reports: "$n, __weavec_distance($a, $b) + __weavec_distance($b, $a)",
  },
  assert: { template: "assert", parameters: ["int $holds"], fails: "!$holds" },
  violation: { template: "violation", parameters: [], fails: "1" },
  guard: { template: "object", parameters: ["address", "size"] },
  within: { template: "object", parameters: ["address", "size"] },
  guard_frame: { template: "live", parameters: ["address"] },
  // Each access that CodeGen emits between these two gets a guard.
  expansion: { template: "object", parameters: [] },
  expansion_end: { template: "object", parameters: [] },
  release: { template: "release", parameters: ["address"] },
  ...LIBRARY_CHECKS,
} as const satisfies Record<string, CheckDefinition>;

export type CheckKind = keyof typeof CHECKS;

type EachMaybe<Parameters> = { readonly [Index in keyof Parameters]: CheckTerm | undefined };
/** One term for each of the check's parameters. */
export type OperandsOf<Kind extends CheckKind> = EachMaybe<(typeof CHECKS)[Kind]["parameters"]>;

export function isGuard(kind: CheckKind): boolean {
  return (CHECKS[kind] as CheckDefinition).fails === undefined;
}

export function symbolOf(kind: CheckKind): string {
  return isGuard(kind) ? `__weavec_${kind}` : `__weavec_chk_${kind}`;
}

export interface PlannedCheck {
  readonly kind: CheckKind;
  /** The function to call, if it is not the kind's own. */
  readonly symbol?: string;
  readonly template: Template;
  /** It runs once this node is evaluated or, with `beforeCall`, once this call's arguments are. */
  readonly at: NodeId;
  readonly beforeCall: boolean;
  readonly operands: readonly CheckTerm[];
  readonly trailing?: readonly CheckTerm[];
  /** It runs only if this is not zero. */
  readonly when?: CheckTerm;
  readonly writes?: boolean;
  /** It tests a proof. */
  readonly proven?: boolean;
}
