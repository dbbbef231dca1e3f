// One C unit, from Clang's AST to its rewrites, its diagnostics and its ledger.
import { writeSync } from "node:fs";
import type { UnitJob, UnitResult } from "../clang/addon";
import { Ast, type ExportedUnit } from "../clang/ast";
import { hasAnnotation } from "../clang/declarations";
import { encodeRewrites } from "../clang/rewrites";
import type { EngineOptions, FunctionDecisions } from "../engine/decisions";
import type { ResultCache } from "../engine/ownership";
import { extractUnit } from "../engine/ownership/extract";
import { annotationFindings, proveUnit } from "../engine/prover";
import { inferUnit } from "../infer/infer";
import { dumpFunction } from "../ir/dump";
import { lowerUnit } from "../ir/lower";
import { assertWellFormed } from "../ir/verify";
import { applyBaseline, readBaseline } from "../ledger/baseline";
import type { UnitInput } from "../ledger/input";
import { FACETS } from "../ledger/vocabulary";
import { type Tool, WarningControls } from "../ledger/warnings";
import type { UnitSites } from "../link/record";
import { UnitRows } from "../link/rows";
import { exemptions, planFunction } from "../plan/plan";
import type { PreludeOptions } from "../plan/prelude";
import { inFunction } from "../support/internal-error";
import { analysisSettings, functionCache, openCache, readValue, unitKey, writeValue } from "./caching";
import { type PlacedFinding, placedFindings, placedRejections, printDiagnostics } from "./diagnostics";
import { functionInput } from "./ledger-rows";
import { ledgerConfig, type Options } from "./options";
import { checkOwnership, markRawSites } from "./ownership";
import type { Statistics } from "./statistics";
import { kindSuggestions, withPrototypes } from "./suggestions";
import { unitRecord } from "./unit-record";

/** The files that Autoconf, CMake and Meson compile to learn what the compiler does. Many are wrong on purpose. */
const FEATURE_PROBE =
  /(^|\/)(conftest\d*\.[ci]|CMakeCCompilerId\.c|sanitycheckc\w*\.c)$|\/CMakeFiles\/(CMakeScratch|CMakeTmp)\/|\/meson-private\/tmp\w*\/testfile\.c$/;

export interface Session {
  readonly options: Options;
  readonly tool: Tool;
  readonly statistics: Statistics;
  /** Takes the unit's rows, if they are wanted. */
  publish?: (unit: UnitInput) => void;
  /** Takes the unit's record, if a whole-program pass follows. */
  takeRecord?: (job: UnitJob, record: Buffer) => void;
}

/** All that comes of a unit, as plain data that the cache can hold. */
interface UnitAnalysis {
  findings: PlacedFinding[];
  sites: UnitSites;
  record: Buffer | undefined;
  plan: UnitResult;
  functionCount: number;
}

/** In words of the flat AST: about fifty lines. */
const SMALL_UNIT = 4096;

export function preludeOptions({ checks, runtime }: Options): PreludeOptions {
  return {
    runtime,
    failure: checks === "report" ? "report" : runtime || checks === "verify" ? "stop" : "trap",
  };
}

export function insertsChecks({ checks }: Options, job: UnitJob): boolean {
  return checks !== "none" && job.generatesCode;
}

export function isFeatureProbe({ source }: Pick<UnitJob, "source">): boolean {
  return FEATURE_PROBE.test(source) || FEATURE_PROBE.test(`${process.cwd()}/`);
}

function dump({ body, decisions }: FunctionDecisions): string {
  return dumpFunction(body, ({ site }) => {
    const verdicts = FACETS.map((facet) => [facet, site && decisions[site.id][facet]] as const);
    return verdicts
      .map(([facet, verdict]) =>
        verdict ? ` ; ${facet} ${verdict.outcome}${verdict.reason ? `(${verdict.reason})` : ""}` : "",
      )
      .join("");
  });
}

function count({ statistics }: Session, results: readonly FunctionDecisions[]): void {
  for (const { body, steps, overBudget } of results) {
    statistics.functionsProved++;
    statistics.functionsOverBudget += Number(overBudget);
    statistics.sites += body.sites.length;
    statistics.proverSteps += steps;
    statistics.largestProverSteps = Math.max(statistics.largestProverSteps, steps);
  }
}

function countGuards(results: readonly FunctionDecisions[]): number {
  let guards = 0;
  for (const { decisions } of results)
    for (const { checks } of decisions)
      for (const { helper, proven } of checks) guards += Number(helper === "__weavec_guard" && !proven);
  return guards;
}

function analyseUnit(
  exported: ExportedUnit,
  job: UnitJob,
  session: Session,
  cache: ResultCache | undefined,
): UnitAnalysis {
  const { options, statistics } = session;
  const { runtime, zeroInit, budget } = options;
  const { wraps, strictAliasing } = job;
  const engineOptions: EngineOptions = {
    runtime,
    zeroInit,
    budget,
    wraps,
    strictAliasing,
    verify: options.checks === "verify",
  };

  const ast = statistics.time("import", () => new Ast(exported));
  const unit = statistics.time("lower", () => lowerUnit(ast));
  if (engineOptions.verify)
    for (const body of unit.functions) inFunction(body.declaration.name, () => assertWellFormed(body));
  const inference = statistics.time("infer", () => inferUnit(unit));
  const results = statistics.time("prove", () => proveUnit(inference, engineOptions));
  count(session, results);
  if (options.dumpAnalysis) writeSync(2, results.map(dump).join("\n"));

  const wantsRecord = insertsChecks(options, job) || session.takeRecord !== undefined;
  const wantsRows = session.publish !== undefined || options.baseline !== undefined;
  const isRequired = ({ body }: FunctionDecisions): boolean =>
    options.require !== "none" || hasAnnotation(body.declaration, "require_safe");
  markRawSites(unit, results);
  const extracted = statistics.time("extract", () => extractUnit(unit, strictAliasing, results));
  const controls = new WarningControls(options.warningFlags, session.tool);
  const ownershipOptions = {
    scope: "unit",
    budget,
    rows: wantsRows || results.some(isRequired),
    leaks: controls.severityOf("leak", "possible") !== null,
    allocationFailures: controls.severityOf("allocation-failure", "possible") !== null,
    cache,
  } as const;
  // The analyser's whole-program pass would only do it all again.
  const ownership =
    session.tool === "analyser" && session.takeRecord
      ? undefined
      : statistics.time("ownership", () =>
          checkOwnership(unit, extracted, results, ownershipOptions, runtime),
        );
  statistics.functionsAnalysed += ownership?.functionsAnalysed ?? 0;
  statistics.functionsReused += ownership?.functionsReused ?? 0;

  const findings = placedFindings(ast, results, annotationFindings(inference));
  const listed = wantsRows || wantsRecord ? results : results.filter(isRequired);
  const sites = statistics.time("rows", (): UnitSites => {
    const functions = listed.map((result) => functionInput(ast, result, true));
    const suggestions = wantsRows || wantsRecord ? withPrototypes(ast, kindSuggestions(inference)) : [];
    return { functions, suggestions, guards: countGuards(results) };
  });

  const described = {
    source: exported.mappedSource,
    target: job.target,
    config: ledgerConfig(options),
    warningFlags: options.warningFlags,
    probe: isFeatureProbe(job),
    ownership: extracted.unit,
  };
  const record = wantsRecord
    ? statistics.time("record", () => unitRecord(described, inference, results, findings, sites))
    : undefined;

  // The record keeps the prover's rows, which the link step explains afresh.
  const [explained] = ownership?.units ?? [];
  if (explained && ownershipOptions.rows) new UnitRows(sites.functions).refine(explained.functions, runtime);
  listed.forEach((result, index) => {
    if (isRequired(result))
      for (const rejection of placedRejections(ast, result, sites.functions[index], options.require))
        findings.push(rejection);
  });
  const suggestions = [...(sites.suggestions ?? []), ...withPrototypes(ast, explained?.suggestions ?? [])];

  const plan = statistics.time("plan", () => {
    const planned = insertsChecks(options, job) ? results : [];
    const rewrites = planned.map((result) =>
      inFunction(result.body.declaration.name, () => planFunction(ast, result, preludeOptions(options))),
    );
    return {
      ...encodeRewrites(rewrites.filter(({ replacements }) => replacements.size > 0)),
      ...exemptions(ast),
    };
  });
  return {
    findings,
    sites: wantsRows ? { ...sites, suggestions } : { functions: [] },
    record,
    plan,
    functionCount: results.length,
  };
}

/** A unit in which nothing has changed is not analysed again. */
function analyseOrReuse(exported: ExportedUnit, job: UnitJob, session: Session): UnitAnalysis {
  const { options, statistics, tool, publish, takeRecord } = session;
  const cache = isFeatureProbe(job) ? undefined : openCache(options, exported.nodes.length < SMALL_UNIT);
  const wanted = [analysisSettings(options), !publish, !takeRecord, options.baseline];
  // The analyser keeps its units' results itself, where it finds them without parsing.
  const key = cache && tool === "compiler" && statistics.time("cache", () => unitKey(exported, job, wanted));
  let analysis = cache && key && statistics.time("cache", () => readValue<UnitAnalysis>(cache, key));
  if (analysis) {
    statistics.unitsReused++;
    statistics.functionsReused += analysis.functionCount;
  } else {
    statistics.unitsAnalysed++;
    analysis = analyseUnit(exported, job, session, functionCache(cache));
    if (cache && key) writeValue(cache, key, analysis);
  }
  statistics.time("cache", () => cache?.commit());
  return analysis;
}

export function checkUnit(exported: ExportedUnit, job: UnitJob, session: Session): UnitResult {
  const { options, statistics, tool } = session;
  const { findings, sites, record, plan } = analyseOrReuse(exported, job, session);

  statistics.time("report", () => {
    const controls = new WarningControls(
      [...options.warningFlags, ...(isFeatureProbe(job) ? ["-w", "-Wno-error=weavec"] : [])],
      tool,
    );
    const rows: UnitInput = {
      ...sites,
      directory: process.cwd(),
      source: job.source,
      object: job.generatesCode ? job.output : null,
      target: job.target,
      diagnostics: controls.apply(findings),
    };
    if (options.baseline !== undefined)
      rows.diagnostics = applyBaseline(readBaseline(options.baseline), rows, controls);
    if (tool === "compiler") printDiagnostics(exported, rows.diagnostics);
    session.publish?.(rows);
  });

  if (record) session.takeRecord?.(job, record);
  return { ...plan, record: insertsChecks(options, job) ? record : undefined };
}
