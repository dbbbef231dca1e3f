// V8 collects only while JavaScript allocates, and the C library keeps what is freed. So both would hold an analysis's
// garbage through code generation.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Addon } from "../clang/addon";
import { loadAddon } from "../support/installation";

/** In words of the flat AST: about twenty thousand lines. */
const LARGE_UNIT = 1_600_000;
/** Less garbage than this is not worth a collection. */
const NOTABLE_GROWTH = 4 * 2 ** 20;

let savesMemory = false;
let liveBytes = 0;
let collect: (() => void) | undefined;

/** For a process that runs beside others of its kind, where memory is worth a little time. */
export function saveMemory(): void {
  savesMemory = true;
}

function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  collect ??= runInNewContext("gc") as () => void;
  collect();
  liveBytes = getHeapStatistics().used_heap_size;
}

export function releaseAfterJob(): void {
  if (savesMemory) loadAddon<Addon>("weavec.node").trimHeap();
}

export function releaseAfterAnalysis(unitWords: number): void {
  const isLarge = unitWords > LARGE_UNIT;
  if (!isLarge && !savesMemory) return;
  if (isLarge || getHeapStatistics().used_heap_size > liveBytes + NOTABLE_GROWTH) collectGarbage();
  loadAddon<Addon>("weavec.node").trimHeap();
}
