// What the ownership analysis is asked, and what it answers.
import { createHash } from "node:crypto";
import type { FindingInput } from "../ledger/model/input";
import type { Note, Suggestion } from "../ledger/model/types";
import type { Assumption, Facet, Reason } from "../ledger/model/vocabulary";

/**
 * Keeps each function's result between runs. A key is a digest of the function's content, the summaries and
 * declarations that it used, and the options; the cache adds the build of WeaveC. A value survives JSON.
 */
export interface ResultCache {
  get(key: string): unknown;
  put(key: string, value: unknown): void;
}

export function resultKey(...parts: unknown[]): string {
  return createHash("sha1").update(JSON.stringify(parts)).digest("base64url");
}

export interface OwnershipOptions {
  /**
   * "unit": other units exist. "program": nothing else calls in or stores function pointers. "library": all
   * units are here, but their exports are open. "partial": some inputs have no record, and calls into them are
   * trusted.
   */
  readonly scope: "unit" | "program" | "library" | "partial";
  /** Steps for each function; 0 is unlimited. */
  readonly budget: number;
  /** Whether rows and suggestions are wanted. Findings, and the rows that they imply, are the same without. */
  readonly rows: boolean;
  readonly leaks: boolean;
  readonly allocationFailures: boolean;
  readonly cache?: ResultCache;
  /** Gets each function's code, summary and faults as text. Not for use with a cache. */
  readonly dump?: (text: string) => void;
}

/** An instruction of a function, or with `instruction` -1 its declaration. */
export interface Anchor {
  readonly unit: number;
  readonly function: string;
  readonly instruction: number;
}

export interface AnchoredNote extends Note {
  readonly anchor: Anchor;
}

/** Its `site` is a site's id: the index in the IR function's `sites`. */
export interface OwnershipFinding extends FindingInput {
  readonly anchor: Anchor;
  readonly notes: readonly AnchoredNote[];
  /** The only doubt, if any, is whether the site is reached. */
  readonly failsWhenReached?: boolean;
}

/** What is known of one facet, whatever check or guard it has: the temporal one, or a release's spatial one. */
export interface OwnershipRow {
  readonly site: number;
  readonly facet: Facet;
  readonly outcome: "proven" | "unresolved" | "trusted" | "violation";
  readonly reason?: Reason;
  readonly assumes?: readonly Assumption[];
  readonly cause?: string;
  readonly fixit?: string;
  /** At a call: the argument that the reason is about. */
  readonly pointer?: string;
}

export interface FunctionRows {
  readonly name: string;
  readonly rows: readonly OwnershipRow[];
  readonly overBudget: boolean;
}

export interface UnitOwnership {
  /** A finding belongs to the unit of its anchor. Its notes may lie in others. */
  readonly findings: readonly OwnershipFinding[];
  /** In the order of the unit's functions. */
  readonly functions: readonly FunctionRows[];
  readonly suggestions: readonly Suggestion[];
}

export interface OwnershipResult {
  readonly units: readonly UnitOwnership[];
  readonly functionsAnalysed: number;
  readonly functionsReused: number;
}

interface Enforced {
  readonly outcome: string;
  readonly reason?: Reason;
  readonly assumes?: readonly Assumption[];
}

/**
 * What a facet's row says once the analysis has spoken, or nothing if it stays as it is. What the prover
 * discharged or checks stays, and what has a guard is never called unresolved.
 */
export function refinement(
  before: Enforced | undefined,
  row: OwnershipRow,
  guarded: boolean,
  runtime: boolean,
):
  | (Omit<OwnershipRow, "site" | "facet" | "outcome"> & { outcome: OwnershipRow["outcome"] | "guarded" })
  | undefined {
  const { site: _site, facet: _facet, ...verdict } = row;
  if (row.outcome === "violation") return verdict;
  if (!before || before.outcome === "violation" || before.outcome === "checked") return undefined;
  const aboutBoundary =
    row.reason === "may-dangle" || row.reason === "dangling-escape" || row.reason === "second-owner";
  if (
    before.reason === "unsafe" ||
    (before.outcome === "proven" && !before.assumes?.length && !aboutBoundary)
  )
    return undefined;
  // What crosses a boundary meets a guard wherever it is used.
  const meetsGuard =
    guarded ||
    before.outcome === "guarded" ||
    (runtime && (aboutBoundary || row.reason === "setjmp" || row.reason === "budget"));
  return row.outcome === "unresolved" && meetsGuard ? { ...verdict, outcome: "guarded" } : verdict;
}
