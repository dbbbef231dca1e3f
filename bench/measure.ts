// Measures a shell command with everything that it starts.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inFolder } from "../test/support/folder";
import { mustRun } from "../test/support/process";
import { CLANG, ROOT } from "../test/support/tools";

const MEASURE = join(ROOT, "build/measure");

export interface Cost {
  /** User and system seconds. */
  cpu: number;
  wall: number;
  /** The resident size of the largest process. */
  peakMiB: number;
}

/** Every command starts cold: it has an empty cache, and starts its own workers. */
export async function measure(
  command: string,
  cwd: string,
  env: NodeJS.ProcessEnv = {},
): Promise<{ cost: Cost; stdout: string }> {
  if (!existsSync(MEASURE)) await mustRun(CLANG, ["-O2", join(__dirname, "measure.c"), "-o", MEASURE]);
  return inFolder(async (scratch) => {
    // A worker exits when its socket is gone, and only then is its time known.
    const script = `trap 'rm -rf "$WEAVEC_WORKER_DIR"' EXIT\n${command}`;
    const { stdout } = await mustRun(
      MEASURE,
      [scratch.path("cost"), "bash", "-o", "pipefail", "-c", script],
      {
        cwd,
        env: { WEAVEC_CACHE_DIR: scratch.path("cache"), WEAVEC_WORKER_DIR: scratch.path("workers"), ...env },
      },
    );
    return { cost: JSON.parse(scratch.text("cost")), stdout };
  });
}

/** Takes turns, so that a noisy spell hits all alike, and keeps the cheapest run of each. */
export async function cheapestOf(
  runs: number,
  names: string[],
  runOne: (name: string) => Promise<Cost>,
): Promise<Record<string, Cost>> {
  const best: Record<string, Cost> = {};
  for (let round = 0; round < runs; round++)
    for (const name of names) {
      const cost = await runOne(name);
      if (!best[name] || cost.cpu < best[name].cpu) best[name] = cost;
    }
  return best;
}
