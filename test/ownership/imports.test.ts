import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { stronglyConnected } from "../../lib/support/graph";
import { ROOT } from "../support";

const FOLDER = join(ROOT, "lib/ownership");
/** Each imports only from those before it. */
const ORDER = "results ir extract resolve paths summary judge explore simulate explain bottom-up index".split(
  " ",
);

const files = readdirSync(FOLDER, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => name.slice(0, -3));
const importsOf = (file: string): string[] =>
  [...readFileSync(join(FOLDER, `${file}.ts`), "utf8").matchAll(/ from "(\..*)"/g)]
    .map(([, module]) => join(dirname(file), module))
    .filter((target) => files.includes(target));

test("the stages of the ownership analysis import one way", () => {
  const rank = (file: string): number => ORDER.indexOf(file.split("/")[0]);
  const wrong = (file: string): boolean =>
    rank(file) < 0 || importsOf(file).some((to) => rank(to) > rank(file));
  expect(files.filter(wrong)).toEqual([]);
});

test("none of its files import each other in a circle, even for a type", () => {
  expect(stronglyConnected(files, importsOf).filter(({ length }) => length > 1)).toEqual([]);
});
