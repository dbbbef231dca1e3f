// The expressions that the addon can build through Sema, and their encoding.
import type { Declaration, FunctionDeclaration } from "./declarations";
import type { NodeId } from "./nodes";

/** As in native/addon/rewriter.cpp. */
const enum Code {
  Node,
  Bind,
  Sequence,
  Integer,
  Text,
  Function,
  Call,
  AddressOf,
  Variable,
  Temporary,
  Assign,
  ElementCount,
  SizeOf,
  CastLike,
  Conditional,
  Prepend,
  Declare,
  Position,
}

/** An expression in prefix form. Strings are interned when it is encoded. */
export type Built = readonly (number | string)[];

/** Flat, because a large function holds a hundred thousand of these at once. */
function joined(head: Built, ...operands: Built[]): Built {
  return head.concat(...operands);
}

export const build = {
  /** What stands at the node now. Unless the node is bound, this moves it: use it once. */
  node: (node: NodeId): Built => [Code.Node, node],
  /** Only as a step of a sequence: evaluates the node, whose later uses share the value or the place. */
  bind: (node: NodeId): Built => [Code.Bind, node],
  /** Runs the steps in order and has the last one's value, or is its place. */
  sequence: (steps: readonly Built[]): Built => joined([Code.Sequence, steps.length], ...steps),
  /** An `unsigned long long`. */
  integer: (value: number | bigint): Built =>
    typeof value === "number"
      ? build.words(Math.floor(value / 2 ** 32), value)
      : build.words(Number(BigInt.asIntN(32, value >> 32n)), Number(BigInt.asIntN(32, value))),
  words: (high: number, low: number): Built => [Code.Integer, low | 0, high | 0],
  /** An integer whose high word is a line, which changes when the function moves. */
  position: (line: number, low: number): Built => [Code.Position, low | 0, line],
  text: (text: string): Built => [Code.Text, text],
  /** Of a function of the prelude or the unit, or a builtin. Arguments are cast to the parameters' types. */
  call: (name: string, ...args: Built[]): Built =>
    joined([Code.Call, Code.Function, name, args.length], ...args),
  /** Arguments are converted as in any call. */
  callThrough: (callee: Built, ...args: Built[]): Built =>
    joined([Code.Call], callee, [args.length], ...args),
  addressOf: (place: Built): Built => joined([Code.AddressOf], place),
  variable: (declaration: Declaration): Built => [Code.Variable, declaration.id],
  temporary: (index: number): Built => [Code.Temporary, index],
  assign: (place: Built, value: Built): Built => joined([Code.Assign], place, value),
  /** The length of the variable-length array at the node. */
  elementCount: (node: NodeId): Built => [Code.ElementCount, node],
  /** The size of the type of the node, or of the variable that it declares. */
  sizeOf: (node: NodeId): Built => [Code.SizeOf, node],
  castLike: (node: NodeId, value: Built): Built => joined([Code.CastLike, node], value),
  conditional: (test: Built, yes: Built, no: Built): Built => joined([Code.Conditional], test, yes, no),
  /** As the whole rewrite of a block: puts the steps before its statements. */
  prepend: (steps: readonly Built[]): Built => joined([Code.Prepend, steps.length], ...steps),
  /** Only as a step of `prepend`. */
  declare: (temporary: number): Built => [Code.Declare, temporary],
};

/** A temporary has one of these types, or that of a node. */
export const INTEGER_TEMPORARY = -1;
export const POINTER_TEMPORARY = -2;

export interface FunctionRewrites {
  readonly function: FunctionDeclaration;
  readonly temporaries: readonly number[];
  readonly nodes: readonly NodeId[];
  /** What takes the place of one of `nodes`. */
  replacementOf(node: NodeId): Built;
}

export interface EncodedRewrites {
  readonly code: Int32Array;
  readonly texts: readonly string[];
}

/** What a function's numbers have become since an earlier compile. */
export interface Move {
  node(node: NodeId): NodeId;
  line(line: number): number;
  readonly declarations: ReadonlyMap<number, number>;
}

/** What `RewriteEncoder.add` wrote for one function, after the move. None if it names a declaration that has no id now. */
export function relocated(
  { code, texts }: EncodedRewrites,
  start: number,
  end: number,
  move: Move,
): Built | undefined {
  const moved: (number | string | undefined)[] = [];
  let at = start;
  const number = (): number => moved[moved.push(code[at++]) - 1] as number;
  const node = (): unknown => moved.push(move.node(code[at++]));
  const declaration = (): unknown => moved.push(move.declarations.get(code[at++]));
  const repeat = (count: number, step: () => unknown): void => {
    for (let left = count; left > 0; left--) step();
  };
  const expression = (): unknown => {
    const kind: Code = number();
    switch (kind) {
      case Code.Node:
      case Code.Bind:
      case Code.ElementCount:
      case Code.SizeOf:
        return node();
      case Code.Sequence:
      case Code.Prepend:
        return repeat(number(), expression);
      case Code.Integer:
        return repeat(2, number);
      case Code.Position:
        return moved.push(code[at++], move.line(code[at++]));
      case Code.Text:
      case Code.Function:
        return moved.push(texts[code[at++]]);
      case Code.Call:
        expression();
        return repeat(number(), expression);
      case Code.AddressOf:
        return expression();
      case Code.Variable:
        return declaration();
      case Code.Temporary:
      case Code.Declare:
        return number();
      case Code.Assign:
        return repeat(2, expression);
      case Code.CastLike:
        node();
        return expression();
      case Code.Conditional:
        return repeat(3, expression);
      default:
        throw new Error(`a rewrite has the unknown code ${kind satisfies never}`);
    }
  };
  if (start === end) return [];
  declaration();
  repeat(number(), () => (code[at] < 0 ? number() : node()));
  repeat(number(), () => {
    node();
    expression();
  });
  return moved.includes(undefined) ? undefined : (moved as Built);
}

export class RewriteEncoder {
  private code = new Int32Array(1024);
  length = 0;
  private readonly texts = new Map<string, number>();

  write(built: Built): void {
    const { texts } = this;
    if (this.length + built.length > this.code.length) {
      const larger = new Int32Array(2 * (this.length + built.length));
      larger.set(this.code);
      this.code = larger;
    }
    for (let index = 0; index < built.length; index++) {
      const part = built[index];
      this.code[this.length++] =
        typeof part === "number" ? part : (texts.get(part) ?? texts.set(part, texts.size).size - 1);
    }
  }

  add({ function: owner, temporaries, nodes, replacementOf }: FunctionRewrites): void {
    if (nodes.length === 0) return;
    this.write(joined([owner.id, temporaries.length], temporaries, [nodes.length]));
    // Children have higher numbers, and must be finished before their parents take hold of them.
    for (const node of Int32Array.from(nodes).sort().reverse()) {
      this.write([node]);
      this.write(replacementOf(node));
    }
  }

  finish(): EncodedRewrites {
    return { code: this.code.slice(0, this.length), texts: [...this.texts.keys()] };
  }
}
