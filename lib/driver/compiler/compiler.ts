// `weavec-cc`: Clang's driver, with our pipeline in each C unit and our runtime in each link.

import { writeSync } from "node:fs";
import { join } from "node:path";
import type { Addon, DriverHooks, DriverResult, Job, UnitHooks, UnitJob } from "../../clang/addon";
import { readBaseline } from "../../ledger/build/baseline";
import { buildUnitLedger } from "../../ledger/build/build";
import { summarise } from "../../ledger/build/summary";
import { WarningControls } from "../../ledger/build/warnings";
import { unitSummaryLine } from "../../ledger/formats/summary-line";
import { LedgerDestination } from "../../ledger/formats/write";
import { ReportError } from "../../ledger/model/errors";
import type { UnitInput } from "../../ledger/model/input";
import type { Ledger } from "../../ledger/model/types";
import { ledgerConfig, type Options } from "../../pipeline/options";
import { checkUnit } from "../../pipeline/pipeline";
import { insertsChecks, isFeatureProbe, preludeOptions, type Session } from "../../pipeline/session";
import { Statistics } from "../../pipeline/statistics";
import { prelude } from "../../plan/prelude";
import { builtFile, InstallationError, loadAddon, PACKAGE_ROOT } from "../../support/installation";
import { InternalError } from "../../support/internal-error";
import { environmentFlags } from "../environment-flags";
import { FLAG_HELP, parseOptions } from "../options";
import { compilerCacheArguments } from "./compiler-cache";
import { LinkStep } from "./link-step";
import { isGnuLinker, withRuntime } from "./runtime-link";

const HAS_RUNTIME = /^x86_64-(\w+-)?linux(-gnu)?$/;

/** What Clang is run with: the user's arguments, and our header and macros. */
export function clangCommand(options: Options, language: "c" | "c++"): string[] {
  const macros = !options.enabled
    ? []
    : ["-D__WEAVEC__=1", ...(options.runtime && options.checks !== "none" ? ["-D__WEAVEC_RUNTIME__=1"] : [])];
  const ours = [
    "--start-no-unused-arguments",
    ...macros,
    "-isystem",
    join(PACKAGE_ROOT, "include"),
    "--end-no-unused-arguments",
  ];
  return [...(language === "c++" ? ["--driver-mode=g++"] : []), ...ours, ...options.clangArguments];
}

/** How the library follows a run. It also takes the errors that the command would print. */
export interface Observer {
  ledger(ledger: Ledger): void;
  finished(job: Job, jobCount: number): void;
}

function compilesC({ kind, arguments: args }: Job): boolean {
  return (
    kind === "frontend" && !args.includes("-E") && /^(c|cpp-output)$/.test(args[args.lastIndexOf("-x") + 1])
  );
}

class Compilation implements DriverHooks {
  readonly session: Session;
  /** The unit that is being compiled. */
  source: string | undefined = undefined;
  linkFailed = false;
  private readonly destination: LedgerDestination | undefined;
  private linkStep: LinkStep | undefined;
  private jobCount = 0;

  constructor(
    readonly name: string,
    private readonly options: Options,
    private readonly addon: Addon,
    private readonly observer?: Observer,
  ) {
    const wantsRows = options.summary || options.ledger !== undefined || observer !== undefined;
    this.destination =
      options.ledger === undefined
        ? undefined
        : new LedgerDestination(options.ledger, process.cwd(), options.ledgerFormat);
    this.session = {
      options,
      tool: "compiler",
      statistics: new Statistics(),
      publish: wantsRows ? (unit) => this.publish(unit) : undefined,
    };
  }

  plan(jobs: Job[]): void {
    this.jobCount = jobs.length;
    for (const job of jobs) if (job.kind === "frontend") job.arguments.push(...compilerCacheArguments(job));
    const { enabled, runtime, checks } = this.options;
    if (!enabled) return;
    const link = jobs.find(({ kind }) => kind === "link");
    if (link || jobs.some(compilesC)) this.warnOfLostRuntime();
    if (link && this.options.link) {
      const { destination, observer } = this;
      const takeLedger = (ledger: Ledger): void => {
        observer?.ledger(ledger);
        destination?.write(ledger);
      };
      this.linkStep = new LinkStep(
        this.addon,
        link,
        this.name,
        this.session,
        (destination || observer) && takeLedger,
      );
      this.session.takeRecord = ({ output }, record) => this.linkStep?.compiled.set(output, record);
      // Objects that this command links and then deletes can be in no other ledger than its own.
      const { require, clangArguments } = this.options;
      const keepsObjects =
        this.linkStep.isRelocatable || clangArguments.some((word) => /^--?save-temps/.test(word));
      this.options.recordsSites = keepsObjects || require !== "none";
    }
    if (link && HAS_RUNTIME.test(link.target))
      link.arguments = withRuntime(link.arguments, {
        runtime,
        checks,
        libraryFolder: builtFile(""),
        gnuLinker: isGnuLinker(link.executable),
      });
    if (!this.linkStep) this.destination?.expect(jobs.filter(compilesC).length);
  }

  private warnOfLostRuntime(): void {
    const { runtimeLostTo, checks, warningFlags } = this.options;
    const silenced = warningFlags.includes("-w") || warningFlags.includes("--no-warnings");
    if (!runtimeLostTo || checks === "none" || silenced) return;
    writeSync(
      2,
      `${this.name}: warning: '${runtimeLostTo}' turns WeaveC's runtime off, so most heap overflows and uses ` +
        "after free are not stopped; add '-fno-weavec-runtime' to accept that\n",
    );
  }

  beginUnit(job: UnitJob): UnitHooks | undefined {
    const { options } = this;
    if (!options.enabled) return undefined;
    const checks = insertsChecks(options, job);
    if (checks && preludeOptions(options).failure !== "trap" && !HAS_RUNTIME.test(job.target))
      throw new ReportError(
        `WeaveC has no runtime for '${job.target}'; compile with -fno-weavec-runtime, in the default trap mode`,
      );
    this.source = job.source;
    // A build tool would take a probe's summary line for a failure, and its ledger is no part of the project.
    const session = isFeatureProbe(job) ? { ...this.session, publish: undefined } : this.session;
    return {
      prelude: checks ? prelude(preludeOptions(options)) : "",
      guards: checks && options.runtime,
      objectBounds: options.objectBounds,
      witnesses: options.checks === "verify",
      zeroLocals: checks && options.zeroInit,
      wrapArithmetic: checks,
      analyse: (unit) => checkUnit(unit, job, session),
    };
  }

  beforeLink(job: Job): string[] {
    this.source = undefined;
    return this.linkStep?.analyse(job.arguments) ?? job.arguments;
  }

  finished(job: Job, status: number): void {
    if (this.linkStep && job.kind === "link" && status === 0) this.linkFailed = !this.linkStep.conclude();
    this.observer?.finished(job, this.jobCount);
  }

  private publish(unit: UnitInput): void {
    const config = ledgerConfig(this.options);
    this.observer?.ledger(buildUnitLedger(unit, config));
    if (this.destination && (!this.linkStep || this.destination.isFolder))
      this.destination.write(buildUnitLedger(unit, config));
    if (this.options.summary)
      writeSync(
        2,
        `${unitSummaryLine(unit.source, summarise([unit], unit.diagnostics, config), config, config.checks !== "none")}\n`,
      );
  }
}

export function describeFailure(error: unknown, source: string | undefined): string {
  if (error instanceof ReportError || error instanceof InstallationError) return error.message;
  const cause = error instanceof InternalError ? error.cause : error;
  const where = [
    error instanceof InternalError && ` in function '${error.functionName}'`,
    source && ` of '${source}'`,
  ]
    .filter(Boolean)
    .join("");
  const detail =
    cause instanceof Error
      ? (cause.stack ?? cause.message).split("\n").slice(0, 6).join("\n")
      : String(cause);
  return `WeaveC internal error${where}; nothing was written. To go on without checks, compile this file with -fno-weavec.\n${detail}`;
}

export function runCompiler(
  args: readonly string[],
  language: "c" | "c++",
  observer?: Observer,
): DriverResult {
  const name = language === "c" ? "weavec-cc" : "weavec-c++";
  let compilation: Compilation | undefined;
  try {
    const addon = loadAddon<Addon>("weavec.node");
    const expanded = args.some((argument) => argument.startsWith("@"))
      ? addon.expandResponseFiles(args)
      : args;
    if (typeof expanded === "string") throw new ReportError(expanded);
    const options = parseOptions([...environmentFlags(), ...expanded]);
    // A misspelt id is an error even where no unit is analysed.
    new WarningControls(options.warningFlags, "compiler");
    // Thrown later, from inside a unit, this would follow a line from Clang that blames the source.
    if (options.enabled && options.baseline !== undefined) readBaseline(options.baseline);
    if (options.printPrelude) {
      writeSync(1, options.checks === "none" ? "" : prelude(preludeOptions(options)));
      return { status: 0, reusable: true };
    }
    compilation = new Compilation(name, options, addon, observer);
    const result = addon.runDriver(clangCommand(options, language), compilation);
    if (expanded.includes("--help")) writeSync(1, FLAG_HELP);
    if (options.statistics) compilation.session.statistics.write(options.statistics);
    return compilation.linkFailed ? { ...result, status: 1 } : result;
  } catch (error) {
    if (observer) throw error;
    writeSync(2, `${name}: error: ${describeFailure(error, compilation?.source)}\n`);
    return { status: 1, reusable: error instanceof ReportError };
  }
}
