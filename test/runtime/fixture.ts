import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { Folder } from "../support";

/** Builds a fixture as `./program`, once for the file's tests. Clang compiles it: it calls the runtime itself. */
export function builtFixture(name: string): Folder {
  const folder = new Folder();
  beforeAll(async () => {
    await folder.clang(
      "-O1",
      "-w",
      "-fno-builtin",
      "-c",
      join(__dirname, "fixtures", name),
      "-o",
      "program.o",
    );
    await folder.build("program.o", "-pthread", "-o", "program");
  });
  afterAll(() => folder.remove());
  return folder;
}
