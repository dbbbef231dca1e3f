// The job that analyses one unit. If none of the files that it read last time has changed, it is not parsed.

import { writeSync } from "node:fs";
import type { CompilerDiagnostic } from "../../api/types";
import type { Cache } from "../../cache/cache";
import type { Addon, DriverHooks, Job, UnitHooks, UnitJob } from "../../clang/addon";
import { readBaseline } from "../../ledger/build/baseline";
import { buildUnitLedger } from "../../ledger/build/build";
import { findRoot } from "../../ledger/build/paths";
import { summarise } from "../../ledger/build/summary";
import { unitSummaryLine } from "../../ledger/formats/summary-line";
import { ReportError } from "../../ledger/model/errors";
import type { DiagnosticInput, UnitInput } from "../../ledger/model/input";
import { pack } from "../../link/frame";
import { ledgerConfig, type Options } from "../../pipeline/options";
import { checkUnit } from "../../pipeline/pipeline";
import { analysisSettings, openCache, readValue, valueKey, writeValue } from "../../pipeline/reuse/caching";
import type { Session } from "../../pipeline/session";
import { type Counts, Statistics } from "../../pipeline/statistics";
import { loadAddon } from "../../support/installation";
import { clangCommand, describeFailure } from "../compiler/compiler";
import { captured, type MemorySources } from "../jobs/capture";
import type { JobContext } from "../jobs/messages";
import { parseOptions } from "../options";
import { LENIENT_SYNTAX_CHECK } from "./flags";

export interface UnitRequest {
  /** The source's path for messages. */
  name: string;
  source: string;
  /** Clang's and weavec-cc's. */
  flags: readonly string[];
  /** Only its record is wanted, for the whole-program pass. */
  wholeProgram: boolean;
  wantsLedger: boolean;
  sources: MemorySources;
}

export interface UnitReply {
  /** Its paths start from the unit's folder. */
  diagnostics: DiagnosticInput[];
  summary?: string;
  /** Packed, which is how it is cached and the fastest way across. */
  ledger?: Uint8Array;
  record?: Uint8Array;
}

export interface UnitOutcome {
  /** None if the unit could not be analysed. Its errors have then been printed. */
  report: UnitReply | undefined;
  clangDiagnostics: CompilerDiagnostic[];
  statistics: Counts;
}

interface CachedUnit {
  filesRead: string;
  report: UnitReply;
  functions: number;
}

class UnitAnalyser implements DriverHooks {
  readonly name = "weavec";
  readonly statistics = new Statistics();
  report: UnitReply | undefined;
  reused = false;
  private readonly cache: Cache | undefined;
  private key = "";

  constructor(
    private readonly addon: Addon,
    private readonly request: UnitRequest,
    private readonly options: Options,
  ) {
    this.cache = openCache(options, false);
  }

  /** The front end's own command holds all that the environment and the toolchain add to the flags. */
  plan(jobs: Job[]): void {
    const { name, source, wholeProgram, wantsLedger } = this.request;
    const { baseline } = this.options;
    this.key = valueKey([
      analysisSettings(this.options),
      jobs.map((job) => job.arguments),
      [name, wholeProgram, wantsLedger && !wholeProgram, process.cwd(), findRoot(source, process.cwd())],
      baseline === undefined ? null : [...readBaseline(baseline)],
    ]);
  }

  beginUnit(job: UnitJob): UnitHooks | null {
    this.reused = this.statistics.time("cache", () => this.reuse());
    if (this.reused) return null;
    const { options, statistics, request } = this;
    const report: UnitReply = { diagnostics: [] };
    const session: Session = { options, statistics, tool: "analyser" };
    if (request.wholeProgram) session.takeRecord = (_, record) => Object.assign(report, { record });
    else session.publish = (unit) => Object.assign(report, this.describe(unit));
    return {
      prelude: "",
      guards: false,
      zeroLocals: false,
      wrapArithmetic: false,
      analyse: (unit) => {
        const result = checkUnit(unit, job, session);
        this.report = report;
        statistics.time("cache", () => this.remember(report, job.filesRead()));
        return result;
      },
    };
  }

  beforeLink(job: Job): string[] {
    return job.arguments;
  }

  finished(): void {}

  private describe(unit: UnitInput): UnitReply {
    const config = ledgerConfig(this.options);
    return {
      diagnostics: unit.diagnostics.filter(({ baselined }) => !baselined),
      summary: unitSummaryLine(this.request.name, summarise([unit], unit.diagnostics, config), config, false),
      ledger: this.request.wantsLedger ? pack(buildUnitLedger(unit, config)) : undefined,
    };
  }

  private reuse(): boolean {
    const known = this.cache && readValue<CachedUnit>(this.cache, this.key);
    if (!known || !this.addon.filesUnchanged(known.filesRead)) return false;
    this.report = known.report;
    this.statistics.unitsReused++;
    this.statistics.functionsReused += known.functions;
    this.cache?.commit();
    return true;
  }

  private remember(report: UnitReply, filesRead: string | undefined): void {
    if (!this.cache || filesRead === undefined) return;
    const functions = this.statistics.functionsAnalysed + this.statistics.functionsReused;
    writeValue(this.cache, this.key, { filesRead, report, functions } satisfies CachedUnit);
    this.cache.commit();
  }
}

export function analyseUnitJob(request: UnitRequest, context: JobContext): UnitOutcome {
  const addon = loadAddon<Addon>("weavec.node");
  const options = parseOptions(request.flags);
  // The whole-program pass applies the baseline to all findings at once.
  if (request.wholeProgram) options.baseline = undefined;
  const analyser = new UnitAnalyser(addon, request, options);
  const command = [...clangCommand(options, "c"), ...LENIENT_SYNTAX_CHECK, request.source];
  const { statistics } = analyser;
  try {
    const { result, diagnostics } = captured(request.sources, () => addon.runDriver(command, analyser));
    if (!result.reusable) context.retire();
    if (result.status === 0 && !analyser.report)
      throw new ReportError("its flags make Clang do something else than compile it, as --version does");
    const report = result.status === 0 || analyser.reused ? analyser.report : undefined;
    return { report, clangDiagnostics: diagnostics, statistics };
  } catch (error) {
    if (error instanceof Error && error.name === "ReportError") throw error;
    context.retire();
    writeSync(2, `weavec: error: ${describeFailure(error, request.name)}\n`);
    return { report: undefined, clangDiagnostics: [], statistics };
  }
}
