// Which tools report a bug before the program runs.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { mustRun } from "../../test/support/process";
import { CLANG } from "../../test/support/tools";
import { analyse } from "../analysis";
import { COMPILERS } from "../compilers";
import { CACHE } from "../fetch";
import type { Site } from "../site";
import { type Bug, kindOf } from "./bugs";

/** The words by which any of the tools names a kind of bug. */
const WORDS: Record<string, RegExp> = {
  lifetime: /use-after|double-f|unix\.Malloc|already closed|dangling|free-nonheap/,
  bounds: /bound|overflow|overread|overrun|aggressive-loop|fortify|CString/i,
  null: /null/i,
};

/** A warning of the bug's kind is on the edited or a faulty line, or one of its notes is. */
function names(output: string, bug: Bug): boolean {
  const { file, at, line = at, also = [] } = bug;
  const place = new RegExp(`(^|[/ ])${basename(file)}:(${[at, line, ...also].join("|")}):`, "m");
  // GCC lists the calls that it inlined above the warning that they belong to.
  const ordered = output.replace(/^((?: +inlined from .*\n)+)(.*\n)/gm, "$2$1");
  return ordered.split(/^(?=.*:\d+:\d+: (?:warning|error): )/m).some((report) => {
    const [headline] = report.split("\n");
    // Quoted names are the program's words, and not the tool's.
    const said = headline.replace(/^.*?: (?:warning|error): |['‘].*?['’]/g, "");
    // Clang gives leaks the id of its uses after free.
    return WORDS[kindOf(bug)].test(said) && !/\bleak\b/.test(said) && place.test(report);
  });
}

const PEERS = {
  gcc: ["gcc", "-O2 -Wall -fanalyzer -fdiagnostics-path-format=separate-events -S -o /dev/null"],
  clang: [CLANG, "--analyze -Xclang -analyzer-output=text -Xclang -analyzer-checker=security.ArrayBound"],
};

/** What a peer prints for one file. It is cached, since peers are slow and do not change with WeaveC. */
async function askPeer(site: Site, [tool, options]: string[], file: string, flags: string): Promise<string> {
  const command = `"${tool}" ${options} ${file} ${flags}`;
  const key = createHash("sha256")
    .update([(await mustRun(tool, ["--version"])).stdout, command, site.project.sha256].join("\n"))
    .update(readFileSync(join(site.folder, file)))
    .digest("hex");
  const cached = join(
    CACHE,
    "peers",
    `${site.project.name}-${basename(file)}-${basename(tool)}-${key.slice(0, 12)}`,
  );
  mkdirSync(join(CACHE, "peers"), { recursive: true });
  if (!existsSync(cached)) writeFileSync(cached, await site.step("peer", command, COMPILERS.clang));
  return readFileSync(cached, "utf8");
}

/** For each bug: "compile", "link" or "missed" for WeaveC, and then the peers that report it. */
export async function whenReported(site: Site, bugs: Bug[], peers: boolean): Promise<string[][]> {
  const { project } = site;
  const files = [...new Set(bugs.map(({ file }) => file))];
  const alone = { sources: files.join(" "), flags: project.units?.flags ?? "" };
  const compiled = await analyse(site, alone, false);
  const missed = bugs.some((bug) => !names(compiled, bug));
  const linked = missed && project.units ? await analyse(site, project.units, true) : "";
  const verdicts = bugs.map((bug): string[] => [
    names(compiled, bug) ? "compile" : names(linked, bug) ? "link" : "missed",
  ]);
  for (const [peer, command] of peers ? Object.entries(PEERS) : [])
    for (const [index, bug] of bugs.entries())
      if (names(await askPeer(site, command, bug.file, alone.flags), bug)) verdicts[index].push(peer);
  return verdicts;
}
