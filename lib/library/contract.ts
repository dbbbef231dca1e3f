// What the C library table says about one function. Everything here is plain, immutable data, and argument
// indexes are those of the call as it is spelled (a fortified spelling has its own).

/** An integer over a call's arguments, in mathematical (not wrapping) arithmetic. */
export type LibraryTerm =
  | { readonly kind: "constant"; readonly value: number }
  /** An integer argument. As a size, a negative one counts as zero. */
  | { readonly kind: "argument"; readonly index: number }
  /** The characters before the terminator of a string argument, before the call. */
  | { readonly kind: "length"; readonly index: number }
  /** The size of the type that a parameter is declared to point to; 1 if that is void or incomplete. */
  | { readonly kind: "sizeof"; readonly index: number }
  /** The integer that an argument points to, before the call. */
  | { readonly kind: "pointee"; readonly index: number }
  /** The characters that the call's format produces, without the terminator. */
  | { readonly kind: "formatted" }
  /** The call's integer result. */
  | { readonly kind: "result" }
  /** A division is by a constant, and rounds down. */
  | {
      readonly kind: "add" | "subtract" | "multiply" | "divide" | "min";
      readonly left: LibraryTerm;
      readonly right: LibraryTerm;
    };

/** Enumerations, characters and `bool` are "int"; floating types and records are "other". */
export type ValueType = "int" | "pointer" | "function" | "other";

/** A declaration's type after array and function decay. */
export interface Signature {
  readonly parameters: readonly ValueType[];
  readonly variadic: boolean;
  readonly result: ValueType | "void";
}

/** Why a call may touch less than `bytes`, or not reach a string's terminator. */
export type EarlyStop =
  /** It stores only what there is to store (`read`, `snprintf`, `getcwd`). */
  | "output"
  /** At the first character equal to the next argument (`memchr`, `strchr`). */
  | "character"
  /** At the first difference between the first two arguments, with or without regard to case. */
  | "difference"
  | "folded-difference"
  /** At the first character outside, or inside, the set that the next argument holds. */
  | "outside-set"
  | "inside-set"
  /** At the first match of the next argument. */
  | "substring"
  | "folded-substring"
  /** Where a number ends. */
  | "number"
  /** The kernel touches as much as it needs, and answers a bad address with `EFAULT`. */
  | "kernel"
  /** For a reason of its own. Unless the contract's `guard` takes the argument, it is unresolved. */
  | "unknown";

/** A function of the runtime that knows what one family of calls touches. It gets the site, then the operands. */
export interface Guard {
  /** Without the runtime's prefix. */
  readonly name: string;
  /** It makes the call itself, because only the outcome tells what is touched. */
  readonly wraps: boolean;
  /** "rest" is the number of variadic arguments, followed by them. */
  readonly operands: readonly (
    | (LibraryTerm & { kind: "argument" | "constant" })
    | { readonly kind: "rest" }
  )[];
}

export interface Callback {
  /** During the call; on another thread or as a signal handler; or after the main flow has ended. */
  readonly when: "sync" | "entry" | "at-exit";
  /** For each pointer parameter of the target, the argument it equals or points into; -1 for library storage. */
  readonly arguments: readonly number[];
}

/** A family is named after its releaser ("free", "fclose"); "stack" is released by returning. */
export type ArgumentEffect =
  /** "realloc" releases when the result is not null, or when the new size is zero. */
  | { readonly kind: "release" | "realloc"; readonly family: string }
  /** The pointee acquires or gives up a resource; its own storage stays valid (`regcomp`, `regfree`). */
  | { readonly kind: "init" | "fini"; readonly family: string }
  /** A live handle of the family is used and stays open. */
  | { readonly kind: "use"; readonly family: string }
  /** Kept in hidden state, for later calls that read that state. */
  | { readonly kind: "retain"; readonly state: string }
  /** Kept by the library or handed to other code, for an unknown time. */
  | { readonly kind: "escape" };

/** Whether the call may end the life of the argument's own object. */
export function isRelease(
  effect: ArgumentEffect | undefined,
): effect is ArgumentEffect & { kind: "release" | "realloc" } {
  return effect?.kind === "release" || effect?.kind === "realloc";
}

export interface Parameter {
  readonly type: ValueType;
  /** What happens to the bytes behind a pointer. */
  readonly access: "none" | "read" | "write" | "update";
  /** The bytes touched: all of them, unless `stops` is set. Absent for "none", strings only read and unknown amounts. */
  readonly bytes?: LibraryTerm;
  /** It is read up to its terminator, or for `limit` characters if that comes first. */
  readonly string?: { readonly limit?: LibraryTerm };
  /** Set when falling short of `bytes` or `string` is not by itself a bad access. */
  readonly stops?: EarlyStop;
  /** The bytes in a character of this argument: 4 for wide strings. */
  readonly unit: 1 | 4;
  /** For "output": exactly how many bytes were stored, where the result tells. */
  readonly filled?: LibraryTerm;
  /** "allowed" for everything that is not a pointer. A null that is allowed lifts every other requirement. */
  readonly null: "forbidden" | "allowed" | { readonly ifZero: LibraryTerm };
  /** The call may well write nothing, so a string literal is not certain to be a bug. */
  readonly mayWrite?: boolean;
  /** A `FILE`. With "any", a standard stream may have been closed: programs ask after those as they exit. */
  readonly stream?: "open" | "any";
  /**
   * It points to a pointer that the call follows unless that is null: to a string read up to a character of the next
   * argument ("token"); to the rest of a string, if the first argument is null ("rest"); or to as many bytes as the
   * next argument points to ("buffer"). Or it is an array of "strings" that ends with null. What "unknown" leads to is
   * unresolved, unless the contract's `guard` takes the argument.
   */
  readonly leadsTo?: "token" | "rest" | "buffer" | "strings" | "unknown";
  /** A struct member passed here keeps its own bound. */
  readonly memberBound?: boolean;
  /** Absent when the pointer is only borrowed for the call. */
  readonly effect?: ArgumentEffect;
  /** The pointer that the call stores through this argument. */
  readonly out?: PointerValue;
  /** On a function, or on a pointer to a struct that holds one (`sigaction`). */
  readonly callback?: Callback;
  /** A `va_list`: started, traversed (after which it may only be ended), copied from, or ended. */
  readonly list?: "start" | "consume" | "copy" | "end";
}

export type Origin =
  | { readonly kind: "fresh"; readonly family: string }
  /** The library's own storage, valid until a call invalidates `state`. */
  | { readonly kind: "static"; readonly state: string }
  /** Equal to an argument. */
  | { readonly kind: "argument"; readonly index: number }
  /** At or after an argument, in its object; exactly `offset` bytes after it when that is given. */
  | { readonly kind: "interior"; readonly index: number; readonly offset?: LibraryTerm }
  /** Inside the argument that `state` retains. */
  | { readonly kind: "retained"; readonly state: string }
  | { readonly kind: "unknown" };

export interface PointerValue {
  readonly kind: "pointer";
  readonly origin: Origin;
  /** The origin instead, when the argument that `origin` names is null (`realpath`, `getcwd`). */
  readonly orElse?: Origin;
  /** "on-failure" is a lack of resources; "may" is an ordinary answer. */
  readonly null: "never" | "on-failure" | "may";
  /** The exact size in bytes of a fresh object. */
  readonly extent?: LibraryTerm;
  /** It points to a terminated string. */
  readonly string?: boolean;
  /** The C library itself fills it with zeros. */
  readonly zeroed?: boolean;
  /** For `out`: the slot's old value is reallocated (`getline`). */
  readonly replaces?: boolean;
}

export type Result =
  | { readonly kind: "void" | "other" }
  /** Bounds are inclusive and hold on every return, failures included. */
  | {
      readonly kind: "int";
      readonly value?: LibraryTerm;
      readonly min?: LibraryTerm;
      readonly max?: LibraryTerm;
    }
  | PointerValue;

export interface Format {
  readonly kind: "printf" | "scanf";
  readonly index: number;
  /** The first variadic argument, or the `va_list` when `list` is set. */
  readonly first: number;
  readonly list: boolean;
}

/** Operations of the compiler itself. Where the result is the first argument, `result` says so too. */
export type Intrinsic =
  | "identity"
  | "assume"
  | "unreachable"
  | "trap"
  /** Its arguments are not evaluated. */
  | "unevaluated"
  /** Stores the wrapped result through the third argument, and returns whether it wrapped. */
  | "add-overflow"
  | "sub-overflow"
  | "mul-overflow"
  /** Reads and writes one object of the type that the first argument points to. */
  | "atomic";

export interface Contract {
  /** The function's plain name, whatever the spelling. */
  readonly name: string;
  /** Empty for a compiler builtin. */
  readonly header: string;
  readonly parameters: readonly Parameter[];
  readonly variadic: boolean;
  readonly result: Result;
  /** "exits" ends the process, so nothing leaks; like "noreturn" it never comes back. */
  readonly control: "returns" | "noreturn" | "exits" | "returns-twice";
  /** It has a spelling that checks its sizes under _FORTIFY_SOURCE. */
  readonly fortified: boolean;
  /** Writes no memory at all, not even `errno`. */
  readonly pure: boolean;
  /** May release some of the program's memory: an argument, or anything through a callback. */
  readonly mayRelease: boolean;
  /**
   * May run the program's code or synchronise with another thread, so any shared memory may change or be released.
   * When false, it writes only through its arguments (variadic and retained ones too), to `errno` and to hidden state.
   */
  readonly synchronises: boolean;
  /** `bytes` bytes at each of the two arguments must not overlap, unless the arguments are equal. */
  readonly disjoint?: { readonly first: number; readonly second: number; readonly bytes: LibraryTerm };
  readonly copies?: { readonly to: number; readonly from: number; readonly bytes: LibraryTerm };
  readonly fills?: { readonly to: number; readonly value: LibraryTerm; readonly bytes: LibraryTerm };
  /**
   * Afterwards the argument holds a terminated string, of `length` characters if given. "success" means a result
   * that is neither null nor negative, with a capacity that is not zero.
   */
  readonly terminates?: {
    readonly index: number;
    readonly when: "always" | "success";
    readonly length?: LibraryTerm;
  };
  /** Hidden state that it reads: a retained argument must still be live. */
  readonly reads: readonly string[];
  /** Hidden state whose earlier "static" results may no longer be valid. */
  readonly invalidates: readonly string[];
  /** It keeps its "escape" arguments for good, where others are often done with them soon. */
  readonly keeps?: true;
  /** It runs the "at-exit" callbacks, as returning from `main` does. */
  readonly runsAtExit?: true;
  /** The standard stream that it uses without being passed it. */
  readonly stream?: "stdin" | "stdout" | "stderr";
  /** It ends the process if this argument is not zero. */
  readonly exitsIf?: number;
  /** The flags of a call that reads from its first argument, a socket. They may tell it to discard the data. */
  readonly receiveFlags?: number;
  /** It may be meant not to return: it sends, unblocks or awaits a signal, or replaces or ends the program or the thread. */
  readonly mayNotReturn?: true;
  /** This argument is a request, which tells what the variadic ones point to. */
  readonly request?: number;
  readonly guard?: Guard;
  readonly format?: Format;
  readonly intrinsic?: Intrinsic;
}
