import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support";

function members(file: string, name: string) {
  const text = readFileSync(join(ROOT, file), "utf8").replace(/\/\*.*?\*\//gs, "");
  const body = new RegExp(`enum (?:class )?${name}\\b[^{]*\\{([^}]*)\\}`).exec(text)?.[1] ?? "";
  return body
    .split(",")
    .map((member) => member.trim())
    .filter(Boolean);
}

test.for([
  ["Kind", "native/addon/node_format.h", "lib/clang/nodes.ts"],
  ["Operator", "native/addon/node_format.h", "lib/clang/nodes.ts"],
  ["Flag", "native/addon/node_format.h", "lib/clang/nodes.ts"],
  ["Code", "native/addon/rewriter.cpp", "lib/clang/rewrites.ts"],
])("the addon and the library number %s alike", ([name, native, typed]) => {
  expect(members(typed, name).length).toBeGreaterThan(5);
  expect(members(native, name)).toEqual(members(typed, name));
});
