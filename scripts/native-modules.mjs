// The npm packages that have native code, which npm leaves unbuilt when it skips install scripts.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { ROOT, run } from "./process.mjs";

function buildUnlessItLoads(name, use = "") {
  if (spawnSync(process.execPath, ["-e", `require("${name}")${use}`], { cwd: ROOT }).status === 0) return;
  const cwd = dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
  // This Node's own headers need no download, and npm's settings may name those of another.
  const prefix = join(process.execPath, "../..");
  const headers = existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix } : {};
  console.log(`Building the npm package ${name}`);
  run("npm", ["run", "--silent", "install"], {
    cwd,
    // Their warnings are not ours to fix, and would bury what the set-up says.
    env: { ...process.env, ...headers, JOBS: "max", CFLAGS: "-w", CXXFLAGS: "-w" },
    stdio: ["ignore", "ignore", "inherit"],
  });
}

export function buildNativeModules() {
  buildUnlessItLoads("better-sqlite3", '(":memory:")');
  try {
    buildUnlessItLoads("@2060.io/ref-napi");
    buildUnlessItLoads("ffi-napi");
  } catch {
    console.log("The optional package ffi-napi does not build with this Node. WeaveC works without it.");
  }
}
