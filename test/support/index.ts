// What tests import: `const folder = workspace({ "a.c": "…" }); await folder.build("a.c"); await folder.run("./a.out")`.
import { onTestFinished } from "vitest";
import { type Files, Folder } from "./folder";

export * from "./folder";
export * from "./process";
export * from "./tools";

/** A folder that holds `files` and goes away with the running test. Concurrent tests use `inFolder`. */
export function workspace(files: Files = {}): Folder {
  const folder = new Folder().write(files);
  onTestFinished(() => folder.remove());
  return folder;
}
