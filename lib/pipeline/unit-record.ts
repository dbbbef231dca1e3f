// Puts a unit's record together. Every path in it obeys -ffile-prefix-map.

import type { Inference } from "../infer/infer";
import { describeInterface } from "../infer/interface";
import { encodeRecord, type UnitRecord, type UnitSites } from "../link/record";
import type { CheckedFunction } from "./checked-function";
import type { PlacedFinding } from "./diagnostics";

type Described = Omit<UnitRecord, "files" | "findings" | "interface">;

export function unitRecord(
  described: Described,
  inference: Inference,
  results: readonly CheckedFunction[],
  findings: readonly PlacedFinding[],
  sites: UnitSites,
): Buffer {
  const { files, mappedFiles } = inference.unit.ast;
  const names = new Map(files.map((file, index) => [file, mappedFiles[index]]));
  const mapped = <Located extends { file: string }>(each: Located): Located => ({
    ...each,
    file: names.get(each.file) ?? each.file,
  });
  const resultOf = new Map(results.map((result) => [result.body, result.tally]));
  const record: UnitRecord = {
    ...described,
    files: mappedFiles,
    findings: findings.map(({ remarks: _, ...each }) => ({
      ...mapped(each),
      notes: each.notes?.map(mapped),
    })),
    systemFunctions: results.flatMap(({ body: { declaration } }) =>
      declaration.system ? [declaration.name] : [],
    ),
    interface: describeInterface(inference, {
      isReachable: (body, site) => resultOf.get(body)?.reachable[site.instruction.block.index] === 1,
      assumesSingle: (body, site) => resultOf.get(body)?.assumeSingle.has(site.id) === true,
    }),
  };
  return encodeRecord(record, {
    ...sites,
    functions: sites.functions.map(mapped),
    suggestions: sites.suggestions?.map(mapped),
  });
}
