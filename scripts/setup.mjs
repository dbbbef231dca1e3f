// Installs whatever a build lacks, and with `--test` what the tests need too. It uses only Node's own modules.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findLlvm, LLVM_MAJOR, LLVM_PACKAGES } from "./llvm.mjs";
import { buildNativeModules } from "./native-modules.mjs";
import { isInstalled, main, ROOT, run } from "./process.mjs";

/** Debian packages, each with a program that shows it is there. */
const BUILD_TOOLS = {
  cmake: "cmake",
  "ninja-build": "ninja",
  make: "make",
  "g++": "g++",
  python3: "python3",
};
const TEST_TOOLS = {
  "afl++": "afl-fuzz",
  autoconf: "autoconf",
  automake: "automake",
  binutils: "objdump",
  bzip2: "bzip2",
  ccache: "ccache",
  chromium: "chromium",
  csmith: "csmith",
  distcc: "distcc",
  gdb: "gdb",
  git: "git",
  "libcsmith-dev": "csmith",
  libtool: "libtoolize",
  meson: "meson",
  "qemu-user": "qemu-x86_64",
  valgrind: "valgrind",
  "xz-utils": "xz",
};

/** Debian packages that tests need, each with a file that it puts in LLVM's prefix. */
const TEST_LLVM_PARTS = {
  [`lld-${LLVM_MAJOR}`]: "bin/ld.lld",
  [`libclang-rt-${LLVM_MAJOR}-dev`]: `lib/clang/${LLVM_MAJOR}/include/sanitizer/asan_interface.h`,
  [`llvm-${LLVM_MAJOR}-linker-tools`]: "lib/LLVMgold.so",
};

/** Debian packages, each with a file of its own. */
const BUILD_LIBRARIES = { "libmimalloc-dev": "/usr/include/mimalloc.h" };
const TEST_LIBRARIES = { "libjemalloc-dev": "/usr/include/jemalloc/jemalloc.h" };

function missingSystemPackages(forTests) {
  const llvm = findLlvm();
  const tools = Object.entries({ ...BUILD_TOOLS, ...(forTests ? TEST_TOOLS : {}) });
  const libraries = Object.entries({ ...BUILD_LIBRARIES, ...(forTests ? TEST_LIBRARIES : {}) });
  const llvmParts = Object.entries(forTests ? TEST_LLVM_PARTS : {});
  return [
    ...(llvm ? [] : LLVM_PACKAGES),
    ...llvmParts.filter(([, file]) => !llvm || !existsSync(join(llvm, file))).map(([name]) => name),
    ...libraries.filter(([, file]) => !existsSync(file)).map(([name]) => name),
    ...tools.filter(([, program]) => !isInstalled(program)).map(([name]) => name),
  ];
}

function installSystemPackages(packages) {
  if (packages.length === 0) return;
  if (process.getuid() !== 0 || !isInstalled("apt-get"))
    throw new Error(
      "some system packages are missing. On Debian, install them with\n" +
        `  sudo apt-get install ${packages.join(" ")}\n` +
        `Elsewhere install their equivalents, and set WEAVEC_LLVM_PREFIX if llvm-config does not lead to LLVM ${LLVM_MAJOR}.`,
    );
  console.log(`Installing Debian packages: ${packages.join(" ")}`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  // One unreachable list makes apt-get fail although the others were read; the installation is the real test.
  spawnSync("apt-get", ["update", "-qq"], { ...options, stdio: "inherit" });
  run("apt-get", ["install", "-qq", "--no-install-recommends", ...packages], options);
}

function readJson(path) {
  return JSON.parse(readFileSync(join(ROOT, path), "utf8"));
}

function npmPackagesAreCurrent() {
  // `npm ci` would empty a linked folder, which other checkouts may be using.
  if (lstatSync(join(ROOT, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  return Object.entries(readJson("package-lock.json").packages).every(([folder, { version, optional }]) => {
    const manifest = join(folder, "package.json");
    return optional || (existsSync(join(ROOT, manifest)) && readJson(manifest).version === version);
  });
}

function installNpmPackages() {
  if (!npmPackagesAreCurrent()) {
    console.log("Installing the npm packages of package-lock.json");
    run("npm", ["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"]);
  }
  buildNativeModules();
}

await main(() => {
  const { values } = parseArgs({ options: { test: { type: "boolean" } } });
  installSystemPackages(missingSystemPackages(values.test));
  installNpmPackages();
});
