// A user's program, compiled outside the checkout against the installed types.
import { analyze, compile, type DiagnosticId, type Ledger, OptionError } from "weavec";

async function main(): Promise<void> {
  const sources = { "a.c": "int table[4];\nint last(void) { return table[4]; }\n" };
  const ledger: Ledger = await analyze({ sources, signal: AbortSignal.timeout(200_000) });
  const id: DiagnosticId = ledger.diagnostics[0].id;
  const { status } = await compile(["-c", "a.c"], { sources });
  // @ts-expect-error: there is no such level.
  const refusal = await analyze({ sources, require: "all" }).catch((error: unknown) => error);
  console.log(`${id} ${status} ${refusal instanceof OptionError && refusal.code}`);
}

main();
