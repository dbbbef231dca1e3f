// Shows the built compiler at work on the examples.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { main, ROOT } from "./process.mjs";

const STEPS = [
  {
    note: "Compile as with any cc. Every memory operation is proven safe, checked at run time, or listed.",
    command: "weavec-cc -O2 -fweavec-summary join.c -o join",
  },
  { note: "A correct run behaves as ever.", command: "./join /etc/ passwd" },
  {
    note: "This one would write a byte past its buffer, and is stopped.",
    command: "./join /etc passwd",
    fails: true,
  },
  { note: "A bug that is certain fails the build.", command: "weavec-cc -c header.c", fails: true },
];

await main(() => {
  const folder = mkdtempSync(join(tmpdir(), "weavec-demo-"));
  const env = { ...process.env, PATH: join(ROOT, "bin") + delimiter + process.env.PATH };
  try {
    cpSync(join(ROOT, "examples"), folder, { recursive: true });
    for (const { note, command, fails = false } of STEPS) {
      console.log(`\n# ${note}\n$ ${command}`);
      const [program, ...args] = command.split(" ");
      const { status, signal } = spawnSync(program, args, { cwd: folder, env, stdio: "inherit" });
      if ((status !== 0) !== fails) throw new Error(`the command ended with ${signal ?? `exit ${status}`}`);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  console.log(`\nTo build your own project:  make CC=${join(ROOT, "bin/weavec-cc")}`);
});
