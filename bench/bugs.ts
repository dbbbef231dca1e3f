// Counts the probes' bugs that each tool stops in a warm process, or reports.
import { join } from "node:path";
import { compilerNamed } from "../corpus/compilers";
import { isStopped, PROBES, type Probe, scoreProbe } from "../test/probes/score";
import { inFolder } from "../test/support/folder";
import { CLANG } from "../test/support/tools";

export interface BugCount {
  found: number;
  /** Correct programs that were stopped or warned about. */
  falseAlarms: number;
}

export const BUG_COUNT = PROBES.filter((probe) => probe.fault).length;

/** Commands, and the warnings of theirs that are about memory errors: leaks and dead stores are not. */
const ANALYSERS: Record<string, { command: string[]; warning: RegExp }> = {
  "clang --analyze": {
    command: [CLANG, "--analyze"],
    warning: /warning: (?!.*leak).*\[(?!deadcode|security\.insecureAPI)[a-z]+\.[\w.]+\]/,
  },
  "gcc -fanalyzer": {
    command: ["gcc", "-fanalyzer", "-c"],
    warning: /\[-Wanalyzer-(?!.*leak|possible-null)/,
  },
};

async function countWith(
  judge: (probe: Probe) => Promise<[found: boolean, falseAlarm: boolean]>,
): Promise<BugCount> {
  const count = { found: 0, falseAlarms: 0 };
  for (const probe of PROBES) {
    const [found, falseAlarm] = await judge(probe);
    count.found += Number(found);
    count.falseAlarms += Number(falseAlarm);
  }
  return count;
}

function countStopped(compiler: string): Promise<BugCount> {
  const { cc, flags } = compilerNamed(compiler);
  return inFolder(async (folder) => {
    await folder.mustRun(cc, [...flags.split(" "), "-c", join(__dirname, "churn.c")]);
    return countWith(async (probe) => {
      const score = await scoreProbe(probe, [cc, ...flags.split(" "), folder.path("churn.o")]);
      return [isStopped(score), score.falseStop || score.falseWarning];
    });
  });
}

export async function countBugs(compilers: string[], withPeers: boolean): Promise<Record<string, BugCount>> {
  const counts: Record<string, BugCount> = {};
  for (const name of compilers) counts[name] = await countStopped(name);
  for (const [name, { command, warning }] of withPeers ? Object.entries(ANALYSERS) : [])
    counts[name] = await countWith((probe) =>
      inFolder(async (folder) => {
        const warns = async (...flags: string[]): Promise<boolean> =>
          warning.test(
            (await folder.mustRun(command[0], [...command.slice(1), ...flags, ...probe.sources])).stderr,
          );
        const falseAlarm = await warns();
        return [probe.fault !== undefined && !falseAlarm && (await warns("-DBUG")), falseAlarm];
      }),
    );
  return counts;
}
