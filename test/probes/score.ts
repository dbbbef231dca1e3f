// Builds a probe with and without its bug, and says how a compiler did.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Folder, inFolder } from "../support/folder";
import { findings, type Outcome, trapped } from "../support/process";
import { CLANG } from "../support/tools";

export interface Probe {
  /** `<class>/<name>` */
  name: string;
  sources: string[];
  /** `<file>:<line>` of the bug that -DBUG adds. Idioms have none. */
  fault?: string;
}

export interface Score {
  /** The correct program failed to build, or behaved otherwise than with Clang. */
  falseStop: boolean;
  falseWarning: boolean;
  /** What became of the bug. Only `error` and `trap` count as stopped. */
  bug?: "error" | "trap" | "crash" | "silent" | "broken build";
  namesLine: boolean;
}

export const PROBES: Probe[] = readdirSync(__dirname, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".c") && !file.endsWith(".unit.c"))
  .sort()
  .map((file) => {
    const name = file.slice(0, -".c".length);
    const sources = [file, `${name}.unit.c`].map((source) => join(__dirname, source)).filter(existsSync);
    const [fault] = sources.flatMap((source) =>
      readFileSync(source, "utf8")
        .split("\n")
        .flatMap((text, index) => (text.includes("// FAULT") ? `${basename(source)}:${index + 1}` : [])),
    );
    return { name, sources, fault };
  });

interface Attempt {
  built: Outcome;
  ran?: Outcome;
}

async function attempt(folder: Folder, [compiler, ...flags]: string[], probe: Probe): Promise<Attempt> {
  const built = await folder.run(compiler, [...flags, ...probe.sources, "-o", "probe"]);
  if (built.status !== 0) return { built };
  const env = { ASAN_OPTIONS: "detect_leaks=0:symbolize=0" };
  return { built, ran: await folder.run("./probe", [], { env, timeoutSeconds: 60 }) };
}

function fateOfBug({ built, ran }: Attempt): Score["bug"] {
  if (!ran)
    return findings(built.stderr).some(({ severity }) => severity === "error") ? "error" : "broken build";
  if (trapped(ran) || ran.stderr.includes("ERROR: AddressSanitizer")) return "trap";
  return ran.signal ? "crash" : "silent";
}

const references = new Map<Probe, Outcome | undefined>();

/** Scores `compiler`, a command with its flags. */
export function scoreProbe(probe: Probe, compiler: string[]): Promise<Score> {
  return inFolder(async (folder) => {
    if (!references.has(probe)) references.set(probe, (await attempt(folder, [CLANG], probe)).ran);
    const expected = references.get(probe);
    const { built, ran } = await attempt(folder, compiler, probe);
    const buggy = probe.fault ? await attempt(folder, [...compiler, "-DBUG"], probe) : undefined;
    return {
      falseStop: !ran || ran.status !== expected?.status || ran.stdout !== expected.stdout,
      falseWarning: findings(built.stderr).some(({ severity }) => severity === "warning"),
      bug: buggy && fateOfBug(buggy),
      namesLine: `${buggy?.built.stderr}${buggy?.ran?.stderr}`.includes(`${probe.fault}:`),
    };
  });
}

export function isStopped({ bug, falseStop }: Score): boolean {
  return !falseStop && (bug === "error" || bug === "trap");
}
