// Builds a generated program, makes its runs, and compares each with the oracle's prediction.
import { constants } from "node:os";
import { inFolder } from "../../support/folder";
import { failedChecks } from "../../support/process";
import { CLANG, WEAVEC_CC } from "../../support/tools";
import type { Fault, FaultKind } from "./oracle";
import type { Program, Run } from "./program";

export interface Subject {
  compiler: string;
  flags: string[];
  /** Whether the compiler promises anything about this run. */
  covers(run: Run): boolean;
  /** Whether a run that ended so was stopped for this fault. */
  stoppedFor(fault: Fault, report: string, status: number): boolean;
}

const LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"];
const LINKS = [[], ["-flto"], [], ["-flto=thin"]];
const MODES = ["trap", "verify", "trap"];

const OUTSIDE = ["object", "index", "span", "len"];
const TEMPLATES: Record<FaultKind, string[]> = {
  bounds: OUTSIDE,
  member: [...OUTSIDE, "live"],
  jump: [...OUTSIDE, "live"],
  dead: ["live"],
  null: ["nonnull"],
  release: ["release"],
};

function templatesFor(kind: FaultKind, report: string): string[] {
  // The gap beside a local may be the edge of another, whose scope has ended.
  const besideDeadLocal = kind === "bounds" && report.includes("stack object");
  // The shadow does not always tell a small dead local from a gap, and the report then says only that much.
  const likeGap = kind === "dead" && report.includes("in no live stack object");
  return [
    ...TEMPLATES[kind],
    "violation",
    ...(besideDeadLocal ? ["live"] : []),
    ...(likeGap ? ["object"] : []),
  ];
}

/** The three lists have coprime lengths, so any 60 seeds in a row cover every combination. */
export function weavec(seed: number): Subject {
  const turn = <T>(choices: T[]): T => choices[seed % choices.length];
  return {
    compiler: WEAVEC_CC,
    flags: [turn(LEVELS), ...turn(LINKS), `-fweavec-checks=${turn(MODES)}`, "-Wno-error=weavec"],
    covers: () => true,
    stoppedFor: ({ kind, line: { position } }, report, status) =>
      status === constants.signals.SIGILL &&
      failedChecks(report).some(
        ({ template, proven, file, line }) =>
          !proven && `${file}:${line}` === position && templatesFor(kind, report).includes(template),
      ),
  };
}

const SANITIZER_REPORTS: Partial<Record<FaultKind, RegExp>> = {
  bounds: /buffer-(over|under)flow|negative-size-param|param-overlap/,
  dead: /use-after-(free|scope)/,
  null: /SEGV/,
  release: /double-free|not malloc\(\)-ed/,
};

/** Other compilers, which test the oracle itself. */
export const PEERS: Record<string, (seed: number) => Subject> = {
  clang: (seed) => ({
    compiler: CLANG,
    flags: [LEVELS[seed % LEVELS.length]],
    covers: ({ faults }) => faults.length === 0,
    stoppedFor: () => false,
  }),
  asan: () => ({
    compiler: CLANG,
    flags: ["-O0", "-g", "-fsanitize=address"],
    covers: ({ faults }) => faults.length === 0 || faults[0].kind in SANITIZER_REPORTS,
    stoppedFor: ({ kind, line }, report) =>
      Boolean(SANITIZER_REPORTS[kind]?.test(report)) && new RegExp(`${line.position}\\b`).test(report),
  }),
};

function judge(subject: Subject, { output, faults }: Run, text: string, status: number): string | undefined {
  const printed = /^(\d+\n)*/.exec(text)?.[0] ?? "";
  const report = text.slice(printed.length);
  const ending = report.trim().split("\n").slice(0, 2).join(" ") || `status ${status}`;
  const difference = `difference: printed ${JSON.stringify(printed)} for ${JSON.stringify(output)}`;
  if (faults.length === 0) {
    if (status !== 0) return `false stop: ${ending}`;
    return printed === output ? undefined : difference;
  }
  const expected = `${faults[0].kind} at ${faults[0].line.position}, ${faults[0].line.text.trim()}`;
  if (status === 0 || printed.length > output.length) return `miss: ${expected}`;
  if (!faults.some((fault) => subject.stoppedFor(fault, report, status)))
    return `wrong stop: ${ending}, for ${expected}`;
  return printed === output ? undefined : difference;
}

export interface Result {
  runs: Run[];
  problems: string[];
}

export function checkProgram(program: Program, subject: Subject): Promise<Result> {
  return inFolder(async (folder) => {
    const sources = Object.keys(program.files).filter((name) => name.endsWith(".c"));
    const built = await folder
      .write(program.files)
      .run(subject.compiler, ["-w", ...subject.flags, ...sources]);
    if (built.status !== 0)
      return { runs: [], problems: [`the build failed: ${built.stderr.slice(0, 2000)}`] };

    const runs = program.runs.filter(subject.covers);
    const { stdout } = await folder.mustRun(
      "./a.out",
      runs.flatMap(({ args }) => args.map(String)),
    );
    const parts = stdout.split(/ended with (\d+)\n/);
    const problems = runs.flatMap((run, index) => {
      const problem = judge(subject, run, parts[2 * index], Number(parts[2 * index + 1]));
      return problem ? [`./a.out ${run.args.join(" ")}: ${problem}`] : [];
    });
    return { runs, problems };
  });
}
