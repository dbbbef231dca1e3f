// What each problem is called, and which ledger row it bears on.

import type { DiagnosticId, Facet, Reason } from "../../ledger/model/vocabulary";
import { End, type PathFault, Problem } from "../ir/summary";

const PROBLEMS: Record<Problem, { id: DiagnosticId; facet?: Facet; reason?: Reason }> = {
  [Problem.Used]: { id: "use-after-free", facet: "temporal", reason: "may-released" },
  [Problem.ReleasedAgain]: { id: "double-free", facet: "temporal", reason: "may-released" },
  [Problem.Borrowed]: { id: "conflicting-borrow", facet: "temporal", reason: "may-conflict" },
  [Problem.NotHeap]: { id: "invalid-release", facet: "spatial", reason: "may-invalid-release" },
  [Problem.Interior]: { id: "invalid-release", facet: "spatial", reason: "may-invalid-release" },
  [Problem.WrongFamily]: { id: "mismatched-release", facet: "temporal", reason: "may-mismatched-release" },
  [Problem.Returned]: { id: "lifetime-too-short", facet: "temporal", reason: "may-dangle" },
  [Problem.Stored]: { id: "lifetime-too-short", facet: "temporal", reason: "may-dangle" },
  [Problem.Unset]: { id: "use-of-uninitialized", facet: "null" },
  [Problem.Untested]: { id: "allocation-failure" },
  [Problem.Leaked]: { id: "leak" },
  [Problem.OutOfBounds]: { id: "out-of-bounds" },
  [Problem.PastLastElement]: { id: "out-of-bounds" },
  [Problem.IndexAtLimit]: { id: "out-of-bounds" },
  [Problem.NullAfterFailure]: { id: "null-dereference" },
  [Problem.UnsetAfterFailure]: { id: "use-of-uninitialized" },
  [Problem.InThread]: { id: "use-after-free" },
  [Problem.Null]: { id: "null-dereference" },
  [Problem.NullArgument]: { id: "null-dereference" },
  [Problem.Unchecked]: { id: "null-dereference" },
};

export function classify({ problem, end }: PathFault): (typeof PROBLEMS)[Problem] {
  if (end === End.Scope)
    return problem === Problem.InThread ? { id: "lifetime-too-short" } : PROBLEMS[Problem.Returned];
  const moved = end === End.Moved && problem === Problem.Used;
  return moved ? { id: "use-after-move", facet: "temporal", reason: "may-moved" } : PROBLEMS[problem];
}
