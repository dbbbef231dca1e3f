// WeaveC's own flags, taken out of a compiler's command line.

import { isWeavecWarningFlag } from "../ledger/build/warnings";
import { ReportError } from "../ledger/model/errors";
import { CHECK_MODES, isOneOf, LEDGER_FORMATS, REQUIRE_LEVELS } from "../ledger/model/vocabulary";
import type { Options } from "../pipeline/options";
import { ESCAPING_LOCALS } from "../plan/locals/moved-locals";
import { PROVER_LIMITS } from "../support/limits";

const SWITCHES = {
  "": "enabled",
  "-runtime": "runtime",
  "-zero-init": "zeroInit",
  "-object-bounds": "objectBounds",
  "-summary": "summary",
  "-link": "link",
  "-cache": "cache",
  "-dump-analysis": "dumpAnalysis",
  "-print-prelude": "printPrelude",
} as const;

/** Sanitizers that bring an allocator and a shadow of their own. */
const RIVAL_SANITIZERS =
  /^(address|kernel-address|hwaddress|kernel-hwaddress|memory|kernel-memory|thread|dataflow|type|numerical|realtime|scudo)$/;
/** Clang's options whose value is the next argument, and could look like a flag of ours. */
const TAKES_VALUE = /^(-o|-M[FTQJ]|-X(linker|assembler|clang|preprocessor)|-mllvm|-include|-[IDULl])$/;

export function isOwnFlag(argument: string): boolean {
  return /^-f(no-)?weavec/.test(argument) || isWeavecWarningFlag(argument);
}

function choice<Word extends string>(flag: string, words: readonly Word[], value: string): Word {
  if (isOneOf(words, value)) return value;
  throw new ReportError(`invalid value '${value}' in '${flag}'; expected ${words.join(", ")}`);
}

function readSetting(options: Options, flag: string, name: string, value: string): boolean {
  if (value === "") throw new ReportError(`'${flag}' needs a value`);
  if (name === "-checks") options.checks = choice(flag, CHECK_MODES, value);
  else if (name === "-escaping-locals") options.escapingLocals = choice(flag, ESCAPING_LOCALS, value);
  else if (name === "-require") options.require = choice(flag, REQUIRE_LEVELS, value);
  else if (name === "-ledger-format") options.ledgerFormat = choice(flag, LEDGER_FORMATS, value);
  else if (name === "-ledger") options.ledger = value;
  else if (name === "-baseline") options.baseline = value;
  else if (name === "-analysis-stats") options.statistics = value;
  else if (name !== "-budget") return false;
  else if (/^\d+$/.test(value)) options.budget = Number(value);
  else
    throw new ReportError(
      `invalid value '${value}' in '${flag}'; expected a number of steps, or 0 for no limit`,
    );
  return true;
}

/** The flags in force that give the program an allocator which the runtime cannot take over. */
function rivalFlags(args: readonly string[]): string[] {
  const sanitizers = new Set<string>();
  for (const argument of args) {
    const [, no, list] = /^-f(no-)?sanitize=(.*)/.exec(argument) ?? [];
    for (const name of list?.split(",") ?? [])
      if (!no) sanitizers.add(name);
      else if (name === "all") sanitizers.clear();
      else sanitizers.delete(name);
  }
  const flags = [...sanitizers]
    .filter((name) => RIVAL_SANITIZERS.test(name))
    .map((name) => `-fsanitize=${name}`);
  const profilesMemory = args.some((argument) => /^-fmemory-profile(=|$)/.test(argument));
  return profilesMemory ? [...flags, "-fmemory-profile"] : flags;
}

function settleRuntime(options: Options): void {
  const args = options.clangArguments;
  options.runtime &&= args.lastIndexOf("-ffreestanding") <= args.lastIndexOf("-fhosted");
  const rivals = options.runtime ? rivalFlags(args) : [];
  if (rivals.length === 0) return;
  options.runtime = false;
  // The address sanitizers test the accesses that the guards would have.
  if (!rivals.some((flag) => flag.endsWith("address"))) options.runtimeLostTo = rivals[0];
}

export function parseOptions(args: readonly string[]): Options {
  const options: Options = {
    enabled: true,
    checks: "trap",
    runtime: true,
    zeroInit: true,
    objectBounds: true,
    escapingLocals: "default",
    require: "none",
    budget: PROVER_LIMITS.budget,
    ledger: undefined,
    ledgerFormat: "json",
    baseline: undefined,
    summary: false,
    link: true,
    cache: true,
    dumpAnalysis: false,
    statistics: undefined,
    printPrelude: false,
    recordsSites: true,
    warningFlags: [],
    clangArguments: [],
  };
  let summaryChosen = false;
  args.forEach((argument, index) => {
    const isValue =
      index > 0 && TAKES_VALUE.test(args[index - 1]) && options.clangArguments.at(-1) === args[index - 1];
    const [, no, name, value] = (!isValue && /^-f(no-)?weavec([^=]*)(?:=(.*))?$/s.exec(argument)) || [];
    const ourWarning = !isValue && isWeavecWarningFlag(argument);
    if (ourWarning || argument === "-w" || argument === "--no-warnings") options.warningFlags.push(argument);
    if (name === undefined) {
      if (!ourWarning) options.clangArguments.push(argument);
    } else if (value === undefined && Object.hasOwn(SWITCHES, name)) {
      options[SWITCHES[name as keyof typeof SWITCHES]] = !no;
      summaryChosen ||= name === "-summary";
    } else if (no || value === undefined || !readSetting(options, argument, name, value))
      throw new ReportError(`unknown argument '${argument}'; 'weavec-cc --help' lists WeaveC's flags`);
  });
  if (!summaryChosen) options.summary = options.ledger !== undefined;
  // A baseline is there to stop newly unresolved sites, which is what this level rejects.
  if (options.baseline !== undefined && options.require === "none") options.require = "guarded";
  settleRuntime(options);
  return options;
}

/** The analyser's settings, as its command and the library name them. */
export interface Settings {
  require?: string;
  budget?: number;
  baseline?: string;
  runtime?: boolean;
  zeroInit?: boolean;
  cache?: boolean;
  dumpAnalysis?: boolean;
}

export function settingFlags({
  require,
  budget,
  baseline,
  runtime,
  zeroInit,
  cache,
  dumpAnalysis,
}: Settings): string[] {
  return [
    require !== undefined && `-fweavec-require=${require}`,
    budget !== undefined && `-fweavec-budget=${budget}`,
    baseline !== undefined && `-fweavec-baseline=${baseline}`,
    runtime === false && "-fno-weavec-runtime",
    zeroInit === false && "-fno-weavec-zero-init",
    cache === false && "-fno-weavec-cache",
    dumpAnalysis === true && "-fweavec-dump-analysis",
  ].filter((flag) => flag !== false);
}

export const FLAG_HELP = `
WEAVEC OPTIONS:
  -fweavec-checks=trap|report|verify|none
                          Stop at a failed check (the default); report it and go on; also check
                          what was proven; or insert nothing
  -fno-weavec-runtime     Link no runtime, and check only against sizes that are known
  -fno-weavec-object-bounds
                          Let an access go from the object that its pointer points into to another
  -fno-weavec-zero-init   Leave locals and allocations uninitialised
  -fweavec-escaping-locals=none|default|all
                          Which locals move to the heap, so that a use after return is stopped
  -fweavec-require=none|guarded|checked|proven
                          Reject operations whose outcome is weaker
  -fweavec-ledger=<path>  Write the ledger to a file, or to a folder if <path> ends in '/'
  -fweavec-ledger-format=json|sarif|sarif-findings
  -fweavec-baseline=<file>
                          Accept the findings in this baseline
  -f[no-]weavec-summary   Print a line of outcome counts (the default with a ledger)
  -fweavec-budget=<n>     Analysis steps for each function; 0 is no limit
  -fno-weavec-link        Skip the whole-program analysis when linking
  -fno-weavec-cache       Neither read nor write the summary cache
  -fweavec-dump-analysis  Print the IR with its decisions
  -fweavec-analysis-stats=<path>
                          Write counts and times as JSON
  -fweavec-print-prelude  Print the C helpers that checks call
  -W[no-][error=]weavec[-<id>]
                          Control WeaveC's diagnostics; 'weavec explain' lists the ids
  -fno-weavec             Be plain Clang

These flags may also be given in the environment variable WEAVEC_FLAGS.
`;
