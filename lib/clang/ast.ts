import { type Declaration, type FunctionDeclaration, linkTables, type Type } from "./declarations";
import { type Flag, Kind, type NodeId, type Operator } from "./nodes";

/** A parsed unit as the addon hands it over. Its methods work only during `analyse`. */
export interface ExportedUnit {
  readonly nodes: Int32Array;
  readonly integers: BigInt64Array;
  readonly tables: string;
  readonly files: readonly string[];
  readonly mappedFiles: readonly string[];
  readonly mappedSource: string;
  readonly pointerBits: number;
  readonly flexibleArrayLevel: number;
  readonly writableStrings: boolean;
  text(node: NodeId): string;
  writtenType(node: NodeId): string;
  literal(node: NodeId): string;
  macro(name: string): string | undefined;
  /** Prints a diagnostic at a node or, if that is -1, at a declaration. */
  report(level: "error" | "warning" | "note", message: string, node: NodeId, declaration: number): void;
}

interface Numbering {
  type(type: Type): number;
  ref(node: NodeId): number;
  file(file: number): number;
}

const STRIDE = 8;
const NO_LINE = -(2 ** 31);

/** Typed access to the flat AST. A node's children are consecutive and come after it. */
export class Ast {
  readonly types: readonly Type[];
  readonly declarations: readonly Declaration[];
  /** As Clang saw them. */
  readonly files: readonly string[];
  /** After -ffile-prefix-map: the names that may reach an object. */
  readonly mappedFiles: readonly string[];
  readonly pointerBits: number;
  /** The value of -fstrict-flex-arrays. */
  readonly flexibleArrayLevel: number;
  /** Under -fwritable-strings a literal is a static array like any other. */
  readonly writableStrings: boolean;
  private readonly nodes: Int32Array;
  private readonly parents: Int32Array;
  /** One may be a table of a megabyte that thousands of subscripts read. */
  private readonly literals = new Map<NodeId, string>();

  private callHolders: Uint8Array | undefined;

  constructor(private readonly unit: ExportedUnit) {
    ({ types: this.types, declarations: this.declarations } = linkTables(unit.tables));
    this.files = unit.files;
    this.mappedFiles = unit.mappedFiles;
    this.pointerBits = unit.pointerBits;
    this.flexibleArrayLevel = unit.flexibleArrayLevel;
    this.writableStrings = unit.writableStrings;
    this.nodes = unit.nodes;
    this.parents = new Int32Array(this.nodeCount).fill(-1);
    for (let node = 0; node < this.parents.length; node++) {
      const first = this.child(node, 0);
      for (let child = first + this.childCount(node) - 1; child >= first; child--) this.parents[child] = node;
    }
  }

  get nodeCount(): number {
    return this.nodes.length / STRIDE;
  }
  kind(node: NodeId): Kind {
    return this.nodes[node * STRIDE] & 0xff;
  }
  operator(node: NodeId): Operator {
    return (this.nodes[node * STRIDE] >> 8) & 0xff;
  }
  has(node: NodeId, flag: Flag): boolean {
    return ((this.nodes[node * STRIDE] >> 16) & flag) !== 0;
  }
  isExpression(node: NodeId): boolean {
    return this.nodes[node * STRIDE + 1] >= 0;
  }
  type(node: NodeId): Type {
    return this.types[this.nodes[node * STRIDE + 1]];
  }
  ref(node: NodeId): number {
    return this.nodes[node * STRIDE + 2];
  }
  declaration<Wanted extends Declaration = Declaration>(node: NodeId): Wanted {
    return this.declarations[this.ref(node)] as Wanted;
  }
  /** The low 64 bits, as a signed number. */
  integer(node: NodeId, index = 0): bigint {
    return this.unit.integers[this.ref(node) + index];
  }
  child(node: NodeId, index: number): NodeId {
    return this.nodes[node * STRIDE + 3] + index;
  }
  childCount(node: NodeId): number {
    return this.nodes[node * STRIDE + 4];
  }
  lastChild(node: NodeId): NodeId {
    return this.child(node, this.childCount(node) - 1);
  }
  parent(node: NodeId): NodeId {
    return this.parents[node];
  }
  file(node: NodeId): number {
    return this.nodes[node * STRIDE + 5];
  }
  line(node: NodeId): number {
    return this.nodes[node * STRIDE + 6];
  }
  column(node: NodeId): number {
    return this.nodes[node * STRIDE + 7];
  }

  /** The operand under any casts. */
  withoutCasts(node: NodeId): NodeId {
    return this.kind(node) === Kind.Cast ? this.withoutCasts(this.lastChild(node)) : node;
  }

  /** The function that a call names, unless it goes through a pointer. */
  namedCallee(call: NodeId): FunctionDeclaration | undefined {
    const callee = this.child(call, 0);
    const name = this.child(callee, 0);
    return this.kind(callee) === Kind.AddressOf && this.kind(name) === Kind.Name
      ? this.declaration<FunctionDeclaration>(name)
      : undefined;
  }

  /** Whether a function is named only to be called. */
  isCallee(name: NodeId): boolean {
    const call = this.parent(this.parent(name));
    return call >= 0 && this.kind(call) === Kind.Call && this.child(call, 0) === this.parent(name);
  }

  /** Whether the expression holds a call or a statement, and so may not come to its end. */
  mayDiverge(expression: NodeId): boolean {
    if (!this.callHolders) {
      this.callHolders = new Uint8Array(this.nodeCount);
      for (let node = this.nodeCount - 1; node >= 0; node--) {
        if (this.kind(node) === Kind.Call || this.kind(node) === Kind.StatementValue)
          this.callHolders[node] = 1;
        if (this.callHolders[node] && this.parent(node) >= 0) this.callHolders[this.parent(node)] = 1;
      }
    }
    return this.callHolders[expression] === 1;
  }

  /** Whether it is a label that an `asm goto` lists. */
  isAssemblyTarget(node: NodeId): boolean {
    return this.kind(node) === Kind.LabelAddress && this.kind(this.parent(node)) === Kind.Asm;
  }

  /** The tree of a function body or an initialiser is the nodes from its root up to this one. */
  treeEnd(root: NodeId): NodeId {
    let end = root + 1;
    for (let node = root; node < end; node++) end = Math.max(end, this.child(node, this.childCount(node)));
    return end;
  }

  /** The tree's words, with nodes and lines counted from its root, and other numbers as the caller gives them. */
  relativeTree(root: NodeId, numbering: Numbering): Int32Array {
    const words = this.nodes.slice(root * STRIDE, this.treeEnd(root) * STRIDE);
    const firstLine = this.line(root);
    for (let node = root, at = 0; at < words.length; node++, at += STRIDE) {
      if (words[at + 1] >= 0) words[at + 1] = numbering.type(this.types[words[at + 1]]);
      words[at + 2] = numbering.ref(node);
      words[at + 3] = words[at + 4] > 0 ? words[at + 3] - root : 0;
      words[at + 5] = numbering.file(words[at + 5]);
      words[at + 6] = words[at + 6] === 0 ? NO_LINE : words[at + 6] - firstLine;
    }
    return words;
  }

  /** The source text, cut at 240 bytes. Slow: for messages. */
  text(node: NodeId): string {
    // The addon would read outside its tables.
    if (!(node >= 0 && node < this.nodeCount)) throw new Error(`node ${node} has no text`);
    return this.unit.text(node).replace(/\s+/g, " ");
  }
  /** The type as the source spells it: `wchar_t *`, not `int *`. */
  writtenType(node: NodeId): string {
    return this.unit.writtenType(node) || this.type(node).name;
  }
  /** A string literal's code units, without the terminator. */
  literal(node: NodeId): string {
    if (this.kind(node) !== Kind.Text) throw new Error(`node ${node} is not a string literal`);
    const known = this.literals.get(node) ?? this.unit.literal(node);
    this.literals.set(node, known);
    return known;
  }
  /** The text of a macro's body at the end of the unit. */
  macro(name: string): string | undefined {
    return this.unit.macro(name);
  }
}
