// A host that makes 200 calls, some at once and some aborted, and prints what it holds before and after.
const { readdirSync, readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { analyze, compile } = require("weavec");

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGPIPE", "exit", "uncaughtException"];

const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim();

/** Once the library's idle processes have timed out. */
async function holdings() {
  while (children() !== "") await sleep(100);
  global.gc();
  return {
    heap: process.memoryUsage().heapUsed,
    descriptors: readdirSync("/proc/self/fd").length,
    listeners: SIGNALS.map((name) => process.listenerCount(name)),
    folder: process.cwd(),
  };
}

const neverAborted = new AbortController().signal;

function call(index) {
  const sources = {
    "a.c": `int t[${index + 1}];\nint f(int i) { return t[i]; }\n${`// ${"x".repeat(20_000)}`}`,
  };
  const controller = new AbortController();
  const aborts = index % 10 === 1;
  const signal = aborts ? controller.signal : neverAborted;
  const work =
    index % 3 ? analyze({ sources, signal }) : compile(["-c", "a.c", "-o", "/dev/null"], { sources, signal });
  if (aborts) setImmediate(() => controller.abort());
  return work.then(
    () => "done",
    (error) => error.name,
  );
}

async function main() {
  process.env.WEAVEC_WORKER_IDLE_SECONDS = "1";
  await Promise.all([call(0), call(2)]);
  const before = await holdings();
  const ends = {};
  for (let first = 0; first < 200; first += 20)
    for (const end of await Promise.all(Array.from({ length: 20 }, (_, n) => call(first + n))))
      ends[end] = (ends[end] ?? 0) + 1;
  const after = await holdings();
  // The process that serves this call is still there at the end, and must not keep the host alive.
  process.env.WEAVEC_WORKER_IDLE_SECONDS = "1000";
  await call(0);
  console.log(JSON.stringify({ before, after, ends, lastChild: Number(children()) }));
}

main();
