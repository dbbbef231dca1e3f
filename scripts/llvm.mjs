// Finds the LLVM installation that WeaveC is built with and embeds.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

export const LLVM_MAJOR = 22;

/** The Debian packages that provide it. */
export const LLVM_PACKAGES = [
  `clang-${LLVM_MAJOR}`,
  `libclang-${LLVM_MAJOR}-dev`,
  `libclang-cpp${LLVM_MAJOR}-dev`,
  `llvm-${LLVM_MAJOR}-dev`,
];

const REQUIRED_FILES = [
  "bin/clang",
  "bin/clang++",
  "include/clang/Sema/Sema.h",
  "lib/cmake/llvm/LLVMConfig.cmake",
  "lib/libclang-cpp.so",
];

function prefixReportedBy(llvmConfig) {
  const { stdout } = spawnSync(llvmConfig, ["--version", "--prefix"], { encoding: "utf8" });
  const [version, prefix] = (stdout ?? "").split("\n");
  return version.startsWith(`${LLVM_MAJOR}.`) ? prefix : undefined;
}

function missingFile(prefix) {
  return REQUIRED_FILES.find((file) => !existsSync(join(prefix, file)));
}

/** The prefix of a complete installation, or undefined. A wrong WEAVEC_LLVM_PREFIX is an error. */
export function findLlvm() {
  const chosen = process.env.WEAVEC_LLVM_PREFIX;
  if (chosen) {
    if (!prefixReportedBy(join(chosen, "bin/llvm-config")))
      throw new Error(`WEAVEC_LLVM_PREFIX: ${chosen} has no bin/llvm-config of LLVM ${LLVM_MAJOR}`);
    const missing = missingFile(chosen);
    if (missing) throw new Error(`WEAVEC_LLVM_PREFIX: ${chosen} has no ${missing}`);
    return resolve(chosen);
  }
  for (const llvmConfig of [`llvm-config-${LLVM_MAJOR}`, "llvm-config"]) {
    const prefix = prefixReportedBy(llvmConfig);
    if (prefix && !missingFile(prefix)) return prefix;
  }
  return undefined;
}

export function requireLlvm() {
  const prefix = findLlvm();
  if (prefix) return prefix;
  throw new Error(
    `LLVM ${LLVM_MAJOR} with Clang's development files was not found. Install it with\n` +
      `  sudo apt-get install ${LLVM_PACKAGES.join(" ")}\n` +
      "or set WEAVEC_LLVM_PREFIX to the folder that holds its bin/llvm-config.",
  );
}
