// The typed face of the native addon.
import type { ExportedUnit } from "./ast";
import type { EncodedRewrites } from "./rewrites";

/** One command that Clang's driver is about to run. */
export interface Job {
  readonly kind: "frontend" | "link" | "other";
  readonly target: string;
  readonly executable: string;
  arguments: string[];
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
}

/** A C unit that is about to be parsed. */
export interface UnitJob {
  readonly source: string;
  readonly output: string;
  readonly target: string;
  readonly generatesCode: boolean;
  readonly freestanding: boolean;
  /** The command line asks that signed arithmetic wrap. */
  readonly wraps: boolean;
  readonly strictAliasing: boolean;
}

export interface UnitResult extends EncodedRewrites {
  /** Declaration ids. */
  readonly unzeroedLocals: Int32Array;
}

export interface UnitHooks {
  /** C to parse ahead of the unit. */
  readonly prelude: string;
  /** Run the guard passes. */
  readonly guards: boolean;
  readonly zeroLocals: boolean;
  /** Keep the optimiser from assuming that arithmetic does not overflow. */
  readonly wrapArithmetic: boolean;
  /** Called if the unit parsed without errors. If it reports one, or throws, no output is written. */
  analyse(unit: ExportedUnit): UnitResult;
}

export interface DriverHooks {
  /** The program's name in the driver's messages. */
  readonly name: string;
  /** Sees all jobs before any runs, and may change their arguments. */
  plan(jobs: Job[]): void;
  /** Without hooks, the unit is compiled as Clang would. */
  beginUnit(job: UnitJob): UnitHooks | undefined;
  /** Temporary files still exist at this point. */
  finished(job: Job, status: number): void;
}

export interface DriverResult {
  readonly status: number;
  /** False if the run left state behind that would affect another. */
  readonly reusable: boolean;
}

export interface Addon {
  readonly llvmPrefix: string;
  /** Text from bytes that need not be UTF-8. The addon gives the same bytes back. */
  decodeBytes(bytes: Uint8Array): string;
  /** The arguments, or what went wrong. */
  expandResponseFiles(args: readonly string[]): string[] | string;
  /** An exception from a hook ends the run, and is thrown again from here. */
  runDriver(args: readonly string[], hooks: DriverHooks): DriverResult;
}
