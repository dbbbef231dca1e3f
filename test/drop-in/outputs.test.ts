import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CLANG, llvmTool, WEAVEC_CC, workspace } from "../support";
import { CERTAIN_BUG, expectProtected, OVERFLOWS } from "./programs";

test.each([
  "--version",
  "-dumpversion",
  "-dumpmachine",
  "-print-resource-dir",
  "-print-search-dirs",
  "-print-prog-name=ld",
  "-print-file-name=libc.so",
  "-Wl,--version",
])("%s begins with Clang's answer", async (flag) => {
  const folder = workspace();
  const [ours, clangs] = [await folder.cc(flag), await folder.run(CLANG, [flag])];
  expect([ours.status, ours.stdout.split("\n")[0]]).toEqual([0, clangs.stdout.split("\n")[0]]);
});

test.each(
  [[], ["-c", "missing.c"], ["-c", "broken.c"], ["--no-such-flag", "broken.c"], ["undefined.c"]].map((a) => [
    a,
  ]),
)("%j fails as with Clang", async (args) => {
  const folder = workspace({
    "broken.c": "int x = ;\n",
    "undefined.c": "int f(void); int main(void) { f(); }\n",
  });
  const lastMessage = async (compiler: string) => {
    const { status, stderr } = await folder.run(compiler, args);
    return [status, stderr.match(/error: .*/g)?.at(-1)];
  };
  expect(await lastMessage(WEAVEC_CC)).toEqual(await lastMessage(CLANG));
});

test.each(["-MD -c", "-MMD -MP -MT target -c", "-M -MF a.d", "-Wp,-MD,a.d -c"])(
  "the dependency file of %s is Clang's",
  async (flags) => {
    const folder = workspace({ "a.c": '#include <stdio.h>\n#include "a.h"\n', "a.h": OVERFLOWS });
    await folder.clang(...flags.split(" "), "a.c");
    const expected = folder.text("a.d");
    await folder.write({ "a.d": "" }).build(...flags.split(" "), "a.c");
    expect(folder.text("a.d")).toBe(expected);
  },
);

test.each([
  "-save-temps",
  "-pipe -O1",
  "-fno-integrated-as -O2",
  "-fno-integrated-cc1",
  "-O2 -flto",
  "-O2 -flto=thin -fuse-ld=lld",
  "-Os -ffunction-sections -fdata-sections -Wl,--gc-sections",
  "-g -gsplit-dwarf -fno-pie -no-pie",
  "-O2 -D_FORTIFY_SOURCE=3 -fstack-protector-all -fstack-clash-protection -fcf-protection",
  "-fsanitize=undefined -fno-sanitize=object-size",
  "-mllvm -inline-threshold=1 -O2",
])("checks survive %s", async (flags) => {
  const folder = workspace({ "a.c": OVERFLOWS });
  expect((await folder.build(...flags.split(" "), "a.c")).stderr).toBe("");
  await expectProtected(folder);
});

test.each([
  ["-S", "a.s"],
  ["-S -emit-llvm", "a.ll"],
  ["-c -emit-llvm", "a.bc"],
])("checks survive a stop at %s", async (flags, output) => {
  const folder = workspace({ "a.c": OVERFLOWS });
  await folder.build(...flags.split(" "), "a.c");
  await folder.build(output);
  await expectProtected(folder);
});

test("an object can go to standard output or to /dev/null", async () => {
  const folder = workspace({ "a.c": OVERFLOWS });
  await folder.mustRun("sh", [
    "-c",
    '"$0" -c a.c -o /dev/null && "$0" -c a.c -o - | cat > piped.o',
    WEAVEC_CC,
  ]);
  await folder.build("piped.o");
  await expectProtected(folder);
});

test.each(["address", "thread", "memory", "leak"])(
  "-fsanitize=%s builds a program that runs",
  async (name) => {
    const folder = workspace({ "a.c": OVERFLOWS.replace("return 0;", "__builtin_free((char *)block);") });
    await folder.build(`-fsanitize=${name}`, "a.c");
    expect(await folder.run("./a.out")).toMatchObject({ status: 0, stderr: "" });
  },
);

test.each([
  ["-fsanitize=thread", true],
  ["-fsanitize=dataflow", true],
  ["-fsanitize=undefined,memory", true],
  ["-fmemory-profile", true],
  ["-fsanitize=thread -fno-weavec-runtime", false],
  ["-fsanitize=thread -fno-sanitize=all", false],
  ["-fsanitize=thread -w", false],
  ["-fsanitize=address", false],
])("%s warns that the heap is unprotected: %s", async (flags, warns) => {
  const folder = workspace({ "a.c": OVERFLOWS });
  for (const inputs of [["-Werror", "-c", "a.c"], ["a.o"]]) {
    const { status, stderr } = await folder.run(WEAVEC_CC, [...flags.split(" "), ...inputs]);
    expect([status, stderr.includes("turns WeaveC's runtime off")]).toEqual([0, warns]);
  }
});

test("coverage counts the program's own lines and branches", async () => {
  const folder = workspace({ "a.c": OVERFLOWS });
  const totals = async (compiler: string) => {
    await folder.mustRun(compiler, ["-fprofile-instr-generate", "-fcoverage-mapping", "a.c"]);
    await folder.mustRun("./a.out");
    await folder.mustRun(llvmTool("llvm-profdata"), ["merge", "default.profraw", "-o", "merged"]);
    const { stdout } = await folder.mustRun(llvmTool("llvm-cov"), [
      "export",
      "a.out",
      "-instr-profile=merged",
    ]);
    return JSON.parse(stdout).data[0].totals;
  };
  expect(await totals(WEAVEC_CC)).toEqual(await totals(CLANG));
});

test("--coverage gives gcov the lines that ran", async () => {
  const folder = workspace({ "a.c": OVERFLOWS });
  await folder.build("--coverage", "-c", "a.c");
  await folder.build("--coverage", "a.o");
  await folder.mustRun("./a.out");
  const { stdout } = await folder.mustRun(llvmTool("llvm-cov"), ["gcov", "a.c"]);
  expect(stdout).toContain("Lines executed:100.00% of 5");
});

test("a debugger steps through the source's own lines, and finds the trap's line", async () => {
  const folder = workspace({ "a.c": OVERFLOWS });
  await folder.build("-g", "a.c");
  const debug = async (...commands: string[]) =>
    (await folder.run("gdb", ["-nx", "-batch", ...commands.flatMap((command) => ["-ex", command]), "a.out"]))
      .stdout;
  const stepped = await debug("break main", "run", "next", "print argc", "step", "step");
  expect(stepped.match(/^\d+(?=\t)/gm)?.slice(0, 3)).toEqual(["3", "4", "5"]);
  expect(stepped).toContain("$1 = 1");
  expect(await debug("run overflow", "backtrace")).toMatch(/main \(argc=2.* at a\.c:4/);
});

describe("another target", () => {
  const files = { "a.c": "int table[4];\nint at(int i) { return table[i]; }\n" };

  test.each(["--target=aarch64-linux-gnu", "--target=thumbv7em-none-eabi", "--target=wasm32", "-m32"])(
    "%s has no runtime, and compiles with checks without it",
    async (target) => {
      const folder = workspace(files);
      const refused = await folder.cc(target, "-c", "a.c");
      expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("-fno-weavec-runtime") });
      expect(folder.has("a.o")).toBe(false);
      await folder.build(target, "-fno-weavec-runtime", "-O2", "-c", "a.c");
      const { stdout } = await folder.mustRun(llvmTool("llvm-objdump"), ["-d", "a.o"]);
      expect(stdout).toMatch(/\b(brk|udf|trap|unreachable|ud[12]l?)\b/);
    },
  );
});

describe("a compile that fails leaves no output", () => {
  test("after a finding, not even an earlier object", async () => {
    const folder = workspace({ "a.c": CERTAIN_BUG, "a.o": "stale" });
    expect((await folder.cc("-c", "a.c")).status).toBe(1);
    expect(readdirSync(folder.root)).toEqual(["a.c"]);
  });

  test("when the ledger cannot be written", async () => {
    const folder = workspace({ "a.c": OVERFLOWS });
    const outcome = await folder.cc("-c", "a.c", "-fweavec-ledger=a.c/ledger.json");
    expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining("a.c/ledger.json") });
    expect(readdirSync(folder.root)).toEqual(["a.c"]);
  });

  test("when the disk is full", async () => {
    const folder = workspace({ "a.c": OVERFLOWS });
    const outcome = await folder.cc("-c", "a.c", "-o", "/dev/full");
    expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining("No space left on device") });
  });

  test("when the object passes the limit on file sizes", async () => {
    const folder = workspace({ "a.c": "char big[1 << 22] = {1};\n" });
    const outcome = await folder.run("bash", ["-c", 'trap "" XFSZ; ulimit -f 1024; "$0" -c a.c', WEAVEC_CC]);
    expect(outcome.status).not.toBe(0);
    expect(readdirSync(folder.root)).toEqual(["a.c"]);
  });

  test.each(["0", "1"])("when it is interrupted, with WEAVEC_WORKERS=%s", async (workers) => {
    const folder = workspace({ "a.c": '#include "pipe"\n' });
    await folder.mustRun("mkfifo", ["pipe"]);
    const env = { ...process.env, WEAVEC_WORKERS: workers };
    const compiler = spawn(WEAVEC_CC, ["-c", "a.c"], { cwd: folder.root, env });
    // The pipe opens once the compiler reads the header, by when it has begun its object.
    const pipe = createWriteStream(folder.path("pipe"));
    await once(pipe, "open");
    compiler.kill("SIGINT");
    expect((await once(compiler, "close"))[1]).toBe("SIGINT");
    pipe.destroy();
    expect(readdirSync(folder.root)).toEqual(["a.c", "pipe"]);
  });
});
