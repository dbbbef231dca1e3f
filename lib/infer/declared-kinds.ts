// What annotations and attributes promise about pointers.
import {
  type Attribute,
  type Declaration,
  type Field,
  type FunctionDeclaration,
  fieldsOf,
  isInteger,
  type Type,
} from "../clang/declarations";

/** `unit * count + extra` bytes. A parameter is named by its position; without a count, there are `extra` bytes. */
export interface Size<Name> {
  readonly count: Name | undefined;
  readonly unit: bigint;
  readonly extra: bigint;
}

export interface PointerKind<Name> {
  nonnull?: boolean;
  size?: Size<Name>;
  /** The size is only a least one, so an access beyond it may be correct. */
  atLeast?: boolean;
  /** C itself asks nothing of callers, as for `T p[n]`. */
  advisory?: boolean;
  end?: Name;
  string?: boolean;
  /** Only a system header says that it is not null. */
  systemNonnull?: boolean;
}

export interface FunctionKinds {
  readonly parameters: readonly PointerKind<number>[];
  readonly result: PointerKind<number>;
  /** The result has as many bytes as the product of these arguments. */
  readonly allocationSize: Attribute | undefined;
}

export interface BadAnnotation {
  readonly declaration: Declaration;
  readonly message: string;
}

/** How the siblings of a parameter or field are found. */
interface Scope<Name> {
  readonly owner: Declaration;
  readonly type: Type;
  find(name: string, attribute: Attribute): readonly [Name, Type] | undefined;
  nameOf(sibling: Name): string;
}

export function elementSize(pointer: Type): bigint {
  return BigInt(Math.max(pointer.inner.size, 1));
}

function spell<Name>(kind: PointerKind<Name>, scope: Scope<Name>): string {
  if (kind.string) return "nul-terminated";
  if (kind.end !== undefined) return `ended-by(${scope.nameOf(kind.end)})`;
  if (!kind.size) return kind.nonnull ? "nonnull" : "nullable";
  const { count, unit, extra } = kind.size;
  const counted = count === undefined || unit === elementSize(scope.type);
  return `${counted ? "counted" : "sized"}(${count === undefined ? extra / unit : scope.nameOf(count)})`;
}

export class DeclaredKinds {
  readonly problems: BadAnnotation[] = [];
  private readonly functions = new Map<FunctionDeclaration, FunctionKinds>();
  private readonly slots = new Map<Declaration, PointerKind<Field>>();

  constructor(declarations: readonly Declaration[]) {
    for (const declaration of declarations) {
      if (declaration.attributes.length === 0) continue;
      if (declaration.kind === "function") this.functions.set(declaration, this.readFunction(declaration));
      else if (declaration.kind === "field" || declaration.storage !== "parameter")
        this.slots.set(declaration, this.readSlot(declaration));
    }
  }

  ofFunction(declaration: FunctionDeclaration | undefined): FunctionKinds | undefined {
    return declaration && this.functions.get(declaration);
  }

  ofSlot(declaration: Declaration | undefined): PointerKind<Field> | undefined {
    return declaration && this.slots.get(declaration);
  }

  private readSlot(owner: Declaration): PointerKind<Field> {
    return this.read(owner.attributes, {
      owner,
      type: owner.type,
      find: (name) => {
        const sibling =
          owner.kind === "field" ? fieldsOf(owner.record).find((field) => field.name === name) : undefined;
        return sibling && [sibling, sibling.type];
      },
      nameOf: (field) => field.name,
    });
  }

  private readFunction(owner: FunctionDeclaration): FunctionKinds {
    const scopeFor = (declaration: Declaration, type: Type): Scope<number> => ({
      owner: declaration,
      type,
      find: (name, attribute) => {
        const own = owner.parameters.map((parameter) => parameter.name);
        const index = (attribute.name === "annotate" ? attribute.arguments.slice(1) : own).indexOf(name);
        return index >= 0 && index < own.length ? [index, owner.parameters[index].type] : undefined;
      },
      nameOf: (index) => owner.parameters[index].name,
    });
    const parameters = owner.parameters.map((parameter, index) => {
      const pointer = parameter.type.shape === "pointer";
      const applies = (attribute: Attribute): boolean =>
        attribute.parameter === index ||
        (pointer &&
          attribute.name === "nonnull" &&
          attribute.parameter < 0 &&
          (attribute.arguments.length === 0 || attribute.arguments.includes(index)));
      return this.read(owner.attributes.filter(applies), scopeFor(parameter, parameter.type));
    });
    const ofResult = owner.attributes.filter(({ name, parameter }) => parameter < 0 && name !== "nonnull");
    return {
      parameters,
      result: this.read(ofResult, scopeFor(owner, owner.type.inner)),
      allocationSize: owner.attributes.find(({ name }) => name === "alloc_size"),
    };
  }

  private complain(declaration: Declaration, message: string): undefined {
    if (!this.problems.some((known) => known.declaration === declaration && known.message === message))
      this.problems.push({ declaration, message });
  }

  private fromAnnotation<Name>(attribute: Attribute, scope: Scope<Name>): PointerKind<Name> | undefined {
    const [prefix, word, name] = String(attribute.arguments[0]).split(".");
    if (
      prefix !== "weavec" ||
      !["nonnull", "nullable", "string", "counted_by", "sized_by", "ended_by"].includes(word)
    )
      return undefined;
    const macro = `WEAVEC_${word.toUpperCase()}`;
    if (scope.type.shape !== "pointer" && !(scope.type.shape === "array" && name))
      return this.complain(scope.owner, `${macro} is on '${scope.owner.name}', which is not a pointer`);
    if (!name) return word === "string" ? { string: true } : { nonnull: word === "nonnull" };
    const sibling = scope.find(name, attribute);
    if (!sibling)
      return this.complain(scope.owner, `'${name}' in ${macro} does not name a parameter or field`);
    if (word === "ended_by")
      return sibling[1].shape === "pointer"
        ? { end: sibling[0] }
        : this.complain(scope.owner, `'${name}' in ${macro} is not a pointer`);
    if (!isInteger(sibling[1])) return this.complain(scope.owner, `'${name}' in ${macro} is not an integer`);
    return { size: { count: sibling[0], unit: elementSize(scope.type), extra: 0n } };
  }

  private fromAttribute<Name>(attribute: Attribute, scope: Scope<Name>): PointerKind<Name> | undefined {
    const { name, arguments: values } = attribute;
    const unit = elementSize(scope.type);
    const fixedElements = scope.type.inner.size > 0;
    if (name === "nonnull" || name === "returns_nonnull" || name === "_Nonnull") return { nonnull: true };
    if (name === "_Nullable") return { nonnull: false };
    if (name === "static_array" && fixedElements)
      return {
        nonnull: true,
        atLeast: true,
        size: { count: undefined, unit, extra: unit * BigInt(values[0]) },
      };
    if (name === "variable_array" && fixedElements)
      return {
        nonnull: values[1] ? true : undefined,
        atLeast: true,
        advisory: !values[1],
        size: { count: values[0] as Name, unit, extra: 0n },
      };
    const sibling = /^(counted|sized)_by/.test(name) ? scope.find(String(values[0]), attribute) : undefined;
    // An empty counted pointer is commonly null, so these say nothing about nullness.
    return sibling && { size: { count: sibling[0], unit: name.startsWith("sized") ? 1n : unit, extra: 0n } };
  }

  /** Where two kinds of one level disagree, the one that promises less stands. */
  private merge<Name>(
    kinds: readonly (PointerKind<Name> | undefined)[],
    scope: Scope<Name>,
  ): PointerKind<Name> {
    const conflict = (a: PointerKind<Name>, b: PointerKind<Name>): void =>
      this.complain(
        scope.owner,
        `conflicting kinds for '${scope.owner.name}': ${spell(a, scope)} and ${spell(b, scope)}`,
      );
    const given = kinds.filter((kind) => kind !== undefined);
    const shapes = given.filter((kind) => kind.size || kind.end !== undefined || kind.string);
    const other = shapes.find((shape) => spell(shape, scope) !== spell(shapes[0], scope));
    if (other) conflict(shapes[0], other);
    const [nonnull, nullable] = [true, false].map((wanted) => given.some((kind) => kind.nonnull === wanted));
    if (nonnull && nullable) conflict({ nonnull: true }, { nonnull: false });
    return { ...(other ? {} : shapes[0]), nonnull: nullable ? false : nonnull || undefined };
  }

  /** WeaveC's annotations come before other attributes, and those before what a system header says. */
  private read<Name>(attributes: readonly Attribute[], scope: Scope<Name>): PointerKind<Name> {
    const annotated = attributes.filter(({ name }) => name === "annotate");
    const ours = this.merge(
      annotated.map((each) => this.fromAnnotation(each, scope)),
      scope,
    );
    const theirs = this.merge(
      attributes.map((each) => (each.system ? undefined : this.fromAttribute(each, scope))),
      scope,
    );
    const shape = ours.size || ours.end !== undefined || ours.string ? ours : theirs;
    const nonnull = ours.nonnull ?? theirs.nonnull;
    const systemNonnull =
      nonnull === undefined &&
      attributes.some((each) => each.system && this.fromAttribute(each, scope)?.nonnull);
    return { ...shape, nonnull, systemNonnull };
  }
}
