// Annotations worth offering to the user. Nothing is checked or proven from these until they are written down,
// but then they bind callers and tighten checks, so each needs the whole body to agree with it.

import type { Field, FunctionDeclaration, Variable } from "../clang/declarations";
import { Operator } from "../clang/nodes";
import {
  type Block,
  Exit,
  type IrFunction,
  isLoopHead,
  Op,
  operandsOf,
  rootOf,
  type Value,
} from "../ir/model";
import { type Affine, affineOf } from "./affine";
import { elementSize } from "./declared-kinds";
import type { Inference } from "./infer";
import type { Requirement } from "./requirements";

interface Likely {
  readonly annotation: string;
  readonly why: string;
}

export interface LikelyKind extends Likely {
  readonly declaration: Variable | Field;
  /** The function of a parameter. */
  readonly owner?: FunctionDeclaration;
}

/** A loop whose counter runs from 0 in steps of 1, and the test that keeps it below a parameter. */
interface Bound {
  readonly header: Block;
  readonly test: Block;
  readonly limit: Value;
}

function plainVariable({ variable, scale, constant }: Affine, unit = 1n): Value | undefined {
  return scale === unit && constant === 0n ? variable : undefined;
}

function countsFromZero(counter: Value): boolean {
  if (counter.op !== Op.Phi || counter.args.length !== 2) return false;
  const [start, next] = counter.args.map((value) => affineOf(value));
  return (
    !start.variable &&
    start.constant === 0n &&
    next.variable === counter &&
    next.scale === 1n &&
    next.constant === 1n
  );
}

/** The parameter that `counter` is below when `condition` holds. */
function limitIn(condition: Value | undefined, counter: Value): Value | undefined {
  if (condition?.op !== Op.Compare) return undefined;
  const sides = [condition.a, condition.b].map((side) => plainVariable(affineOf(side as Value)));
  if (condition.operator === Operator.Greater) sides.reverse();
  else if (condition.operator !== Operator.Less && condition.operator !== Operator.NotEqual) return undefined;
  return sides[0] === counter && sides[1]?.op === Op.Parameter ? sides[1] : undefined;
}

function boundOf(element: Value): Bound | undefined {
  const counter = element.op === Op.Element ? plainVariable(affineOf(element.b as Value)) : undefined;
  if (!counter || !countsFromZero(counter)) return undefined;
  for (let block = element.block; block !== counter.block && block.dominator; block = block.dominator) {
    const [test, other] = block.predecessors;
    const isTaken = !other && test.exit === Exit.Branch && test.successors[0] === block;
    const limit = isTaken && limitIn(test.condition, counter);
    if (limit) return { header: counter.block, test, limit };
  }
  return undefined;
}

function readsThrough(value: Value | undefined, pointer: Value, depth = 0): boolean {
  if (!value || depth > 8) return false;
  if (value.op === Op.Load) return rootOf(value.a as Value) === pointer;
  return (
    value.op !== Op.Call && operandsOf(value).some((operand) => readsThrough(operand, pointer, depth + 1))
  );
}

/** In a loop that can stop at a terminator, as `strncmp` does, the limit is no promise that so much is there. */
function mayStopAtContents({ header, test }: Bound, pointer: Value): boolean {
  const blocks = new Set([header, header.predecessors[1]]);
  for (const block of blocks)
    if (block !== header) for (const before of block.predecessors) blocks.add(before);
  const loop = [...blocks];
  const leavesEarly = loop.some(
    (block) => block !== test && block.successors.some((next) => !blocks.has(next)),
  );
  return (
    leavesEarly &&
    (elementSize(pointer.type) === 1n || loop.some(({ condition }) => readsThrough(condition, pointer)))
  );
}

/** Each instruction and phi that derives a pointer from a parameter, or accesses memory right at it. */
function usesOfParameters(body: IrFunction): Map<Value, Value[]> {
  const uses = new Map(body.parameters.map((parameter): [Value, Value[]] => [parameter, []]));
  for (const value of body.values)
    if (value.op === Op.Phi) for (const operand of value.args) uses.get(operand)?.push(value);
    else if (value.op === Op.Element || value.op === Op.Field) uses.get(value.a as Value)?.push(value);
    else if (value.op === Op.Access) uses.get(value.site?.address as Value)?.push(value);
  return uses;
}

function likelyCount(
  pointer: Value,
  uses: readonly Value[],
  needs: readonly Requirement[],
): Likely | undefined {
  const unit = elementSize(pointer.type);
  const bounds = uses.map((use) => (use.constant === unit ? boundOf(use) : undefined));
  const needed = needs
    .map(({ bytes }) => bytes && plainVariable(bytes, unit))
    .find((count) => count !== undefined);
  const count = needed ?? bounds[0]?.limit;
  const name = count?.declaration?.name;
  // Any other access might rightly lie beyond the count, like a terminator at `p[n]`.
  if (!name || bounds.some((bound) => bound?.limit !== count) || needs.some(({ string }) => string))
    return undefined;
  if (!needed && bounds.some((bound) => bound && mayStopAtContents(bound, pointer))) return undefined;
  const why = needed
    ? `every call accesses '${name}' elements of it`
    : `it is indexed only from 0 up to '${name}'`;
  return { annotation: `WEAVEC_COUNTED_BY(${name})`, why };
}

function likelyRange(
  pointer: Value,
  uses: Map<Value, Value[]>,
  needs: readonly Requirement[],
): Likely | undefined {
  const end = needs.find((need) => need.end?.extra === 0n)?.end?.parameter;
  if (end && uses.get(pointer)?.length === 1 && uses.get(end)?.length === 0) {
    const name = end.declaration?.name;
    return { annotation: `WEAVEC_ENDED_BY(${name})`, why: `every call walks it up to '${name}'` };
  }
  // A writable buffer may have room after its terminator, which this annotation would not mention.
  if (!pointer.type.inner.constant || !needs.some(({ string }) => string)) return undefined;
  return { annotation: "WEAVEC_STRING", why: "every call reads it up to its terminator" };
}

function likelyParameters({ graph, kinds, requirements }: Inference, body: IrFunction): LikelyKind[] {
  const owner = body.declaration;
  if (body.irregular || owner.name === "main") return [];
  // Without a requirement, only a loop can suggest anything.
  if (requirements.of(body).length === 0 && !body.blocks.some(isLoopHead)) return [];
  const uses = usesOfParameters(body);
  return body.parameters.flatMap((pointer) => {
    const declared = kinds.ofFunction(owner)?.parameters[Number(pointer.constant)];
    if (pointer.type.shape !== "pointer" || declared?.size || declared?.end !== undefined || declared?.string)
      return [];
    const needs = requirements.of(body).filter(({ parameter }) => parameter === pointer);
    // Where every caller is in sight, what is certain is enforced already.
    if (needs.length > 0 && graph.closed.has(body)) return [];
    const likely = likelyCount(pointer, uses.get(pointer) ?? [], needs) ?? likelyRange(pointer, uses, needs);
    return likely ? [{ ...likely, declaration: pointer.declaration as Variable, owner }] : [];
  });
}

function likelyFields({ invariants, kinds }: Inference): LikelyKind[] {
  return [...invariants.sizes].flatMap(([field, { count, unit, extra }]) => {
    // Other units may fill a header's struct in other ways.
    const fits = field.inMainFile && count && unit === elementSize(field.type) && extra === 0n;
    if (!fits || kinds.ofSlot(field)?.size) return [];
    const why = `every allocation stored in it has '${count.name}' elements`;
    return [{ declaration: field as Field, annotation: `WEAVEC_COUNTED_BY(${count.name})`, why }];
  });
}

export function likelyKinds(inference: Inference): LikelyKind[] {
  return [
    ...inference.unit.functions.flatMap((body) => likelyParameters(inference, body)),
    ...likelyFields(inference),
  ];
}
