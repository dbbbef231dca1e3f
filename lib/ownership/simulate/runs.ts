// Runs a small program or module on concrete values. Summaries cannot say which bucket or node holds a
// pointer, but in a run every pointer is exact, and what goes wrong there can go wrong in the program.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Code, type Instruction, Is, Opcode } from "../ir/code";
import { globalName } from "../ir/places";
import { End, type PathFault, Problem, type Trace } from "../ir/summary";
import { decode } from "../ir/wire";
import { type Body, calleeName, type Program } from "../resolve/program";
import { resultKey } from "../results";
import { Client } from "./client";
import { type Export, exportsOf } from "./exports";
import { AddressSpace, Halt, type Moment } from "./memory";
import { Process } from "./process";
import { type Guess, World } from "./world";

type SimulatedFault = readonly [routine: string, fault: PathFault];

const MAIN = globalName("main");

function traceOf(moment: Moment | undefined): Trace | undefined {
  const stack: [string, number][] = [];
  for (let each = moment; each?.routine && stack.length < LIMITS.simulatedTrace; each = each.caller)
    stack.unshift([each.routine.name, each.at.index]);
  return stack.length > 0 ? { at: stack[0][1], stack } : undefined;
}

function faultOf(process: Process, { problem, region, detail }: Halt): SimulatedFault[] {
  const { frame, memory, world } = process;
  const { at, routine, values } = frame ?? {};
  if (problem === undefined || !routine || (at.op !== Opcode.Use && at.op !== Opcode.Call)) return [];
  // Few programs are meant to survive any input and any failure, but none is meant to use what it has freed.
  const isSpatial = problem === Problem.Null || problem === Problem.OutOfBounds;
  if (isSpatial && (world.disturbed || at.is(Is.Reported) || at.is(Is.Unsafe) || (region && !region.born)))
    return [];
  const argument = at.args.findIndex(({ index, mayPoint }) =>
    region ? memory.regionOf(Number(values[index])) === region : mayPoint && values[index] === 0n,
  );
  const failure =
    world.failed?.routine &&
    `a failed '${calleeName(world.failed.at)}' in '${world.failed.routine.declared.name}'`;
  const isDead = problem === Problem.Used || problem === Problem.ReleasedAgain;
  const fault: PathFault = {
    problem,
    doubts: ["simulated"],
    at: at.index,
    argument,
    born: traceOf(region?.born),
    end: isDead ? region?.end : undefined,
    ended: isDead
      ? traceOf(
          region?.end === End.Scope ? { ...(region.ended as Moment), caller: undefined } : region?.ended,
        )
      : undefined,
    detail,
    reached: traceOf(process.now),
    given: failure ? [...world.given, failure] : world.given,
  };
  return [[routine.name, fault]];
}

function callsShown(calls: readonly string[]): string {
  const last = calls.slice(-LIMITS.clientCallsShown).map((name) => `'${name}'`);
  return `calls of ${calls.length > last.length ? "..., " : ""}${last.join(", ")}`;
}

interface Sighting {
  readonly found: SimulatedFault;
  readonly guesses: ReadonlyMap<Instruction, Guess>;
}

/** Two guesses may contradict each other, so a fault counts only if all but one of them make no difference to it. */
function bestOf(sightings: Sighting[]): SimulatedFault[] {
  const length = ({ found }: Sighting): number => `${found[1].given}`.length;
  const [{ found, guesses }] = sightings.sort(
    (a, b) => a.guesses.size - b.guesses.size || length(a) - length(b),
  );
  const needed = [...guesses].filter(([at, { edge }]) =>
    sightings.every((other) => (other.guesses.get(at)?.edge ?? edge) === edge),
  );
  return new Set(needed.map(([, { avoided }]) => avoided)).size <= 1 ? [found] : [];
}

function runAll(program: Program, bodies: readonly Body[]): SimulatedFault[] {
  const main = program.routines.get(MAIN);
  const [exports, halts] = [main?.body ? undefined : exportsOf(program), new Map<Export, number>()];
  const sizes = new Map<string, number>();
  const startups = program.units.map(({ startup }, unit): Code => {
    const code = decode(startup as NonNullable<typeof startup>);
    program.resolve(code, unit, "");
    for (const { op, symbol, size } of code.instructions)
      if (op === Opcode.Global && size > 0) sizes.set(symbol, size);
    return code;
  });
  const instructions = bodies.flatMap((body) => body.instructions);
  const [memory, world, sightings] = [
    new AddressSpace(),
    new World(instructions),
    new Map<string, Sighting[]>(),
  ];
  let left = LIMITS.simulatedSteps + instructions.length * LIMITS.simulatedStepsEach;
  let [cut, releases, extensions] = [0, false, LIMITS.extensions as number];
  const hasMore = (): boolean =>
    exports
      ? world.runs - world.lastFruitful < (releases ? LIMITS.idleRuns : LIMITS.freshRuns)
      : world.hasMore && cut < LIMITS.runsForEach;
  do {
    memory.reset();
    // A run that waits for input for ever leaves time for others.
    const allowed =
      world.runs > LIMITS.freshRuns ? Math.min(left, LIMITS.stepsOfLateRun) : left - (left >> 2);
    memory.steps = allowed;
    world.begin();
    const process = new Process(program, memory, world, sizes);
    const client = exports && new Client(process, exports, halts);
    try {
      process.start(startups);
      if (main?.body) process.runMain(main, main.body);
      client?.run();
    } catch (thrown) {
      if (!(thrown instanceof Halt)) throw thrown;
      if (client) world.given.unshift(callsShown(client.calls));
      for (const found of !client || client.blamesModule(thrown) ? faultOf(process, thrown) : []) {
        const site = `${found[0]} ${found[1].at}`;
        sightings.set(site, [...(sightings.get(site) ?? []), { found, guesses: world.guesses }]);
      }
    }
    left -= allowed - memory.steps + LIMITS.stepsToStart;
    const { routine, at } = process.frame;
    // One unit of a larger program soon calls another, and more runs only do that again.
    const isCut =
      at.op === Opcode.Call && program.callees(at).targets.some((each) => !each.known && !each.contract);
    cut = isCut ? cut + 1 : Number.NEGATIVE_INFINITY;
    releases ||= memory.ended.some(({ end }) => end !== End.Scope);
    // Only a program that frees can gain from a long search.
    if (releases && !world.failed && world.lastFruitful === world.runs && extensions-- > 0)
      left += LIMITS.stepsForProgress;
    const where = routine
      ? `${routine.declared.name} at %${at.index} ${Opcode[at.op]} ${at.a?.symbol ?? ""}`
      : "no function";
    if (world.runs <= LIMITS.dumpedRuns)
      program.options.dump?.(`run ${world.runs} ${world.given.join(", ")} stops in ${where}\n`);
  } while (left > 0 && hasMore());
  return [...sightings.values()].flatMap(bestOf);
}

export function simulate(program: Program): readonly SimulatedFault[] {
  const { units, options } = program;
  const releases = [...program.routines.values()].some(
    (each) => each.contract && each.effects.reachesRelease,
  );
  if (!(program.routines.get(MAIN)?.body || releases) || !units.every(({ startup }) => startup)) return [];
  const routines = program.defined.flat();
  const bodies = routines.map(({ body }) => body as Body);
  if (bodies.reduce((sum, { instructions }) => sum + instructions.length, 0) > LIMITS.simulatedProgram)
    return [];
  const seen = routines.map(({ name, known, body, declared: { internal, parameters, resultType } }) => [
    [name, known, body?.stored.content],
    [internal, resultType, parameters.map((each) => [each.name, each.type, each.bytes])],
  ]);
  const key = options.cache
    ? `${resultKey(
        seen,
        units.map(({ startup, interfaces }) => [startup, interfaces.map(({ library }) => library)]),
      )} runs`
    : "";
  const known = options.cache?.get(key) as SimulatedFault[] | undefined;
  const faults = known ?? runAll(program, bodies);
  if (!known) options.cache?.put(key, faults);
  return faults;
}
