// All that the prover says. A judgement is about one thing that a site needs: whether it always fails, whether it is
// proven, and the terms in which it could be tested. lib/plan/enforce decides what is done about it.
//
// Past a checkable site the prover takes for granted whatever it gave the terms for, so that must be enforced.
import type { Ast } from "../clang/ast";
import type { FunctionDeclaration } from "../clang/declarations";
import { Flag, type NodeId } from "../clang/nodes";
import type { Fault } from "../findings/faults";
import { argumentNode, type IrFunction, Op, type Site, type Value } from "../ir/model";
import type { Facet, UnresolvedReason } from "../ledger/model/vocabulary";
import type { EarlyStop, Format } from "../library";
import type { Basis, Extent } from "./domains/pointers";
import type { CheckTerm } from "./domains/terms";

/** A term is absent where nothing can name the value. */
type Maybe = CheckTerm | undefined;

export interface Claim {
  /** It fails whenever it runs. */
  readonly fault?: Fault;
  readonly proof?: Basis;
  /** Why there is no proof. */
  readonly reason?: UnresolvedReason;
}

/** The basis of a proof that needs no test behind it. */
export const CERTAIN: Basis = {};

export function isCertain(proof: Basis | undefined): boolean {
  return proof !== undefined && !proof.assumes && !proof.trust;
}

/** That some bytes lie in their object. */
export interface RangeClaim extends Claim {
  /** An extent with bounds that the range could be compared with. */
  readonly against?: Extent;
  /** The comparison would tell more than the proof does. */
  readonly open?: boolean;
  /** Passing it answers the claim, if only by a declaration. */
  readonly sufficient?: boolean;
  /** Passing it shows that the range is inside its object. */
  readonly conclusive?: boolean;
}

export interface NonnullJudgement extends Claim {
  readonly kind: "nonnull";
  readonly pointer: Maybe;
  /** The node after which it must hold, or else the argument of the call. */
  readonly at?: NodeId;
  readonly argument?: number;
  /** It must hold only if this is not zero. */
  readonly when?: CheckTerm;
  /** The site's guard would find an access through null in the dead pages. */
  readonly guarded?: boolean;
}

export interface AccessJudgement {
  readonly kind: "access";
  /** Absent if the access writes to a literal. */
  readonly range: RangeClaim | undefined;
  /** It touches the first `reach` bytes of an element of the extent: the first, or the one that it subscripts. */
  readonly element: { readonly stride: bigint; readonly reach: bigint } | undefined;
  readonly startsInside: boolean;
  /** An address in the object, for a failure's report. */
  readonly object: Maybe;
  readonly live: boolean;
  /** It is inside a live object once its comparison, if any, has passed. */
  readonly safe: boolean;
}

/** A call, or a declaration, needs so many bytes behind a pointer. */
export interface BytesJudgement {
  readonly kind: "bytes";
  /** None for a store to a counted field. */
  readonly argument?: number;
  readonly range: RangeClaim;
  readonly bytes: Maybe;
  readonly room: Maybe;
  /** An address in the object, for a failure's report. */
  readonly object?: Maybe;
  /** It needs them only if none of these is zero. */
  readonly conditions: readonly Maybe[];
  readonly writes?: boolean;
  /** Set if a callee that has no guards of its own is certain to touch them. */
  readonly touched?: { readonly live: boolean };
}

export interface StringJudgement {
  readonly kind: "string";
  readonly argument: number;
  readonly unit: 1 | 4;
  /** In characters, and `NO_LIMIT` if there is none. */
  readonly limit: Maybe;
  readonly stops: EarlyStop | undefined;
  readonly unterminated: boolean;
  readonly maybeNull: boolean;
  readonly range: RangeClaim;
  /** The bytes that a terminator must be found in, if that would answer the claim. */
  readonly room: Maybe;
  readonly live: boolean;
  /** A guard has passed the whole string since it last changed. */
  readonly passed: boolean;
  readonly literal: boolean;
  /** The first character of the literal that it is compared with, if that is certain to be read. */
  readonly keyword: number | undefined;
  /** What stands for its length in the call's other judgements. */
  readonly length: Maybe;
  /** The call's format decides how much is read. */
  readonly formatted: boolean;
}

/** The buffer of a call that formats into memory. */
export interface Destination {
  readonly range: RangeClaim;
  readonly live: boolean;
  readonly capacity: Maybe;
  /** The bytes that the output must fit, and whether they are the object's rather than only a member's. */
  readonly room: Maybe;
  readonly roomOfObject: boolean;
  /** A `bytes` judgement speaks for it. */
  readonly delegated: boolean;
  /** It is live, and all that can be stored fits. */
  readonly safe: boolean;
}

interface FormatJudgement {
  readonly format: Format;
  readonly unit: number;
  /** The format is a literal, and the arguments fit it. */
  readonly known: boolean;
}

export interface PrintfJudgement extends FormatJudgement {
  readonly kind: "printf";
  /** The function's callers answer for the format and its arguments. */
  readonly forwarded: boolean;
  readonly destination: Destination | undefined;
  /** The strings that may lie in the destination, and whether each is printed by a plain `%s`. */
  readonly overlapping: readonly { argument: number; plain: boolean; fault: Fault | undefined }[];
  readonly operands: readonly Judgement[];
}

export interface ScanfJudgement extends FormatJudgement {
  readonly kind: "scanf";
  /** Its input is read as fields of fixed widths, and needs no terminator. */
  readonly fields: boolean;
  readonly targets: readonly ScanfTarget[];
  /** The arguments that may be targets, and far from the pointers that they were computed from. */
  readonly strays: readonly number[];
}

interface ScanfTarget {
  readonly argument: number;
  readonly range: RangeClaim;
  readonly nonnull: boolean;
  readonly live: boolean;
}

/** What is said of one argument of a call. */
type OfArgument<Kind, Rest = unknown> = { readonly kind: Kind; readonly argument: number } & Readonly<Rest>;

export type Judgement =
  | NonnullJudgement
  | AccessJudgement
  | BytesJudgement
  | StringJudgement
  | PrintfJudgement
  | ScanfJudgement
  /** Nothing is tested at this site. With `elsewhere`, the guards of the accesses that follow stand behind it. */
  | (Claim & { kind: "untested"; facet: Facet; argument?: number; need?: Maybe; elsewhere?: boolean })
  /** The site hands over to code that we cannot see, or makes a pointer from an integer. */
  | { kind: "opaque"; facet: Facet; reason: UnresolvedReason; cause?: string }
  /** It is wrong whenever it runs, though the guard of its call may be the one to find that. */
  | { kind: "doomed"; facet: Facet; argument?: number; fault: Fault | undefined; guarded?: boolean }
  | { kind: "unreachable" }
  /** A computed pointer goes where it is all but certain to be used, unless `when` is zero. */
  | { kind: "handed-on"; pointer: Maybe; when: Maybe; at?: NodeId }
  | (Claim & { kind: "index"; count: CheckTerm })
  /** A variable-length array takes `bytes`, which must not exceed `limit`. */
  | (Claim & { kind: "array-size"; bytes: Maybe; limit: CheckTerm })
  /** CodeGen expands the call to accesses through the argument, of which nothing is proven. */
  | OfArgument<"expansion">
  | (Claim & { kind: "assertion"; condition: CheckTerm; at?: NodeId })
  | OfArgument<"declared-string", { room: Maybe }>
  /** The bytes must fit the member array that the argument names. */
  | OfArgument<"member", Claim & { bytes: Maybe; room: Maybe }>
  | OfArgument<"disjoint", Claim & { first: Maybe; second: Maybe; bytes: Maybe }>
  /** The call stores `stored` bytes, in terms of its `RESULT`, and at most `capacity`. */
  | OfArgument<"output", { range: RangeClaim; live: boolean; capacity: Maybe; stored: Maybe; room: Maybe }>
  /** The kernel touches at most `capacity` bytes. */
  | OfArgument<"kernel", { range: Claim; live: boolean; capacity: Maybe }>
  /** Only the contract's own guard, if any, knows how much is touched. */
  | OfArgument<"unmeasured", { proof: Basis | undefined; live: boolean }>
  /** The place of the contract's own guard, which relies on what comes before it. */
  | { kind: "own-guard" }
  | OfArgument<"release", { start: Claim; live: boolean; family: string }>
  | OfArgument<"stream", { object: Claim; life: Basis | undefined }>
  /** The call reaches further memory through the argument, as its contract says. */
  | OfArgument<"reached">
  /** The call uses, and replaces, a pointer that an earlier call left with the library. */
  | OfArgument<"retained">
  | OfArgument<"list-start">
  | OfArgument<"list-end">
  /** The call reads a list that is not known to be active. */
  | OfArgument<"list-use">
  | { kind: "standard-stream"; descriptor: number }
  /** The call allocates from the heap, and its block is a string or has so many bytes. */
  | { kind: "allocation"; bytes: Maybe }
  /** The callee hands its format, which is no literal, on to `printf`. */
  | { kind: "forwarded-format"; format: Format; unit: number }
  /** What a call through a pointer needs if that points to `callee`, so that it is `call`. A number is an index of `HOOKS`. */
  | { kind: "supposed"; callee: FunctionDeclaration | number; call: Value; judgements: readonly Judgement[] };

export type JudgementOf<Kind> = Extract<Judgement, { kind: Kind }>;

export interface ProvedFunction {
  readonly body: IrFunction;
  /** By site id, each in the order in which it must be tested. */
  readonly judgements: readonly (readonly Judgement[])[];
  readonly faults: readonly Fault[];
  /** By block index: 0 if the prover showed that the block never runs. */
  readonly reachable: Uint8Array;
  /** Why the prover learnt nothing from the function's control flow, if so. */
  readonly blindness: UnresolvedReason | undefined;
  /** What is not proven safe in it is to be guarded. */
  readonly guards: boolean;
  readonly overBudget: boolean;
  readonly steps: number;
}

/** What the ownership analysis takes from a proof. */
export type ProvedFlow = Pick<ProvedFunction, "body" | "faults" | "reachable" | "overBudget">;

/** Whether a test can be placed at the site, and should be. */
export function isCheckable(ast: Ast, { unsafe, instruction }: Site): boolean {
  if (instruction.op !== Op.Call) return !unsafe && !instruction.type.addressSpace;
  return !unsafe && ast.isExpression(instruction.node) && !ast.has(instruction.node, Flag.Pinned);
}

/** Whether the arguments after a format can be handed to another function. */
export function isForwardable(ast: Ast, call: Value, { list, first }: Format): boolean {
  const isRecord = (index: number): boolean => ast.type(argumentNode(ast, call, index)).shape === "record";
  return list || call.args.every((_, index) => index < first || !isRecord(index));
}
