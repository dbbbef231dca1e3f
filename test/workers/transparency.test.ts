// A caller must not be able to tell a worker from a one-shot run, nor either from Clang.
import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLANG, ROOT } from "../support";
import { Pool, SOURCE } from "./pool";

const SPYING_LINKER = `#!/bin/bash
pwd; umask; ulimit -s; ulimit -n; nice
env | grep -E '^(NODE_|FLAVOUR|WEAVEC_(LAUNCH|HIDDEN))' | sort
grep SigIgn /proc/self/status
for n in 3 4 5 63 200; do if [ -e /proc/$$/fd/$n ]; then echo "has $n"; fi; done
echo token >&4
echo complaint >&2
exit 3
`;

describe.each([
  ["a worker", undefined],
  ["a one-shot run", "0"],
])("%s", (_, WEAVEC_WORKERS) => {
  /** The pool's worker has already served a caller whose state was different. */
  async function usedPool(files = {}) {
    const pool = new Pool(files);
    pool.env.WEAVEC_WORKERS = WEAVEC_WORKERS;
    await pool.mustRun("umask 0; FLAVOUR=first FLAVOUR_2=first cc -c a.c -o first.o 5</dev/null");
    return pool;
  }

  test("gives the linker what Clang would", async () => {
    const pool = await usedPool({ "sub/ld": SPYING_LINKER });
    chmodSync(pool.folder.path("sub/ld"), 0o755);
    const script = (compiler: string) => `cd sub; umask 027
      export FLAVOUR=second NODE_OPTIONS=--require=/missing.js
      ${compiler} --ld-path=./ld ../first.o 3</dev/null 4>&1 63</dev/null 200</dev/null`;
    const ours = await pool.shell(script("cc"));
    const clangs = await pool.shell(script(CLANG));
    expect(ours.stdout).toContain("has 200\ntoken");
    expect(ours.stdout).toBe(clangs.stdout);
    expect(ours.stderr).toContain("complaint");
    expect(ours.status).toBe(clangs.status);
    expect(new Set(pool.workers).size).toBe(WEAVEC_WORKERS ? 0 : 1);
  });

  test("uses the caller's folder, environment and umask", async () => {
    const pool = await usedPool({
      "sub/a.c": "#include <v.h>\nint second = V;",
      "sub/inc/v.h": "#define V 7",
    });
    await pool.mustRun("cd sub; umask 077; CPATH=inc cc -g -S a.c");
    expect(pool.folder.text("sub/a.s")).toContain(pool.folder.path("sub"));
    expect(statSync(pool.folder.path("sub/a.s")).mode & 0o777).toBe(0o600);
    expect((await pool.shell("cd sub; cc -c a.c")).stderr).toContain("'v.h' file not found");
  });

  test("obeys the caller's limits", async () => {
    const pool = await usedPool({ "big.c": "char big[1 << 20] = {1};" });
    expect((await pool.shell("ulimit -f 64; cc -fno-weavec-cache -c big.c")).status).not.toBe(0);
    expect(pool.folder.has("big.o")).toBe(false);
    await pool.mustRun("cc -c big.c");
  });

  test("gives the linker the limits that starting Node changes", async () => {
    const pool = await usedPool({ ld: "#!/bin/sh\nulimit -s; ulimit -n" });
    const script = "chmod +x ld; ulimit -S -s 4000 -n 600; cc --ld-path=./ld first.o -o /dev/null";
    expect(await pool.mustRun(script)).toBe("4000\n600\n");
  });

  test("gives the output and status of an option that makes LLVM exit", async () => {
    const pool = await usedPool();
    expect(await pool.mustRun("cc -mllvm -version -c a.c")).toContain("LLVM version 22");
    const refused = await pool.shell("cc -mllvm -no-such-option -c a.c");
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("-no-such-option") });
  });

  test("fails when its output cannot be written, and recovers", async () => {
    const pool = await usedPool();
    expect((await pool.shell("cc -E a.c >/dev/full")).status).not.toBe(0);
    await pool.shell("cc --version >/dev/full; cc -c absent.c 2>/dev/full");
    expect(await pool.mustRun("cc -E -P a.c; cc -dumpversion")).toContain(`${SOURCE}22`);
  });

  test("reads standard input and substituted processes", async () => {
    const pool = await usedPool();
    const script = "echo 'N M' | cc -E -P -DN=1 -include <(echo '#define M 2') -; echo 3 | cc -E -P -";
    expect((await pool.mustRun(script)).split(/\s+/).filter(Boolean)).toEqual(["1", "2", "3"]);
  });

  test("colours diagnostics on a terminal only", async () => {
    const pool = await usedPool({ "bad.c": "int f(void) { return missing; }" });
    const env = { TERM: "xterm", NO_COLOR: undefined };
    for (const command of ["-c bad.c", "-c absent.c"]) {
      const onTerminal = await pool.shell(`script -qc '"$WEAVEC_CC" ${command}' /dev/null`, env);
      expect(onTerminal.stdout).toContain("\x1b[0;1;31merror");
      const { stderr } = await pool.shell(`cc ${command}`, env);
      expect(stderr).toContain("error: ");
      expect(stderr).not.toContain("\x1b");
    }
  });

  test("keeps file names that are not UTF-8", async () => {
    const pool = await usedPool();
    await pool.mustRun(`name=$'caf\\xe9 x'; cp a.c "$name.c"; cc -c "$name.c"; test -s "$name.o"`);
  });

  test("stops quietly when its reader has gone", async () => {
    const pool = await usedPool({ "long.c": SOURCE.repeat(20_000) });
    const { stdout, stderr } = await pool.shell("cc -E -P long.c | head -1; cc -E -P a.c");
    expect({ stdout, stderr }).toEqual({ stdout: SOURCE + SOURCE, stderr: "" });
  });

  test("survives deep expressions under a small stack limit", async () => {
    const pool = await usedPool({ "deep.c": `int f(int *p) { return ${"*p + ".repeat(3000)}1; }` });
    await pool.mustRun("ulimit -S -s 256; cc -c deep.c");
  });

  test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)("leaves no output after %s", async (signal) => {
    const pool = await usedPool();
    const { launcher, ended } = await pool.stall("slow");
    const outputs = () => readdirSync(pool.folder.root).filter((name) => /^slow.*\.o/.test(name));
    expect(outputs()).toHaveLength(1);
    launcher.kill(signal);
    expect(await ended).toMatchObject({ signal, stderr: "" });
    expect(outputs()).toEqual([]);
    await pool.mustRun("cc -c a.c");
  });
});

test("a worker's objects and messages equal one-shot ones, whatever it compiled before", async () => {
  const pool = new Pool();
  const script = `
    for flags in "-O2 -g" "-O0 -fno-weavec-runtime" "-O1 -flto -DBUG" "-Os -fPIC -DBUG"; do
      for source in ${join(ROOT, "test/probes")}/{heap/ring_wraps_late,temporal/list_free_loop_next,libc/strcpy_hostname}.c; do
        cc $flags -c $source -o next.o || echo failed
        if [ -e next.o ]; then sha256sum next.o; rm next.o; fi
      done
    done 2>&1`;
  const oneShot = await pool.mustRun(script, { WEAVEC_WORKERS: "0" });
  expect(oneShot).toContain("next.o");
  expect(await pool.mustRun(script)).toBe(oneShot);
  expect(pool.workers).toEqual(Array(12).fill(pool.workers[0]));
});
