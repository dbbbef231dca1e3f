// What is kept in the cache, and when looking there pays.
import { statSync } from "node:fs";
import { Cache, cacheKey } from "../../cache/cache";
import type { UnitJob } from "../../clang/addon";
import type { ExportedUnit } from "../../clang/ast";
import type { ResultCache } from "../../ownership";
import { builtFile } from "../../support/installation";
import { ledgerConfig, type Options } from "../options";

/** Options that name what a compile writes, and so change nothing in its analysis. */
const NAMES_OUTPUT = /^-(o|M[FTQ])$/;

/** A process that serves many jobs loads SQLite once for all of them. */
let resident = false;

export function markResident(): void {
  resident = true;
}

/** Loading SQLite costs more than analysing a small input. Whoever asks for statistics wants to see reuse. */
export function openCache({ cache, statistics, dumpAnalysis }: Options, isSmall: boolean): Cache | undefined {
  return cache && !dumpAnalysis && (resident || !isSmall || statistics) ? new Cache() : undefined;
}

/** Each function's summary and findings, under a digest of its content and of the summaries that it used. */
export function functionCache(cache: Cache | undefined): ResultCache | undefined {
  return (
    cache && {
      get: (key) => JSON.parse(cache.get(`f${key}`)?.toString() ?? "null") ?? undefined,
      put: (key, value) => cache.set(`f${key}`, Buffer.from(JSON.stringify(value))),
    }
  );
}

export function readValue<Value>(cache: Cache, key: string): Value | undefined {
  const bytes = cache.get(key);
  return bytes && require("node:v8").deserialize(bytes);
}

export function writeValue(cache: Cache, key: string, value: unknown): void {
  cache.set(key, require("node:v8").serialize(value));
}

/** The key of a value that Clang had a part in. */
export function valueKey(settings: unknown, ...content: (string | Uint8Array)[]): string {
  const clang = statSync(builtFile("libclang-cpp"), { throwIfNoEntry: false });
  return cacheKey(JSON.stringify([process.versions.v8, clang?.size, clang?.mtimeMs, settings]), ...content);
}

/** The options that can change a unit's analysis. */
export function analysisSettings(options: Options): unknown {
  const { escapingLocals, recordsSites, warningFlags, clangArguments } = options;
  const flags = clangArguments.filter((_, index) => !NAMES_OUTPUT.test(clangArguments[index - 1]));
  return [ledgerConfig(options), options.zeroInit, escapingLocals, recordsSites, warningFlags, flags];
}

/** Where a source's last compile left its functions. Each has a key of its own there, for all but these settings. */
export function historyKey(unit: ExportedUnit, job: UnitJob, settings: unknown): string {
  return valueKey([
    settings,
    { ...job, output: "" },
    process.cwd(),
    unit.pointerBits,
    unit.flexibleArrayLevel,
    unit.writableStrings,
  ]);
}

/**
 * The key of a parsed unit, unless it came from a pipe. Rewrites name nodes by number, so the tree itself is in
 * the key. The files are there for the text of sites and literals.
 */
export function unitKey(unit: ExportedUnit, job: UnitJob, settings: unknown): string | undefined {
  const files = job.source === "-" ? undefined : job.filesRead();
  if (files === undefined) return undefined;
  const bytes = ({ buffer }: ArrayBufferView): Uint8Array => new Uint8Array(buffer);
  const all = [settings, { ...job, output: "" }, unit.files, unit.mappedFiles];
  return valueKey(all, files, unit.tables, bytes(unit.nodes), bytes(unit.integers));
}
