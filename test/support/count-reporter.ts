import type { Reporter, TestModule } from "vitest/node";

/** Closes a run with one plain line of counts, for logs and for tools that read them. */
export default class CountReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const count = (state: "passed" | "failed" | "skipped"): number =>
      modules.flatMap((module) => [...module.children.allTests(state)]).length;
    console.log(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped`);
  }
}
