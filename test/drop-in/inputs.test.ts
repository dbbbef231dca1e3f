import { describe, expect, test } from "vitest";
import { CLANG, failedChecks, findings, WEAVEC_CC, WEAVEC_CXX, workspace } from "../support";
import { CERTAIN_BUG, expectProtected, OVERFLOWS } from "./programs";

test("source on standard input", async () => {
  const folder = workspace();
  await folder.mustRun(WEAVEC_CC, ["-x", "c", "-"], { input: OVERFLOWS });
  await expectProtected(folder);
});

test("-x c names the language of any file", async () => {
  const folder = workspace({ "main.txt": OVERFLOWS });
  await folder.build("-x", "c", "main.txt");
  await expectProtected(folder);
});

test("a preprocessed file is checked, and reports the original lines", async () => {
  const folder = workspace({ "main.c": `#include <stdlib.h>\n${OVERFLOWS}` });
  await folder.build("-E", "main.c", "-o", "main.i");
  expect(folder.text("main.i")).not.toContain("__weavec");
  await folder.build("main.i");
  await expectProtected(folder, "./a.out", 5);
});

test("assembly files link with checked C", async () => {
  const answer = (name: string, value: string) =>
    `.globl ${name}\n${name}: movl $${value}, %eax\nret\n.section .note.GNU-stack,"",@progbits\n`;
  const folder = workspace({
    "first.S": `#define VALUE (40)\n${answer("first", " VALUE")}`,
    "second.s": answer("second", "2"),
    "main.c": "int first(void), second(void);\nint main(void) { return first() + second(); }\n",
  });
  await folder.build("first.S", "second.s", "main.c");
  expect((await folder.run("./a.out")).status).toBe(42);
});

test("C++ passes through and links with checked C", async () => {
  const folder = workspace({
    "body.c": OVERFLOWS.replace("main", "body"),
    "main.cpp": `#include <vector>
extern "C" int body(int, char **);
int main(int argc, char **argv) { std::vector<char *> all(argv, argv + argc); return body(argc, all.data()); }`,
  });
  await folder.build("-c", "body.c");
  await folder.mustRun(WEAVEC_CXX, ["main.cpp", "body.o"]);
  await expectProtected(folder);
});

test("response files nest, quote, and may hold WeaveC's own flags", async () => {
  const folder = workspace({
    "my main.c": OVERFLOWS,
    outer: '"my main.c" @inner\n',
    inner: "-fweavec-checks=report -o program\r\n",
  });
  await folder.build("@outer");
  const outcome = await folder.run("./program", ["overflow"]);
  expect(outcome.status).toBe(0);
  expect(failedChecks(outcome.stderr)).toMatchObject([{ file: "my main.c", line: 4 }]);
});

describe("precompiled headers and modules", () => {
  const files = {
    "put.h": "\n\nstatic inline void put(volatile char *block, int at) {\n  block[at] = 1;\n}\n",
    "main.c": OVERFLOWS.replace("block[6 + argc] = argv != 0", "put(block, 6 + argc)"),
  };

  test.each([
    ["WeaveC", WEAVEC_CC],
    ["Clang", CLANG],
  ])("a function in a header that %s precompiled is checked", async (_, compiler) => {
    const folder = workspace(files);
    await folder.mustRun(compiler, ["-x", "c-header", "put.h", "-o", "put.pch"]);
    await folder.build("-include-pch", "put.pch", "main.c");
    await expectProtected(folder);
  });

  test("a function in a module is checked", async () => {
    const folder = workspace({
      ...files,
      "main.c": `#include "put.h"\n${files["main.c"]}`,
      "module.modulemap": 'module Put { header "put.h" export * }\n',
    });
    await folder.build("-fmodules", "-fmodules-cache-path=modules", "-I.", "main.c");
    await expectProtected(folder);
  });
});

describe.each<[string, string, (text: string) => Buffer, number]>([
  ["CRLF", "a.c", (text) => Buffer.from(text.replaceAll("\n", "\r\n")), 0],
  ["a byte-order mark", "a.c", (text) => Buffer.from(`\uFEFF${text}`), 0],
  ["Latin-1 bytes", "a.c", (text) => Buffer.from(text.replaceAll("\n  ", "\n  /*é*/"), "latin1"), 5],
  ["UTF-8", "a.c", (text) => Buffer.from(text.replaceAll("\n  ", "\n  /*é*/")), 6],
  ["an odd path", 'dossier été/日本 "語".c', (text) => Buffer.from(text), 0],
])("a source with %s", (_, name, encode, shift) => {
  test("gets the clean file's diagnostic", async () => {
    const folder = workspace({ "clean.c": CERTAIN_BUG, [name]: encode(CERTAIN_BUG) });
    const [clean] = findings((await folder.cc("-c", "clean.c")).stderr);
    const found = findings((await folder.cc("-c", name)).stderr);
    expect(found).toEqual([{ ...clean, file: name, line: 4, column: clean.column + shift }]);
  });

  test("gets the clean file's ledger and trap", async () => {
    const folder = workspace({ "clean.c": OVERFLOWS, [name]: encode(OVERFLOWS) });
    const observe = async (source: string) => {
      await folder.build("-c", source, "-o", "a.o", "-fweavec-ledger=ledger.json");
      await folder.build("a.o");
      const [unit] = JSON.parse(folder.text("ledger.json")).units;
      const { line, column, text } = unit.functions[0].sites.find(
        (site: { line: number }) => site.line === 4,
      );
      const [check] = failedChecks((await folder.run("./a.out", ["overflow"])).stderr);
      return { source: unit.source, site: { line, column, text }, check };
    };
    const clean = await observe("clean.c");
    expect(await observe(name)).toEqual({
      source: name,
      site: { ...clean.site, column: clean.site.column + shift },
      check: { ...clean.check, file: name, line: 4, column: clean.check.column + shift },
    });
  });
});
