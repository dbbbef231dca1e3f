// Command lines are bytes, and Node's own `process.argv` loses those that are not UTF-8.
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { loadAddon } from "./installation";

/** Splits words that each end in a zero byte. */
export function decodeCommandLine(bytes: Buffer): string[] {
  // Loading the addon loads all of Clang, which most of `weavec` does without.
  const text = isUtf8(bytes)
    ? bytes.toString()
    : loadAddon<{ decodeBytes(bytes: Buffer): string }>("weavec.node").decodeBytes(bytes);
  return text.split("\0").slice(0, -1);
}

/** The words after the script on Node's command line. */
export function ownCommandLine(): string[] {
  const words = decodeCommandLine(readFileSync("/proc/self/cmdline"));
  return words.slice(words.length - (process.argv.length - 2));
}
