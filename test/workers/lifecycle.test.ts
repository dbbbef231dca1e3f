import { readdirSync, readFileSync, readlinkSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { open } from "node:fs/promises";
import { expect, test, vi } from "vitest";
import { ROOT } from "../support";
import { isAlive, Pool, untilGone } from "./pool";

test("one worker serves a serial build, through a private socket", async () => {
  const pool = new Pool();
  await pool.mustRun("umask 0; cc -c a.c; cc -c missing.c || cc -c a.c");
  expect(pool.workers).toEqual(Array(3).fill(pool.workers[0]));
  for (const name of [".", ...readdirSync(pool.folder.path("pool"))])
    expect(statSync(pool.folder.path(`pool/${name}`)).mode & 0o077).toBe(0);
});

test("an idle worker holds nothing of the build", async () => {
  const pool = new Pool({ Makefile: "all: a.o\na.o: a.c\n\t+$(WEAVEC_CC) -c a.c\n" });
  await pool.mustRun("make -j2 9>nine 200>two-hundred | cat");
  const process = `/proc/${pool.workers[0]}`;
  const held = readdirSync(`${process}/fd`).map(
    (number) => [Number(number), readlinkSync(`${process}/fd/${number}`)] as const,
  );
  expect(held.filter(([number, file]) => number < 128 && file !== "/dev/null")).toEqual([]);
  expect(held.filter(([, file]) => file.startsWith(pool.folder.root))).toEqual([]);
  expect(readlinkSync(`${process}/cwd`)).toBe("/");
});

test("the pool grows to the number of jobs that run at once, and no further", async () => {
  const pool = new Pool();
  for (const round of ["first", "second"]) {
    const compiles = await Promise.all([1, 2, 3].map((n) => pool.stall(`${round}${n}`)));
    for (const { header } of compiles) await header.close();
    for (const { ended } of compiles) expect(await ended).toMatchObject({ status: 0 });
  }
  expect(pool.workers).toHaveLength(6);
  expect(new Set(pool.workers).size).toBe(3);
});

test("a worker exits when idle, and removes its socket", async () => {
  const pool = new Pool();
  await pool.mustRun("cc -c a.c", { WEAVEC_WORKER_IDLE_SECONDS: "0" });
  await untilGone(pool.workers[0]);
  expect(readdirSync(pool.folder.path("pool"))).toEqual(["slots"]);
});

test("deleting the pool's folder stops its workers", async () => {
  const pool = new Pool();
  await pool.mustRun("cc -c a.c", { WEAVEC_WORKER_IDLE_SECONDS: "1000" });
  expect(isAlive(pool.workers[0])).toBe(true);
  rmSync(pool.folder.path("pool"), { recursive: true });
  await untilGone(pool.workers[0]);
});

test.each([
  ["has grown", "WEAVEC_WORKER_MAX_MIB=1 cc -c a.c"],
  ["has set LLVM's options", "cc -O2 -mllvm -inline-threshold=0 -c a.c"],
  ["has compiled for BPF", "cc --target=bpf -fno-weavec-runtime -c -x c /dev/null"],
  ["has crashed", "echo '#pragma clang __debug crash' >crash.c; ! cc -c crash.c"],
])("a worker that %s is replaced", async (_, script) => {
  const pool = new Pool();
  await pool.mustRun(`${script}\ncc -c a.c`);
  const [first, second] = pool.workers;
  expect(second).toBeGreaterThan(0);
  expect(second).not.toBe(first);
  await untilGone(first);
});

test("a worker that is killed fails its job, and the next job gets a new one", async () => {
  const pool = new Pool();
  await pool.mustRun("cc -c a.c");
  const { ended } = await pool.stall("slow");
  process.kill(pool.workers[0], "SIGKILL");
  expect(await ended).toMatchObject({ status: 70, stderr: expect.stringContaining("crashed or was killed") });
  expect(pool.folder.has("slow.o")).toBe(false);
  expect(readdirSync(pool.folder.path("pool"))).toEqual(["slots"]);
  await pool.mustRun("cc -c a.c");
  expect(new Set(pool.workers).size).toBe(2);
});

test("killing the launcher outright still cancels its job", async () => {
  const pool = new Pool();
  await pool.mustRun("cc -c a.c");
  (await pool.stall("slow")).launcher.kill("SIGKILL");
  await untilGone(pool.workers[0]);
  expect(readdirSync(pool.folder.root).filter((name) => /^slow.*\.o/.test(name))).toEqual([]);
});

test("callers that differ in what a worker inherits get different workers", async () => {
  const pool = new Pool();
  await pool.mustRun(`cc -c a.c; (ulimit -S -s 4096; cc -c a.c); LD_LIBRARY_PATH=/elsewhere cc -c a.c`);
  expect(new Set(pool.workers).size).toBe(3);
});

test("another view of the file system gets another worker", async ({ skip }) => {
  const pool = new Pool({ "view/v.c": "outside" });
  skip((await pool.shell("unshare -rm true")).status !== 0, "this system does not allow namespaces");
  const inside = `mount -t tmpfs none view && echo inside >view/v.c && "$WEAVEC_CC" -E -P view/v.c`;
  expect(await pool.mustRun(`cc -E -P view/v.c; unshare -rm sh -c '${inside}'`)).toBe("outside\ninside\n");
});

test("each build has its own workers, which exit when it is replaced", async () => {
  const pool = new Pool();
  await pool.mustRun(`mkdir -p copy/build; cp -a ${ROOT}/{bin,dist,include,package.json} copy
    cp -a ${ROOT}/build/out copy/build; ln -s ${ROOT}/node_modules copy
    cc -c a.c; WEAVEC_WORKER_IDLE_SECONDS=1000 copy/bin/weavec-cc -c a.c`);
  utimesSync(pool.folder.path("copy/dist/compiler.cjs"), new Date(), new Date());
  await pool.mustRun("copy/bin/weavec-cc -c a.c");
  expect(new Set(pool.workers).size).toBe(3);
  await untilGone(pool.workers[1]);
});

test.each([
  ["it is asked to", "WEAVEC_WORKERS=0 cc -c a.c"],
  ["others can enter the pool's folder", "mkdir -m 755 pool; cc -c a.c"],
  ["the pool's folder cannot be made", "WEAVEC_WORKER_DIR=$PWD/a.c/pool cc -c a.c"],
  ["CPU time is limited", "ulimit -t 1000; cc -c a.c"],
  ["a library is preloaded", "LD_PRELOAD=libm.so.6 cc -c a.c"],
  ["the caller uses one of the worker's own descriptor numbers", "cc -c a.c 128</dev/null"],
])("the compiler runs one-shot when %s", async (_, script) => {
  const pool = new Pool();
  await pool.mustRun(script);
  expect(pool.folder.has("a.o")).toBe(true);
  expect(pool.workers).toEqual([]);
});

const isStopped = (pid: number) => /^State:\tT/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));

test("a worker that was stopped is continued by its next job", async () => {
  const pool = new Pool();
  await pool.mustRun("cc -c a.c");
  process.kill(pool.workers[0], "SIGSTOP");
  await vi.waitUntil(() => isStopped(pool.workers[0]), 10_000);
  await pool.mustRun("timeout 60 $WEAVEC_CC -c a.c");
  expect(pool.workers[1]).toBe(pool.workers[0]);
});

test.each([
  ["continues it", "SIGCONT"],
  ["ends it", "SIGKILL"],
] as const)("Ctrl-Z suspends a busy worker, and what follows %s", async (_, signal) => {
  const pool = new Pool({ "slow.c": '#include "slow.h"\n' });
  await pool.mustRun("cc -c a.c; mkfifo slow.h");
  // With job control the launcher has a process group that may be stopped, as at a terminal.
  // A plain `wait` ends when the job stops, and so does a loop.
  const ended = pool.shell("set -m; $WEAVEC_CC -c slow.c & echo $! >pid; wait -f $!");
  const header = await open(pool.folder.path("slow.h"), "w");
  await vi.waitUntil(() => pool.folder.has("pid") && pool.folder.text("pid"), 10_000);
  const [launcher, worker] = [Number(pool.folder.text("pid")), pool.workers[0]];
  const handlesStop = () =>
    /^SigCgt:\t.*[89a-f].{4}$/m.test(readFileSync(`/proc/${launcher}/status`, "utf8"));
  await vi.waitUntil(handlesStop, 10_000);
  process.kill(launcher, "SIGTSTP");
  await vi.waitUntil(() => isStopped(launcher) && isStopped(worker), 10_000);
  process.kill(launcher, signal);
  if (signal === "SIGKILL") await untilGone(worker);
  await header.close();
  await ended;
  expect(pool.folder.has("slow.o")).toBe(signal === "SIGCONT");
});

test.each([0, 5000])("cutting the cache's files to %i bytes does not disturb a live worker", async (size) => {
  const pool = new Pool();
  const env = { WEAVEC_CACHE_DIR: pool.folder.path("cache") };
  await pool.mustRun("cc -c a.c; cc -c a.c -O1", env);
  const files = readdirSync(pool.folder.path("cache"));
  expect(files.filter((name) => /-(wal|shm)$/.test(name))).toEqual([]);
  for (const name of files) truncateSync(pool.folder.path(`cache/${name}`), size);
  await pool.mustRun("for n in 1 2 3; do cc -c a.c -fweavec-analysis-stats=stats.json; done", env);
  expect([new Set(pool.workers).size, JSON.parse(pool.folder.text("stats.json")).unitsReused]).toEqual([
    1, 1,
  ]);
});

test("jobs past the limit take turns, and so share workers", async () => {
  const pool = new Pool();
  const script = "for n in 1 2 3 4 5 6 7 8; do cc -c a.c -o $n.o & done; wait; ls ?.o | wc -l";
  expect(await pool.mustRun(script, { WEAVEC_WORKER_LIMIT: "2" })).toBe("8\n");
  expect(pool.workers).toHaveLength(8);
  // A worker that waits for the disk lets a third one start.
  expect(new Set(pool.workers).size).toBeLessThanOrEqual(3);
});

test("a job that waits for another gives up its turn", async () => {
  const pool = new Pool();
  const env = { WEAVEC_WORKER_LIMIT: "1" };
  const { header, ended } = await pool.stall("slow", env);
  await pool.mustRun("timeout 15 $WEAVEC_CC -c a.c", env);
  await header.close();
  expect(await ended).toMatchObject({ status: 0 });
});
