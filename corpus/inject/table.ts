// The table of who reports what, and its place in the manual.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Bug, kindOf } from "./bugs";

export interface Result {
  bug: Bug;
  verdicts: string[];
}

const PAGE = join(__dirname, "../../docs/reference/ownership.md");

const mutated = (kind: string) => (bug: Bug) => !bug.patch && kindOf(bug) === kind;
const ROWS: Record<string, (bug: Bug) => boolean> = {
  Lifetime: mutated("lifetime"),
  Bounds: mutated("bounds"),
  Null: mutated("null"),
  "Real bugs": ({ patch }) => patch !== undefined,
  All: () => true,
};

/** The verdicts that each column counts. */
const OURS = { "WeaveC, whole program": ["compile", "link"], "WeaveC, one file": ["compile"] };
const PEERS = { "`gcc -fanalyzer`": ["gcc"], "`clang --analyze`": ["clang"] };

export function table(results: Result[], peers: boolean): string {
  const columns = Object.entries(peers ? { ...OURS, ...PEERS } : OURS);
  const rows = Object.entries(ROWS).map(([name, belongs]) => {
    const own = results.filter(({ bug }) => belongs(bug));
    const count = (wanted: string[]): number =>
      own.filter(({ verdicts }) => verdicts.some((verdict) => wanted.includes(verdict))).length;
    return [name, own.length, ...columns.map(([, wanted]) => count(wanted))];
  });
  return [
    ["Kind", "Bugs", ...columns.map(([name]) => name)],
    ["---", "---:", ...columns.map(() => "---:")],
    ...rows,
  ]
    .map((cells) => `| ${cells.join(" | ")} |\n`)
    .join("");
}

export function publish(text: string): void {
  const page = readFileSync(PAGE, "utf8");
  const published = /^\| Kind \| Bugs \|.*\n(\|.*\n)+/m;
  if (!published.test(page)) throw new Error(`${PAGE} has no table that starts with '| Kind | Bugs |'`);
  writeFileSync(PAGE, page.replace(published, text));
}
