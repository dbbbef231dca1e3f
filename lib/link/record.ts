// A unit's record: all that the link step knows of it. It names no working folder and no command line.
import { OWNERSHIP_FORMAT, type OwnershipUnit } from "../engine/ownership";
import type { Definition, Place, UnitInterface } from "../infer/interface";
import type { Finding, UnitInput } from "../ledger/input";
import type { LedgerConfig, Position } from "../ledger/types";
import { type Frame, pack, StaleRecord, unpack, writeFrame } from "./frame";

/** File names are as the compiler saw them, after -ffile-prefix-map. */
export interface UnitRecord {
  source: string;
  target: string;
  config: LedgerConfig;
  /** Build tools often leave these out when they link. */
  warningFlags: readonly string[];
  /** It is a feature probe of a build tool. */
  probe: boolean;
  files: readonly string[];
  /** What its compile found. */
  findings: readonly Finding[];
  interface: UnitInterface;
  ownership: OwnershipUnit;
}

/** The prover's rows, which decided the code. The ownership analysis has not yet refined them. */
export type UnitSites = Pick<UnitInput, "functions" | "suggestions" | "guards" | "a5">;

export interface Defined {
  unit: UnitRecord;
  definition: Definition;
}

export function positionIn({ files }: UnitRecord, [file, line, column]: Place): Position {
  return { file: files[file], line, column };
}

export function encodeRecord(record: UnitRecord, sites: UnitSites): Buffer {
  return writeFrame(pack([OWNERSHIP_FORMAT, record]), pack(sites));
}

/** Throws `StaleRecord`. */
export function decodeRecord({ analysis }: Frame): UnitRecord {
  let content: [number, UnitRecord];
  try {
    content = unpack(analysis);
  } catch {
    throw new StaleRecord("it is damaged");
  }
  if (content?.[0] !== OWNERSHIP_FORMAT) throw new StaleRecord("another release of WeaveC wrote it");
  return content[1];
}

export function decodeSites({ sites }: Frame): UnitSites {
  return sites.length === 0 ? { functions: [] } : unpack(sites);
}

/** What a shared library carries. Its sites belong in its own ledger, not in its users'. */
export function withoutSites(frames: readonly Frame[]): Buffer {
  return Buffer.concat(frames.map(({ analysis }) => writeFrame(analysis, Buffer.alloc(0))));
}
