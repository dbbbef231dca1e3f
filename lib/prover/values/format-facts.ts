// What a call's literal format says about it.

import { calleeOf, type Value } from "../../ir/model";
import {
  ANY_LENGTH,
  type Conversion,
  dialectOfSymbol,
  type Format,
  formattedLength,
  inC99Dialect,
  type NumberRange,
  type ParsedFormat,
  parseFormat,
  type ScanfDialect,
} from "../../library";
import { type Linear, ZERO } from "../domains/linear";
import { LARGEST_OBJECT, Nullness } from "../domains/pointers";
import { literalAt } from "./string-facts";
import type { Values } from "./values";

export type KnownFormat = ParsedFormat & { status: "parsed" };

/** What glibc prints for a null string, or nothing if the precision is too small for it. */
const NULL_STRING = "(null)".length;
const ANY_INTEGER: NumberRange = { min: Number.NEGATIVE_INFINITY, max: Number.POSITIVE_INFINITY };

export function scanfDialect(call: Value): ScanfDialect {
  const callee = calleeOf(call);
  const label = callee?.attributes.find(({ name }) => name === "asm")?.arguments[0];
  return callee ? dialectOfSymbol(String(label ?? callee.name)) : "c99";
}

/** The call's format, if it is a literal that the parser takes. `reader` is the call of the library that gets it. */
export function knownFormat(
  values: Values,
  call: Value,
  { kind, index }: Format,
  unit: number,
  reader = call,
): KnownFormat | undefined {
  const argument = call.args[index];
  const text =
    argument.type.shape === "pointer" ? literalAt(values, values.pointer(argument), unit) : undefined;
  if (text === undefined) return undefined;
  const format = parseFormat(
    kind,
    kind === "scanf" && scanfDialect(reader) === "gnu" ? inC99Dialect(text) : text,
  );
  return format.status === "parsed" ? format : undefined;
}

function measureFormat(values: Values, call: Value, format: KnownFormat, given: readonly Value[]): Linear {
  const firstStore = format.conversions.findIndex(({ operand }) => operand?.kind === "store");
  // A `%n` may change the strings that are printed after it.
  const afterStore = firstStore < 0 ? [] : format.conversions.slice(firstStore);
  const stringAt = (argument: number): { length: Linear; nonnull: boolean } | undefined => {
    if (given.at(argument)?.type.shape !== "pointer" || afterStore.some((each) => each.argument === argument))
      return undefined;
    const pointer = values.pointer(given[argument]);
    const { length } = values.strings.at(pointer, 1, call.memory as Value);
    return { length, nonnull: pointer.base.nullness === Nullness.Nonnull };
  };
  // A plain string adds its very length, which may be what the buffer's size was computed from.
  let strings = ZERO;
  const conversions = format.conversions.filter(({ text, argument }: Conversion) => {
    const string = text === "%s" ? stringAt(argument as number) : undefined;
    if (string?.nonnull) strings = strings.add(string.length);
    return !string?.nonnull;
  });
  const { min, max } = formattedLength(
    { conversions, literalLength: format.literalLength },
    {
      integer(argument) {
        if (given.at(argument)?.type.shape !== "integer") return ANY_INTEGER;
        // A wide conversion of a narrow argument prints whatever lies beside it.
        const wider = conversions.some(
          (each) =>
            each.argument === argument &&
            each.operand?.kind === "integer" &&
            each.operand.bytes > given[argument].type.size,
        );
        const form = values.integer(given[argument]);
        const amount = conversions.some(({ width, precision }) =>
          [width, precision].some((each) => typeof each === "object" && each.argument === argument),
        );
        const isInt = form.lowest >= -(2n ** 31n) && form.highest < 2n ** 31n;
        return wider || (amount && !isInt)
          ? ANY_INTEGER
          : { min: Number(form.lowest), max: Number(form.highest) };
      },
      length(argument) {
        const string = stringAt(argument);
        if (!string) return ANY_LENGTH;
        const [least, most] = [Number(string.length.lowest), Number(string.length.highest)];
        return string.nonnull ? { min: least, max: most } : { min: 0, max: Math.max(most, NULL_STRING) };
      },
    },
  );
  const bounded = (count: number): bigint => (count < 2 ** 53 ? BigInt(count) : LARGEST_OBJECT);
  return values.facts.unknown({ low: bounded(min), high: bounded(max) }).add(strings);
}

/** The characters that a call of the printf family produces if it succeeds. */
export function formattedAmount(values: Values, call: Value): Linear {
  return values.numbered(`formatted ${call.id} ${call.contract?.name}`, () => {
    const format = call.contract?.format;
    const narrow = format && call.contract?.parameters[format.index].unit === 1;
    const known = narrow ? knownFormat(values, call, format, 1) : undefined;
    return format && known
      ? measureFormat(values, call, known, format.list ? [] : call.args.slice(format.first))
      : values.strings.between(0n);
  });
}
