// The two halves of the bugs, and the edits that make them.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import tuning from "./tuning.json";
import untuned from "./untuned.json";

/** An edit of the statement on the line `at`. Every line keeps its number. */
export interface Bug {
  project: string;
  file: string;
  at: number;
  /**
   * Of a release: "repeat" it, "hoist" it before the statement on `line`, or "fall-through" the `return` on `line`.
   * "bounds" and "null" replace `from` by `to`, which makes the statement on `line` faulty.
   * With `patch`, the kind of the bug: "lifetime", "bounds" or "null".
   */
  edit: string;
  line?: number;
  /** Other lines on which the same bug shows. A tool may name any of them. */
  also?: number[];
  from?: string;
  to?: string;
  /** The patch in Debian's source package that mends the bug. The pinned tarball lacks it, so nothing is edited. */
  patch?: string;
}

export const TUNING: Bug[] = tuning;
/** Whoever changes the analysis must not read these, nor their results one by one. */
export const UNTUNED: Bug[] = untuned;

export const editsRelease = ({ from, patch }: Bug): boolean => !from && !patch;
export const kindOf = (bug: Bug): string => (editsRelease(bug) ? "lifetime" : bug.edit);

/** Groups that are put in apart, so that one bug does not hide another on its path. */
export function batches(bugs: Bug[]): [name: string, bugs: Bug[]][] {
  const groups = {
    releases: bugs.filter(editsRelease),
    replacements: bugs.filter(({ from }) => from),
    unpatched: bugs.filter(({ patch }) => patch),
  };
  return Object.entries(groups).filter(([, group]) => group.length > 0);
}

/** Edits the source in `folder`. The bug in a release happens when the C expression `on` is true. */
export function apply(folder: string, bug: Bug, on = "1"): void {
  if (bug.patch) return;
  const path = join(folder, bug.file);
  const lines = readFileSync(path, "latin1").split("\n");
  const [release, other] = [bug.at - 1, (bug.line ?? bug.at) - 1];
  const statement = lines[release].trim();
  if (bug.from) {
    if (!statement.includes(bug.from)) throw new Error(`${path}:${bug.at} has no '${bug.from}'`);
    lines[release] = lines[release].replace(bug.from, bug.to ?? "");
  } else if (bug.edit === "repeat") lines[release] = `{ if (${on}) { ${statement} } ${statement} }`;
  else if (bug.edit === "fall-through") lines[other] = `if (!${on}) { ${lines[other].trim()} }`;
  else {
    lines[release] = `if (!${on}) { ${statement} }`;
    lines[other] = `if (${on}) { ${statement} } ${lines[other]}`;
  }
  writeFileSync(path, lines.join("\n"), "latin1");
}
