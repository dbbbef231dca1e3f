import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { ReportError } from "../ledger/errors";
import { registerBaseline } from "./baseline";
import { registerCache } from "./cache";
import { registerDoctor } from "./doctor";
import { registerExplain } from "./explain";
import { registerReport } from "./report";
import { registerSuggest } from "./suggest";

function createProgram(): Command {
  const program = new Command("weavec")
    .description("Analyse C for memory safety, and read the results.")
    .version(version)
    .exitOverride();
  registerReport(program);
  registerBaseline(program);
  registerSuggest(program);
  registerExplain(program);
  registerCache(program);
  registerDoctor(program);
  return program;
}

export async function runWeavec(args: readonly string[]): Promise<number> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (!(error instanceof ReportError)) throw error;
    console.error(`weavec: error: ${error.message}`);
    return 1;
  }
}
