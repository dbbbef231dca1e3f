// The typed face of the native addon.
import type { ExportedUnit } from "./ast";
import type { CompileCommand } from "./libclang";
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
  /** What Clang has found at every path that it tried so far, for `filesUnchanged`. None if that cannot be checked. */
  filesRead(): string | undefined;
}

export interface UnitResult extends EncodedRewrites, LocalsPlan {
  /** Declaration ids. */
  readonly unzeroedLocals: Int32Array;
  /** Goes into a section of the object. */
  readonly record?: Uint8Array;
  readonly unsanitizedFunctions: Int32Array;
  /** If present, the accesses of all other functions are audited. */
  readonly unauditedFunctions?: Int32Array;
  readonly libraryTraits: LibraryTraits;
}

/** The ids of the functions that have each trait of native/addon/guards/library.h. */
export type LibraryTraits = Readonly<Record<"keepsObjects" | "locatesVariable", Int32Array>>;

/** Where locals live, and for how long. */
export interface LocalsPlan {
  /** Pairs of a statement and the id of a local that lives while it runs, which Clang may not mark. */
  readonly bypassedScopes: Int32Array;
  /** The same beside a computed `goto`, where Clang marks none. No jump enters these statements. */
  readonly unmarkedScopes: Int32Array;
  /** The ids of the variables that live in the heap, and the nodes of such compound literals in rising order. */
  readonly movedLocals: Int32Array;
  readonly movedLiterals: Int32Array;
  /** For each of those variables, the symbols of the loans that are its only way out, between spaces. Else empty. */
  readonly loansOfLocals: readonly string[];
  /** The symbol of each parameter that is only borrowed, and after it those of the loans that this depends on. */
  readonly offeredLoans: readonly string[];
  /** They move even in a process that holds its stack. */
  readonly movesAlways: boolean;
  /** The unit finds out where the stack is, so the program may scan, copy or measure it. */
  readonly holdsStack: boolean;
}

export interface UnitHooks {
  /** C to parse ahead of the unit. */
  readonly prelude: string;
  /** Run the guard passes. */
  readonly guards: boolean;
  /** Guards hold an access to the object that its pointer points into. */
  readonly objectBounds?: boolean;
  /** Each guard is also tested where it was written, whatever the passes make of it. */
  readonly witnesses?: boolean;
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
  /** Without hooks, the unit is compiled as Clang would. With null it is not even parsed, and the run fails. */
  beginUnit(job: UnitJob): UnitHooks | undefined | null;
  /** The link is about to run, and its inputs exist. Gives the arguments to run it with. */
  beforeLink(job: Job): string[];
  /** Temporary files still exist at this point. */
  finished(job: Job, status: number): void;
}

export interface DriverResult {
  readonly status: number;
  /** False if the run left state behind that would affect another. */
  readonly reusable: boolean;
}

/** An input, or an option with its values. An incomplete option lacks its value. */
export interface ArgumentGroup {
  readonly kind: "input" | "option" | "unknown" | "incomplete";
  /** An option's usual spelling, without its value. */
  readonly name: string;
  readonly words: readonly string[];
}

export interface Addon {
  readonly llvmPrefix: string;
  /** The arguments, or what went wrong. */
  expandResponseFiles(args: readonly string[]): string[] | string;
  groupArguments(args: readonly string[]): ArgumentGroup[];
  readCompileCommands(folder: string): CompileCommand[] | undefined;
  filesUnchanged(filesRead: string): boolean;
  /** An object, a shared library, an archive's index, or the archive's member at that offset. */
  readLinkInput<Contents>(path: string, member?: number): Contents;
  /** Adds the section of records to a shared library, or says why it cannot. */
  attachRecords(path: string, records: Uint8Array): string | undefined;
  /** Gives the pages that `malloc` holds free back to the system. */
  trimHeap(): void;
  /** An exception from a hook ends the run, and is thrown again from here. */
  runDriver(args: readonly string[], hooks: DriverHooks): DriverResult;
}
