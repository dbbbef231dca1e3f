// What a function's source amounts to, wherever in the unit it lies and whatever numbers its parts were given.
import { hash } from "node:crypto";
import type { Ast } from "../../clang/ast";
import { type Declaration, fieldsOf, parameterTypesOf, type Type } from "../../clang/declarations";
import { Kind, type NodeId } from "../../clang/nodes";

export function digestOf(content: string | NodeJS.TypedArray): string {
  return hash("sha1", content, "base64");
}

/** Numbers things in the order in which a function first mentions them. */
export class Mentions<Item> {
  private readonly numbers = new Map<Item, number>();

  numberOf(item: Item): number {
    return this.numbers.get(item) ?? this.numbers.set(item, this.numbers.size).size - 1;
  }

  get items(): Item[] {
    return [...this.numbers.keys()];
  }
}

/** These are positions, or links to other rows. Every other property of a row counts as it is. */
const NOT_CONTENT = new Set([
  ...["id", "file", "line", "column", "header", "body", "initialiser", "prototypes", "mentions"],
  ...["type", "inner", "members", "record", "parameters", "cleanup"],
]);

/** The rows of one kind all have the same properties. */
const propertiesByKind = new Map<string, string[]>();

function ownContent(kind: string, row: Type | Declaration): string {
  let properties = propertiesByKind.get(kind);
  if (!properties) {
    properties = Object.keys(row).filter((name) => !NOT_CONTENT.has(name));
    propertiesByKind.set(kind, properties);
  }
  return JSON.stringify(properties.map((name) => row[name as keyof typeof row]));
}

export class SyntaxDigests {
  private readonly types: (string | undefined)[];
  private readonly outlines: (string | undefined)[];
  private readonly declarations: (string | undefined)[];

  constructor(private readonly ast: Ast) {
    this.types = new Array(ast.types.length).fill(undefined);
    this.outlines = this.types.slice();
    this.declarations = new Array(ast.declarations.length).fill(undefined);
  }

  /** The function's tree, and the types and texts in it. Its declarations are only numbered. */
  ofTree(root: NodeId, declarations: Mentions<Declaration>): string {
    const { ast } = this;
    const [types, files, labels] = [new Mentions<Type>(), new Mentions<number>(), new Mentions<number>()];
    const constants: (string | bigint)[] = [];
    const refOf = (node: NodeId): number => {
      const ref = ast.ref(node);
      switch (ast.kind(node)) {
        case Kind.Declare:
        case Kind.Name:
        case Kind.Member:
        case Kind.List:
          return ref < 0 ? ref : declarations.numberOf(ast.declarations[ref]);
        case Kind.Update:
        case Kind.SizeOf:
          return ref < 0 ? ref : types.numberOf(ast.types[ref]);
        case Kind.Label:
        case Kind.Goto:
        case Kind.Break:
        case Kind.Continue:
        case Kind.LabelAddress:
          return ref < 0 ? ref : labels.numberOf(ref);
        case Kind.Integer:
          return constants.push(ast.integer(node));
        case Kind.Case:
          return constants.push(ast.integer(node), ast.integer(node, 1));
        case Kind.Text:
          return constants.push(JSON.stringify(ast.literal(node)));
        default:
          return ref;
      }
    };
    const words = ast.relativeTree(root, {
      ref: refOf,
      type: (type) => types.numberOf(type),
      file: (file) => files.numberOf(file),
    });
    const paths = JSON.stringify(files.items.map((file) => [ast.files[file], ast.mappedFiles[file]]));
    return `${digestOf(words)} ${types.items.map((type) => this.ofType(type))} ${constants} ${paths}`;
  }

  ofDeclaration(declaration: Declaration): string {
    this.declarations[declaration.id] ??= [
      ownContent(declaration.kind, declaration),
      this.ofType(declaration.type),
      this.linksOf(declaration),
    ].join();
    return this.declarations[declaration.id] as string;
  }

  private linksOf(declaration: Declaration): string {
    if (declaration.kind === "field") return this.ofType(declaration.record);
    if (declaration.kind === "variable")
      return declaration.cleanup ? this.ofDeclaration(declaration.cleanup) : "";
    const parameters = declaration.parameters.map((parameter) => this.ofDeclaration(parameter));
    return digestOf(JSON.stringify([this.ast.files[declaration.header], parameters]));
  }

  /**
   * It leaves out the fields of a record that another's field points to, which is where types form cycles. Code that
   * follows such a pointer has a node of its type.
   */
  private ofType(type: Type): string {
    this.types[type.id] ??= this.describe(type, (part) => this.ofType(part), type.shape === "record");
    return this.types[type.id] as string;
  }

  private outlineOf(type: Type): string {
    this.outlines[type.id] ??= this.describe(type, (part) => this.outlineOf(part), false);
    return this.outlines[type.id] as string;
  }

  private ofFieldType(type: Type): string {
    let element = type;
    while (element.shape === "array") element = element.inner;
    return element.shape === "record" ? this.ofType(type) : this.outlineOf(type);
  }

  private describe(type: Type, ofPart: (part: Type) => string, withFields: boolean): string {
    const parts = type.shape === "function" ? parameterTypesOf(type).map(ofPart) : [];
    if (type.inner.shape !== "void" || type.shape === "pointer") parts.push(ofPart(type.inner));
    for (const field of withFields ? fieldsOf(type) : [])
      parts.push(ownContent(field.kind, field), this.ofFieldType(field.type));
    return digestOf(`${ownContent("type", type)}${parts}`);
  }
}
