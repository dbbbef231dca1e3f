// How much C a build compiled, to set its warnings against.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Addon } from "../lib/clang/addon";
import { readFrames, unpack } from "../lib/link/frame";
import type { RecordHead } from "../lib/link/record";
import type { FileContents } from "../lib/link/resolve";
import { ROOT } from "../test/support/tools";

/** A record names no working folder, but that is the object's or one above it. */
function locate(source: string, folder: string): string[] {
  const path = resolve(folder, source);
  if (existsSync(path)) return [path];
  return folder === dirname(folder) ? [] : locate(source, dirname(folder));
}

/** The lines of the distinct sources that the objects in `folder` were compiled from. No included file counts. */
export function linesCompiled(folder: string): number {
  const addon: Addon = require(join(ROOT, "build/out/weavec.node"));
  const sources = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".o"))
    .flatMap((name) => {
      const object = join(folder, name);
      const contents = addon.readLinkInput<FileContents>(object);
      if (contents.kind !== "object") return [];
      return readFrames(contents.records)
        .map((frame) => unpack<RecordHead>(frame.head))
        .flatMap(({ source, probe }) => (probe ? [] : locate(source, dirname(object))));
    });
  const linesIn = (path: string): number => readFileSync(path, "latin1").split("\n").length - 1;
  return [...new Set(sources)].reduce((lines, source) => lines + linesIn(source), 0);
}
