// One C unit, from Clang's AST to its rewrites, its diagnostics and its ledger.
import { writeSync } from "node:fs";
import type { UnitJob, UnitResult } from "../clang/addon";
import { Ast, type ExportedUnit } from "../clang/ast";
import { hasAnnotation } from "../clang/declarations";
import { encodeRewrites } from "../clang/rewrites";
import type { EngineOptions, FunctionDecisions } from "../engine/decisions";
import { annotationFindings, proveUnit } from "../engine/prover";
import { inferUnit } from "../infer/infer";
import { dumpFunction } from "../ir/dump";
import { lowerUnit } from "../ir/lower";
import { assertWellFormed } from "../ir/verify";
import { applyBaseline, readBaseline } from "../ledger/baseline";
import type { UnitInput } from "../ledger/input";
import type { LedgerConfig } from "../ledger/types";
import { FACETS } from "../ledger/vocabulary";
import { type Tool, WarningControls } from "../ledger/warnings";
import { planFunction, unzeroedLocals } from "../plan/plan";
import type { PreludeOptions } from "../plan/prelude";
import { inFunction } from "../support/internal-error";
import { placedFindings, placedRejections, printDiagnostics } from "./diagnostics";
import { functionInput } from "./ledger-rows";
import type { Options } from "./options";
import type { Statistics } from "./statistics";
import { kindSuggestions, withPrototypes } from "./suggestions";

/** The files that Autoconf, CMake and Meson compile to learn what the compiler does. Many are wrong on purpose. */
const FEATURE_PROBE =
  /(^|\/)(conftest\d*\.[ci]|CMakeCCompilerId\.c|sanitycheckc\w*\.c)$|\/CMakeFiles\/(CMakeScratch|CMakeTmp)\/|\/meson-private\/tmp\w*\/testfile\.c$/;

export interface Session {
  readonly options: Options;
  readonly tool: Tool;
  readonly statistics: Statistics;
  /** Takes the unit's rows, if they are wanted. */
  publish?: (unit: UnitInput) => void;
}

export function ledgerConfig({ checks, runtime, zeroInit, require, budget }: Options): LedgerConfig {
  return { checks, runtime, zeroInit: zeroInit && checks !== "none", require, budget };
}

export function preludeOptions({ checks, runtime }: Options): PreludeOptions {
  return {
    runtime,
    failure: checks === "report" ? "report" : runtime || checks === "verify" ? "stop" : "trap",
  };
}

export function insertsChecks({ checks }: Options, job: UnitJob): boolean {
  return checks !== "none" && job.generatesCode;
}

export function isFeatureProbe({ source }: UnitJob): boolean {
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
    statistics.functionsAnalysed++;
    statistics.functionsOverBudget += Number(overBudget);
    statistics.sites += body.sites.length;
    statistics.proverSteps += steps;
    statistics.largestProverSteps = Math.max(statistics.largestProverSteps, steps);
  }
}

export function checkUnit(exported: ExportedUnit, job: UnitJob, session: Session): UnitResult {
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

  statistics.time("report", () => {
    const wantsRows = session.publish !== undefined || options.baseline !== undefined;
    const findings = placedFindings(ast, results, annotationFindings(inference));
    const functions = results.flatMap((result) => {
      const required = options.require !== "none" || hasAnnotation(result.body.declaration, "require_safe");
      if (!required && !wantsRows) return [];
      const rows = functionInput(ast, result, true);
      if (required)
        for (const rejection of placedRejections(ast, result, rows, options.require))
          findings.push(rejection);
      return [rows];
    });
    const controls = new WarningControls(
      [...options.warningFlags, ...(isFeatureProbe(job) ? ["-w", "-Wno-error=weavec"] : [])],
      session.tool,
    );
    const rows: UnitInput = {
      directory: process.cwd(),
      source: job.source,
      object: job.generatesCode ? job.output : null,
      target: job.target,
      functions,
      diagnostics: controls.apply(findings),
      suggestions: session.publish && withPrototypes(ast, kindSuggestions(inference)),
      guards: results
        .flatMap(({ decisions }) => decisions)
        .reduce(
          (sum, { checks }) =>
            sum + checks.filter(({ helper, proven }) => helper === "__weavec_guard" && !proven).length,
          0,
        ),
    };
    if (options.baseline !== undefined)
      rows.diagnostics = applyBaseline(readBaseline(options.baseline), rows, controls);
    printDiagnostics(exported, rows.diagnostics);
    session.publish?.(rows);
  });

  return statistics.time("plan", () => {
    const planned = insertsChecks(options, job) ? results : [];
    const rewrites = planned.map((result) =>
      inFunction(result.body.declaration.name, () => planFunction(ast, result, preludeOptions(options))),
    );
    return {
      ...encodeRewrites(rewrites.filter(({ replacements }) => replacements.size > 0)),
      unzeroedLocals: unzeroedLocals(ast),
    };
  });
}
