export type ErrorCode = "WEAVEC_INVALID_OPTION" | "WEAVEC_CRASH" | "WEAVEC_NOT_INSTALLED";

/** Every error that the library makes is one of the classes below. */
export abstract class WeavecError extends Error {
  abstract readonly code: ErrorCode;
}

/** An option, a flag or an input's name is wrong. */
export class OptionError extends WeavecError {
  override readonly name = "OptionError";
  readonly code = "WEAVEC_INVALID_OPTION";
}

/** Clang or WeaveC crashed, or its process was killed. Later calls get a new process. */
export class CrashError extends WeavecError {
  override readonly name = "CrashError";
  readonly code = "WEAVEC_CRASH";

  constructor(
    message: string,
    /** What the process had printed. */
    readonly stderr: string,
  ) {
    super(message);
  }
}

/** A native part is missing or does not load. The message gives the command that mends it. */
export class NotInstalledError extends WeavecError {
  override readonly name = "NotInstalledError";
  readonly code = "WEAVEC_NOT_INSTALLED";
}
