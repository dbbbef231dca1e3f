/** A fault of ours, with the user's function that set it off. */
export class InternalError extends Error {
  override name = "InternalError";

  constructor(
    readonly functionName: string,
    cause: unknown,
  ) {
    super(cause instanceof Error ? cause.message : String(cause), { cause });
  }
}

export function inFunction<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof InternalError ? error : new InternalError(name, error);
  }
}
