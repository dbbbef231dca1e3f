import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the run a cache and workers of its own, so that tests neither use nor disturb the user's. */
export default function setUp(): () => void {
  const folder = mkdtempSync(join(tmpdir(), "weavec-run-"));
  process.env.WEAVEC_CACHE_DIR = join(folder, "cache");
  process.env.WEAVEC_WORKER_DIR = join(folder, "workers");
  return () => rmSync(folder, { recursive: true, force: true });
}
