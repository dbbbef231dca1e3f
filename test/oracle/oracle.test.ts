// What Sema builds must be what a programmer would get by writing the same checks out.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { AS_WEAVEC, type Folder, inFolder, llvmTool } from "../support";

const TO_IR = ["-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-O0-optnone"];

/** What WeaveC itself asks of the code generator. */
const IMPLIED = ["-ftrivial-auto-var-init=zero", "-fno-strict-overflow"];

/** Each function's IR, less the temporaries that carry an operand to its check, and less source positions. */
async function functionsIn(folder: Folder): Promise<Map<string, string>> {
  const passes = "-passes=mem2reg,instsimplify,dce";
  const { stdout } = await folder.mustRun(llvmTool("opt"), ["-S", passes, "out.ll"]);
  const ir = stdout
    .replace(/@\.str[.\w]*, i\d+ (noundef )?\d+/g, "SITE")
    .replace(/ #\d+|, ![\w.]+ !\d+|, align \d+/g, "");
  return new Map([...ir.matchAll(/^define .*?@(\w+)\(.*?^}/gms)].map(([text, name]) => [name, text]));
}

describe.each([
  ["checks", "-fno-weavec-runtime"],
  ["guards", "-fweavec-runtime"],
])("%s", (name, tier) => {
  const source = join(__dirname, `${name}.c`);
  let built: Map<string, string>;
  let written: Map<string, string>;

  beforeAll(() =>
    inFolder(async (folder) => {
      await folder.build(tier, "-Wno-error=weavec", ...TO_IR, source, "-o", "out.ll");
      built = await functionsIn(folder);
      folder.write({ "prelude.h": (await folder.build(tier, "-fweavec-print-prelude")).stdout });
      const twin = join(__dirname, `${name}.expected.c`);
      await folder.clang(...AS_WEAVEC, ...IMPLIED, "-include", "prelude.h", ...TO_IR, twin, "-o", "out.ll");
      written = await functionsIn(folder);
    }),
  );

  test.each(readFileSync(source, "utf8").match(/(?<=^\w+ \*?)\w+(?=\()/gm) ?? [])("%s", (func) => {
    expect(built.get(func)).toContain(`@${func}(`);
    expect(built.get(func)).toBe(written.get(func));
  });
});
