// Stores and results that a declaration makes a promise about. A counted field's pointer and count are judged
// together, after the later store.
import type { Ast } from "../../clang/ast";
import { type Declaration, type Field, hasAnnotation } from "../../clang/declarations";
import { Kind, NO_NODE, type NodeId } from "../../clang/nodes";
import { countTooLarge } from "../../findings/bounds-messages";
import { declaredNonnull } from "../../findings/messages";
import type { DeclaredKinds } from "../../infer/declared-kinds";
import { groupedStore } from "../../infer/fields/invariants";
import { type IrFunction, Op, Site, type StoreGroup, type Value } from "../../ir/model";
import { Grade } from "../domains/pointers";
import { type CheckTerm, integerTerm, productTerm, sizeTerm, valueTerm } from "../domains/terms";
import { CERTAIN, type Judgement } from "../judgements";
import type { Values } from "../values/values";
import { judgeRange, overrunOf, roomTerm, type SiteScope } from "./bounds";
import { judgeNull } from "./nullness";

/** `_Nonnull` is only advice to Clang, and programs clear such fields, so only our own annotation counts. */
function storesNonnull({ op, type, declaration }: Value): boolean {
  return (
    op === Op.Store &&
    type.shape === "pointer" &&
    declaration !== undefined &&
    hasAnnotation(declaration, "nonnull")
  );
}

function isInUnsafe(ast: Ast, body: IrFunction, start: NodeId): boolean {
  let node = start;
  while (node !== NO_NODE && ast.kind(node) !== Kind.Unsafe) node = ast.parent(node);
  return node !== NO_NODE || hasAnnotation(body.declaration, "unsafe");
}

/** Adds a site for each store to a slot with a declared kind, at the last store of its group. */
export function addStoreSites(ast: Ast, body: IrFunction, kinds: DeclaredKinds): void {
  for (const store of body.values) {
    if (store.op !== Op.Store || store.type.shape !== "pointer" || store.node === NO_NODE) continue;
    const count = store.a?.op === Op.Field ? kinds.ofSlot(store.declaration)?.size?.count : undefined;
    if (!count && !storesNonnull(store)) continue;
    const partner = count && groupedStore(store, count);
    const last = partner && partner.id > store.id && !partner.site ? partner : store;
    const site = new Site("cast", last.node, last, isInUnsafe(ast, body, last.node));
    site.id = body.sites.push(site) - 1;
    site.stores = { pointer: store, count: partner };
    last.site = site;
  }
}

function storedTerm(values: Values, store: Value): CheckTerm | undefined {
  return values.canSave(store.node) && values.ast.kind(store.node) === Kind.Assign
    ? valueTerm(store.node)
    : undefined;
}

function judgePromise(scope: SiteScope, owner: Declaration, value: Value, at: NodeId): Judgement {
  const { values } = scope;
  const claim = judgeNull(scope, value, (nullAt) => declaredNonnull(values.ast, owner, at, nullAt));
  return { kind: "nonnull", ...claim, at, pointer: values.canSave(at) ? valueTerm(at) : undefined };
}

function judgeCount({ values, faults, site }: SiteScope, unit: bigint): Judgement {
  const { pointer: store, count: countStore } = site.stores as StoreGroup;
  const pointer = values.pointer(store.b as Value);
  const settled = countStore && countStore.id <= site.instruction.id;
  const need = settled ? values.integer(countStore.b as Value).times(unit) : undefined;
  if (pointer.isNull || (need && need.highest <= 0n))
    return { kind: "untested", facet: "spatial", proof: CERTAIN };
  // The count may be set later, or by a callee, so only the accesses that rely on it can be held to it.
  if (!need || !countStore)
    return { kind: "untested", facet: "spatial", reason: "inexpressible", elsewhere: true };

  const range = judgeRange(values, pointer, need);
  if (range.violated) {
    const overrun = overrunOf(pointer, range.violated);
    const wording = countTooLarge(values.ast, store, countStore, need.range, overrun);
    range.fault = faults.add(site.instruction, "spatial", wording);
  }
  const [address, count] = [storedTerm(values, store), storedTerm(values, countStore)];
  const bytes = count && productTerm("need", sizeTerm(count, countStore.type.signed), integerTerm(unit));
  const room = range.against?.grade === Grade.Outer ? undefined : roomTerm(pointer, address, range.against);
  return { kind: "bytes", range, bytes, room, conditions: [address] };
}

export function judgeStore(scope: SiteScope): Judgement[] {
  const { ast, subject } = scope.values;
  const { pointer: store } = scope.site.stores as StoreGroup;
  const field = store.declaration as Field;
  const written = ast.kind(store.node) === Kind.Assign ? ast.child(store.node, 1) : store.node;
  const unit = subject.inference.kinds.ofSlot(field)?.size?.unit;
  return [
    ...(storesNonnull(store) ? [judgePromise(scope, field, store.b as Value, written)] : []),
    ...(unit === undefined ? [] : [judgeCount(scope, unit)]),
  ];
}

const RETURNS: readonly Judgement[] = [{ kind: "untested", facet: "temporal", proof: CERTAIN }];

export function judgeReturn(scope: SiteScope): readonly Judgement[] {
  const { values, site } = scope;
  const { declaration } = values.subject.body;
  const { a: result } = site.instruction;
  const promised =
    declaration.attributes.some(({ name, system }) => name === "returns_nonnull" && !system) ||
    hasAnnotation(declaration, "nonnull");
  if (!promised || result?.type.shape !== "pointer") return RETURNS;
  return [...RETURNS, judgePromise(scope, declaration, result, values.ast.child(site.node, 0))];
}
