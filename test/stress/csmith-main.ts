// Tries a range of csmith's seeds: npm run csmith -- FIRST LAST
import { checkSeed } from "./csmith";

async function main(first = 1, last = first + 99): Promise<void> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const show = (): string => `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`;
  for (let seed = first; seed <= last; seed++) {
    const problems = await checkSeed(seed);
    counts[!problems ? "skipped" : problems.length > 0 ? "failed" : "passed"]++;
    for (const problem of problems ?? []) console.log(`seed ${seed}, ${problem.trimEnd()}`);
    if (seed % 100 === 0 && seed < last) console.log(`up to seed ${seed}: ${show()}`);
  }
  console.log(show());
  process.exitCode = counts.failed > 0 ? 1 : 0;
}

void main(...process.argv.slice(2).map(Number));
