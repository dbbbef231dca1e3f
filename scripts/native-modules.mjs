// The npm packages that have native code, which npm leaves unbuilt when it skips install scripts.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { ROOT, run } from "./process.mjs";

/** Each with an expression that loads it. */
const NATIVE_MODULES = {
  "better-sqlite3": 'require("better-sqlite3")(":memory:")',
  "@2060.io/ref-napi": 'require("@2060.io/ref-napi")',
  "ffi-napi": 'require("ffi-napi")',
};

export function buildNativeModules() {
  for (const [name, load] of Object.entries(NATIVE_MODULES)) {
    if (spawnSync(process.execPath, ["-e", load], { cwd: ROOT }).status === 0) continue;
    console.log(`Building the npm package ${name}`);
    run("npm", ["run", "--silent", "install"], {
      cwd: dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)),
      // Their warnings are not ours to fix, and would bury what the set-up says.
      env: { ...process.env, JOBS: "max", CFLAGS: "-w", CXXFLAGS: "-w" },
      stdio: ["ignore", "ignore", "inherit"],
    });
  }
}
