// Models of the library's functions on strings, for those that a contract does not spell out.

import { Opcode } from "../ir/code";
import type { Interpreter } from "./interpreter";
import { Halt, type Word } from "./memory";

/** It gets the arguments as numbers, with NaN for an unknown one. */
export type Model<Run = Interpreter> = (run: Run, ...args: number[]) => Word | number;

/** Each key may name several functions. */
export function byName<Each>(models: Record<string, Each>): [string, Each][] {
  return Object.entries(models).flatMap(([names, model]) =>
    names.split(" ").map((name): [string, Each] => [name, model]),
  );
}

export function succeed<Run>(effect: (run: Run, ...args: number[]) => unknown): Model<Run> {
  return (run, ...args) => {
    effect(run, ...args);
    return 0;
  };
}

/** A string that is searched or compared. If it is a literal, later runs have it in their input. */
function operand({ memory, world }: Interpreter, address: number, limit?: number): string {
  const [text, { born, name }] = [
    memory.text(address, limit),
    memory.regionOf(address) ?? { born: undefined, name: "" },
  ];
  if (born ? born.at.op === Opcode.Text : name === "") world.words.learn(text);
  return text;
}

const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
const found = (start: number, index: number): number => (index < 0 ? 0 : start + index);
const character = (code: number): string => String.fromCharCode(code & 255);

function span(run: Interpreter, start: number, set: number, inside: boolean): number {
  const [text, members] = [run.memory.text(start), run.memory.text(set)];
  for (const member of inside ? "" : members) if (member > " ") run.world.words.learn(`%s${member}%s`);
  return [...text, ""].findIndex((each) => each === "" || members.includes(each) !== inside);
}

/** Ends the token at `start`, and leaves the rest of the string, or null, at `rest`. */
function split(run: Interpreter, start: number, set: number, rest: number): number {
  const end = start + span(run, start, set, false);
  const isLast = run.memory.load(end, 1) === 0n;
  if (!isLast) run.memory.write(end, "\0");
  run.memory.store(rest, isLast ? 0 : end + 1);
  return start;
}

function token(run: Interpreter, text: number, set: number, rest = run.global("strtok")): number {
  const from = text || Number(run.memory.load(rest));
  if (from === 0) return 0;
  const start = from + span(run, from, set, true);
  const isEmpty = run.memory.load(start, 1) === 0n;
  split(run, start, set, rest);
  return isEmpty ? 0 : start;
}

export const NUMBERS: Record<number, RegExp> = {
  10: /^\s*[-+]?\d+/,
  16: /^\s*(?:0x)?[\da-f]+/i,
  0: /^\s*(?:0x[\da-f]+|[-+]?\d+)/i,
};
export const REAL = /^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/i;

function parse({ memory }: Interpreter, start: number, end: number, pattern: RegExp | undefined): string {
  const digits = pattern ? (pattern.exec(memory.text(start))?.[0] ?? "") : undefined;
  if (digits === undefined) throw new Halt();
  if (end) memory.store(end, start + digits.length);
  return digits;
}

function integer(run: Interpreter, start: number, end = 0, base = 10): number | undefined {
  const value = Number.parseInt(parse(run, start, end, NUMBERS[base]) || "0", base);
  return Math.abs(value) < 2 ** 31 ? value : undefined;
}

/** In the order of their bits in glibc's table. */
const CLASSES = Object.entries({
  blank: /[ \t]/,
  cntrl: /[^ -~\x80-\xff]/,
  punct: /[!-/:-@[-`{-~]/,
  alnum: /[a-z\d]/i,
  upper: /[A-Z]/,
  lower: /[a-z]/,
  alpha: /[a-z]/i,
  digit: /\d/,
  xdigit: /[a-f\d]/i,
  space: /[ \t-\r]/,
  print: /[ -~]/,
  graph: /[!-~]/,
});
const lower = (code: number): number => (code >= 65 && code <= 90 ? code + 32 : code);
const upper = (code: number): number => (code >= 97 && code <= 122 ? code - 32 : code);
const classesOf = (code: number): number =>
  CLASSES.reduce(
    (bits, [, members], index) =>
      bits | (Number(members.test(character(code))) << (index < 4 ? index : index + 4)),
    0,
  );

/** The address of a pointer to a table for the characters from -128 to 255. */
function table(name: string, size: number, entry: (code: number) => number): Model {
  let bytes: string | undefined;
  return (run) => {
    const entries = (): number[] => Array.from({ length: 384 }, (_, index) => entry(index - 128));
    bytes ??= Buffer.from((size === 2 ? Int16Array : Int32Array).from(entries()).buffer).toString("latin1");
    const holder = run.global(name);
    if (!run.memory.load(holder)) run.memory.store(holder, run.memory.newText(bytes) + 128 * size);
    return holder;
  };
}

export const STRING_MODELS = byName<Model>({
  "strcmp strncmp strcoll": (run, a, b, limit) => order(operand(run, a, limit), operand(run, b, limit)),
  "strcasecmp strncasecmp": (run, a, b, limit) =>
    order(operand(run, a, limit).toLowerCase(), operand(run, b, limit).toLowerCase()),
  "memcmp bcmp": ({ memory }, a, b, size) => {
    const [left, right] = [memory.read(a, size), memory.read(b, size)];
    return left === undefined || right === undefined ? undefined : order(left, right);
  },
  strchr: ({ memory, world }, text, code) => {
    if (code > 32) world.words.learn(`%s${character(code)}%s`);
    return found(text, `${memory.text(text)}\0`.indexOf(character(code)));
  },
  strrchr: ({ memory }, text, code) => found(text, `${memory.text(text)}\0`.lastIndexOf(character(code))),
  memchr: ({ memory }, start, code, size) => {
    const index = memory.read(start, size && Math.min(size, memory.room(start)))?.indexOf(character(code));
    return index === undefined ? index : found(start, index);
  },
  strstr: (run, text, part) => found(text, run.memory.text(text).indexOf(operand(run, part))),
  strspn: (run, text, set) => span(run, text, set, true),
  strcspn: (run, text, set) => span(run, text, set, false),
  strpbrk: (run, text, set) => {
    const end = text + span(run, text, set, false);
    return run.memory.load(end, 1) && end;
  },
  "strtok strtok_r": token,
  strsep: (run, rest, set) => run.memory.load(rest) && split(run, Number(run.memory.load(rest)), set, rest),
  strcpy: ({ memory }, to, from) => memory.write(to, `${memory.text(from)}\0`),
  stpcpy: ({ memory }, to, from) => memory.write(to, `${memory.text(from)}\0`) + memory.text(to).length,
  strncpy: ({ memory }, to, from, size) => {
    memory.locate(to, size);
    return memory.write(to, memory.text(from, size).padEnd(size, "\0"));
  },
  strcat: ({ memory }, to, from) => memory.write(to, `${memory.text(to)}${memory.text(from)}\0`),
  strncat: ({ memory }, to, from, most) => memory.write(to, `${memory.text(to)}${memory.text(from, most)}\0`),
  dirname: ({ memory }, path) => {
    const directory = path ? /^.*[^/](?=\/+[^/])/s.exec(memory.text(path))?.[0] : undefined;
    return directory === undefined ? undefined : memory.write(path, `${directory}\0`);
  },
  "basename __xpg_basename": ({ memory }, path) =>
    path && /[^/]$/.test(memory.text(path)) ? path + memory.text(path).lastIndexOf("/") + 1 : undefined,
  "atoi atol atoll strtol strtoll": integer,
  "strtoul strtoull": (run, ...args) => {
    const value = integer(run, args[0], args[1], args[2]);
    return value && BigInt.asUintN(64, BigInt(value));
  },
  "strtod strtof": (run, start, end) => void parse(run, start, end, REAL),
  "abs labs llabs": (_, value) => Math.abs(value),
  tolower: (_, code) => lower(code),
  toupper: (_, code) => upper(code),
  __ctype_b_loc: table("classes", 2, classesOf),
  __ctype_tolower_loc: table("lower", 4, lower),
  __ctype_toupper_loc: table("upper", 4, upper),
  ...Object.fromEntries(
    CLASSES.map(([name, members]): [string, Model] => [
      `is${name}`,
      (_, code) => code * 0 + Number(members.test(character(code))),
    ]),
  ),
});
