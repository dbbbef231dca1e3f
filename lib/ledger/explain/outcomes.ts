import type { Assumption, Outcome, Template } from "../model/vocabulary";
import type { Explanation } from "./explanation";

export const OUTCOME_TEXTS: Readonly<Record<Outcome, Explanation>> = {
  proven: {
    title: "Shown to be safe",
    meaning:
      "It holds on every run, given what the row lists under 'assumes'. With the runtime, a proof that assumes anything is still tested.",
  },
  checked: {
    title: "Tested against a named bound",
    meaning:
      "A test before the operation stops the program if it would go wrong. It needs no runtime library.",
  },
  guarded: {
    title: "Tested by the runtime",
    meaning:
      "The runtime confirms that the bytes lie in one live object. Memory that it does not track passes.",
  },
  violation: {
    title: "Certain to go wrong",
    meaning: "It fails whenever it is reached, so it is reported as an error.",
  },
  unresolved: { title: "Neither proven nor tested", meaning: "The row's reason says what is missing." },
  trusted: {
    title: "Taken on trust",
    meaning: "It holds if the promise that the row's reason names is kept.",
  },
};

export const ASSUMPTION_TEXTS: Readonly<Record<Assumption, Explanation>> = {
  "single-default": {
    title: "A pointer leads to one whole element",
    meaning:
      "A parameter, field or result with no annotation is null or points to at least one element of its type.",
  },
  "live-at-entry": {
    title: "What a function is given is live",
    meaning: "Nothing that it can reach from its parameters or from globals has been freed when it starts.",
  },
  "declared-kind": {
    title: "An annotation is true",
    meaning: "The pointer has the extent or the nullness that its declaration states.",
  },
  summary: {
    title: "A callee does what its summary says",
    meaning: "The summary of what it frees, keeps and returns was inferred from its body.",
  },
  slot: {
    title: "A variable or field holds what is seen stored in it",
    meaning:
      "No code out of sight stores anything else there, and a size such as `sizeof *p + n` is at least its constant part.",
  },
  "field-invariant": {
    title: "A field's count is right",
    meaning: "A pointer field has as many elements as the field beside it says.",
  },
  "caller-requirement": {
    title: "Callers meet an inferred requirement",
    meaning: "Each call passes as much memory as the function was found to need.",
  },
};

/** The names in the last clause of a link's summary line. */
export const LINK_SUMMARY_TEXTS: Readonly<Record<string, Explanation>> = {
  unverified: {
    title: "What the link could not confirm",
    meaning:
      "It counts what one unit expects of the rest of the program (A1 and A3), where the link could not show that it holds. These are not findings, and they change no check.",
  },
  A1: {
    title: "What exported functions expect of their callers",
    meaning:
      "An exported function may need more than one element behind a pointer parameter. That is verified when the link sees every caller, and each passes enough.",
  },
  A3: {
    title: "What is expected of code that WeaveC did not see",
    meaning:
      "A unit may infer that one field of a struct in a header counts the elements of another. That is verified when every input has a WeaveC record, and every unit that stores to those fields keeps the rule.",
  },
};

export const TEMPLATE_TEXTS: Readonly<Record<Template, Explanation>> = {
  object: {
    title: "The bytes must lie in one object",
    meaning: "It fails when an access runs past either end of a heap block, a local or a global.",
  },
  live: {
    title: "The object must be live",
    meaning: "It fails when an access meets a freed block, or a local whose scope has ended.",
  },
  release: {
    title: "Only a live heap block can be freed",
    meaning: "It fails on a second free, or when the pointer is not the start of a heap block.",
  },
  nonnull: {
    title: "The pointer must not be null",
    meaning:
      "It fails when a null pointer is accessed, called, or passed to a function that needs an object.",
  },
  index: {
    title: "The index must be below the count",
    meaning: "It fails when an index is negative, or reaches the number of elements.",
  },
  span: {
    title: "The element must lie in its object",
    meaning: "It fails when a pointer that has moved is accessed outside the object it came from.",
  },
  len: {
    title: "The buffer must be long enough",
    meaning: "It fails when a call needs more bytes than its argument has.",
  },
  disjoint: {
    title: "The ranges must not overlap",
    meaning:
      "It fails when memcpy or a similar function copies between overlapping ranges. memmove allows that.",
  },
  assert: {
    title: "The assumption must hold",
    meaning: "It fails when the condition of a WEAVEC_ASSUME is false.",
  },
  violation: {
    title: "A known bug must not be reached",
    meaning: "It fails at an error that was lowered to a warning and has no finer test.",
  },
};
