// Throughput and latency of a warm Redis, whose every request frees a value, so that sweeps pause it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { selectProjects } from "../corpus/projects";
import { type Folder, inFolder } from "../test/support/folder";
import { builtFolder, type Recipe } from "./builds";
import { ASAN_OPTIONS, type WorkloadOptions } from "./workloads";

export interface ServerResult {
  requestsPerSecond: number;
  /** The server's own, since the client may be what limits the rate. */
  cpuMicroseconds: number;
  medianMs: number;
  p999Ms: number;
  maxMs: number;
  peakMiB: number;
}

/** By load, then by compiler. */
export type ServerResults = Record<string, Record<string, ServerResult>>;

interface Load {
  requests: number;
  pipeline: number;
}

const KEYS = 1_000_000;
const VALUE_BYTES = 256;
/** Sets 95% of the keys, and frees twice as much as stays. */
const WARM_UP: Load = { requests: 3 * KEYS, pipeline: 64 };
const LOADS: Record<string, Load> = {
  "One at a time": { requests: KEYS / 2, pipeline: 1 },
  "Pipelines of 16": { requests: 2 * KEYS, pipeline: 16 },
};

const SOCKET = "redis.sock";
const LOG = "redis.log";

const RECIPE: Recipe = {
  project: selectProjects(["redis"])[0],
  build: 'make -C src MALLOC=libc OPTIMIZATION= DEBUG= LDFLAGS="$CFLAGS" redis-server',
};
const CLIENTS: Recipe = { ...RECIPE, build: `${RECIPE.build} redis-cli redis-benchmark` };

function numberIn(text: string, pattern: RegExp): number {
  const match = text.match(pattern);
  if (!match) throw new Error(`no ${pattern} in:\n${text}`);
  return Number(match[1]);
}

/** Talks to the server whose socket is in `folder`, with the programs in `programs`. */
class Client {
  constructor(
    private readonly folder: Folder,
    private readonly programs: string,
  ) {}

  private async run(program: string, args: string): Promise<string> {
    return (await this.folder.mustRun(join(this.programs, program), ["-s", SOCKET, ...args.split(" ")]))
      .stdout;
  }

  private async info(): Promise<{ cpu: number; sets: number }> {
    const text = await this.run("redis-cli", "info all");
    return {
      cpu: numberIn(text, /used_cpu_sys:(.+)/) + numberIn(text, /used_cpu_user:(.+)/),
      sets: Number(text.match(/cmdstat_set:calls=(\d+)/)?.[1] ?? 0),
    };
  }

  async apply({ requests, pipeline }: Load): Promise<Omit<ServerResult, "peakMiB">> {
    const before = await this.info();
    const load = `-t set -c 50 -r ${KEYS} -d ${VALUE_BYTES} -n ${requests} -P ${pipeline}`;
    const report = await this.run("redis-benchmark", `${load} --precision 3`);
    const after = await this.info();
    const served = after.sets - before.sets;
    if (served < requests) throw new Error(`Redis served ${served} of ${requests} requests`);
    // The report halves the distance to 100% on each line, so 99.902% stands for 99.9%.
    const lines = [...report.matchAll(/^([\d.]+)% <= ([\d.]+) milliseconds/gm)];
    const latency = (percentile: number): number =>
      Number(lines.find(([, share]) => Number(share) >= percentile)?.[2]);
    return {
      requestsPerSecond: numberIn(report, /throughput summary: ([\d.]+)/),
      cpuMicroseconds: (1e6 * (after.cpu - before.cpu)) / served,
      medianMs: latency(50),
      p999Ms: latency(99.9),
      maxMs: latency(100),
    };
  }

  async checkData(): Promise<void> {
    const keys = Number(await this.run("redis-cli", "dbsize"));
    const key = (await this.run("redis-cli", "randomkey")).trim();
    const bytes = Number(await this.run("redis-cli", `strlen ${key}`));
    if (!(keys > 0.9 * KEYS && keys <= KEYS && bytes === VALUE_BYTES))
      throw new Error(`Redis holds ${keys} keys, and ${bytes} bytes in ${key}`);
  }
}

async function serve(folder: Folder, program: string, client: Client): Promise<Record<string, ServerResult>> {
  const server = spawn(program, ["--port", "0", "--unixsocket", SOCKET, "--save", "", "--logfile", LOG], {
    cwd: folder.root,
    env: { ...process.env, ASAN_OPTIONS },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(server, "exit");
  try {
    while (!folder.has(SOCKET)) {
      if (server.exitCode !== null || server.signalCode) throw new Error(`${program} did not start`);
      await setTimeout(50);
    }
    await client.apply(WARM_UP);
    const results: Record<string, ServerResult> = {};
    for (const [title, load] of Object.entries(LOADS)) {
      const result = await client.apply(load);
      const peakKiB = numberIn(readFileSync(`/proc/${server.pid}/status`, "utf8"), /VmHWM:\s*(\d+)/);
      results[title] = { ...result, peakMiB: peakKiB / 1024 };
    }
    await client.checkData();
    return results;
  } catch (error) {
    if (folder.has(LOG)) console.error(folder.text(LOG));
    throw error;
  } finally {
    server.kill("SIGKILL");
    await ended;
  }
}

export async function measureServer(options: WorkloadOptions): Promise<ServerResults> {
  const folders: Record<string, string> = {};
  for (const name of options.compilers)
    folders[name] = join(await builtFolder(name === "clang" ? CLIENTS : RECIPE, name, options), "src");
  const results: ServerResults = {};
  for (const name of options.compilers) {
    const byLoad = await inFolder((folder) =>
      serve(folder, join(folders[name], "redis-server"), new Client(folder, folders.clang)),
    );
    for (const [load, result] of Object.entries(byLoad)) results[load] = { ...results[load], [name]: result };
  }
  return results;
}
