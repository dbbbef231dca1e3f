// A seed's program, with the runs that are worth making and what each must do.
import { ACCESSES } from "./accesses";
import { CONTROL, countedLoop } from "./control";
import { NEW_OBJECTS, OBJECTS, withSetjmp } from "./objects";
import { Machine, type Prediction } from "./oracle";
import { DRIVER, HEADER } from "./support";
import {
  Builder,
  braced,
  ERRORS,
  INPUTS,
  PARAMETERS,
  type Statement,
  sequence,
  simple,
  variable,
} from "./syntax";

export interface Expectations {
  /** The bad accesses that `isKnownMiss` lists are stopped, and a rebased pointer needs no barrier. */
  knownMisses: boolean;
}

export const DEFAULT_EXPECTATIONS: Expectations = { knownMisses: false };

/** What WeaveC should stop and does not. `source` holds the entry function and its helpers. */
function isKnownMiss({ faults: [first] }: Run, source: string): boolean {
  if (!first) return false;
  if (first.kind === "jump") return Boolean(first.intoBiased);
  // A use after scope, if `setjmp` is called in the scope or the local's address never leaves its function.
  const kept = first.kind === "dead" && /kept_\d+/.exec(first.line.text)?.[0];
  return Boolean(kept) && (source.includes("setjmp") || !source.includes(`${kept} = hidden(`));
}

const ENTRY_FUNCTIONS = 40;
const TRIES = 40;
const MAX_CORRECT_RUNS = 3;
const MAX_BAD_RUNS = 4;

export interface Run extends Prediction {
  args: number[];
}

export interface Program {
  files: Record<string, string>;
  functions: number;
  runs: Run[];
}

function addEntry(b: Builder, name: string): Statement {
  const mayCallSetjmp = b.below(8) === 0;
  b.bugs = 0;
  const integers = [variable("n"), variable("x")];
  const body = b.within({ integers, mayCallSetjmp, depth: b.pick([1, 2, 3, 3, 3]) }, () =>
    sequence(
      simple(`${mayCallSetjmp ? "volatile " : ""}unsigned sum = 0;`),
      mayCallSetjmp ? withSetjmp(b) : sequence(),
      b.pick(NEW_OBJECTS)(b),
      simple("return sum;"),
    ),
  );
  b.define(braced(`static unsigned ${name}(${PARAMETERS})`, body));
  b.functions++;
  return body;
}

/** Tries many inputs on the oracle. Keeps a few correct runs, and bad ones that differ in their first fault. */
function chooseRuns(b: Builder, entry: number, body: Statement): Run[] {
  const correct: Run[] = [];
  const bad = new Map<unknown, Run>();
  const errors = [1, 1, -1, -1, 2, -2, 5, -5, 16, -16, 70, -70, 3000, -3000];
  for (let tried = 0; tried < TRIES; tried++) {
    const inputs = Object.fromEntries(INPUTS.map((name) => [name, 0]));
    inputs.n = 1 + b.below(b.pick([6, 24, 70]));
    inputs.x = b.below(32);
    if (tried % 4 === 1) inputs.bug = 1 + b.below(b.bugs);
    else if (tried % 4 > 0) inputs[b.pick(ERRORS)] = b.pick(errors);
    const args = [entry, ...INPUTS.map((name) => inputs[name])];
    const prediction = new Machine(inputs).predict(body.run);
    if (!prediction) continue;
    const [first] = prediction.faults;
    if (!first) correct.push({ ...prediction, args });
    else bad.set(first.kind === "jump" ? first.line.text : first.line, { ...prediction, args });
  }
  return [...correct.slice(0, MAX_CORRECT_RUNS), ...[...bad.values()].slice(-MAX_BAD_RUNS)];
}

export function generateProgram(seed: number, { knownMisses } = DEFAULT_EXPECTATIONS): Program {
  const b = new Builder(seed, {
    flat: ACCESSES,
    nested: [...CONTROL, ...CONTROL, countedLoop, ...OBJECTS],
  });
  for (const unit of b.units.keys()) b.define('#include "shared.h"', unit);
  const names = Array.from({ length: ENTRY_FUNCTIONS }, (_, entry) => `entry${entry}`);
  const runs = names.flatMap((name, entry) => {
    const starts = b.units.map(({ length }) => length);
    const chosen = chooseRuns(b, entry, addEntry(b, name));
    const source = b.units.flatMap((lines, unit) => lines.slice(starts[unit]).map(({ text }) => text)).join();
    return chosen.filter((run) => knownMisses || !isKnownMiss(run, source));
  });
  b.define(`entry *const entries[] = {${names.join(", ")}};`);

  // LLVM takes a rebased pointer to be in the old block, and may move its access past one to the new block.
  const barrier = `#define BARRIER ${knownMisses ? "" : '__asm__ volatile("" ::: "memory")'}\n`;
  const files: Program["files"] = { "shared.h": HEADER + barrier, "driver.c": DRIVER };
  for (const [unit, lines] of b.units.entries()) {
    for (const [index, line] of lines.entries()) line.position = `unit${unit}.c:${index + 1}`;
    files[`unit${unit}.c`] = lines.map(({ text }) => `${text}\n`).join("");
  }
  return { files, functions: b.functions, runs };
}
