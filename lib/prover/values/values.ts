// What one walk over one function knows of its values. All of it is undone with the facts that it rests on.

import type { Ast } from "../../clang/ast";
import { Flag, NO_NODE, type NodeId } from "../../clang/nodes";
import type { Value } from "../../ir/model";
import { Op } from "../../ir/model";
import type { Facts } from "../domains/facts";
import type { Linear } from "../domains/linear";
import type { Pointer } from "../domains/pointers";
import type { Subject } from "../subject";
import type { ArgumentFacts } from "./arguments";
import { Memory } from "./memory";
import { StringFacts } from "./string-facts";

/** The rules that work a value out from its operands. */
export interface Semantics {
  integer(values: Values, value: Value): Linear;
  pointer(values: Values, value: Value): Pointer;
}

export class Values {
  readonly ast: Ast;
  readonly memory: Memory = new Memory(this);
  readonly strings: StringFacts = new StringFacts(this, this.memory);
  /** Pointers at some offset that a test or a check found not to be null. */
  readonly nonnull = new Map<Value, boolean | undefined>();
  private readonly integers: (Linear | undefined)[];
  private readonly pointers: (Pointer | undefined)[];
  private readonly results = new Map<string, Linear | undefined>();

  constructor(
    readonly subject: Subject,
    readonly facts: Facts,
    private readonly semantics: Semantics,

    private readonly given: readonly ArgumentFacts[] | undefined,
  ) {
    this.ast = subject.inference.unit.ast;
    this.integers = new Array(subject.body.valueCount).fill(undefined);
    this.pointers = new Array(subject.body.valueCount).fill(undefined);
  }

  integer(value: Value): Linear {
    this.integers[value.id] ??= this.semantics.integer(this, value);
    return this.integers[value.id] as Linear;
  }

  pointer(value: Value): Pointer {
    this.pointers[value.id] ??= this.semantics.pointer(this, value);
    return this.pointers[value.id] as Pointer;
  }

  /** What every caller passes, if the value is a parameter. */
  givenFor({ op, constant }: Value): ArgumentFacts | undefined {
    return op === Op.Parameter ? this.given?.[Number(constant)] : undefined;
  }

  evaluatedPointer(value: Value): Pointer | undefined {
    return this.pointers[value.id];
  }

  /** A phi gets its value from the edges into its block. */
  define(phi: Value, value: Linear | Pointer): void {
    if ("base" in value) this.pointers[phi.id] = value;
    else this.integers[phi.id] = value;
  }

  /** The same operation on the same operands gives the same atom. */
  numbered(key: string, create: () => Linear): Linear {
    let form = this.results.get(key);
    if (!form) {
      form = create();
      this.facts.remember(this.results, key, form);
    }
    return form;
  }

  epochOf(memory: Value): Value {
    return this.subject.epochs[memory.id] ?? memory;
  }

  /** Whether the node's value can be saved for later. OpenMP regions and blocks cannot see our variables. */
  canSave(node: NodeId): boolean {
    const { ast, subject } = this;
    return node !== NO_NODE && ast.isExpression(node) && !ast.has(node, Flag.Pinned) && !subject.body.foreign;
  }
}
