// `SOUNDNESS_PROGRAMS=500 SOUNDNESS_SEED=1000 npx vitest run test/soundness` makes a long run.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { failedChecks, workspace } from "../support";
import { generateProgram, HANDLER_UNIT } from "./generator";

const first = Number(process.env.SOUNDNESS_SEED ?? 1);
const seeds = Array.from(
  { length: Number(process.env.SOUNDNESS_PROGRAMS ?? 6) },
  (_, index) => first + index,
);

test.for(seeds)("no proof fails in generated program %i", async (seed) => {
  const source = generateProgram(seed, 60, 80);
  const folder = workspace({ "generated.c": source, "handler.c": HANDLER_UNIT });
  const flags = [
    "-w",
    "-Wno-error=weavec",
    "-fweavec-checks=verify",
    "-fno-weavec-link",
    seed % 6 === 0 ? "-O2" : "-O0",
    // Over budget, the prover still leaves out some checks.
    ...(seed % 6 === 5 ? ["-fweavec-budget=1"] : []),
  ];
  await folder.build(...flags, "-c", "generated.c", "-fweavec-ledger=ledger.json");
  await folder.build(...flags, "generated.o", "handler.c");
  const { status, stderr } = await folder.run("./a.out");
  const failures = failedChecks(stderr);
  const lines = source.split("\n");
  const falseProofs = failures
    .filter(({ proven }) => proven)
    .map(({ line, column, template }) => `${template} at ${line}:${column}: ${lines[line - 1]}`);
  expect([...new Set(falseProofs)]).toEqual([]);
  expect(status).toBe(0);

  // The run means something only if there were both proofs and bugs.
  const { summary } = JSON.parse(readFileSync(folder.path("ledger.json"), "utf8"));
  expect(summary.verifyChecks).toBeGreaterThan(200);
  expect(failures.length).toBeGreaterThan(100);
});
