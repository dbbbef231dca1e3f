// What the ownership analysis knows of a translation unit. It is plain data that survives JSON, so that an
// object file can carry it.
import type { Signature } from "../../library/contract";

/** Raise it whenever the meaning of an `OwnershipUnit` changes: an earlier release then calls the record stale. */
export const OWNERSHIP_FORMAT = 4;
export const READABLE_FORMATS = [2, 3, 4];

/** A file (an index into the unit's `files`), a line and a column. */
export type Spot = readonly [file: number, line: number, column: number];

/** All that a function's result depends on, apart from its callees. It holds no position and no variable name. */
export interface FunctionContent {
  /** Blocks and instructions, as wire.ts encodes them. */
  readonly code: readonly number[];
  /** The functions, globals, fields and types that the code names. */
  readonly symbols: readonly string[];
}

export interface OwnershipFunction {
  readonly name: string;
  readonly content: FunctionContent;
  /** For each instruction that a message or a row may name: positions, site ids and indexes into `texts`. */
  readonly places: readonly number[];
  readonly texts: readonly string[];
}

export type Mode =
  | "owned"
  | "borrowed"
  | "mut"
  | "raw"
  | "retains"
  | "releases"
  /** The ecosystem's attributes: `ownership_takes`, `ownership_holds` and `malloc`. */
  | "takes"
  | "holds"
  | "fresh";

export interface Annotated {
  readonly mode: Mode;
  /** The function that releases it, if that is declared. */
  readonly family?: string;
}

export interface ParameterInterface {
  readonly name: string;
  /** For a pointer to data: what it points to, as places.ts spells types. */
  readonly type?: string;
  /** The size of the struct that it points to, for a unit that can be simulated. */
  readonly bytes?: number;
  readonly promised?: Annotated;
  readonly spot?: Spot;
}

/** A function that the unit defines or refers to, as the unit declares it. */
export interface FunctionInterface {
  readonly name: string;
  readonly internal: boolean;
  /** Calls may reach another body than the unit's. */
  readonly replaceable?: boolean;
  /** The link sends its calls to another body, such as a mock. */
  readonly diverted?: boolean;
  /** Set if the C library table governs it; null if it has no prototype. */
  readonly library?: Signature | null;
  /** The compiler, the C library or the kernel declares it. */
  readonly platform?: boolean;
  readonly parameters: readonly ParameterInterface[];
  readonly result?: Annotated;
  readonly returnsPointer: boolean;
  /** The pointer's type, for a unit that can be simulated. */
  readonly resultType?: string;
  readonly spot: Spot;
}

export interface OwnershipUnit {
  readonly files: readonly string[];
  readonly strictAliasing: boolean;
  /** One for each function of the IR, in its order. */
  readonly functions: readonly OwnershipFunction[];
  readonly interfaces: readonly FunctionInterface[];
  /** The variables with static storage that no other unit can name. */
  readonly internalGlobals: readonly string[];
  /** The globals that start as a small integer or, with 0, as all zeros. */
  readonly initialValues: readonly (readonly [global: string, value: number])[];
  /** The globals that the unit may change. An earlier release's record does not say. */
  readonly changedGlobals?: readonly string[];
  /** The functions that static initialisers store, each with the field or global that gets it. */
  readonly initialTargets: readonly (readonly [place: string, target: string])[];
  /** The globals whose address a static initialiser takes. */
  readonly initialAddresses: readonly string[];
  /** The fields that hold function pointers and that no other unit can name. */
  readonly privateFields: readonly string[];
  /** The code that initialises its static variables. Only a small unit has it, and then all its code is exact. */
  readonly startup?: FunctionContent;
}

/** The callee takes the caller's object, or its reference. */
export const CONSUMING: readonly Mode[] = ["owned", "takes", "releases"];
