// A use or a release of a pointer on the current path.
import type { Instruction } from "../ir/code";
import type { Doubts } from "../ir/doubts";
import { includes } from "../ir/ranges";
import type { Demand, Link, Trace } from "../ir/summary";
import type { Constraint } from "./conditions";
import type { LifeEnd, Term } from "./terms";

export interface PointerUse {
  readonly at: Instruction;
  /** The call's argument, if it is about one. */
  readonly argument?: number;
  /** The value that is used, unless a callee loads the pointer from `holder`. */
  readonly operand?: Instruction;
  readonly pointer: Term;
  readonly demand: Demand;
  readonly family?: string;
  readonly holder?: string;
  readonly inside?: Trace;
  /** The callee does the same to all that these lead to. */
  readonly links?: readonly Link[];
  /** What it depends on that the path leaves open. */
  readonly guards?: readonly Constraint[];
  /** It depends on more than its guards. */
  readonly lossy?: boolean;
  readonly doubts?: Doubts;
  /** The callee has released this pointer by then. */
  readonly after?: Readonly<{ released: Term; lifeEnd: LifeEnd }>;
}

/** The guards that matter: a fault needs a pointer that is not null in any case. */
export function openGuards({ guards, pointer }: PointerUse): readonly Constraint[] {
  return guards?.filter(({ subject, range }) => subject.root !== pointer.root || includes(range, 0)) ?? [];
}
