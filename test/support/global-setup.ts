import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the run an empty cache of its own, so that tests neither read nor fill the user's. */
export default function setUp(): () => void {
  const cache = mkdtempSync(join(tmpdir(), "weavec-cache-"));
  process.env.WEAVEC_CACHE_DIR = cache;
  return () => rmSync(cache, { recursive: true, force: true });
}
