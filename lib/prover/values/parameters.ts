// What a function may take its pointer parameters to be.

import { isInteger, type Variable } from "../../clang/declarations";
import { elementSize, type PointerKind, type Size } from "../../infer/declared-kinds";
import type { Value } from "../../ir/model";
import { constantForm, ZERO } from "../domains/linear";
import { Base, Grade, LARGEST_OBJECT, Life, Nullness, type Pointer } from "../domains/pointers";
import { type CheckTerm, integerTerm, offsetTerm, sizeTerm } from "../domains/terms";
import { basisInCallers } from "../subject";
import type { ArgumentFacts } from "./arguments";
import { addDefaultExtent, addStringExtent, atLeast, endedExtent, sizedExtent } from "./extents";
import type { Values } from "./values";

function entryTerm(values: Values, parameter: Value): CheckTerm | undefined {
  return values.subject.body.foreign
    ? undefined
    : { kind: "entry", variable: parameter.declaration as Variable };
}

/** `size` bytes, counted by a parameter or by none. */
function addSized(values: Values, base: Base, grade: Grade, size: Size<number>): void {
  const count = size.count === undefined ? undefined : values.subject.body.parameters[size.count];
  const term = count && count.type.bits <= 64 ? entryTerm(values, count) : undefined;
  const amount = count && { form: values.integer(count), term: term && sizeTerm(term, count.type.signed) };
  base.extents.push(sizedExtent(grade, ZERO, base.term, size, amount, "declared-kind"));
}

function addDeclared(values: Values, base: Base, kind: PointerKind<number>): void {
  const { parameters } = values.subject.body;
  if (kind.nonnull) base.assumedNonnull = "declared-kind";
  if (kind.string) addStringExtent(values, base, { assumes: "declared-kind" });
  if (kind.size) addSized(values, base, kind.atLeast ? Grade.Lower : Grade.Declared, kind.size);
  if (kind.end === undefined) return;
  base.endOffset = values.facts.unknown({ low: -LARGEST_OBJECT, high: LARGEST_OBJECT });
  // The end is a whole number of elements away, so an element that starts before it also fits.
  base.extents.push(atLeast(base.endOffset.plus(elementSize(base.value.type) - 1n), "declared-kind"));
  base.extents.push(endedExtent(base, base.endOffset, entryTerm(values, parameters[kind.end])));
}

function addGiven(base: Base, given: ArgumentFacts): void {
  if (given.nonnull) base.nullness = Nullness.Nonnull;
  base.givenLiteral = given.literal;
  if (given.live) base.life = Life.Throughout;
  if (given.sure > 0n) base.extents.push(atLeast(given.sure, undefined));
  if (given.assumed > given.sure) base.extents.push(atLeast(given.assumed, "caller-requirement"));
  if (!given.outer || !base.term || given.assumed >= LARGEST_OBJECT) return;
  const { low, high } = given.outer;
  const bounds = { start: offsetTerm(base.term, low), bytes: integerTerm(high - low) };
  base.extents.push({ grade: Grade.Outer, start: constantForm(low), end: constantForm(high), bounds });
}

/** The parameter that `parameter` is declared to end, if it is that one's only end. */
function endedBy(values: Values, parameter: Value): Value | undefined {
  const { body, inference } = values.subject;
  const kinds = inference.kinds.ofFunction(body.declaration)?.parameters ?? [];
  const index = Number(parameter.constant);
  const start = kinds.findIndex(({ end }) => end === index);
  return start >= 0 && kinds[index].end === undefined ? body.parameters[start] : undefined;
}

export function parameterPointer(values: Values, parameter: Value): Pointer {
  const { body, inference } = values.subject;
  const index = Number(parameter.constant);
  const start = endedBy(values, parameter);
  if (start) return values.pointer(start).movedTo(values.pointer(start).base.endOffset ?? ZERO);

  const base = new Base(parameter, entryTerm(values, parameter));
  const kind = inference.kinds.ofFunction(body.declaration)?.parameters[index];
  if (kind) addDeclared(values, base, kind);
  if (body.declaration.name === "main" && index === 1 && isInteger(body.parameters[0].type)) {
    const unit = elementSize(parameter.type);
    base.assumedNonnull = "declared-kind";
    // Programs step past the end of `argv` to find the environment, and call `main` themselves.
    const grade = values.subject.options.runtime ? Grade.Lower : Grade.Declared;
    addSized(values, base, grade, { count: 0, unit, extra: unit });
    base.extents.push(atLeast(unit, "declared-kind"));
  }
  if (inference.requirements.of(body).some((each) => each.parameter === parameter && each.string))
    addStringExtent(values, base, basisInCallers(values.subject));
  const given = values.givenFor(parameter);
  if (given) addGiven(base, given);
  else if (!base.extentOf(Grade.Declared)) addDefaultExtent(values, base, "single-default");
  return base.start;
}
