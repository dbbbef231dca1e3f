// How much C a build compiled, to set its warnings against.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Addon } from "../lib/clang/addon";
import { collectInputs } from "../lib/link/inputs";
import type { FileContents } from "../lib/link/resolve";
import { loadAddon } from "../lib/support/installation";

/** The lines of the distinct sources that the objects in `folder` were compiled from. No included file counts. */
export function linesCompiled(folder: string): number {
  const addon = loadAddon<Addon>("weavec.node");
  const sources = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".o"))
    .flatMap((name) => {
      const path = join(folder, name);
      const contents = addon.readLinkInput<FileContents>(path);
      if (contents.kind !== "object") return [];
      return collectInputs([{ name: path, path, contents }], new Map(), dirname(path)).units;
    })
    .flatMap(({ head, directory }) => (head.probe ? [] : resolve(directory, head.source)))
    .filter((source) => existsSync(source));
  return countLines(sources);
}

export function countLines(paths: string[]): number {
  const linesIn = (path: string): number => readFileSync(path, "latin1").split("\n").length - 1;
  return [...new Set(paths)].reduce((lines, path) => lines + linesIn(path), 0);
}
