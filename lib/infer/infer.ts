// Everything that is known about a unit before the prover looks at any one function.

import type { Declaration } from "../clang/declarations";
import type { IrFunction, IrUnit } from "../ir/model";
import { Allocators } from "./allocators";
import { buildCallGraph, type CallGraph } from "./call-graph";
import { DeclaredKinds } from "./declared-kinds";
import { Effects } from "./effects";
import { Invariants } from "./fields/invariants";
import { Slots } from "./fields/slots";
import { Origins, privateStatics } from "./origins";
import { Requirements } from "./requirements";
import { Statics } from "./statics";

export interface Inference {
  readonly unit: IrUnit;
  readonly graph: CallGraph;
  readonly kinds: DeclaredKinds;
  readonly origins: ReadonlyMap<IrFunction, Origins>;
  readonly privateStatics: ReadonlySet<Declaration>;
  readonly statics: Statics;
  readonly effects: Effects;
  readonly allocators: Allocators;
  readonly slots: Slots;
  readonly requirements: Requirements;
  readonly invariants: Invariants;
  /** The unit starts a thread or installs a signal handler, so shared memory can change between two loads. */
  readonly concurrent: boolean;
}

export function inferUnit(unit: IrUnit): Inference {
  const graph = buildCallGraph(unit);
  const kinds = new DeclaredKinds(unit.ast.declarations);
  const origins = new Map(unit.functions.map((body) => [body, new Origins(unit.ast, body)]));
  const hidden = privateStatics(unit, origins.values());
  const effects = new Effects(unit, graph);
  const allocators = new Allocators(unit, graph, kinds, effects, origins);
  return {
    unit,
    graph,
    kinds,
    origins,
    privateStatics: hidden,
    statics: new Statics(unit),
    effects,
    allocators,
    slots: new Slots(unit, allocators),
    requirements: new Requirements(unit, graph, effects, origins, hidden),
    invariants: new Invariants(unit, allocators),
    concurrent: unit.ast.declarations.some(
      (each) =>
        each.kind === "function" &&
        unit.contractOf(each)?.parameters.some(({ callback }) => callback?.when === "entry"),
    ),
  };
}
