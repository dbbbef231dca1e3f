// The object that a new thread is given. It must live until the path does something that may wait for the thread.
// The newest thread is kept in the library's hidden state, so summaries carry it, and whatever synchronises wipes it.

import type { Contract } from "../../library";
import { bit, type Instruction, Is } from "../ir/code";
import { isUnsettled } from "../ir/doubts";
import { NOT_ZERO, ONLY_ZERO } from "../ir/ranges";
import { Demand, End, type Precondition, Problem, Sort } from "../ir/summary";
import { Guessed } from "../paths/path";
import type { Term } from "../paths/terms";
import { checkCallback } from "./apply-summary";
import type { CallSite } from "./call-site";
import { endFor } from "./library-lifetimes";
import { recall, remember } from "./library-state";
import type { Machine } from "./machine";

const [START, ARGUMENT] = ["thread", "thread argument"];
/** Calls that say nothing of how far a thread has got. */
const NO_WAIT = /^(pthread_(detach|attr_\w+|setname_np)|thrd_detach)$/;
const NO_WAIT_HEADERS = ["string.h", "stdlib.h", "ctype.h", "errno.h"];

interface Thread {
  readonly start: Term;
  readonly argument: Term;
}

export function runningThread(machine: Machine): Thread | undefined {
  if (!machine.program.startsThreads) return undefined;
  // A thread is never the ground for an error, so what the search assumes casts no doubt on the path.
  const { history } = machine.path;
  const { assumedUnchanged } = history;
  const start = recall(machine, START);
  const thread = start.sort === Sort.Function ? { start, argument: recall(machine, ARGUMENT) } : undefined;
  history.assumedUnchanged = assumedUnchanged;
  return thread;
}

export function forgetThread(machine: Machine, at: Instruction): void {
  if (runningThread(machine)) remember(machine, START, machine.terms.zero, at);
}

function rememberThread(machine: Machine, at: Instruction, { start, argument }: Thread): void {
  remember(machine, START, start, at);
  remember(machine, ARGUMENT, argument, at);
}

function report(machine: Machine, at: Instruction, { start, argument: { root } }: Thread, end: End): void {
  const { name, summary } = machine.program.routine(start.name);
  const isOnArgument = ({ term, demand }: Precondition): boolean =>
    demand !== Demand.Pass && summary?.terms[term].sort === Sort.Parameter;
  const use = summary?.preconditions.find(isOnArgument);
  if (!use) return;
  machine.judge.faults.add({
    problem: Problem.InThread,
    doubts: ["may-be-intended"],
    at: at.index,
    argument: at.args.findIndex((each) => machine.values.of(each).root === root),
    end,
    born: root.born,
    inside: { at: at.index, within: { callee: name, mark: use.mark } },
  });
}

/** After a call, which may have released what the thread was given. */
export function checkThread(machine: Machine, at: Instruction, thread: Thread | undefined): void {
  const lifeEnd = thread?.argument.root.facts.lifeEnd;
  if (!thread || lifeEnd?.at !== at || !lifeEnd.settled || isUnsettled(lifeEnd)) return;
  report(machine, at, thread, lifeEnd.end);
  forgetThread(machine, at);
}

/** A thread has run by the time that it is joined. */
export function joinThread(machine: Machine, at: Instruction, { start, argument }: Thread): void {
  checkCallback(machine, at, start, [argument]);
  if (machine.program.routine(start.name).alwaysReleased & bit(0)) endFor(machine, at, argument, End.Freed);
}

export function checkThreadAtExit(machine: Machine, exit: Instruction): void {
  const thread = runningThread(machine);
  if (thread?.argument.root.onStack) report(machine, exit, thread, End.Scope);
}

function startThread(machine: Machine, at: Instruction, thread: Thread): boolean {
  const { path, values, program, forks } = machine;
  const result = values.of(at);
  const goOn = (started: boolean): boolean => {
    if (!at.is(Is.Ignored)) path.guess(Guessed.Input, at, 0, [], false);
    if (!started || thread.start.sort !== Sort.Function)
      return path.narrow(result, started ? ONLY_ZERO : NOT_ZERO);
    const { alwaysReleased, effects } = program.routine(thread.start.name);
    // A thread that waits for nothing may be over at once.
    if (alwaysReleased & bit(0) && !effects.writes.all) endFor(machine, at, thread.argument, End.Freed);
    else rememberThread(machine, at, thread);
    return path.narrow(result, ONLY_ZERO);
  };
  return at.is(Is.Ignored) ? goOn(true) : forks.choose([() => goOn(true), () => goOn(false)]);
}

/** After a call of the library, before which `thread` was running. False if the path ends. */
export function followThread(
  machine: Machine,
  { at, args }: CallSite,
  { name, header, parameters, format }: Contract,
  thread: Thread | undefined,
): boolean {
  const entry = parameters.findIndex(({ callback }) => callback?.when === "entry");
  const argument = args[parameters[entry]?.callback?.arguments[0] ?? -1];
  if (argument && name.endsWith("_create")) return startThread(machine, at, { start: args[entry], argument });
  if (!thread) return true;
  checkThread(machine, at, thread);
  if (NO_WAIT.test(name)) rememberThread(machine, at, thread);
  else if (!NO_WAIT_HEADERS.includes(header) && format?.kind !== "printf" && name !== "puts")
    forgetThread(machine, at);
  return true;
}
