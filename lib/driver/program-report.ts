// The whole-program pass with its ledger and summary line, from the cache if no input has changed.
import { writeSync } from "node:fs";
import { resolve } from "node:path";
import { readBaseline } from "../ledger/build/baseline";
import { buildProgramLedger, programSummaryLine } from "../ledger/build/build";
import { findRoot } from "../ledger/build/paths";
import type { Tool } from "../ledger/build/warnings";
import type { DiagnosticInput } from "../ledger/model/input";
import type { Ledger } from "../ledger/model/types";
import { pack, unpack } from "../link/frame";
import type { LinkInputs } from "../link/inputs";
import { analyseProgram, type ProgramSettings } from "../link/program";
import type { InputCounts } from "../link/protection";
import { ledgerConfig, type Options } from "../pipeline/options";
import { functionCache, openCache, valueKey } from "../pipeline/reuse/caching";
import type { Statistics } from "../pipeline/statistics";

/** Below this many bytes of records, the pass takes less time than loading SQLite. */
const SMALL_PROGRAM = 8192;

export interface ProgramRequest {
  tool: Tool;
  output: string | null;
  closed: boolean;
  wantsLedger: boolean;
}

export interface ProgramReport {
  shown: DiagnosticInput[];
  summary: string | undefined;
  ledger: Ledger | undefined;
  inputCounts: InputCounts;
  functions: number;
}

function keyOf(
  { units, unseen, diverted, heapObstacle }: LinkInputs,
  settings: ProgramSettings,
  wanted: unknown,
): string {
  const roots = units.map(({ directory, head }) =>
    findRoot(resolve(directory, head.source), settings.directory),
  );
  const places = units.map(({ directory, object, external }) => [directory, object, external]);
  const all = [
    { ...settings, baseline: settings.baseline && [...settings.baseline] },
    wanted,
    places,
    roots,
    unseen,
    diverted,
    heapObstacle,
  ];
  return valueKey(all, ...units.map(({ frame }) => frame.checksum));
}

export function reportProgram(
  inputs: LinkInputs,
  { wantsLedger, ...request }: ProgramRequest,
  options: Options,
  statistics: Statistics,
): ProgramReport {
  const settings: ProgramSettings = {
    ...request,
    directory: process.cwd(),
    config: ledgerConfig(options),
    warningFlags: options.warningFlags,
    rows: wantsLedger || options.summary,
    baseline: options.baseline === undefined ? undefined : readBaseline(options.baseline),
    dump: options.dumpAnalysis ? (text) => writeSync(2, text) : undefined,
  };
  const size = inputs.units.reduce((sum, { frame }) => sum + frame.analysis.length, 0);
  const cache = openCache(options, size < SMALL_PROGRAM);
  const key = cache ? keyOf(inputs, settings, [wantsLedger, options.summary]) : "";
  const stored = cache?.get(key);
  let report = stored && unpack<ProgramReport>(stored);
  if (report) {
    statistics.functionsReused += report.functions;
  } else {
    const { shown, program, inputCounts, functionsAnalysed, functionsReused } = statistics.time(
      "program",
      () => analyseProgram(inputs, settings, functionCache(cache)),
    );
    statistics.functionsAnalysed += functionsAnalysed;
    statistics.functionsReused += functionsReused;
    const enforced = request.tool === "compiler" && options.checks !== "none";
    report = statistics.time("report", () => ({
      shown,
      summary: options.summary ? programSummaryLine(program, enforced) : undefined,
      ledger: wantsLedger ? buildProgramLedger(program) : undefined,
      inputCounts,
      functions: functionsAnalysed + functionsReused,
    }));
    cache?.set(key, pack(report));
  }
  cache?.commit();
  return report;
}
