// Makes the commands in bin/ ready after a build.
import { copyFileSync, existsSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join, sep } from "node:path";
import { ROOT } from "./process.mjs";

const COMMANDS = ["weavec", "weavec-cc", "weavec-c++"];
const OUTPUT = join(ROOT, "build/out");

export const IS_CHECKOUT = !ROOT.split(sep).includes("node_modules");

function link(name, target) {
  rmSync(join(OUTPUT, name), { force: true });
  symlinkSync(target, join(OUTPUT, name));
}

/** The launcher runs the Node that the modules were built for, and starts a new pool when either changes. */
export function linkDependencies(llvm) {
  link("node", process.execPath);
  link("libclang-cpp", join(llvm, "lib/libclang-cpp.so"));
  for (const tool of ["llvm-ar", "llvm-ranlib"]) link(tool, join(llvm, "bin", tool));
}

export function refreshCommands() {
  for (const name of COMMANDS) {
    const command = join(ROOT, "bin", name);
    // In a checkout the scripts are tracked files, so only an installed package goes without the shell.
    if (!IS_CHECKOUT && existsSync(join(OUTPUT, name))) {
      copyFileSync(join(OUTPUT, name), `${command}.new`);
      renameSync(`${command}.new`, command);
    }
    // ccache tells compilers apart by the size and time of this file.
    utimesSync(command, new Date(), new Date());
  }
}
