// Builds and runs a case, and lists where it departs from its markers.
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { type Folder, inFolder } from "../folder";
import { describeEnd, type Finding, failedChecks, findings, type Outcome, trapped } from "../process";
import { AS_WEAVEC } from "../tools";
import { ledgerProblems, ROW_MARKERS } from "./ledger-markers";
import { Case, type Marker, samePlace, showPlace } from "./markers";

/** Every program is run as users ship it, and with every proof tested. A case's own flags come later and win. */
const OPTIMISED = ["-O2"];
const VERIFYING = ["-O0", "-fweavec-checks=verify"];
const SEVERITIES: Record<string, string> = { definite: "error", possible: "warning" };
const LEDGERS = "ledgers/";

class CaseRun {
  readonly problems: string[] = [];
  private readonly flags: string[];
  private readonly readsLedger: boolean;

  constructor(
    private readonly testCase: Case,
    private readonly folder: Folder,
  ) {
    this.flags = testCase.words("FLAGS");
    this.readsLedger = testCase.has("EXPECT-LEDGER", ...ROW_MARKERS);
  }

  async check(): Promise<void> {
    const { testCase } = this;
    const analysesOnly = testCase.has("TOOL") || (!testCase.hasMain && testCase.units.length > 1);
    mkdirSync(this.folder.path(LEDGERS));
    const built = await (analysesOnly ? this.analyse() : this.compile());
    const found = findings(built.stderr);
    this.checkDiagnostics(built, found);
    if (this.readsLedger) this.checkLedgers();
    if (testCase.has("ASAN")) await this.checkWithSanitizer();

    if (built.status === 0 && testCase.hasMain && !analysesOnly) return this.checkProgram();
    for (const trap of testCase.all("TRAP"))
      if (!found.some((finding) => samePlace(finding, trap)))
        this.problems.push(`${showPlace(trap)}: expected a trap, but there is no program to run`);
  }

  async checkLimited([program, ...first]: readonly string[]): Promise<void> {
    const { testCase } = this;
    const args = [
      ...first,
      ...VERIFYING,
      ...(testCase.hasMain ? [] : ["-c"]),
      ...testCase.units,
      ...this.flags,
    ];
    const built = await this.folder.run(program, args);
    const errors = findings(built.stderr).filter(({ severity }) => severity === "error");
    for (const error of errors)
      if (!testCase.all("BUG", "TRAP").some((marker) => samePlace(marker, error)))
        this.problems.push(`${showPlace(error)}: unexpected error: ${error.message}`);
    if (built.status !== 0 && errors.length === 0) this.problems.push(`the build failed:\n${built.stderr}`);
    if (built.status !== 0 || !testCase.hasMain) return;
    const outcomes = await this.runAll();
    const failed = failedChecks(outcomes.map(({ stderr }) => stderr).join(""));
    for (const check of failed) if (check.proven) this.problems.push(`${showPlace(check)}: a proof failed`);
    // An error that is now silent or a warning leaves a program that stops.
    const wrong = outcomes.some(trapped) ? !testCase.has("TRAP", "BUG") : testCase.has("TRAP");
    if (wrong) this.problems.push(`the program ended with ${outcomes.map(describeEnd).join(", ")}`);
  }

  private analyse(): Promise<Outcome> {
    const { units } = this.testCase;
    const isOwn = (flag: string): boolean => /^--|^-W.*weavec/.test(flag);
    return this.folder.weavec(
      ...(units.length > 1 ? ["--whole-program"] : []),
      ...(this.readsLedger ? [`--ledger=${LEDGERS}case.json`] : []),
      ...this.flags.filter(isOwn),
      ...units,
      "--",
      ...this.flags.filter((flag) => !isOwn(flag)),
    );
  }

  private compile(): Promise<Outcome> {
    return this.folder.cc(
      ...OPTIMISED,
      ...(this.readsLedger ? [`-fweavec-ledger=${LEDGERS}`] : []),
      ...(this.testCase.hasMain ? [] : ["-c"]),
      ...this.testCase.units,
      ...this.flags,
    );
  }

  private checkDiagnostics(built: Outcome, found: Finding[]): void {
    const { testCase } = this;
    const bugs = testCase.all("BUG");
    if (built.status !== 0 && !found.some((finding) => finding.severity === "error"))
      throw new Error(`the build failed (${describeEnd(built)}):\n${built.stderr}`);
    for (const bug of bugs) {
      const [id, certainty] = bug.words;
      const matches = (finding: Finding): boolean =>
        samePlace(finding, bug) &&
        finding.id === id &&
        (!certainty || finding.severity === SEVERITIES[certainty]);
      const mayTrap = !certainty && testCase.all("TRAP").some((trap) => samePlace(trap, bug));
      if (!found.some(matches) && !mayTrap)
        this.problems.push(`${showPlace(bug)}: expected ${bug.words.join(" ")}, in:\n${built.stderr}`);
    }
    for (const finding of found) {
      const isMarked = bugs.some((bug) => samePlace(bug, finding) && bug.words[0] === finding.id);
      const isForeseen = testCase.all("TRAP", "MISS").some((marker) => samePlace(marker, finding));
      const isAllowed =
        finding.severity === "warning" && (isForeseen || testCase.words("ALLOW").includes(finding.id));
      if (!isMarked && !isAllowed)
        this.problems.push(
          `${showPlace(finding)}: unexpected ${finding.severity}: ${finding.message} [${finding.id}]`,
        );
    }
  }

  private checkLedgers(): void {
    const names = readdirSync(this.folder.path(LEDGERS));
    // The case's own unit goes first: it is the one meant when there is no program ledger.
    const isOwn = (name: string): number => Number(name.startsWith(basename(this.testCase.file, ".c")));
    names.sort((a, b) => isOwn(b) - isOwn(a));
    const ledgers = names.map((name) => JSON.parse(this.folder.text(LEDGERS + name)));
    this.problems.push(...ledgerProblems(this.testCase, ledgers));
  }

  /** Runs a.out once for each input. */
  private async runAll(): Promise<Outcome[]> {
    const inputs = this.testCase.all("RUN-INPUT").map((marker) => marker.words);
    const outcomes: Outcome[] = [];
    for (const words of inputs.length > 0 ? inputs : [[]]) {
      const redirects = words.at(-2) === "<";
      const input = redirects
        ? readFileSync(resolve(dirname(this.testCase.file), words[words.length - 1]))
        : "";
      const args = redirects ? words.slice(0, -2) : words;
      const env = { ASAN_OPTIONS: "detect_leaks=0:symbolize=0" };
      outcomes.push(await this.folder.run("./a.out", args, { input, env, timeoutSeconds: 60 }));
    }
    return outcomes;
  }

  private async rebuildAndRun(before: string[], after: string[] = []): Promise<Outcome[]> {
    await this.folder.build(...before, ...this.testCase.units, ...this.flags, ...after);
    return this.runAll();
  }

  private async runWithClang(...extra: string[]): Promise<Outcome[]> {
    const flags = this.flags.filter((flag) => !/^-(f|W).*weavec|^--/.test(flag));
    await this.folder.clang("-w", ...AS_WEAVEC, ...this.testCase.units, ...flags, ...extra);
    return this.runAll();
  }

  private async checkProgram(): Promise<void> {
    const optimised = await this.runAll();
    await this.checkTraps(OPTIMISED, optimised);
    const verifying = await this.rebuildAndRun(VERIFYING);
    await this.checkTraps(VERIFYING, verifying);
    if (this.testCase.has("BUG", "TRAP", "MISS", "NEUTRALISED")) return;
    const plain = await this.runWithClang();
    this.compare(OPTIMISED, optimised, plain);
    this.compare(VERIFYING, verifying, plain);
  }

  private async checkTraps(configuration: string[], outcomes: Outcome[]): Promise<void> {
    const complain = (text: string): number => this.problems.push(`${text} (${configuration.join(" ")})`);
    const traps = this.testCase.all("TRAP");
    const stderrOf = (runs: Outcome[]): string => runs.map((outcome) => outcome.stderr).join("");
    const failed = failedChecks(stderrOf(outcomes));
    const unseen = (): Marker[] =>
      traps.filter(
        (trap) =>
          !failed.some(
            (check) => samePlace(check, trap) && trap.words[0].split("|").includes(check.template),
          ),
      );

    const mustStop = traps.length > 0 && !this.flags.includes("-fweavec-checks=report");
    if (outcomes.some(trapped) !== mustStop)
      complain(`expected ${mustStop ? "a" : "no"} trap, got ${outcomes.map(describeEnd).join(", ")}`);
    else if (traps.length === 0 && !this.testCase.has("MISS") && outcomes.some((outcome) => outcome.signal))
      complain(`the program ended with ${outcomes.map(describeEnd).join(", ")}`);
    // A trap hides the checks after it, and without the runtime it has no message.
    if (mustStop && unseen().length > 0)
      failed.push(
        ...failedChecks(stderrOf(await this.rebuildAndRun(configuration, ["-fweavec-checks=report"]))),
      );

    for (const trap of unseen()) complain(`${showPlace(trap)}: expected a failed ${trap.words[0]} check`);
    for (const check of failed) {
      if (check.proven) complain(`${showPlace(check)}: the proof of a ${check.template} check failed`);
      else if (
        !traps.some((trap) => samePlace(trap, check)) ||
        unseen().some((trap) => samePlace(trap, check))
      )
        complain(`${showPlace(check)}: unexpected failed ${check.template} check`);
    }
  }

  private compare(configuration: string[], ours: Outcome[], plain: Outcome[]): void {
    const show = (outcome: Outcome): string => `${describeEnd(outcome)}, ${JSON.stringify(outcome.stdout)}`;
    ours.forEach((outcome, index) => {
      if (show(outcome) !== show(plain[index]))
        this.problems.push(
          `with ${configuration.join(" ")}: ${show(outcome)}\nwith Clang: ${show(plain[index])}`,
        );
    });
  }

  /** AddressSanitizer confirms that the case has a bug exactly when its markers say so. */
  private async checkWithSanitizer(): Promise<void> {
    const outcomes = await this.runWithClang("-fsanitize=address");
    const reports = outcomes.some((outcome) => outcome.stderr.includes("ERROR: AddressSanitizer"));
    if (reports !== this.testCase.has("BUG", "TRAP", "MISS"))
      this.problems.push(`AddressSanitizer ${reports ? "finds a" : "finds no"} bug`);
  }
}

/** Where the case in `file` departs from its markers: nothing, if it passes. */
export function checkCase(file: string): Promise<string[]> {
  return inFolder(async (folder) => {
    try {
      const run = new CaseRun(new Case(file), folder);
      await run.check();
      return [...new Set(run.problems)];
    } catch (error) {
      return [(error as Error).message];
    }
  });
}

/**
 * The same for a build that has to do without most proofs and findings. It may say less, but nothing false, and the
 * program must stop where it has a `TRAP`, and nowhere if it has no bug. `command` stands for weavec-cc.
 */
export function checkLimitedCase(file: string, command: readonly string[]): Promise<string[]> {
  return inFolder(async (folder) => {
    const run = new CaseRun(new Case(file), folder);
    await run.checkLimited(command);
    return run.problems;
  });
}
