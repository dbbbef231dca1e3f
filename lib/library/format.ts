// Parses the format of a printf or scanf call, as glibc reads it. Whatever is not parsed is left to the run-time guard.

export const FORMAT_LIMITS = { characters: 4096, conversions: 64, arguments: 128 } as const;

/** What a conversion takes from the arguments, after the default promotions. */
export type Operand =
  | { readonly kind: "integer"; readonly bytes: 4 | 8 }
  | { readonly kind: "real"; readonly bytes: 8 | 16 }
  /** Printed, never followed. */
  | { readonly kind: "address" }
  /** A string that printf reads or scanf stores. */
  | { readonly kind: "string"; readonly unit: 1 | 4 }
  /** A pointer through which this many bytes are stored. */
  | { readonly kind: "store"; readonly bytes: number };

/** A number in the format, or the `int` argument that supplies it. */
export type FormatAmount = number | { readonly argument: number };

export interface Conversion {
  /** As written, such as "%-8s". */
  readonly text: string;
  readonly letter: string;
  readonly flags: string;
  readonly width?: FormatAmount;
  readonly precision?: FormatAmount;
  /** Counts from the first argument after the format. Absent if the conversion takes none. */
  readonly argument?: number;
  readonly operand?: Operand;
}

export type ParsedFormat =
  | {
      readonly status: "parsed";
      readonly conversions: readonly Conversion[];
      /** The characters outside conversions. */
      readonly literalLength: number;
      readonly argumentCount: number;
    }
  | { readonly status: "unsupported"; readonly reason: string };

const PRINTF =
  /%(?:([1-9]\d*)\$)?([-+ #0'I]*)(\*(?:[1-9]\d*\$)?|\d*)(?:\.(\*(?:[1-9]\d*\$)?|\d*))?(hh|ll|[hlLqjzZt]?)(.?)/gs;
const SCANF = /%(?:([1-9]\d*)\$)?([*'I]*)(\d*)(m?)(hh|ll|[hlLqjzt]?)(\[\^\]?[^\]]*\]?|\[\]?[^\]]*\]?|.?)/gs;
const INT_MAX = 2 ** 31 - 1;
const INTEGER_BYTES: Readonly<Record<string, number>> = { "": 4, h: 2, hh: 1 };
const LONGEST = new Set(["ll", "L", "q"]);

class Unsupported extends Error {}

/** Hands out argument indexes, in order or by position but never both. */
class Arguments {
  count = 0;
  private positional: boolean | undefined;

  take(position: string | undefined): number {
    this.positional ??= position !== undefined;
    if (this.positional !== (position !== undefined)) throw new Unsupported("it numbers only some arguments");
    const index = position === undefined ? this.count : Number.parseInt(position, 10) - 1;
    if (index >= FORMAT_LIMITS.arguments) throw new Unsupported("it takes too many arguments");
    this.count = Math.max(this.count, index + 1);
    return index;
  }

  amount(text: string): FormatAmount {
    if (text[0] === "*") return { argument: this.take(text.slice(1) || undefined) };
    if (Number(text) > INT_MAX) throw new Unsupported(`'${text}' is too large`);
    return Number(text);
  }
}

const integerBytes = (length: string): number => INTEGER_BYTES[length] ?? 8;

/** The size of a character for `%s`, `%c` and `%[`, whose only defined length modifier is `l`. */
function unitOf(letter: string, length: string, text: string): 1 | 4 {
  if (length !== "" && length !== "l") throw new Unsupported(`'${text}' is not a conversion`);
  return length === "l" || letter === "S" || letter === "C" ? 4 : 1;
}

function printfOperand(letter: string, length: string, text: string): Operand | undefined {
  if (/[diouxXbB]/.test(letter)) return { kind: "integer", bytes: integerBytes(length) === 8 ? 8 : 4 };
  if (/[aefg]/i.test(letter)) return { kind: "real", bytes: LONGEST.has(length) ? 16 : 8 };
  // Programs register `%C` and `%S` for types of their own, which only the runtime can tell.
  if (letter === "c") return { kind: "integer", bytes: 4 };
  if (letter === "s") return { kind: "string", unit: unitOf(letter, length, text) };
  if (letter === "p") return { kind: "address" };
  if (letter === "n") return { kind: "store", bytes: integerBytes(length) };
  if (letter === "%" || letter === "m") return undefined;
  throw new Unsupported(`'${text}' is not a conversion`);
}

function printfConversion(match: RegExpMatchArray, taken: Arguments): Conversion {
  const [text, position, flags, widthText, precisionText, length, letter] = match;
  const operand = printfOperand(letter, length, text);
  if (position && !operand) throw new Unsupported(`'${text}' is not a conversion`);
  const width = widthText === "" ? undefined : taken.amount(widthText);
  const precision = precisionText === undefined ? undefined : taken.amount(precisionText);
  return { text, letter, flags, width, precision, operand, argument: operand && taken.take(position) };
}

function scanfOperand(letter: string, length: string, width: number | undefined, text: string): Operand {
  if (/[diouxXbn]/.test(letter)) return { kind: "store", bytes: integerBytes(length) };
  // Only ten bytes of a `long double` are stored.
  if (/[aefg]/i.test(letter))
    return { kind: "store", bytes: LONGEST.has(length) ? 10 : integerBytes(length) === 8 ? 8 : 4 };
  if (/[cC]/.test(letter)) return { kind: "store", bytes: (width ?? 1) * unitOf(letter, length, text) };
  if (/[sS[]/.test(letter)) return { kind: "string", unit: unitOf(letter, length, text) };
  if (letter === "p") return { kind: "store", bytes: 8 };
  throw new Unsupported(`'${text}' is not a conversion`);
}

function scanfConversion(match: RegExpMatchArray, taken: Arguments): Conversion {
  const [text, position, flags, widthText, allocates, length, specifier] = match;
  const letter = specifier.slice(0, 1);
  if (letter === "%") return { text, letter, flags };
  if (letter === "[" && !/^\[(?:\^|(?!\^)).+\]$/s.test(specifier))
    throw new Unsupported(`'${text}' has no end`);
  if (allocates && !/[cCsS[]/.test(letter)) throw new Unsupported(`'${text}' is not a conversion`);
  const width = Number(taken.amount(widthText)) || undefined;
  const stored = scanfOperand(letter, length, width, text);
  if (flags.includes("*")) return { text, letter, flags, width };
  const operand: Operand = allocates ? { kind: "store", bytes: 8 } : stored;
  return { text, letter, flags, width, operand, argument: taken.take(position) };
}

/** "gnu" is glibc's from before C99, which programs get that ask for C89 and GNU's extensions, or include no header. */
export type ScanfDialect = "gnu" | "c99" | "c23";

/** The headers choose a dialect by the symbol that they give the function. */
export function dialectOfSymbol(symbol: string): ScanfDialect {
  return symbol.startsWith("__isoc99_") ? "c99" : symbol.startsWith("__isoc23_") ? "c23" : "gnu";
}

/** In the "gnu" dialect, `a` before a string conversion means what `m` does. */
export function inC99Dialect(format: string): string {
  return format.replace(/%%|%[\d$*'I]*a(?=[sS[])/g, (start) => start.replace("a", "m"));
}

/** `format` has one code unit for each of the format's characters, and ends at the first zero if it has one. */
export function parseFormat(kind: "printf" | "scanf", format: string): ParsedFormat {
  const text = format.slice(0, FORMAT_LIMITS.characters + 1).split("\0", 1)[0];
  const conversions: Conversion[] = [];
  const taken = new Arguments();
  let literalLength = text.length;
  try {
    if (text.length > FORMAT_LIMITS.characters) throw new Unsupported("it is too long");
    for (const match of text.matchAll(kind === "printf" ? PRINTF : SCANF)) {
      if (conversions.length === FORMAT_LIMITS.conversions)
        throw new Unsupported("it has too many conversions");
      conversions.push(kind === "printf" ? printfConversion(match, taken) : scanfConversion(match, taken));
      literalLength -= match[0].length;
    }
  } catch (error) {
    if (error instanceof Unsupported) return { status: "unsupported", reason: error.message };
    throw error;
  }
  return { status: "parsed", conversions, literalLength, argumentCount: taken.count };
}
