// What a unit promises to other units and expects of them, as plain data for the link step to compare.

import { type Declaration, type Field, type FunctionDeclaration, isInteger } from "../clang/declarations";
import { argumentNode, calleeOf, type IrFunction, Op, rootOf, type Site, type Value } from "../ir/model";
import { type Affine, offsetOf } from "./affine";
import { constantBytes } from "./allocators";
import type { PointerKind, Size } from "./declared-kinds";
import { elementSize } from "./declared-kinds";
import { objectWidth } from "./fields/slots";
import type { Inference } from "./infer";
import { isBeyondSingle } from "./requirements";

/** The file is an index into the unit's files. */
export type FilePosition = [file: number, line: number, column: number];

/** `scale * parameter + constant`. Without a parameter, it is -1. */
export type AffineBytes = [parameter: number, scale: number, constant: number];

/** A declared kind. */
export interface Promised {
  nonnull?: boolean;
  bytes?: AffineBytes;
  /** The bytes are a least size, or no demand at all, as in `T p[static 4]` and `T p[n]`. */
  bound?: "least" | "advisory";
  end?: number;
  string?: boolean;
}

/** An inferred requirement. Without `bytes`, it is for a string or a range, which no record can decide. */
export interface Need {
  parameter: number;
  bytes?: AffineBytes;
  /** It applies only if this is above zero. Null if that has no term. */
  when?: AffineBytes | null;
  /** It asks for more than the one object that any pointer is taken to have. */
  beyondSingle: boolean;
}

export interface DeclaredSignature {
  name: string;
  at: FilePosition;
  parameters: (Promised & { name: string; unit: number })[];
  result: Promised;
}

export interface Definition extends DeclaredSignature {
  needs: Need[];
  /** By parameter: the bytes that a proof in the body takes it to have, or 0. */
  assumedBytes: number[];
}

/** An integer constant, what is known of a pointer, or null for nothing. */
export type Argument = number | PointerArgument | null;
/** At least `bytes` follow the pointer. If it has a `text`, there are exactly that many. */
export type PointerArgument = [bytes: number, text?: string];

export type ExternalCall = [callee: string, caller: string, site: number, at: FilePosition, args: Argument[]];

// Records store the tuples above, which are small. They are read through these.

export function decodeBytes([parameter, scale, constant]: AffineBytes): DecodedBytes {
  return { parameter: parameter < 0 ? undefined : parameter, scale, constant };
}

export function decodePointer(argument: Argument | undefined): DecodedPointer | undefined {
  if (!Array.isArray(argument)) return undefined;
  const [bytes, text] = argument;
  return { bytes, text };
}

export function decodeCall([callee, caller, site, at, args]: ExternalCall): DecodedCall {
  return { callee, caller, site, at, args };
}

type DecodedBytes = { parameter: number | undefined; scale: number; constant: number };
type DecodedPointer = { bytes: number; text: string | undefined };
export type DecodedCall = {
  callee: string;
  caller: string;
  site: number;
  at: FilePosition;
  args: Argument[];
};

export interface UnitInterface {
  definitions: Definition[];
  /** Functions of other units, where this unit's declaration promises something. */
  declarations: DeclaredSignature[];
  /** Every call that may run of a function with external linkage. */
  calls: ExternalCall[];
  /** External functions that are used other than by calling them. */
  addressTaken: string[];
  /** Fields of structs in headers, as `struct s.f`: those that it stores to, and its invariants about them. */
  storedFields: string[];
  invariants: { pointer: string; count: string; size: string }[];
}

/** What the prover decided, as far as the interface needs it. */
export interface Proofs {
  isReachable(body: IrFunction, site: Site): boolean;
  assumesSingle(body: IrFunction, site: Site): boolean;
}

const placeOf = ({ file, line, column }: Declaration): FilePosition => [file, line, column];
const fieldName = (field: Field): string => `${field.record.name}.${field.name}`;

/** A record does not say where a need's arithmetic wraps, so the link decides none that comes to this much. */
export const MAY_WRAP = 2 ** 30;

function amountOf({ variable, scale, constant, most }: Affine): AffineBytes | undefined {
  if (most !== undefined && (most + 1n) * scale + constant < MAY_WRAP) return undefined;
  return [variable ? Number(variable.constant) : -1, Number(scale), Number(constant)];
}

function promiseOf({ nonnull, size, atLeast, advisory, end, string }: PointerKind<number> = {}): Promised {
  const bytes = ({ count, unit, extra }: Size<number>): AffineBytes => [
    count ?? -1,
    Number(unit),
    Number(extra),
  ];
  const bound = advisory ? "advisory" : atLeast ? "least" : undefined;
  return { nonnull, bytes: size && bytes(size), bound, end, string };
}

function promisesSomething({ nonnull, bytes, end, string }: Promised): boolean {
  return [nonnull, bytes, end, string].some((each) => each !== undefined);
}

function signatureOf({ kinds }: Inference, declaration: FunctionDeclaration): DeclaredSignature {
  const declared = kinds.ofFunction(declaration);
  return {
    name: declaration.name,
    at: placeOf(declaration),
    parameters: declaration.parameters.map(({ name, type }, index) => ({
      name,
      unit: Number(elementSize(type)),
      ...promiseOf(declared?.parameters[index]),
    })),
    result: promiseOf(declared?.result),
  };
}

function needsOf({ requirements }: Inference, body: IrFunction): Need[] {
  const largest = new Map<string, Need>();
  for (const requirement of requirements.of(body)) {
    const { parameter, bytes, when, end } = requirement;
    const need: Need = {
      parameter: Number(parameter.constant),
      bytes: bytes && amountOf(bytes),
      when: end ? null : when && (amountOf(when) ?? null),
      beyondSingle: isBeyondSingle(requirement),
    };
    const size = need.bytes && decodeBytes(need.bytes);
    const shape = `${need.parameter} ${size?.parameter} ${size?.scale} ${need.when}`;
    const rival = largest.get(shape)?.bytes;
    if (!size || !rival || decodeBytes(rival).constant <= size.constant) largest.set(shape, need);
  }
  return [...largest.values()];
}

function definitionOf(inference: Inference, body: IrFunction, proofs: Proofs): Definition {
  const assumedBytes = body.declaration.parameters.map(() => 0);
  for (const site of body.sites) {
    const root = site.pointer && rootOf(site.pointer);
    if (root?.op === Op.Parameter && proofs.assumesSingle(body, site))
      assumedBytes[Number(root.constant)] = objectWidth(root.type.inner);
  }
  return { ...signatureOf(inference, body.declaration), needs: needsOf(inference, body), assumedBytes };
}

/** The bytes from a pointer to the end of its whole object. */
function exactBytes({ allocators }: Inference, pointer: Value): number | undefined {
  const place = offsetOf(pointer);
  if (!place || place.offset.variable || place.offset.constant < 0n) return undefined;
  const { root, offset } = place;
  const allocated = root.op === Op.Call ? allocators.allocationOf(root)?.bytes : undefined;
  const size = allocated ? constantBytes(allocated, root) : root.op === Op.Address ? root.storage?.size : -1;
  return size !== undefined && size > 0 && size >= offset.constant
    ? size - Number(offset.constant)
    : undefined;
}

function argumentOf(inference: Inference, call: Value, index: number): Argument {
  const value = call.args[index];
  const constant = Number(value.constant);
  if (value.op === Op.Constant)
    return isInteger(value.type) && !Number.isSafeInteger(constant) ? null : constant;
  if (value.type.shape !== "pointer") return null;
  const { ast } = inference.unit;
  const exact = exactBytes(inference, value);
  const node = argumentNode(ast, call, index);
  if (exact !== undefined && node >= 0) return [exact, ast.text(node)];
  return [Math.min(inference.slots.assuredBytes(value), Number.MAX_SAFE_INTEGER)];
}

function callsIn(inference: Inference, body: IrFunction, proofs: Proofs): ExternalCall[] {
  const { ast } = inference.unit;
  const calls: ExternalCall[] = [];
  for (const site of body.sites) {
    const call = site.instruction;
    const callee = call.op === Op.Call && !call.contract ? calleeOf(call) : undefined;
    if (!callee?.external || callee.system || !proofs.isReachable(body, site)) continue;
    if (!call.args.some(({ type }) => type.shape === "pointer")) continue;
    const at: FilePosition = [ast.file(site.node), ast.line(site.node), ast.column(site.node)];
    const args = call.args.map((_, index) => argumentOf(inference, call, index));
    calls.push([callee.name, body.declaration.name, site.id, at, args]);
  }
  return calls;
}

function storedFields({ unit }: Inference): string[] {
  const stored = new Set<Field>();
  const scan = ({ op, declaration }: Value): void => {
    if (op === Op.Store && declaration?.kind === "field" && !declaration.inMainFile) stored.add(declaration);
  };
  unit.initialisers.forEach(scan);
  for (const { values } of unit.functions) values.forEach(scan);
  // The name of an unnamed struct may hold a path.
  return [...stored].map(fieldName).filter((name) => !name.includes("("));
}

export function describeInterface(inference: Inference, proofs: Proofs): UnitInterface {
  const { ast, functions } = inference.unit;
  const imported = ast.declarations.filter(
    (each): each is FunctionDeclaration =>
      each.kind === "function" &&
      each.external &&
      !each.defined &&
      !each.system &&
      each.attributes.length > 0,
  );
  return {
    definitions: functions
      .filter(({ declaration }) => declaration.external && !declaration.replaceable)
      .map((body) => definitionOf(inference, body, proofs)),
    declarations: imported
      .map((each) => signatureOf(inference, each))
      .filter(({ parameters, result }) => [result, ...parameters].some(promisesSomething)),
    calls: functions.flatMap((body) => callsIn(inference, body, proofs)),
    addressTaken: [...inference.graph.addressTaken].flatMap(({ name, external }) => (external ? name : [])),
    storedFields: storedFields(inference),
    invariants: [...inference.invariants.sizes].flatMap(([pointer, { count, unit, extra }]) =>
      count && !pointer.inMainFile && !fieldName(count).includes("(")
        ? [{ pointer: fieldName(pointer as Field), count: fieldName(count), size: `${unit}n+${extra}` }]
        : [],
    ),
  };
}
