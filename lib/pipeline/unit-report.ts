// What is said about an analysed unit: its findings, its rows, and the record that goes into its object.

import type { UnitJob } from "../clang/addon";
import type { Inference } from "../infer/infer";
import type { IrFunction } from "../ir/model";
import { pack, readFrames } from "../link/frame";
import type { UnitSites } from "../link/record";
import { UnitRows } from "../link/rows";
import type { OwnershipResult } from "../ownership";
import type { ExtractedUnit } from "../ownership/extract/extract";
import type { CheckedFunction } from "./checked-function";
import { type PlacedFinding, placedProblems, placedRejections } from "./diagnostics";
import { functionInput } from "./ledger-rows";
import { ledgerConfig } from "./options";
import { isFeatureProbe, isRequired, type Session, wantsRecord, wantsRows } from "./session";
import { kindSuggestions, withPrototypes } from "./suggestions";
import { unitRecord } from "./unit-record";
import { countZeroInitGaps } from "./zero-init-gaps";

export interface AnalysedUnit {
  readonly job: UnitJob;
  /** The source's name as it may appear in the object. */
  readonly mappedSource: string;
  readonly inference: Inference;
  readonly results: readonly CheckedFunction[];
  readonly extracted: ExtractedUnit;
  readonly ownership: OwnershipResult | undefined;
  /** A later compile may take rows from this one. */
  readonly keepsRows: boolean;
}

export interface UnitReport {
  findings: PlacedFinding[];
  sites: UnitSites;
  record: Buffer | undefined;
}

/** Of the bytes that Clang read, so that a report can tell when a source has been edited since. */
function fileDigests(job: UnitJob): Map<string, string> {
  const states = job.filesRead()?.matchAll(/([^\0]*)\0([^\0]*)\0/g) ?? [];
  return new Map([...states].flatMap(([, path, state]) => (state.length > 1 ? [[path, state]] : [])));
}

export function reportOn(
  { job, mappedSource, inference, results, extracted, ownership, keepsRows }: AnalysedUnit,
  session: Session,
): UnitReport & { packedRows: Uint8Array | undefined } {
  const { options, statistics } = session;
  const { ast } = inference.unit;
  const findings = [
    ...placedProblems(ast, inference.kinds.problems),
    ...results.flatMap((each) => each.findings),
  ];
  const complete = wantsRows(session) || (wantsRecord(session, job) && options.recordsSites);
  const listed = complete ? results : results.filter((result) => isRequired(options, result));
  const digests = complete ? fileDigests(job) : undefined;
  const sites = statistics.time(
    "rows",
    (): UnitSites => ({
      functions: listed.map((result) => {
        const input = functionInput(ast, result.body, result.tally.overBudget, result.rows());
        input.fileDigest = digests?.get(input.file);
        return input;
      }),
      suggestions: complete ? withPrototypes(ast, kindSuggestions(inference)) : [],
      guards: results.reduce((sum, { tally }) => sum + tally.guards, 0),
      a5: countZeroInitGaps(ast, listed, ledgerConfig(options)),
    }),
  );

  const described = {
    source: mappedSource,
    target: job.target,
    config: ledgerConfig(options),
    warningFlags: options.warningFlags,
    probe: isFeatureProbe(job),
    ownership: extracted.unit,
  };
  const record = wantsRecord(session, job)
    ? statistics.time("record", () => unitRecord(described, inference, results, findings, sites))
    : undefined;

  const packedRows = !keepsRows ? undefined : record ? readFrames(record)[0].sites : pack(sites);

  // The record keeps the prover's rows, which the link step explains afresh.
  const [explained] = ownership?.units ?? [];
  if (explained && explainsRows(session, results))
    new UnitRows(sites.functions).refine(explained.functions, options.runtime);
  listed.forEach((result, index) => {
    if (isRequired(options, result))
      for (const rejection of placedRejections(result.body, sites.functions[index], options.require))
        findings.push(rejection);
  });
  if (!wantsRows(session)) return { findings, sites: { functions: [] }, record, packedRows };
  const suggestions = [...(sites.suggestions ?? []), ...withPrototypes(ast, explained?.suggestions ?? [])];
  return { findings, sites: { ...sites, suggestions }, record, packedRows };
}

/** Whether anything reads what the ownership analysis says of each site. */
export function explainsRows(session: Session, results: readonly { body: IrFunction }[]): boolean {
  return wantsRows(session) || results.some((result) => isRequired(session.options, result));
}
