// Types and declarations. The addon writes them as JSON rows that refer to each other by number.
import type { NodeId } from "./nodes";

export type Shape =
  "void" | "bool" | "integer" | "pointer" | "float" | "array" | "record" | "function" | "other";

/** A canonical type with its qualifiers. `_Atomic T` has the shape of `T`. */
export interface Type {
  readonly id: number;
  readonly shape: Shape;
  /** Without qualifiers. Unnamed structs share one spelling, so compare `members` for identity. */
  readonly name: string;
  /** In bytes; -1 when incomplete or variable. */
  readonly size: number;
  readonly align: number;
  readonly bits: number;
  readonly signed: boolean;
  readonly enumeration: boolean;
  readonly constant: boolean;
  readonly volatile: boolean;
  readonly atomic: boolean;
  readonly addressSpace: boolean;
  readonly holdsPointers: boolean;
  /** The pointee, element or result; otherwise void. */
  readonly inner: Type;
  /** A fixed array's length, or -1. */
  readonly count: number;
  /** A variable-length array's dimension number, or -1. */
  readonly dimension: number;
  readonly union: boolean;
  readonly variadic: boolean;
  readonly prototyped: boolean;
  /** A record's fields, or a prototype's parameter types. Use `fieldsOf` and `parameterTypesOf`. */
  readonly members: readonly (Field | Type)[];
}

/**
 * An attribute from any declaration of the entity, under its own spelling. Parameter positions count from
 * zero. `annotate` gives its text and then, on a function, the parameter names of that declaration. Written
 * types add `_Nonnull`, `_Nullable`, `counted_by` and its relatives, `array`, `static_array` (the length) and
 * `variable_array` (the length's position, and whether it is `static`).
 */
export interface Attribute {
  readonly name: string;
  readonly arguments: readonly (string | number | boolean)[];
  /** On a function: the parameter that carries it, or -1. */
  readonly parameter: number;
  readonly system: boolean;
}

interface Declared {
  readonly id: number;
  readonly name: string;
  readonly type: Type;
  readonly system: boolean;
  readonly inMainFile: boolean;
  readonly file: number;
  readonly line: number;
  readonly column: number;
  readonly attributes: readonly Attribute[];
}

/** Where a declarator's name is or, if it has none, would be. */
export type NamePosition = Pick<Declared, "name" | "file" | "line" | "column">;

export interface Variable extends Declared {
  readonly kind: "variable";
  readonly storage: "parameter" | "local" | "static";
  readonly external: boolean;
  readonly defined: boolean;
  readonly threadLocal: boolean;
  /** The object's bytes if this unit's definition is the one that counts, else -1. */
  readonly size: number;
  readonly cleanup: FunctionDeclaration | undefined;
  /** Of a static variable that holds pointers or addresses, or is a constant integer or a small table. */
  readonly initialiser: NodeId;
  /** What a static variable defined here starts as: a small integer, or 0 for all zeros. Otherwise null. */
  readonly initial: number | null;
}

export interface FunctionDeclaration extends Declared {
  readonly kind: "function";
  readonly external: boolean;
  /** Also when the body is not exported, as for an intrinsic that only computes. */
  readonly defined: boolean;
  /** Weak, or only an inline copy: calls may reach another body. */
  readonly replaceable: boolean;
  /** A shared library exports it. Findings may rest on this body, but no proof: the loader may choose another. */
  readonly interposable: boolean;
  readonly builtin: boolean;
  readonly noreturn: boolean;
  readonly returnsTwice: boolean;
  /** The system header that first declares it (0 for the compiler's own), or -1. */
  readonly header: number;
  readonly parameters: readonly Variable[];
  readonly body: NodeId;
  /** The other declarations of a function whose body is exported, outside system headers. */
  readonly prototypes: readonly (NamePosition & { readonly parameters: readonly NamePosition[] })[];
  /** What a body that is not exported refers to. */
  readonly mentions: readonly Declaration[];
}

export interface Field extends Declared {
  readonly kind: "field";
  readonly record: Type;
  readonly bitOffset: number;
  /** Zero unless it is a bit-field. */
  readonly bitWidth: number;
}

export type Declaration = Variable | FunctionDeclaration | Field;

export function fieldsOf(record: Type): readonly Field[] {
  return record.members as readonly Field[];
}

export function parameterTypesOf(signature: Type): readonly Type[] {
  return signature.members as readonly Type[];
}

export function isInteger(type: Type): boolean {
  return type.shape === "integer" || type.shape === "bool";
}

/** Whether a declaration of the type evaluates a length. */
export function isVariablyModified({ shape, dimension, inner }: Type): boolean {
  const derived = shape === "array" || shape === "pointer" || shape === "function";
  return dimension >= 0 || (derived && isVariablyModified(inner));
}

export function isAggregate(type: Type): boolean {
  return type.shape === "record" || type.shape === "array";
}

export function hasAttribute(declaration: Declaration, name: string): boolean {
  return declaration.attributes.some((attribute) => attribute.name === name && attribute.parameter < 0);
}

/** Whether it carries `annotate("weavec.<name>")`, itself or on the given parameter. */
export function hasAnnotation(declaration: Declaration, name: string, parameter = -1): boolean {
  return declaration.attributes.some(
    (attribute) => attribute.parameter === parameter && attribute.arguments[0] === `weavec.${name}`,
  );
}

/** `no_sanitize("address")`, in any spelling: the function steps outside objects on purpose. */
export function isUnsanitized({ kind, attributes }: Declaration): boolean {
  return (
    kind === "function" &&
    attributes.some(({ name, arguments: sanitizers }) =>
      name === "no_sanitize"
        ? sanitizers.includes("address") || sanitizers.includes("all")
        : /^no_(sanitize_)?address/.test(name),
    )
  );
}

// biome-ignore lint/suspicious/noExplicitAny: a row's numbers are replaced in place by what they refer to
type Row = any;

/** Functions are known by name, but overloads and the versions for several processors share theirs. */
function separateNames(functions: Row[]): void {
  const counts = new Map<string, number>();
  for (const row of functions) {
    if (hasAttribute(row, "overloadable"))
      row.name += `(${parameterTypesOf(row.type)
        .map(({ name }) => name)
        .join(", ")})`;
    counts.set(row.name, (counts.get(row.name) ?? 0) + 1);
  }
  functions
    .filter(({ defined, name }) => defined && counts.get(name) !== 1)
    .forEach((row, index) => {
      row.name += `'${index + 1}`;
    });
}

export function linkTables(json: string): { types: Type[]; declarations: Declaration[] } {
  const types: Row[] = [];
  const declarations: Row[] = [];
  for (const row of JSON.parse(json)) (row.kind ? declarations : types).push(row);
  const declarationAt = (id: number): Row => declarations[id];
  const typeAt = (id: number): Row => types[id];
  for (const type of types) {
    type.inner = types[type.inner];
    type.members = type.members.map(type.shape === "record" ? declarationAt : typeAt);
  }
  for (const row of declarations) {
    row.type = types[row.type];
    if (row.kind === "field") row.record = types[row.record];
    else if (row.kind === "variable") row.cleanup = row.cleanup < 0 ? undefined : declarations[row.cleanup];
    else {
      row.parameters = row.parameters.map(declarationAt);
      row.mentions = row.mentions.map(declarationAt);
    }
  }
  separateNames(declarations.filter(({ kind }) => kind === "function"));
  return { types, declarations };
}

/** The linker makes a table of the variables in a section, and programs walk from one to the next. So it has no bounds. */
export function isTableEntry(variable: Declaration | undefined): boolean {
  return variable !== undefined && hasAttribute(variable, "section");
}
