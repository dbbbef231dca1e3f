import { runCall } from "./call";
import type { CompileOptions, CompileResult, Progress } from "./types";
import { COMPILE_RULES, validateOptions, validateValue, WORDS } from "./validate";

/** Runs `weavec-cc` with these arguments, which do not include the command's own name. */
export async function compile(args: readonly string[], options: CompileOptions = {}): Promise<CompileResult> {
  validateValue("args", args, WORDS);
  validateOptions(options, COMPILE_RULES);
  return runCall(options, async ({ batch, cwd, env, sources, report }) => {
    const input = { args: [...args], language: options.language ?? "c", sources };
    const onProgress = (event: unknown): void => report(event as Progress);
    const { value, stdout, stderr } = await batch.run("compile", input, { cwd, env, onProgress });
    return { ...value, stdout: stdout.toString(), stderr: stderr.toString() };
  });
}
