// What passes between a pool and its job processes.

export interface JobContext {
  /** Hands an event to the caller's `onProgress`. */
  progress(event: unknown): void;
  /** Ends this process after the job, because its state can no longer be trusted. */
  retire(): void;
}

export interface JobRequest {
  name: string;
  input: unknown;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export type JobReply =
  | { kind: "progress"; event: unknown }
  | { kind: "done"; value: unknown; reusable: boolean }
  | { kind: "threw"; name: string; message: string; stack: string | undefined; reusable: boolean };
