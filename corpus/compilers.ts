// The compilers that projects are built with, by name.
import { CLANG, llvmTool, WEAVEC_CC, WEAVEC_CXX } from "../test/support/tools";
import type { Compiler } from "./projects";

const clang = (flags: string): Compiler => ({ cc: CLANG, cxx: llvmTool("clang++"), flags });
const weavec = (flags: string): Compiler => ({ cc: WEAVEC_CC, cxx: WEAVEC_CXX, flags });

export const COMPILERS: Record<string, Compiler> = {
  clang: clang("-O2"),
  asan: clang("-O2 -fsanitize=address"),
  weavec: weavec("-O2"),
  "no-runtime": weavec("-O2 -fno-weavec-runtime"),
  verify: weavec("-O2 -fweavec-checks=verify"),
  report: weavec("-O2 -fweavec-checks=report"),
};

export function isWeavec(compiler: Compiler): boolean {
  return compiler.cc === WEAVEC_CC;
}

export function compilerNamed(name: string, extraFlags = ""): Compiler {
  const compiler = COMPILERS[name];
  if (!compiler)
    throw new Error(`unknown compiler '${name}': choose from ${Object.keys(COMPILERS).join(", ")}`);
  return { ...compiler, flags: `${compiler.flags} ${extraFlags}`.trim() };
}
