// Tries a range of seeds: npm run generate -- FIRST LAST [--known-misses] [--with clang|asan]
import { Command, InvalidArgumentError, Option } from "commander";
import { Folder } from "../../support/folder";
import { checkProgram, PEERS, weavec } from "./check";
import { DEFAULT_EXPECTATIONS, type Expectations, generateProgram } from "./program";

function parseSeed(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("A seed is a whole number.");
  return Number(text);
}

async function main(first: number, last: number, options: Expectations & { with?: string }): Promise<void> {
  let [functions, failed] = [0, 0];
  const runs: Record<string, number> = {};
  const summary = (): string => {
    const kinds = Object.entries(runs).map(([kind, count]) => `${count} ${kind}`);
    return `${functions} functions, ${failed} programs failed; runs: ${kinds.join(", ")}`;
  };
  for (let seed = first; seed <= last; seed++) {
    const program = generateProgram(seed, options);
    const subject = (options.with ? PEERS[options.with] : weavec)(seed);
    const result = await checkProgram(program, subject);
    functions += program.functions;
    for (const { faults } of result.runs) {
      const kind = faults[0]?.kind ?? "correct";
      runs[kind] = (runs[kind] ?? 0) + 1;
    }
    if (result.problems.length > 0) {
      failed++;
      const report = [`${subject.compiler} -w ${subject.flags.join(" ")} *.c`, ...result.problems].join(
        "\n  ",
      );
      const kept = new Folder().write({ ...program.files, "problems.txt": `${report}\n` });
      console.log(`seed ${seed}, kept in ${kept.root}: ${report}`);
    }
    if (seed % 20 === 0 && seed < last) console.log(`up to seed ${seed}: ${summary()}`);
  }
  console.log(summary());
  process.exitCode = failed > 0 ? 1 : 0;
}

void new Command("generate")
  .argument("<first>", "the first seed", parseSeed)
  .argument("<last>", "the last seed", parseSeed)
  .option(
    "--known-misses",
    "also make the runs that WeaveC is known to miss",
    DEFAULT_EXPECTATIONS.knownMisses,
  )
  .addOption(
    new Option("--with <peer>", "test the oracle against another compiler").choices(Object.keys(PEERS)),
  )
  .action(main)
  .parseAsync();
