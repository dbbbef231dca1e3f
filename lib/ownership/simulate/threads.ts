// Threads take turns, changing only where one starts, waits or sleeps. Time passes only while all of them do.

import type { Activation, Interpreter } from "./interpreter";
import { Halt, type Word } from "./memory";
import { byName, type Model, succeed } from "./strings";

interface Thread {
  /** Absent once it has ended. */
  frame: Activation | undefined;
  result?: Word;
  /** In microseconds. */
  wakesAt: number;
  isReady?: () => boolean;
  resume?: () => unknown;
}

export class Threads {
  readonly all: Thread[] = [{ frame: undefined, wakesAt: 0 }];
  /** By address: whether a mutex is held, a semaphore's value, and the signals of a condition. */
  private readonly counts = new Map<number, number>();
  private current = this.all[0];

  constructor(private readonly run: Interpreter) {}

  get clock(): number {
    return this.current.wakesAt;
  }

  count(address: number, change = 0): number {
    const count = (this.counts.get(address) ?? 0) + change;
    this.counts.set(address, count);
    return count;
  }

  /** Lets any thread go on. This one does once it is ready, or never if it has ended. */
  wait(isReady: () => boolean, resume?: () => unknown, delay = 0): void {
    const { run, clock, all } = this;
    Object.assign(this.current, { frame: run.frame, isReady, resume, wakesAt: clock + delay });
    const ready = all.filter((thread) => thread.isReady?.());
    const soonest = Math.max(clock, Math.min(...ready.map(({ wakesAt }) => wakesAt)));
    const due = ready.filter(({ wakesAt }) => wakesAt <= soonest);
    const next = due[due.length > 1 ? run.world.pick(due.length) : 0];
    if (!next?.frame || (next !== this.current && run.isInCallback)) throw new Halt();
    Object.assign(next, { isReady: undefined, wakesAt: soonest });
    [this.current, run.frame] = [next, next.frame];
    next.resume?.();
  }

  finish(result: Word): void {
    Object.assign(this.current, { result });
    this.wait(NEVER);
  }

  lock(mutex: number, isReady = ALWAYS): void {
    this.wait(
      () => isReady() && this.count(mutex) === 0,
      () => this.count(mutex, 1),
    );
  }
}

const [ALWAYS, NEVER] = [(): boolean => true, (): boolean => false];

export const THREAD_MODELS = byName<Model<Interpreter & { threads: Threads }>>({
  pthread_create: succeed((run, handle, _, start) => {
    const { threads, frame } = run;
    const first = run.activate(start, [frame.values[frame.at.args[3]?.index]], undefined);
    run.memory.store(handle, threads.all.push({ frame: first, wakesAt: threads.clock, isReady: ALWAYS }) - 1);
    threads.wait(ALWAYS);
  }),
  pthread_join: succeed(({ threads, memory }, handle, result) =>
    threads.wait(
      () => threads.all[handle]?.isReady === NEVER,
      () => result && memory.store(result, threads.all[handle].result),
    ),
  ),
  pthread_exit: succeed((run) => {
    const result = run.frame.values[run.frame.at.args[0]?.index];
    run.unwind(undefined);
    run.threads.finish(result);
  }),
  pthread_mutex_lock: succeed(({ threads }, mutex) => threads.lock(mutex)),
  pthread_mutex_unlock: succeed(({ threads }, mutex) => {
    threads.count(mutex, -1);
    threads.wait(ALWAYS);
  }),
  // A signal wakes all who wait, as it is allowed to.
  "pthread_cond_signal pthread_cond_broadcast sem_post": succeed(({ threads }, address) =>
    threads.count(address, 1),
  ),
  pthread_cond_wait: succeed(({ threads }, condition, mutex) => {
    const signals = threads.count(condition);
    threads.count(mutex, -1);
    threads.lock(mutex, () => threads.count(condition) > signals);
  }),
  sem_init: succeed(({ threads }, semaphore, _, value) =>
    threads.count(semaphore, value - threads.count(semaphore)),
  ),
  sem_wait: succeed(({ threads }, semaphore) =>
    threads.wait(
      () => threads.count(semaphore) > 0,
      () => threads.count(semaphore, -1),
    ),
  ),
  sleep: succeed(({ threads }, seconds) => threads.wait(ALWAYS, undefined, seconds * 1e6)),
  "usleep sched_yield": succeed(({ threads }, delay = 1) => threads.wait(ALWAYS, undefined, delay)),
  nanosleep: succeed(({ threads, memory }, time) =>
    threads.wait(ALWAYS, undefined, Number(memory.load(time)) * 1e6 + Number(memory.load(time + 8)) / 1e3),
  ),
  time: ({ threads, memory, world }, result) => {
    const seconds = 2 ** 30 + Math.floor(threads.clock / 1e6);
    if (result) memory.store(result, seconds);
    world.disturbed = true;
    return seconds;
  },
  "pthread_detach pthread_mutex_init pthread_mutex_destroy pthread_cond_init pthread_cond_destroy sem_destroy":
    () => 0,
  "pthread_attr_init pthread_attr_setdetachstate pthread_attr_destroy": () => 0,
});
