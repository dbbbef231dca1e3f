import list from "./table/headers.txt?raw";

let platformHeaders: ReadonlySet<string> | undefined;

/** The part of a path after an include folder, and after its target folder if it has one. */
const INCLUDED_AS = /^.*\/include\/(?:[^/]+-linux-[^/]+\/)?(.+)$/;
const COMPILER_HEADER = /\/lib(?:64)?\/clang\/[^/]+\/include\//;

/**
 * Whether a system header belongs to the compiler, the C library or the kernel, rather than to another library
 * that is installed beside them.
 */
export function isPlatformHeader(path: string): boolean {
  if (COMPILER_HEADER.test(path)) return true;
  const name = INCLUDED_AS.exec(path)?.[1];
  if (name === undefined) return false;
  platformHeaders ??= new Set(list.replace(/^#.*/gm, "").split(/\s+/));
  return platformHeaders.has(name.slice(0, name.indexOf("/") + 1) || name);
}
