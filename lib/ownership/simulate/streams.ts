// Models of streams and formats. What the program has written it reads back, and any other file holds made-up input.

import type { Contract } from "../../library";
import { type Conversion, type FormatAmount, parseFormat } from "../../library/format";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { End } from "../ir/summary";
import { type Interpreter, SLOT } from "./interpreter";
import { Halt, type Word } from "./memory";
import { byName, type Model, NUMBERS, REAL } from "./strings";
import type { File } from "./world";

export class Stream {
  position = 0;
  atEnd = false;

  constructor(readonly file: File) {}

  get rest(): string {
    return this.file.text.slice(this.position);
  }

  /** At most `count` bytes, and none past the delimiter. */
  take(count: number, delimiter?: string): string {
    const { rest } = this;
    const wanted = Math.min(count, (delimiter && rest.indexOf(delimiter) + 1) || count);
    this.atEnd ||= wanted > rest.length;
    this.position += Math.min(wanted, rest.length);
    this.file.readTo = this.position;
    return rest.slice(0, wanted);
  }

  put(text: string): number {
    if (this.position > LIMITS.simulatedFile) throw new Halt();
    this.file.text = this.file.text.slice(0, this.position) + text + this.rest.slice(text.length);
    this.position += text.length;
    return text.length;
  }
}

export interface StreamUser extends Interpreter {
  readonly files: Map<string, File>;
  /** Any that the program has not opened is the standard input. */
  stream(address?: number): Stream;
  /** By address or descriptor, what the program has opened. */
  readonly opened: Map<number, Stream>;
  allocate(size: number, family?: string): number;
}

export function openStream(run: StreamUser, file: File, position = 0): number {
  const address = run.allocate(1, "fclose");
  if (address) run.opened.set(address, Object.assign(new Stream(file), { position }));
  return address;
}

/** `how` is the first letter of a mode of `fopen`. */
export function fileAt({ memory, files, world }: StreamUser, path: number, how: string): File {
  const name = memory.text(path);
  const file = (how !== "w" && files.get(name)) || (how === "r" ? world.input() : { text: "" });
  files.set(name, file);
  world.disturbed = true;
  return file;
}

const BASES: Record<string, number> = { d: 10, u: 10, i: 0, x: 16, X: 16 };
/** glibc's first buffer. */
const LINE_BYTES = 120;

function readLine(
  run: StreamUser,
  holder: number,
  capacity: number,
  delimiter: number,
  stream: number,
): number {
  const { memory } = run;
  const line = run.stream(stream).take(Number.POSITIVE_INFINITY, String.fromCharCode(delimiter));
  const old = Number(memory.load(holder));
  if (!old || Number(memory.load(capacity)) <= line.length) {
    const size = Math.max(LINE_BYTES, 2 * line.length);
    if (old) run.end(memory.live(old).address, End.Reallocated);
    memory.store(holder, memory.allocate(size, "free", run.now));
    memory.store(capacity, size);
  }
  if (line) memory.write(Number(memory.load(holder)), `${line}\0`);
  return line.length || -1;
}

export const STREAM_MODELS = byName<Model<StreamUser>>({
  fopen: (run, path, mode) => {
    const [how] = run.memory.text(mode);
    const file = fileAt(run, path, how);
    return openStream(run, file, how === "a" ? file.text.length : 0);
  },
  tmpfile: (run) => openStream(run, { text: "" }),
  fmemopen: (run, buffer, size, mode) => {
    const text = run.memory.text(mode) === "r" ? run.memory.read(buffer, size) : undefined;
    if (text === undefined) throw new Halt();
    return openStream(run, { text });
  },
  "fgetc getc getchar": (run, stream) => run.stream(stream).take(1).codePointAt(0) ?? -1,
  ungetc: (run, code, stream) => {
    if (code >= 0) run.stream(stream).position--;
    return code;
  },
  fgets: (run, buffer, size, stream) => {
    const line = run.stream(stream).take(size - 1, "\n");
    return line ? run.memory.write(buffer, `${line}\0`) : 0;
  },
  fread: (run, buffer, size, count, stream) => {
    const bytes = run.stream(stream).take(size * count);
    run.memory.write(buffer, bytes);
    return size && Math.floor(bytes.length / size);
  },
  getline: (run, holder, capacity, stream) => readLine(run, holder, capacity, 10, stream),
  getdelim: readLine,
  feof: (run, stream) => Number(run.stream(stream).atEnd),
  ftell: (run, stream) => run.stream(stream).position,
  "fseek rewind": (run, address, offset = 0, whence = 0) => {
    const stream = run.stream(address);
    stream.position = Math.max(0, offset + [0, stream.position, stream.file.text.length][whence]);
    stream.atEnd = false;
    return 0;
  },
  "fputs puts": (run, text, stream) => run.opened.get(stream)?.put(run.memory.text(text)) ?? 1,
  "fputc putc putchar": (run, code, stream) => {
    run.opened.get(stream)?.put(String.fromCharCode(code & 255));
    return code & 255;
  },
  fwrite: (run, buffer, size, count, stream) => {
    const bytes = run.memory.read(buffer, size * count);
    if (bytes === undefined && run.opened.has(stream)) throw new Halt();
    run.opened.get(stream)?.put(bytes ?? "");
    return count;
  },
  fflush: (run, stream) => (run.opened.has(stream) && run.world.fails(run.now) ? -1 : 0),
  "ferror perror setvbuf remove unlink": () => 0,
});

function printed(run: StreamUser, conversion: Conversion, args: readonly Word[], matters: boolean): string {
  const { letter, flags, operand, argument } = conversion;
  const amount = (given: FormatAmount | undefined): number | undefined =>
    typeof given === "object" ? Number(BigInt.asIntN(32, args[given.argument] ?? 0n)) : given;
  const [value, width = 0, precision = -1] = [
    args[argument ?? -1],
    amount(conversion.width),
    amount(conversion.precision),
  ];
  let text = letter === "%" ? "%" : undefined;
  if (operand?.kind === "store" || Math.max(Math.abs(width), precision) > 2 ** 16) throw new Halt();
  if (operand?.kind === "string" && value)
    text = run.memory.peek(Number(value), precision < 0 ? undefined : precision);
  else if (letter === "c" && value !== undefined) text = String.fromCharCode(Number(value & 255n));
  else if (operand?.kind === "integer" && value !== undefined && !/[+ #]/.test(flags) && precision < 0) {
    const number = (/[di]/.test(letter) ? BigInt.asIntN : BigInt.asUintN)(8 * operand.bytes, value);
    text = number.toString(/x/i.test(letter) ? 16 : letter === "o" ? 8 : 10);
    if (letter === "X") text = text.toUpperCase();
  }
  run.world.disturbed ||= text === undefined && matters;
  text ??= "0";
  if (flags.includes("-") || width < 0) return text.padEnd(Math.abs(width));
  const sign = text[0] === "-" ? "-" : "";
  return flags.includes("0")
    ? sign + text.slice(sign.length).padStart(width - sign.length, "0")
    : text.padStart(width);
}

/** What a conversion of `scanf` matches at the start of the text. */
function scanned({ letter, width, text }: Conversion, rest: string): string | undefined {
  const blanks = /[cn[]/.test(letter) ? "" : (/^\s*/.exec(rest)?.[0] ?? "");
  const field = rest.slice(
    blanks.length,
    blanks.length + Number(width ?? (letter === "c" ? 1 : rest.length)),
  );
  const [, negated, set = ""] = /\[(\^?)(.+)\]$/s.exec(text) ?? [];
  const isMember = (each: string): boolean =>
    [...set.matchAll(/(.)(?:-(.))?/gs)].some(([, low, high = low]) => low <= each && each <= high) !==
    !!negated;
  const patterns: Record<string, RegExp> = {
    s: /^\S+/,
    c: /^.+/s,
    n: /^/,
    "%": /^%/,
    f: REAL,
    e: REAL,
    g: REAL,
  };
  const pattern = patterns[letter] ?? NUMBERS[BASES[letter]];
  if ((!pattern && !set) || /^%\d*m|l[sc[]/.test(text)) throw new Halt();
  const length = [...field, ""].findIndex((each) => each === "" || !isMember(each));
  const match = set ? field.slice(0, length) || undefined : pattern.exec(field)?.[0];
  return match === undefined ? match : blanks + match;
}

function scan(
  { memory }: StreamUser,
  stream: Stream,
  parts: (string | Conversion)[],
  args: readonly Word[],
): number {
  let count = 0;
  for (const part of parts.flatMap((each): (string | Conversion)[] =>
    typeof each === "string" ? [...each] : [each],
  )) {
    const { rest } = stream;
    memory.steps -= rest.length >> 4;
    const match =
      typeof part !== "string"
        ? scanned(part, rest)
        : /\s/.test(part)
          ? /^\s*/.exec(rest)?.[0]
          : rest[0] === part
            ? part
            : undefined;
    if (match === undefined) return count || (rest.trim() === "" ? -1 : 0);
    stream.take(match.length);
    if (typeof part === "string" || !part.operand) continue;
    const { letter, operand, argument = -1 } = part;
    const target = Number(args[argument]);
    if (operand.kind !== "store") memory.write(target, `${letter === "s" ? match.trim() : match}\0`);
    else if (letter === "c") memory.write(target, match);
    else if (letter === "n") memory.store(target, stream.position, operand.bytes);
    else
      memory.store(
        target,
        letter in BASES ? Number.parseInt(match, BASES[letter]) : undefined,
        operand.bytes,
      );
    count += Number(letter !== "n");
  }
  return count;
}

/** Any of the `printf` and `scanf` functions. */
export function callFormatted(run: StreamUser, contract: Contract, all: readonly Word[]): number {
  const { memory } = run;
  const { kind, index, first, list } = contract.format as NonNullable<Contract["format"]>;
  const [{ stream, out, access, bytes }, target] = [contract.parameters[0], Number(all[0])];
  const format = memory.text(Number(all[index]));
  const parsed = parseFormat(kind, format);
  if (parsed.status !== "parsed" || contract.parameters[index].unit > 1) throw new Halt();
  const args = list
    ? Array.from({ length: parsed.argumentCount }, () => run.nextArgument(Number(all[first])))
    : all.slice(first);
  let position = 0;
  const parts: (string | Conversion)[] = parsed.conversions.flatMap((conversion) => {
    const literal = format.slice(position, format.indexOf("%", position));
    position += literal.length + conversion.text.length;
    return [literal, conversion];
  });
  parts.push(format.slice(position));
  if (kind === "scanf") {
    run.world.words.learn(format);
    return scan(
      run,
      stream || index === 0 ? run.stream(stream && target) : new Stream({ text: memory.text(target) }),
      parts,
      args,
    );
  }
  const matters = access === "write" || run.opened.has(target);
  const text = parts
    .map((part) => (typeof part === "string" ? part : printed(run, part, args, matters)))
    .join("");
  memory.steps -= text.length >> 4;
  const capacity = bytes?.kind === "argument" ? Number(all[bytes.index]) : text.length + 1;
  if (out) memory.store(target, memory.newText(text, "free", run.now), SLOT);
  else if (access === "write" && capacity !== 0) memory.write(target, `${text.slice(0, capacity - 1)}\0`);
  else run.opened.get(target)?.put(text);
  return text.length;
}
