// Turns one function's checks into rewrites. No expression of the user's is ever evaluated twice: a check
// shares the one evaluation, or reads a copy that was saved when it happened.

import type { Ast } from "../clang/ast";
import type { Field, Variable } from "../clang/declarations";
import { Kind, NO_NODE, type NodeId } from "../clang/nodes";
import {
  type Built,
  build,
  type FunctionRewrites,
  INTEGER_TEMPORARY,
  POINTER_TEMPORARY,
} from "../clang/rewrites";
import type { IrFunction } from "../ir/model";
import type { CheckTerm } from "../prover/domains/terms";
import { entryOf } from "../support/collections";

const NO_STEPS: readonly Built[] = [];

/** What happens around one node. */
class Steps {
  /** For a call: once its arguments are evaluated. */
  before = NO_STEPS;
  after = NO_STEPS;
  saves = NO_STEPS;
  /** The pointer that the place is reached through. It is evaluated first, so its value can be shared. */
  pointer: NodeId = NO_NODE;
  /** The copy runs first after the node, and its place then stands for the node. */
  moved: { readonly copy: Built; readonly place: Built } | undefined = undefined;
  /** For a call that is replaced: the variable in which `before` leaves its result. */
  result: Built | undefined = undefined;

  /** A list that is pushed onto would reserve room for sixteen more. */
  add(when: "before" | "after" | "saves", step: Built): void {
    this[when] = this[when].concat([step]);
  }

  get isEmpty(): boolean {
    return this.before.length + this.after.length + this.saves.length === 0 && !this.moved && !this.result;
  }
}

/** Where a term is evaluated, and how it names its site. */
export interface Placement {
  readonly at: NodeId;
  readonly beforeCall: boolean;
  readonly site: readonly Built[];
}

const WITHOUT_EFFECTS = new Set([
  Kind.Integer,
  Kind.Text,
  Kind.Name,
  Kind.Decay,
  Kind.AddressOf,
  Kind.Cast,
  Kind.Unary,
  Kind.Binary,
  Kind.Conditional,
  Kind.Opaque,
  Kind.Zero,
]);

const STEPS_TO_PLACE = new Set([Kind.Subscript, Kind.Member, Kind.Deref, Kind.Decay]);

/** A constant argument stays where it is, since builtins and format folding need to see it. */
function isConstantExpression(ast: Ast, node: NodeId): boolean {
  if (!WITHOUT_EFFECTS.has(ast.kind(node))) return false;
  for (let child = ast.child(node, 0); child <= ast.lastChild(node); child++)
    if (!isConstantExpression(ast, child)) return false;
  return true;
}

/** Whether `pointer` is a loaded pointer, and the first thing that the place evaluates. */
function leadsTo(ast: Ast, pointer: NodeId, place: NodeId): boolean {
  let node = place;
  while (STEPS_TO_PLACE.has(ast.kind(node))) node = ast.child(node, 0);
  return node === pointer && ast.kind(node) === Kind.Load && ast.type(node).shape === "pointer";
}

export class FunctionPlan {
  private readonly steps = new Map<NodeId, Steps>();
  private readonly temporaries: number[] = [];
  private readonly saved = new Map<string, Built>();
  /** The place that shares each pointer's value. Only one can. */
  private readonly sharers = new Map<NodeId, NodeId>();
  private readonly shared = new Map<CheckTerm, Built>();
  /** What goes at the start of each block. */
  private readonly prologues = new Map<NodeId, Built[]>();
  private readonly bodyNode: NodeId;

  constructor(
    private readonly ast: Ast,
    private readonly body: IrFunction,
  ) {
    this.bodyNode = ast.lastChild(body.declaration.body);
  }

  private stepsAt(node: NodeId): Steps {
    return entryOf(this.steps, node, () => new Steps());
  }

  private prologue(block: NodeId): Built[] {
    return entryOf(this.prologues, block, () => []);
  }

  newTemporary(type: number, block = this.bodyNode): Built {
    const index = this.temporaries.push(type) - 1;
    this.prologue(block).push(build.declare(index));
    return build.temporary(index);
  }

  add({ at, beforeCall }: Placement, step: Built): void {
    this.stepsAt(at).add(beforeCall ? "before" : "after", step);
  }

  /** Gives a compound literal a variable in `block` to live in. Clang marks a variable's scope, but not a literal's. */
  house(literal: NodeId, block: NodeId): void {
    const place = this.newTemporary(literal, block);
    const copy = build.call(
      "__builtin_memcpy",
      build.addressOf(place),
      build.addressOf(build.node(literal)),
      build.sizeOf(literal),
    );
    this.stepsAt(literal).moved = { copy, place };
  }

  /** Must come before any term that uses the call's value. Returns the variable to leave the result in. */
  replaceCall(call: NodeId): Built {
    const steps = this.stepsAt(call);
    steps.result = this.newTemporary(
      this.ast.type(call).shape === "pointer" ? POINTER_TEMPORARY : INTEGER_TEMPORARY,
    );
    return steps.result;
  }

  private share(term: CheckTerm & { kind: "shared" }, position: Placement): Built {
    // Code that runs elsewhere cannot see our variables.
    if (this.body.foreign) return this.term(term.term, position);
    return entryOf(this.shared, term, () => {
      const temporary = this.newTemporary(term.type === "pointer" ? POINTER_TEMPORARY : INTEGER_TEMPORARY);
      this.add(position, build.assign(temporary, this.term(term.term, position)));
      return temporary;
    });
  }

  private original(substitutes: ReadonlyMap<number, CheckTerm> | undefined, position: Placement): Built {
    const { ast } = this;
    if (!substitutes) return build.node(position.at);
    const operands = Array.from({ length: ast.childCount(position.at) - 1 }, (_, index) => {
      const [node, substitute] = [ast.child(position.at, index + 1), substitutes.get(index)];
      return substitute ? build.castLike(node, this.term(substitute, position)) : build.node(node);
    });
    return build.callThrough(build.node(ast.child(position.at, 0)), ...operands);
  }

  private current(kind: "value" | "address", node: NodeId): Built {
    const steps = this.steps.get(node);
    const self = steps?.result
      ? build.castLike(node, steps.result)
      : (steps?.moved?.place ?? build.node(node));
    return kind === "address" ? build.addressOf(self) : self;
  }

  /** Saves the value once the node is evaluated or, without one, when the function starts. */
  private save(key: string, pointer: boolean, node: NodeId | undefined, value: Built): Built {
    return entryOf(this.saved, key, () => {
      const temporary = this.newTemporary(pointer ? POINTER_TEMPORARY : INTEGER_TEMPORARY);
      const step = build.assign(temporary, value);
      if (node === undefined) this.prologue(this.bodyNode).push(step);
      else this.stepsAt(node).add("saves", step);
      return temporary;
    });
  }

  private ofNode(kind: "value" | "address", node: NodeId, { at, beforeCall }: Placement): Built {
    const shared =
      node === at
        ? !beforeCall
        : this.ast.parent(node) === at && (beforeCall || this.stepsAt(at).before.length > 0);
    const value = this.current(kind, node);
    if (shared) return value;
    // A saved copy would add a slot to an unoptimised frame for each subscript.
    if (
      kind === "value" &&
      !beforeCall &&
      (this.sharers.get(node) ?? at) === at &&
      leadsTo(this.ast, node, at)
    ) {
      this.sharers.set(node, at);
      this.stepsAt(at).pointer = node;
      return value;
    }
    const pointer = kind === "address" || this.ast.type(node).shape === "pointer";
    return this.save(`${kind} ${node}`, pointer, node, value);
  }

  private sibling(node: NodeId, field: Field): Built {
    const distance = (field.bitOffset - this.ast.declaration<Field>(node).bitOffset) / 8;
    const address = build.call("__weavec_offset", this.current("address", node), build.integer(distance));
    const value = build.call(
      "__weavec_field",
      address,
      build.integer(field.type.size),
      build.integer(Number(field.type.signed)),
    );
    return this.save(`field ${field.id} ${node}`, false, node, value);
  }

  private onEntry(variable: Variable): Built {
    return this.save(
      `entry ${variable.id}`,
      variable.type.shape === "pointer",
      undefined,
      build.variable(variable),
    );
  }

  term(term: CheckTerm, position: Placement): Built {
    switch (term.kind) {
      case "integer":
        return build.integer(term.value);
      case "value":
      case "address":
        return this.ofNode(term.kind, term.node, position);
      case "length":
        return build.elementCount(term.node);
      case "size":
        return build.sizeOf(term.node);
      case "sibling":
        return this.sibling(term.node, term.field);
      case "entry":
        return this.onEntry(term.variable);
      case "storage":
        return build.addressOf(build.variable(term.variable));
      case "function":
        return build.variable(term.declaration);
      case "choice":
        return build.conditional(
          this.term(term.test, position),
          this.term(term.yes, position),
          this.term(term.no, position),
        );
      case "text":
        return build.text(term.text);
      case "shared":
        return this.share(term, position);
      case "original":
        return this.original(term.substitutes, position);
      default:
        return build.call(
          term.helper.startsWith("__builtin_") ? term.helper : `__weavec_${term.helper}`,
          ...term.operands.map((operand) => this.term(operand, position)),
          ...(term.located ? position.site : []),
          ...(term.trailing ?? []).map((operand) => this.term(operand, position)),
        );
    }
  }

  private replacement(node: NodeId, { before, after, saves, pointer, moved, result }: Steps): Built {
    const { ast } = this;
    const steps: Built[] = pointer === NO_NODE ? [] : [build.bind(pointer)];
    if (before.length > 0) {
      for (let argument = ast.child(node, 0); argument <= ast.lastChild(node); argument++)
        if (!isConstantExpression(ast, argument)) steps.push(build.bind(argument));
      steps.push(...before);
    }
    // Nothing can be bound to a call that has no value.
    if (!result && ast.type(node).shape === "void")
      return build.sequence([...steps, build.node(node), ...after]);
    if (result) steps.push(...after, ...saves);
    else if (after.length + saves.length > 0 || moved)
      steps.push(build.bind(node), ...(moved ? [moved.copy] : []), ...after, ...saves);
    return build.sequence([...steps, this.current("value", node)]);
  }

  finish(): FunctionRewrites {
    const { steps, prologues, temporaries } = this;
    const nodes = [...prologues.keys()];
    for (const [node, { isEmpty }] of steps) if (!isEmpty) nodes.push(node);
    const replacementOf = (node: NodeId): Built =>
      prologues.has(node) ? build.prepend(this.prologue(node)) : this.replacement(node, this.stepsAt(node));
    return { function: this.body.declaration, temporaries, nodes, replacementOf };
  }
}
