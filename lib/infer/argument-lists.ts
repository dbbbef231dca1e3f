// Which state each `va_list` is in, and which of the program's functions hand a format on to the C library.

import {
  type Block,
  dominates,
  Exit,
  type IrFunction,
  Op,
  operandsOf,
  rootOf,
  type Value,
} from "../ir/model";
import type { Format } from "../library";
import type { CallGraph } from "./call-graph";

/** A list's possible states are a set of these. */
export const enum ListState {
  Unstarted = 1,
  Active = 2,
  Consumed = 4,
  Ended = 8,
  Unknown = 16,
}

export interface ListUse {
  /** What the instruction does with the list: "read" takes one argument or a copy, and "pass" may do anything. */
  readonly action: "start" | "read" | "consume" | "end" | "pass";
  readonly list: Value;
  /** The argument that is the list, or -1. */
  readonly argument: number;
  /** Its possible states before the instruction. */
  states: number;
}

/** A function that formats its own parameters. */
export interface Forwarding {
  readonly format: Format;
  readonly unit: number;
  /** The call that hands them on, and whether every call of the function reaches it. */
  readonly call: Value;
  readonly always: boolean;
  /** The call of the C library that they end at. */
  readonly libraryCall: Value;
}

interface ListFacts {
  readonly uses: ReadonlyMap<Value, readonly ListUse[]>;
  /** The parameters that are consumed whenever the function returns. */
  readonly consumes: ReadonlySet<number>;
  /** The local lists that it may return without ending. */
  readonly unended: ReadonlySet<Value>;
  readonly forwarding: Forwarding | undefined;
}

const NO_LISTS: ListFacts = {
  uses: new Map(),
  consumes: new Set(),
  unended: new Set(),
  forwarding: undefined,
};
const ACTIONS = { start: "start", copy: "read", consume: "consume", end: "end" } as const;
const AFTER = {
  start: ListState.Active,
  consume: ListState.Consumed,
  end: ListState.Ended,
  pass: ListState.Unknown,
};

/** A whole local list or a list that was passed in. On x86-64 either is a pointer to this struct. */
function isList({ op, type, storage }: Value): boolean {
  const pointee =
    op === Op.Parameter
      ? type.inner
      : storage?.kind === "local" && storage.type.count === 1 && storage.type.inner;
  return !!pointee && pointee.name.endsWith("__va_list_tag");
}

const returnsOf = (body: IrFunction): Block[] => body.blocks.filter(({ exit }) => exit === Exit.Return);

/** Fills in the states of one list's uses, and returns those in which the function can return. */
function propagate(body: IrFunction, list: Value, uses: ReadonlyMap<Value, readonly ListUse[]>): number {
  const [before, after] = [new Uint8Array(body.blocks.length), new Uint8Array(body.blocks.length)];
  before[0] = list.op === Op.Parameter ? ListState.Active : ListState.Unstarted;
  const pending = new Set([body.blocks[0]]);
  for (const block of pending) {
    pending.delete(block);
    let states = before[block.index];
    for (const instruction of block.instructions) {
      if (instruction.op === Op.Enter && instruction.a === list) states = ListState.Unstarted;
      for (const use of uses.get(instruction) ?? []) {
        if (use.list !== list) continue;
        use.states = states;
        if (use.action !== "read") states = AFTER[use.action];
      }
    }
    after[block.index] = states;
    for (const next of block.successors)
      if (states & ~before[next.index]) {
        before[next.index] |= states;
        pending.add(next);
      }
  }
  return returnsOf(body).reduce((states, block) => states | after[block.index], 0);
}

export class ArgumentLists {
  private readonly known = new Map<IrFunction, ListFacts>();

  constructor(graph: CallGraph) {
    // Callees come first. Within a cycle, a callee that is not known yet may do anything with a list.
    for (const body of graph.bottomUp.flat())
      if (!body.irregular && (body.parameters.some(isList) || body.locals.some(isList)))
        this.known.set(body, this.analyse(body));
  }

  of(body: IrFunction | undefined): ListFacts {
    return (body && this.known.get(body)) ?? NO_LISTS;
  }

  private actionOf(call: Value, argument: number): ListUse["action"] {
    const listed = call.contract?.parameters.at(argument)?.list;
    if (listed) return ACTIONS[listed];
    return this.of(call.calledBody).consumes.has(argument) ? "consume" : "pass";
  }

  private analyse(body: IrFunction): ListFacts {
    const lists = new Set([...body.parameters, ...body.locals].filter(isList));
    const uses = new Map<Value, ListUse[]>();
    for (const value of body.values) {
      if (value.op === Op.Enter || value.op === Op.Leave || value.op === Op.Define) continue;
      const found: ListUse[] = [];
      if (value.op === Op.VaArg && lists.has(value.a as Value))
        found.push({ action: "read", list: value.a as Value, argument: -1, states: 0 });
      else if (value.op === Op.Call)
        value.args.forEach((list, argument) => {
          if (lists.has(list))
            found.push({ action: this.actionOf(value, argument), list, argument, states: 0 });
        });
      // A list whose address is kept, or whose members are used, can change behind our back.
      else for (const operand of operandsOf(value)) lists.delete(rootOf(operand));
      if (found.length > 0) uses.set(value, found);
    }
    for (const [value, found] of uses)
      uses.set(
        value,
        found.filter(({ list }) => lists.has(list)),
      );
    const consumes = new Set<number>();
    const unended = new Set<Value>();
    for (const list of lists) {
      const states = propagate(body, list, uses);
      if (list.op !== Op.Parameter && states & (ListState.Active | ListState.Consumed)) unended.add(list);
      else if (states === ListState.Consumed) consumes.add(Number(list.constant));
    }
    return { uses, consumes, unended, forwarding: this.forwardingOf(body, uses) };
  }

  private forwardingOf(
    body: IrFunction,
    uses: ReadonlyMap<Value, readonly ListUse[]>,
  ): Forwarding | undefined {
    // Once arguments are taken one by one, the format no longer starts at the first.
    const advances = (value: Value, found: readonly ListUse[]): boolean =>
      value.op === Op.VaArg ||
      (found.some(({ action }) => action === "pass") && !this.of(value.calledBody).forwarding);
    if ([...uses].some(([value, found]) => advances(value, found))) return undefined;
    const sources = [...body.parameters.filter(isList)];
    if (sources.length + Number(body.declaration.type.variadic) !== 1) return undefined;
    const copiesUnknown = [...uses.keys()].some(
      ({ contract, args }) => contract?.parameters[1]?.list === "copy" && !isList(args[1]),
    );
    if (copiesUnknown) return undefined;

    for (const [call, found] of uses) {
      const inner = this.of(call.calledBody).forwarding;
      const format = call.contract?.format ?? inner?.format;
      const text = format?.list ? call.args[format.index] : undefined;
      if (
        !format ||
        text?.op !== Op.Parameter ||
        !found.some(({ argument, states }) => argument === format.first && states === ListState.Active)
      )
        continue;
      const list = sources.length === 1;
      const returns = returnsOf(body);
      const ends = returns.length > 0 ? returns : body.blocks.filter(({ exit }) => exit === Exit.Stop);
      const reached = ends.length > 0 && ends.every((block) => dominates(call.block, block));
      return {
        format: {
          kind: format.kind,
          index: Number(text.constant),
          first: list ? Number(sources[0].constant) : body.parameters.length,
          list,
        },
        unit: inner?.unit ?? call.contract?.parameters[format.index].unit ?? 1,
        call,
        libraryCall: inner?.libraryCall ?? call,
        always: reached && inner?.always !== false,
      };
    }
    return undefined;
  }
}
