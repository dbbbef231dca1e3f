// Pieces of a program. Each holds its C beside what that C does on the oracle's machine.
import { Random } from "../random";
import { advance, type Line, type Machine, type Pointer } from "./oracle";

/** An `int` expression that touches no memory. */
export interface Value {
  c: string;
  of(machine: Machine): number;
}

export interface Statement {
  lines: Line[];
  run(machine: Machine): void;
}

export interface ElementType {
  c: string;
  size: number;
}

/** An array or a pointer that is in scope, with at least one element. `c` is its key in `Machine.pointers`. */
export interface View {
  c: string;
  type: ElementType;
  length: Value;
}

export const BYTE: ElementType = { c: "unsigned char", size: 1 };
export const WORD: ElementType = { c: "unsigned", size: 4 };
export const TYPES = [
  BYTE,
  BYTE,
  { c: "unsigned short", size: 2 },
  WORD,
  WORD,
  { c: "unsigned long", size: 8 },
];

/** These are added to indexes and lengths, and are zero in most correct runs. */
export const ERRORS = ["e0", "e1", "e2"];
/** `n` sizes objects, `x` steers, and `bug` turns on one bad statement. */
export const INPUTS = ["n", "x", "bug", ...ERRORS];
export const PARAMETERS = INPUTS.map((name) => `int ${name}`).join(", ");

export const constant = (value: number): Value => ({ c: `${value}`, of: () => value });
export const variable = (name: string): Value => ({ c: name, of: (m) => m.integers[name] });

const OPERATORS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "<": (a, b) => +(a < b),
  "<=": (a, b) => +(a <= b),
  ">=": (a, b) => +(a >= b),
  "==": (a, b) => +(a === b),
  "!=": (a, b) => +(a !== b),
  "&&": (a, b) => +(a !== 0 && b !== 0),
} satisfies Record<string, (a: number, b: number) => number>;

export function binary(left: Value, operator: keyof typeof OPERATORS, right: Value | number): Value {
  const other = typeof right === "number" ? constant(right) : right;
  const apply = OPERATORS[operator];
  return { c: `(${left.c} ${operator} ${other.c})`, of: (m) => apply(left.of(m), other.of(m)) };
}

export function element(machine: Machine, view: View, index: number): Pointer {
  return advance(machine.pointers[view.c], index * view.type.size);
}

/** One line of C. */
export function simple(text: string, run: (machine: Machine, line: Line) => void = () => {}): Statement {
  const line = { text };
  return { lines: [line], run: (m) => run(m, line) };
}

export function sequence(...parts: Statement[]): Statement {
  return {
    lines: parts.flatMap(({ lines }) => lines),
    run(m) {
      for (const part of parts) part.run(m);
    },
  };
}

/** `head { body } tail`, where `run` says how often the body runs. */
export function braced(head: string, body: Statement, run = body.run, tail = ""): Statement {
  for (const line of body.lines) line.text = `  ${line.text}`;
  return { lines: [{ text: `${head} {`.trim() }, ...body.lines, { text: `} ${tail}`.trim() }], run };
}

export function when(condition: Value, body: Statement): Statement {
  return braced(`if (${condition.c})`, body, (m) => void (condition.of(m) && body.run(m)));
}

export interface Scope {
  views: View[];
  /** Never negative. */
  integers: Value[];
  /** Statements that leave an enclosing block. */
  exits: (() => Statement)[];
  /** `sum` is volatile, so `setjmp` may be used. */
  mayCallSetjmp: boolean;
  /** How much deeper statements may nest. */
  depth: number;
}

export type Shape = (builder: Builder) => Statement;

export class Builder extends Random {
  scope: Scope = { views: [], integers: [], exits: [], mayCallSetjmp: false, depth: 0 };
  /** The unit that is being written, of `units`. */
  unit = 0;
  readonly units: Line[][] = [[], []];
  functions = 0;
  /** The highest value of `bug` that the current entry function tests. */
  bugs = 0;
  private names = 0;

  constructor(
    seed: number,
    private readonly shapes: { flat: Shape[]; nested: Shape[] },
  ) {
    super(seed);
  }

  name(prefix: string): string {
    return `${prefix}_${this.names++}`;
  }

  /** Adds lines at file scope, ahead of the function that is being written. */
  define(text: string | Statement, unit = this.unit): void {
    this.units[unit].push(...(typeof text === "string" ? [{ text }] : text.lines));
  }

  view(): View {
    return this.pick(this.scope.views.slice(this.below(2) ? -1 : 0));
  }

  integer(): Value {
    return this.pick(this.scope.integers);
  }

  /** A condition that holds in one run only. */
  bug(): Value {
    return binary(variable("bug"), "==", ++this.bugs);
  }

  /** The value, or one that an input can make wrong. */
  perturbed(value: Value): Value {
    return this.below(5) < 2 ? binary(value, this.pick(["+", "+", "-"]), variable(this.pick(ERRORS))) : value;
  }

  condition(): Value {
    return this.oneOf(
      () => binary(this.integer(), "&", this.pick([1, 2, 5])),
      () => binary(this.integer(), this.pick(["<", ">=", "!="]), this.below(12)),
      () => ({ c: "(sum & 4)", of: (m) => m.sum & 4 }),
    );
  }

  /** An index that is in bounds. */
  index({ length }: View): Value {
    const bits = this.integer();
    const builtin = (c: string, of: (bits: number) => number) => (): Value =>
      binary({ c, of: (m) => of(bits.of(m)) }, "%", length);
    return this.oneOf(
      () => constant(0),
      () => binary(length, "-", 1),
      () => binary(length, "-", 1),
      () => binary(length, "/", 2),
      () => binary(bits, "%", length),
      () => binary(bits, "&", binary(length, "-", 1)),
      () => binary({ c: "(int)(sum & 255)", of: (m) => m.sum & 255 }, "%", length),
      this.pick([
        builtin(`__builtin_clz(${bits.c} | 1)`, (value) => Math.clz32(value | 1)),
        builtin(`__builtin_popcount(${bits.c})`, (value) => value.toString(2).replaceAll("0", "").length),
        builtin(`(int)__builtin_expect(${bits.c}, 0)`, (value) => value),
      ]),
    );
  }

  within<T>(changes: Partial<Scope>, make: () => T): T {
    const outer = this.scope;
    this.scope = { ...outer, ...changes };
    const made = make();
    this.scope = outer;
    return made;
  }

  flat(): Statement {
    return this.pick(this.shapes.flat)(this);
  }

  /** A few statements, one level deeper, that may also use `views`. */
  block(...views: View[]): Statement {
    const depth = this.scope.depth - 1;
    return this.within({ depth, views: [...this.scope.views, ...views] }, () =>
      sequence(
        ...Array.from({ length: 1 + this.below(depth > 0 ? 3 : 2) }, () =>
          this.below(5) < depth + 1 && depth > 0 ? this.pick(this.shapes.nested)(this) : this.flat(),
        ),
      ),
    );
  }
}
