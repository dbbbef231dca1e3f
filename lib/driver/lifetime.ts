// When a process that serves many jobs, a resident worker or a job process, has served long enough.

const DEFAULT_IDLE_SECONDS = 30;
const DEFAULT_MAX_MIB = 1024;

function setting(name: string, fallback: number): number {
  const value = Number.parseFloat(process.env[name] ?? "");
  return Number.isNaN(value) ? fallback : value;
}

export function idleMilliseconds(): number {
  return setting("WEAVEC_WORKER_IDLE_SECONDS", DEFAULT_IDLE_SECONDS) * 1000;
}

export function hasGrown(): boolean {
  return process.memoryUsage.rss() > setting("WEAVEC_WORKER_MAX_MIB", DEFAULT_MAX_MIB) * 2 ** 20;
}
