// All that a function's proof, its checks and its rewrites depend on, but for the options. Whatever the prover or the
// planner learns of the rest of the unit must be asked here too, or an edit elsewhere would leave a stale proof.
import type { Declaration } from "../../clang/declarations";
import type { Inference } from "../../infer/infer";
import { type IrFunction, Op, Site, Value } from "../../ir/model";
import { addressesTaken } from "../../prover/library/indirect";
import { streamUseOf } from "../../prover/library/standard-streams";
import type { ProofTask } from "../../prover/prover";
import { digestOf, Mentions, SyntaxDigests } from "./syntax-digests";

export interface ProofKey {
  readonly digest: string;
  /** The ids of the declarations that it covers, in an order that equal keys share. */
  readonly declarations: readonly number[];
}

/** A part that is added to `Inference` does not compile until it is in the key, and then in this list. */
type Covered = "unit" | "graph" | "kinds" | "origins" | "privateStatics" | "statics" | "effects";
type AlsoCovered = "allocators" | "slots" | "requirements" | "invariants" | "concurrent";
type KeyedInference = keyof Inference extends Covered | AlsoCovered ? Inference : never;

function withoutLinks(name: string, part: unknown): unknown {
  if (typeof part === "bigint") return `${part}n`;
  // Only a fault's notes name the witness, and a function with a finding is always proved again.
  if (name === "witness" || part instanceof Site) return undefined;
  if (typeof part !== "object") return part;
  if (part instanceof Value) return `${part.id} ${part.op} ${part.constant} ${part.contract?.name}`;
  return part instanceof Map || part instanceof Set ? [...part] : part;
}

function describe(facts: unknown): string {
  return facts === undefined ? "" : JSON.stringify(facts, withoutLinks);
}

export class ProofKeys {
  private readonly syntax: SyntaxDigests;
  private readonly summaries = new Map<IrFunction, string>();
  private readonly declared = new Map<Declaration, string>();

  constructor(private readonly inference: KeyedInference) {
    this.syntax = new SyntaxDigests(inference.unit.ast);
  }

  keyOf(task: ProofTask): ProofKey {
    const { body, given } = task;
    const { unit, concurrent, requirements } = this.inference;
    const mentions = new Mentions<Declaration>();
    for (const own of [body.declaration, ...body.declaration.parameters]) mentions.numberOf(own);
    const tree = this.syntax.ofTree(body.declaration.body, mentions);
    const facts = [tree, concurrent, describe(given), this.summaryOf(body, task)];
    for (const site of body.sites) {
      const { instruction } = site;
      const covering = requirements.covering(site);
      if (covering) facts.push(`site ${site.id}`, describe(covering));
      if (instruction.op !== Op.Call) continue;
      facts.push(this.ofCall(instruction, task));
      if (!instruction.declaration)
        for (const target of addressesTaken(unit).keys()) facts.push(`target ${mentions.numberOf(target)}`);
    }
    const declarations = mentions.items;
    for (const declaration of declarations) facts.push(this.ofDeclaration(declaration));
    facts.push(this.ofValues(body));
    return { digest: digestOf(facts.join("\n")), declarations: declarations.map(({ id }) => id) };
  }

  /** What a function's own proof and its callers' take from the inference. It holds nothing else of the body. */
  private summaryOf(body: IrFunction, { lists }: ProofTask): string {
    let summary = this.summaries.get(body);
    if (summary === undefined) {
      const { graph, origins, requirements } = this.inference;
      const facts = [
        graph.closed.has(body),
        graph.recursive.has(body),
        requirements.of(body),
        requirements.writesOf(body),
        body.parameters.map((parameter) => origins.get(body)?.accessed.has(parameter)),
        lists.of(body),
        streamUseOf(this.inference, body),
      ];
      summary = digestOf(describe(facts));
      this.summaries.set(body, summary);
    }
    return summary;
  }

  private ofCall(call: Value, task: ProofTask): string {
    const { effects, allocators } = this.inference;
    const callee = call.calledBody;
    const result = `${describe(allocators.allocationOf(call))} ${allocators.argumentReturned(call)?.id}`;
    const behaviour = `${effects.ofCall(call)} ${effects.isSystem(call)} ${allocators.returnsNonnull(call)}`;
    return `${call.contract?.name} ${behaviour} ${result} ${callee && this.summaryOf(callee, task)}`;
  }

  /** Declared kinds follow from the attributes, which the syntax has. */
  private ofDeclaration(declaration: Declaration): string {
    const syntax = this.syntax.ofDeclaration(declaration);
    if (
      declaration.kind === "function" ||
      (declaration.kind === "variable" && declaration.storage !== "static")
    )
      return syntax;
    let known = this.declared.get(declaration);
    if (known === undefined) {
      const { statics, privateStatics, invariants } = this.inference;
      const size = invariants.sizes.get(declaration);
      known = [
        syntax,
        privateStatics.has(declaration),
        statics.constants.get(declaration),
        statics.isSwitch(declaration),
        size && [size.count?.name, size.unit, size.extra, invariants.wrapping.has(declaration)],
      ].join();
      this.declared.set(declaration, known);
    }
    return known;
  }

  private ofValues({ values, valueCount }: IrFunction): string {
    const { slots, invariants } = this.inference;
    const facts = new Float64Array(valueCount);
    const note = (value: Value): void => {
      // What a step from another pointer is assured follows from that one.
      if (value.type.shape !== "pointer" || value.op === Op.Field || value.op === Op.Element) return;
      const bytes = slots.assuredBytes(value);
      facts[value.id] = invariants.unsettled.has(value) ? -1 - bytes : bytes;
    };
    values.forEach(note);
    return digestOf(facts);
  }
}
