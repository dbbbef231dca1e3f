import { expect, test } from "vitest";
import { findContract, isPlatformHeader } from "../../lib/library";
import { decodeRow } from "../../lib/library/decode";

const argument = (index: number) => ({ kind: "argument", index });

test("a fortified spelling has its own argument positions", () => {
  const contract = findContract("__builtin___snprintf_chk", undefined);
  expect(contract?.name).toBe("snprintf");
  expect(contract?.format).toEqual({ kind: "printf", index: 4, first: 5, list: false });
  const fread = findContract("__fread_chk", undefined);
  expect(fread?.parameters[0].bytes).toEqual({ kind: "multiply", left: argument(2), right: argument(3) });
  expect(fread?.parameters[4].effect).toEqual({ kind: "use", family: "fclose" });
});

test.each([
  ["__builtin_memcpy", "memcpy"],
  ["__isoc99_sscanf", "sscanf"],
  ["__isoc23_strtol", "strtol"],
  ["fopen64", "fopen"],
  ["readdir64_r", "readdir_r"],
  ["putc_unlocked", "putc"],
  ["__sync_fetch_and_add_4", "__sync_fetch_and_add"],
  ["memcpy2", undefined],
  ["constructor", undefined],
  ["expect", undefined],
  ["__strlen_chk", undefined],
])("%s is %s", (spelling, name) => {
  expect(findContract(spelling, undefined)?.name).toBe(name);
});

test("the signature picks the row, or none", () => {
  const parameters = ["int", "pointer", "int"] as const;
  expect(findContract("strerror_r", { parameters, variadic: false, result: "int" })?.result.kind).toBe("int");
  expect(findContract("strerror_r", { parameters, variadic: false, result: "pointer" })?.result.kind).toBe(
    "pointer",
  );
  expect(findContract("read", { parameters, variadic: false, result: "void" })).toBeUndefined();
  expect(
    findContract("getline", { parameters: ["pointer", "int"], variadic: false, result: "int" }),
  ).toBeUndefined();
});

test.each([
  ["strlen", { pure: true, synchronises: false, mayRelease: false }],
  ["memcpy", { pure: false, synchronises: false, mayRelease: false }],
  ["free", { pure: false, synchronises: false, mayRelease: true }],
  ["qsort", { pure: false, synchronises: true, mayRelease: true }],
  ["pthread_mutex_lock", { pure: false, synchronises: true }],
  ["abort", { control: "exits" }],
  ["longjmp", { control: "noreturn" }],
])("what %s may do", (name, effects) => {
  expect(findContract(name, undefined)).toMatchObject(effects);
});

test.each([
  ["/usr/include/stdio.h", true],
  ["/usr/include/x86_64-linux-gnu/sys/stat.h", true],
  ["/opt/sysroot/usr/include/linux/fs.h", true],
  ["/usr/lib/llvm-22/lib/clang/22/include/emmintrin.h", true],
  ["/usr/include/jansson.h", false],
  ["/usr/include/openssl/err.h", false],
  ["/home/me/project/string.h", false],
])("whether %s is a platform header", (path, expected) => {
  expect(isPlatformHeader(path)).toBe(expected);
});

test("a bad row names its fault", () => {
  const row = { text: "(w:bites(a1), int) -> void", header: "x.h", defaults: "" };
  expect(() => decodeRow("f", row)).toThrow("unknown flag 'bites'");
});
