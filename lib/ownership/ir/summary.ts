// What callers know of a function, and what its own analysis found. All of it is plain data.

import type { Reason } from "../../ledger/model/vocabulary";
import type { Doubts } from "./doubts";
import type { StoredRange } from "./ranges";

/**
 * Where something happened: at an instruction, or within the callee there, at one of that function's marks.
 * Summaries hold only the numbers of marks, so an edit that keeps a function's behaviour keeps its summary.
 */
export interface Trace {
  readonly at: number;
  readonly within?: { readonly callee: string; readonly mark: number };
  /** In a simulation, the whole way there: the calls, and then the instruction. */
  readonly stack?: readonly (readonly [routine: string, at: number])[];
}

export function traceKey(trace: Trace | undefined): string {
  return trace ? `${trace.at} ${trace.within?.callee} ${trace.within?.mark}` : "";
}

export enum Sort {
  /** `n`. */
  Constant,
  Parameter,
  /** What the `size` bytes at `a + n` held when the function was entered. */
  Entry,
  Opaque,
  /** A pointer that nothing has set. */
  Unset,
  Offset,
  /** `a + b * n`; with `n` 0, null or anywhere in `a`. It is named if it only moves forward, or if it stands for a loan. */
  Index,
  Arithmetic,
  /** `a == b` or `a < b`. */
  Compare,
  Convert,
  /** The characters, of `n` bytes each, that the string at `a` had when the function was entered. */
  Length,
  /** Each of the rest is the start of an object that is no other of them. */
  Global,
  Function,
  Text,
  /** The library's own storage. */
  Static,
  Local,
  /** An allocation, named by its family. Its `size` is 1 if it is null when memory runs out. */
  Fresh,
}

/** An object that a function makes, and that its caller knows only if it is handed out. */
export function isMade(sort: Sort): boolean {
  return sort === Sort.Fresh || sort === Sort.Local || sort === Sort.Text || sort === Sort.Static;
}

/** A term over the state at the call. `a` and `b` are earlier rows, or -1. A new object's `n` is its mark, and an allocation's `a` its size. */
export type TermRow = Readonly<{ sort: Sort; a: number; b: number; n: number; size: number; name: string }>;

export type Condition = Readonly<{ term: number; range: StoredRange }>;

/** How an object's life ended. */
export enum End {
  Freed,
  Reallocated,
  Moved,
  /** A reference to it was dropped. */
  Dropped,
  Scope,
  /** The library has reused its storage. */
  Invalidated,
}

export enum Demand {
  Read,
  Write,
  Release,
  /** It is passed to code that we cannot see. */
  Pass,
}

/** A member that points to another node of a list or a tree. */
export type Link = Readonly<{ offset: number; place: string }>;

/** Under its guards the function uses or releases a pointer that it got from its caller. */
export interface Precondition {
  readonly demand: Demand;
  readonly term: number;
  /** Of a release; empty if any will do. */
  readonly family: string;
  readonly guards: readonly Condition[];
  /** It also depends on something that the guards leave out. */
  readonly lossy: boolean;
  readonly doubts: Doubts;
  readonly mark: number;
  /** It goes on to the nodes that these lead to. */
  readonly links?: readonly Link[];
  /** It is a fault if this, released before, is the same object. */
  readonly after?: Readonly<{ term: number; end: End; mark: number }>;
}

/** A sum of scaled terms. */
export interface Sum<Part> {
  readonly constant: number;
  readonly parts: readonly { readonly term: Part; readonly scale: number }[];
}

/** Under its guards the function touches the bytes from `start` to `end` past a pointer of its caller's, or a local. */
export interface Reach {
  readonly term: number;
  readonly start: Sum<number>;
  readonly end: Sum<number>;
  readonly guards: readonly Condition[];
  readonly mark: number;
}

export interface Release {
  readonly term: number;
  readonly offset: number;
  readonly end: End;
  readonly mark: number;
  readonly doubts: Doubts;
  /** What decides it last is the outside world, as when a write fails. */
  readonly byChance?: boolean;
  /** All that these lead to is released too. */
  readonly links?: readonly Link[];
  /** It happens only if these hold, besides the case's conditions. */
  readonly guards?: readonly Condition[];
}

export const enum Change {
  Store,
  Clear,
  Havoc,
  /** The bytes are all alike, and not zero. */
  Fill,
  /** A string is left there, and the value is its length. */
  String,
  /** Whatever a set of places covers may have changed. */
  Clobber,
}

export type WriteRow = Readonly<{
  change: Change;
  base: number;
  offset: number;
  size: number;
  place: string;
  value: number;
}>;

/** One way for the function to return. */
export interface SummaryCase {
  /** On the caller's state: it cannot happen without them. */
  readonly conditions: readonly Condition[];
  /** On the values that the function makes. */
  readonly facts: readonly Condition[];
  readonly releases: readonly Release[];
  readonly writes: readonly WriteRow[];
  /** Before `writes`, it may change what the function's effects allow. */
  readonly clobbers: boolean;
  readonly result: number;
  /** The result is a new object that something else points to as well. */
  readonly shared: boolean;
  /** An allocation failed on the way. */
  readonly allocationFailed: boolean;
}

export interface FunctionSummary {
  readonly terms: readonly TermRow[];
  readonly preconditions: readonly Precondition[];
  readonly reaches: readonly Reach[];
  /** None, if it is complete, means that it never returns. */
  readonly cases: readonly SummaryCase[];
  /** Every execution that returns is one of the cases. */
  readonly complete: boolean;
  /** It always calls unknown code for its effect, so that it may be a way to stop the program. */
  readonly mayStop: boolean;
}

export const enum Problem {
  /** The object's life has ended. */
  Used,
  ReleasedAgain,
  Borrowed,
  NotHeap,
  Interior,
  WrongFamily,
  Returned,
  Stored,
  Unset,
  Untested,
  Leaked,
  OutOfBounds,
  /** A loop's last round indexes an array past its end. */
  PastLastElement,
  /** A call that failed has left the pointer null, or unset. */
  NullAfterFailure,
  UnsetAfterFailure,
  /** A result that may be null is never tested. */
  Unchecked,
  Null,
  /** Its life ends while a thread that was given it may be running. */
  InThread,
  /** A test lets an index be the array's length. */
  IndexAtLimit,
  /** A literal null goes to a function that is certain to use it. */
  NullArgument,
}

/** The edge that a path took out of a block; none if it went round a loop. */
export type Turn = Readonly<{ at: number; edge?: number }>;

/** A finding, in the function's own terms. */
export interface PathFault {
  readonly problem: Problem;
  readonly doubts: Doubts;
  readonly at: number;
  /** The call's argument that it is about, or -1. */
  readonly argument: number;
  /** It is about a pointer that the argument leads to, which this place holds. */
  readonly holder?: string;
  /** The faulting operation, if a callee has it. */
  readonly inside?: Trace;
  readonly end?: End;
  readonly ended?: Trace;
  readonly born?: Trace;
  /** A family, an offset or a name, as the problem needs. */
  readonly detail?: readonly string[];
  /** The choices that lead to it: before the object's life ended, and since. */
  readonly early?: readonly Turn[];
  readonly late?: readonly Turn[];
  /** In a simulation: the calls that lead to it, and what the program was given. */
  readonly reached?: Trace;
  readonly given?: readonly string[];
}

/** What the flow pass says of one instruction's temporal facet. No reason means proven. */
export interface TemporalVerdict {
  readonly at: number;
  readonly reason?: Reason;
  readonly cause?: string;
  readonly fixit?: string;
  /** At a call: the argument that the reason is about, or -1. */
  readonly argument?: number;
  /** A mask over `ASSUMPTIONS`. */
  readonly assumes?: number;
  /** The places that its pointers were loaded from. */
  readonly places?: readonly string[];
  /** The proof takes these places to own their objects. */
  readonly owners?: readonly string[];
  /** Its pointer is a parameter, or comes from one. */
  readonly fromParameter?: boolean;
}

/** At a call or an exit, a place may hold a dead pointer, or the object that `rival` holds too. */
export interface Breach {
  readonly at: number;
  readonly place: string;
  readonly rival?: string;
}

export interface FunctionResult {
  readonly summary: FunctionSummary;
  readonly marks: readonly Trace[];
  readonly faults: readonly PathFault[];
  readonly overBudget: boolean;
}

export interface FunctionVerdicts {
  readonly verdicts: readonly TemporalVerdict[];
  readonly breaches: readonly Breach[];
}
