import { expect, test } from "vitest";
import { workspace } from "../support";
import { EXTREMES } from "./extremes";

// Deep enough to overflow a recursive walk, yet quick. `npm run bench -- extremes` has the costs.
test.each(Object.entries(EXTREMES))("%s compiles and runs", async (_, { size, source }) => {
  const folder = workspace({ "a.c": source(Math.min(size, 3_000)) });
  expect((await folder.build("-fweavec-checks=verify", "a.c")).stderr).not.toContain("weavec");
  expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
});
