import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support";

const SOURCE = join(__dirname, "fixtures/shapes.c");

test.each([
  ["-O0 -std=gnu89", "-fweavec-checks=verify"],
  ["-O2 -std=c23 -D_FORTIFY_SOURCE=3 -D_FILE_OFFSET_BITS=64", "-fweavec-checks=verify"],
  ["-O2 -fno-builtin -fexceptions", "-fweavec-checks=report"],
  ["-O2 -D_FORTIFY_SOURCE=2", "-fno-weavec-runtime"],
])("library calls keep their meaning with %s %s", async (flags, mode) => {
  const folder = workspace();
  await folder.clang(...flags.split(" "), SOURCE, "-o", "plain");
  const { stderr } = await folder.build(...flags.split(" "), mode, SOURCE, "-o", "checked");
  expect(stderr).not.toContain("[weavec::");
  const plain = await folder.mustRun("./plain");
  expect(await folder.run("./checked")).toEqual(plain);
});
