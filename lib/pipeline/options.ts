// What WeaveC's own flags ask for. lib/driver reads them from a command line.

import type { LedgerConfig } from "../ledger/model/types";
import type { CheckMode, LedgerFormat, RequireLevel } from "../ledger/model/vocabulary";
import type { EscapingLocals } from "../plan/locals/moved-locals";

export interface Options {
  enabled: boolean;
  checks: CheckMode;
  runtime: boolean;
  /** The flag that turned the runtime off, if it puts no tests of the heap in its place. */
  runtimeLostTo?: string;
  zeroInit: boolean;
  objectBounds: boolean;
  escapingLocals: EscapingLocals;
  require: RequireLevel;
  budget: number;
  ledger: string | undefined;
  ledgerFormat: LedgerFormat;
  baseline: string | undefined;
  summary: boolean;
  link: boolean;
  cache: boolean;
  dumpAnalysis: boolean;
  statistics: string | undefined;
  printPrelude: boolean;
  /** A later link may ask for a ledger, and has only the records to make it from. No flag sets this. */
  recordsSites: boolean;
  /** The -W flags that concern our diagnostics, in order. */
  warningFlags: string[];
  /** What is left for Clang. */
  clangArguments: string[];
}

export function ledgerConfig({
  checks,
  runtime,
  zeroInit,
  objectBounds,
  require,
  budget,
}: Options): LedgerConfig {
  const config = { checks, runtime, zeroInit: zeroInit && checks !== "none", require, budget };
  return objectBounds ? config : { ...config, objectBounds };
}
