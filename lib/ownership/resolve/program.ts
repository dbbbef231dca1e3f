// The units as one program: every function and global under a name of its own, and every call with its targets.

import { type Contract, findContract } from "../../library";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { bit, type Code, type Instruction, maskOf, Opcode } from "../ir/code";
import { isUnsettled } from "../ir/doubts";
import {
  ANY_POINTER,
  globalName,
  nameInKey,
  nameInUnit,
  namesGlobal,
  namesLocal,
  Place,
  placeText,
} from "../ir/places";
import { type FunctionSummary, type Release, Sort } from "../ir/summary";
import type { Annotated, FunctionInterface, OwnershipFunction, OwnershipUnit } from "../ir/unit";
import { decode } from "../ir/wire";
import type { OwnershipOptions } from "../results";
import { SideEffects } from "./side-effects";

export interface Body extends Code {
  readonly stored: OwnershipFunction;
  readonly calls: readonly Instruction[];
}

export interface Declared {
  readonly unit: number;
  readonly declared: FunctionInterface;
}

/** A function that the program defines or refers to. */
export class Routine {
  body: Body | undefined = undefined;
  contract: Contract | undefined = undefined;
  /** Calls may reach another body than `body`, so they learn nothing from it. */
  ambiguous = false;
  /** It calls itself. */
  recurses = false;
  /** The definition's comes first. */
  readonly declarations: Declared[] = [];
  /** By parameter, from any declaration. */
  readonly promises: (Annotated | undefined)[] = [];
  result: Annotated | undefined = undefined;
  /** Its effects, as the list of all that a call of it may have. */
  readonly alone: [SideEffects] = [new SideEffects()];
  /** Absent until it has been analysed, which a recursive call comes before. */
  summary: FunctionSummary | undefined = undefined;

  constructor(readonly name: string) {}

  get effects(): SideEffects {
    return this.alone[0];
  }
  get unit(): number {
    return this.declarations[0].unit;
  }
  get declared(): FunctionInterface {
    return this.declarations[0].declared;
  }
  get known(): boolean {
    return this.body !== undefined && !this.ambiguous;
  }
  /** It branches or calls, where a plain setter does neither. */
  get isWorker(): boolean {
    return !!this.body?.instructions.some(({ op }) => op === Opcode.Call || op === Opcode.Branch);
  }
  get isMain(): boolean {
    return this.name === MAIN;
  }
  get annotated(): boolean {
    return this.result !== undefined || this.promises.some(Boolean);
  }
  get takesAnyType(): boolean {
    return this.declared.parameters.every(({ type }) => type === undefined || type === ANY_POINTER);
  }

  /** By bit, the parameters that it releases on every path that we know. */
  get alwaysReleased(): number {
    const { contract, summary, effects } = this;
    if (contract) return maskOf(contract.parameters, ({ effect }) => effect?.kind === "release");
    if (!summary || summary.cases.length === 0 || effects.releases === 0) return 0;
    const parameter = (release: Release): number => {
      const { sort, n } = summary.terms[release.term];
      return sort === Sort.Parameter && !isUnsettled(release) ? bit(n) : 0;
    };
    const released = summary.cases.map(({ releases }) =>
      releases.reduce((mask, each) => mask | parameter(each), 0),
    );
    return released.reduce((common, mask) => common & mask);
  }
}

export interface Dispatch {
  /** None if nothing is known of them. */
  readonly targets: readonly Routine[];
  /** There is no other target. */
  readonly closed: boolean;
  /** The one target is beyond doubt. */
  readonly exact: boolean;
}

const MAIN = globalName("main");

export class Program {
  readonly routines = new Map<string, Routine>();
  /** By unit, in its order. */
  readonly defined: Routine[][] = [];
  readonly internalGlobals = new Set<string>();
  readonly initialValues = new Map<string, number>();
  /** Those of `initialValues` that no unit changes. */
  readonly unwrittenGlobals: Set<string>;
  /** The functions that some `WEAVEC_OWNED_BY` names. */
  readonly releasers = new Set<string>();
  /** Small enough that following more paths and calls costs nothing to speak of. */
  readonly small: boolean;
  readonly startsThreads: boolean;
  /** By `Instruction.dispatch`. The first is for a pointer of which nothing is known. */
  private readonly dispatches: Dispatch[] = [{ targets: [], closed: false, exact: false }];
  private readonly places = new Map<string, Place>();
  private readonly renamings: Map<string, string>[];

  constructor(
    readonly units: readonly OwnershipUnit[],
    readonly options: OwnershipOptions,
  ) {
    this.renamings = this.separateInternalNames();
    for (const [index, unit] of units.entries()) this.addUnit(unit, index);
    this.unwrittenGlobals = new Set(this.initialValues.keys());
    for (const [index, { changedGlobals }] of units.entries()) {
      if (!changedGlobals) this.unwrittenGlobals.clear();
      for (const name of changedGlobals ?? []) this.unwrittenGlobals.delete(this.nameIn(index, name));
    }
    this.startsThreads = ["pthread_create", "thrd_create"].some((name) =>
      this.routines.has(globalName(name)),
    );
    this.small =
      this.defined.flat().reduce((sum, { body }) => sum + (body as Body).instructions.length, 0) <
      LIMITS.smallProgram;
    for (const routine of this.routines.values())
      for (const { declared } of routine.declarations) {
        routine.result ??= declared.result;
        if (declared.result?.family) this.releasers.add(globalName(declared.result.family));
        declared.parameters.forEach(({ promised }, index) => {
          routine.promises[index] ??= promised;
        });
      }
  }

  /** A name changes only if it clashes, so that a function's cache key is the same alone and in a program. */
  private separateInternalNames(): Map<string, string>[] {
    const internal = this.units.map(({ interfaces, internalGlobals }) =>
      [...interfaces.filter((each) => each.internal).map(({ name }) => name), ...internalGlobals].map(
        globalName,
      ),
    );
    const taken = new Set<string>();
    if (this.units.length > 1)
      this.units.forEach(({ functions }, unit) => {
        const own = new Set(internal[unit]);
        for (const { name, content } of functions)
          for (const symbol of [globalName(name), ...content.symbols])
            if (namesGlobal(symbol) && !own.has(symbol)) taken.add(symbol);
      });
    return internal.map((names, unit) => {
      const renaming = new Map(
        names.filter((name) => taken.has(name)).map((name) => [name, nameInUnit(name, unit)]),
      );
      for (const name of names) taken.add(name);
      return renaming;
    });
  }

  get isSmallExecutable(): boolean {
    return this.small && this.routines.get(MAIN)?.body !== undefined;
  }

  nameIn(unit: number, name: string): string {
    return this.renamings[unit].get(name) ?? name;
  }

  place(key: string): Place {
    let place = this.places.get(key);
    if (!place) {
      place = new Place(key);
      this.places.set(key, place);
    }
    return place;
  }

  private routineNamed(name: string): Routine {
    let routine = this.routines.get(name);
    if (!routine) {
      routine = new Routine(name);
      this.routines.set(name, routine);
    }
    return routine;
  }

  private addUnit(unit: OwnershipUnit, index: number): void {
    const interfaces = new Map(unit.interfaces.map((declared) => [declared.name, declared]));
    for (const name of unit.internalGlobals) this.internalGlobals.add(this.nameIn(index, globalName(name)));
    for (const [name, value] of unit.initialValues) this.initialValues.set(this.nameIn(index, name), value);
    const defined = unit.functions.map((stored) => {
      const declared = interfaces.get(stored.name) as FunctionInterface;
      interfaces.delete(stored.name);
      const first = this.routineNamed(this.nameIn(index, globalName(stored.name)));
      const differs =
        first.body !== undefined && `${first.body.stored.content.code}` !== `${stored.content.code}`;
      const replaced =
        this.options.scope === "program" ? declared.diverted : declared.replaceable || declared.diverted;
      first.ambiguous ||= differs || replaced === true;
      const routine = first.body ? this.routineNamed(nameInUnit(first.name, index)) : first;
      routine.declarations.unshift({ unit: index, declared });
      const { instructions, blocks, returnsTwice, irregular, outline } = decode(stored.content);
      const calls = instructions.filter(({ op }) => op === Opcode.Call);
      routine.body = { instructions, blocks, returnsTwice, irregular, outline, stored, calls };
      this.resolve(routine.body, index, routine.name);
      return routine;
    });
    this.defined.push(defined);
    for (const declared of interfaces.values()) {
      const routine = this.routineNamed(this.nameIn(index, globalName(declared.name)));
      routine.declarations.push({ unit: index, declared });
      if (declared.library !== undefined)
        routine.contract ??= findContract(declared.name, declared.library ?? undefined);
    }
  }

  resolve({ instructions }: Code, unit: number, owner: string): void {
    const places = new Map<string, Place>();
    for (const instruction of instructions) {
      const { op, symbol } = instruction;
      if (op === Opcode.Global || op === Opcode.Function) instruction.symbol = this.nameIn(unit, symbol);
      else if (symbol !== "") {
        instruction.place = places.get(symbol);
        if (instruction.place) continue;
        const name = nameInKey(symbol);
        const unique = namesLocal(name) ? name + owner : this.nameIn(unit, name);
        instruction.place = this.place(unique + symbol.slice(name.length));
        places.set(symbol, instruction.place);
      }
    }
  }

  routine(name: string): Routine {
    return this.routines.get(name) as Routine;
  }

  setDispatch(pointer: Instruction, dispatch: Dispatch): void {
    pointer.dispatch = this.dispatches.push(dispatch) - 1;
  }

  /** What a function pointer may hold. */
  dispatchOf(pointer: Instruction): Dispatch {
    if (pointer.dispatch === 0 && pointer.op === Opcode.Function)
      this.setDispatch(pointer, { targets: [this.routine(pointer.symbol)], closed: true, exact: true });
    return this.dispatches[pointer.dispatch];
  }

  /** What the instruction may call: nothing, unless it is a call. */
  callees({ op, a }: Instruction): Dispatch {
    return op === Opcode.Call ? this.dispatchOf(a as Instruction) : this.dispatches[0];
  }

  contractOf(call: Instruction): Contract | undefined {
    return this.callees(call).targets[0]?.contract;
  }
}

/** The function, or the field or variable that holds it, as the call names it. */
export function calleeName({ a }: Instruction): string {
  return placeText(a?.op === Opcode.Function ? a.symbol : (a?.place?.name ?? ""));
}

/** The callee's contract, unless a call through a cast passes it too little. */
export function contractAt(call: Instruction, { contract }: Routine): Contract | undefined {
  return contract && call.args.length >= contract.parameters.length ? contract : undefined;
}
