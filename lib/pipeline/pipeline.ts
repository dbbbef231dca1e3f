// One C unit, from Clang's AST to its rewrites, its diagnostics and its ledger.
import { writeSync } from "node:fs";
import type { Cache } from "../cache/cache";
import type { LocalsPlan, UnitJob, UnitResult } from "../clang/addon";
import type { ExportedUnit } from "../clang/ast";
import { RewriteEncoder } from "../clang/rewrites";
import { inferUnit } from "../infer/infer";
import { lowerUnit } from "../ir/lower/lower";
import type { IrUnit } from "../ir/model";
import { assertWellFormed } from "../ir/verify";
import { applyBaseline, readBaseline } from "../ledger/build/baseline";
import { WarningControls } from "../ledger/build/warnings";
import type { UnitInput } from "../ledger/model/input";
import { assertValidCode, type OwnershipOptions, type ResultCache } from "../ownership";
import { extractUnit } from "../ownership/extract/extract";
import { exemptions } from "../plan/exemptions";
import { libraryTraits } from "../plan/library-traits";
import { NO_LOCALS_PLAN, planLocals } from "../plan/locals/moved-locals";
import type { PreludeOptions } from "../plan/prelude";
import type { ProvedFlow } from "../prover/judgements";
import { inFunction } from "../support/internal-error";
import type { CheckedFunction } from "./checked-function";
import { printDiagnostics } from "./diagnostics";
import { releaseAfterAnalysis } from "./garbage";
import { checkOwnership, findRawSites } from "./ownership";
import { proveOrRecall } from "./proofs";
import {
  analysisSettings,
  functionCache,
  historyKey,
  openCache,
  readValue,
  unitKey,
  writeValue,
} from "./reuse/caching";
import { History, QuotedAst } from "./reuse/history";
import { embedsRecord, insertsChecks, isFeatureProbe, preludeOptions, type Session } from "./session";
import { explainsRows, reportOn, type UnitReport } from "./unit-report";

/** All that comes of a unit, as plain data that the cache can hold. */
interface UnitAnalysis extends UnitReport {
  plan: UnitResult;
  functionCount: number;
}

/** In words of the flat AST: about fifty lines. */
const SMALL_UNIT = 4096;

const FINDINGS_ONLY = { rows: false, leaks: false, dump: undefined };

function ownershipOptions(
  session: Session,
  results: readonly ProvedFlow[],
  cache: ResultCache | undefined,
): OwnershipOptions {
  const controls = new WarningControls(session.options.warningFlags, session.tool);
  return {
    scope: "unit",
    budget: session.options.budget,
    rows: explainsRows(session, results),
    leaks: controls.severityOf("leak", "possible") !== null,
    allocationFailures: controls.severityOf("allocation-failure", "possible") !== null,
    cache,
    dump: session.options.dumpAnalysis ? (text) => writeSync(2, text) : undefined,
  };
}

function settingsOf({ options, tool, publish, takeRecord }: Session): unknown {
  return [analysisSettings(options), tool, !publish, !takeRecord, options.baseline];
}

function planUnit(
  unit: IrUnit,
  results: readonly CheckedFunction[],
  options: PreludeOptions,
): Omit<UnitResult, keyof LocalsPlan> {
  const { ast } = unit;
  const encoder = new RewriteEncoder();
  for (const result of results) inFunction(result.body.declaration.name, () => result.addRewrites(encoder));
  return {
    ...encoder.finish(),
    libraryTraits: libraryTraits(unit),
    ...exemptions(
      ast,
      results.map(({ body }) => body),
      options,
    ),
  };
}

function analyseUnit(
  exported: ExportedUnit,
  job: UnitJob,
  session: Session,
  cache: Cache | undefined,
): UnitAnalysis {
  const { options, statistics } = session;
  const ast = statistics.time("import", () => new QuotedAst(exported));
  const unit = statistics.time("lower", () => lowerUnit(ast));
  if (options.checks === "verify")
    for (const body of unit.functions) inFunction(body.declaration.name, () => assertWellFormed(body));

  const inference = statistics.time("infer", () => inferUnit(unit));
  const history =
    cache &&
    statistics.time(
      "cache",
      () => new History(cache, historyKey(exported, job, settingsOf(session)), ast, inference),
    );
  const proofs = statistics.time("prove", () => proveOrRecall(inference, job, session, history));
  const proved = proofs.map(({ flow }) => flow);

  const lifetimes = findRawSites(unit);
  const extracted = statistics.time("extract", () => extractUnit(inference, job.strictAliasing, proved));
  if (options.checks === "verify")
    for (const { name, content } of extracted.unit.functions)
      inFunction(name, () => assertValidCode(content));
  // The analyser's whole-program pass explains the rows afresh. It must still report all that the unit alone shows.
  const deferred = session.tool === "analyser" && session.takeRecord;
  const wanted = {
    ...ownershipOptions(session, proved, functionCache(cache)),
    ...(deferred && FINDINGS_ONLY),
  };
  const analysed = statistics.time("ownership", () => checkOwnership(unit, extracted, wanted, lifetimes));
  const ownership = deferred ? undefined : analysed;
  statistics.functionsAnalysed += ownership?.functionsAnalysed ?? 0;
  statistics.functionsReused += ownership?.functionsReused ?? 0;

  const results = statistics.time("enforce", () =>
    proofs.map(({ enforce, flow }, index) =>
      inFunction(flow.body.declaration.name, () => enforce(lifetimes[index])),
    ),
  );

  const { mappedSource } = exported;
  const { packedRows, ...report } = reportOn(
    { job, mappedSource, inference, results, extracted, ownership, keepsRows: !!history },
    session,
  );
  const planned = insertsChecks(options, job) ? results : [];
  const guarded = insertsChecks(options, job) && options.runtime;
  const plan = statistics.time("plan", () => ({
    ...planUnit(unit, planned, preludeOptions(options)),
    ...(guarded ? planLocals(unit, inference.graph, options.escapingLocals) : NO_LOCALS_PLAN),
  }));
  statistics.time("cache", () => history?.store(plan, packedRows));
  return { ...report, plan, functionCount: results.length };
}

/** A unit in which nothing has changed is not analysed again. */
function analyseOrReuse(exported: ExportedUnit, job: UnitJob, session: Session): UnitAnalysis {
  const { options, statistics, tool } = session;
  const cache = isFeatureProbe(job) ? undefined : openCache(options, exported.nodes.length < SMALL_UNIT);
  const wanted = settingsOf(session);
  // The analyser keeps its units' results itself, where it finds them without parsing.
  const key = cache && tool === "compiler" && statistics.time("cache", () => unitKey(exported, job, wanted));
  let analysis = cache && key && statistics.time("cache", () => readValue<UnitAnalysis>(cache, key));
  if (analysis) {
    statistics.unitsReused++;
    statistics.functionsReused += analysis.functionCount;
  } else {
    statistics.unitsAnalysed++;
    analysis = analyseUnit(exported, job, session, cache);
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
  if (job.generatesCode) statistics.time("collect", () => releaseAfterAnalysis(exported.nodes.length));
  return { ...plan, record: embedsRecord(options, job) ? record : undefined };
}
