// Why a fault that an analysis sees may never happen, and the one rule that makes it an error, a warning or nothing.
import type { Certainty } from "../ledger/model/vocabulary";

/** The most that a finding with each doubt can be. */
const CEILINGS = {
  /** Between the cause and the fault lies a test that may never go the fault's way. */
  "undecided-test": "warning",
  /** Between the cause and the fault lies a call that may not return. */
  "may-not-return": "warning",
  /** Only some of the paths that reach the operation are faulty. */
  "some-paths": "warning",
  /** A loop or a join replaced the values with wider ones. */
  widening: "warning",
  /** The callee is held in a slot that code out of sight may set. */
  "open-slot": "warning",
  /** The call has several targets, and not all of them do this. */
  "merged-targets": "warning",
  /** The callee's summary has lost a condition, or only says what it is likely to do. */
  "lossy-summary": "warning",
  /** A limit, or control flow such as `setjmp`, kept some paths from being followed. */
  "unexplored-paths": "warning",
  /** The fault is a matter of intent, as a leak is: the program may be meant to do this. */
  "may-be-intended": "warning",
  /** A value was read back past a write that is only taken, from its type or its author, to be of other memory. */
  "assumed-unchanged": "warning",
  /** Sizes were worked out along a path, as if no arithmetic wrapped. */
  "path-arithmetic": "warning",
  /** One simulated run of the program has the fault, with made-up input and a model of the C library. */
  simulated: "warning",
  /** A callee releases the object under a condition that its caller cannot settle, such as a reference count. */
  "unsettled-release": "silence",
  /** A macro wrote both the fault and its test. It is written for all its uses, so this one may never take that arm. */
  "macro-arm": "silence",
  /** The fault is under a test that was made before, when one of its ways may have left the function. */
  "repeated-test": "silence",
  /** The fault is under a test of a static variable that nothing sets. */
  "unset-switch": "silence",
  /** The fault is under a test that hands the null pointer to a call, as `if (is_valid(p))` does. */
  "vetted-by-call": "silence",
  /** `no_sanitize("address")` says that the function breaks the rules on purpose. */
  unsanitized: "silence",
  /** No one path is known to show the fault, as the conditions on the way may contradict each other. */
  "no-consistent-path": "silence",
} as const;

export type Doubt = keyof typeof CEILINGS;

/**
 * A fault without doubts is an error (`definite`), and one that a consistent path shows is a warning (`possible`).
 * Any other is not reported. The site keeps its check in each case, so doubt costs no safety.
 */
export function certaintyOf(doubts: readonly Doubt[]): Certainty | undefined {
  if (doubts.length === 0) return "definite";
  return doubts.some((doubt) => CEILINGS[doubt] === "silence") ? undefined : "possible";
}

/** For the dumps: `warning (undecided-test, widening)`. */
export function describeDoubts(doubts: readonly Doubt[]): string {
  const certainty = certaintyOf(doubts);
  if (certainty === "definite") return "error";
  return `${certainty ? "warning" : "silent"} (${[...new Set(doubts)].join(", ")})`;
}
