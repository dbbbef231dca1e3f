// Reads a case: its units, and the expectations that their comments state.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const LINE_MARKERS = [
  "BUG",
  "TRAP",
  "MISS",
  "NEUTRALISED",
  "PROVEN",
  "NOT-PROVEN",
  "CHECKED",
  "GUARDED",
  "UNRESOLVED",
  "TRUSTED",
] as const;
const FILE_MARKERS = [
  "CLEAN",
  "ALLOW",
  "RUN-INPUT",
  "EXPECT-LEDGER",
  "FLAGS",
  "UNITS",
  "ASAN",
  "TOOL",
] as const;
const MARKER_NAMES: readonly string[] = [...LINE_MARKERS, ...FILE_MARKERS];
const EXPECTATIONS: readonly string[] = [...LINE_MARKERS, "CLEAN", "EXPECT-LEDGER"];

export type MarkerName = (typeof LINE_MARKERS)[number] | (typeof FILE_MARKERS)[number];

export interface Place {
  file: string;
  line: number;
}

export interface Marker extends Place {
  name: MarkerName;
  words: string[];
}

export function samePlace(a: Place, b: Place): boolean {
  return a.line === b.line && basename(a.file) === basename(b.file);
}

export function showPlace({ file, line }: Place): string {
  return `${basename(file)}:${line}`;
}

function readMarkers(file: string): Marker[] {
  return readFileSync(file, "utf8")
    .split(/\r?\n/)
    .flatMap((text, index) =>
      text
        .split("//")
        .slice(1)
        .flatMap((comment) => {
          const [, name, rest = ""] = /^ ([A-Z][A-Z-]{2,})(?::(.*)|\s*)$/.exec(comment) ?? [];
          if (!name) return [];
          return { file, line: index + 1, name: name as MarkerName, words: rest.match(/\S+/g) ?? [] };
        }),
    );
}

function furtherUnits(file: string): string[] {
  return readMarkers(file)
    .filter((marker) => marker.name === "UNITS")
    .flatMap((marker) => marker.words.map((name) => resolve(dirname(file), name)));
}

export class Case {
  readonly units: string[];
  private readonly markers: Marker[];

  constructor(readonly file: string) {
    this.units = [file, ...furtherUnits(file)];
    this.markers = this.units.flatMap(readMarkers);
    const unknown = this.markers.find((marker) => !MARKER_NAMES.includes(marker.name));
    if (unknown) throw new Error(`${showPlace(unknown)}: unknown marker ${unknown.name}`);
    if (!this.markers.some((marker) => EXPECTATIONS.includes(marker.name)))
      throw new Error(`${basename(file)} expects nothing: give it a marker such as CLEAN`);
  }

  all(...names: MarkerName[]): Marker[] {
    return this.markers.filter((marker) => names.includes(marker.name));
  }

  has(...names: MarkerName[]): boolean {
    return this.all(...names).length > 0;
  }

  words(name: MarkerName): string[] {
    return this.all(name).flatMap((marker) => marker.words);
  }

  get hasMain(): boolean {
    return this.units.some((unit) => /\bmain\s*\(/.test(readFileSync(unit, "utf8")));
  }
}

/** The cases at or under `path`, without the files that are only further units of a case. */
export function findCases(path: string): string[] {
  if (statSync(path).isFile()) return [resolve(path)];
  const sources = readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".c") && !name.endsWith(".unit.c"))
    .map((name) => resolve(join(path, name)));
  const units = new Set(sources.flatMap(furtherUnits));
  return sources.filter((source) => !units.has(source)).sort();
}
