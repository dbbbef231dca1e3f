// What the runs of a program are given: arguments, input and calls that fail. The first run gets none of them.
// Input is made of the words and characters that the program tests for, and of few others, so that keys repeat.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Instruction, Opcode } from "../ir/code";
import { hashText } from "../ir/places";
import type { Moment } from "./memory";

const CONVERSION = /%[^a-z[]*(?:\[.+?\]|[hlz]*[a-z])/g;
const OPERANDS = [
  ["1", "-1", "5", "17"],
  ["1", "2"],
  ["a", "b"],
  ["0", "1", "2", "3", "9", "40"],
  ["a", "1", "abcdefghij".repeat(4)],
];

function quoted(text: string): string {
  return JSON.stringify(text.length > LIMITS.inputShown ? `${text.slice(0, LIMITS.inputShown)}...` : text);
}

export class World {
  runs = 0;
  /** What this run was given, for its note. */
  given: string[] = [];
  /** It has had an answer that is possible, though maybe not to be expected. */
  disturbed = false;
  /** The call that this run has made to fail. */
  failed: Moment | undefined;
  /** Some run has asked for something, or read input, so another may go differently. */
  private asked = false;
  private reads = false;
  guesses = new Map<Instruction, number>();
  private seed = 1;
  private tried = 0;
  private triedOperands = 0;
  private operands = OPERANDS[0];
  private mostGuesses = 0;
  private readonly words: string[] = [];
  private readonly numbers: number[];
  private readonly failures = new Set<number>();
  private readonly rounds = new Map<number, number>();

  constructor(instructions: readonly Instruction[]) {
    const tested = instructions.flatMap((each) => {
      if (each.op === Opcode.Switch) return each.labels.map(({ low }) => low);
      return each.op === Opcode.Compare && each.b?.op === Opcode.Constant ? [each.b.n] : [];
    });
    this.numbers = [...new Set([0, 1, ...tested])].filter((number) => number >= 0 && number < 2 ** 30);
  }

  /** Whether another run is worth its time. */
  get hasMore(): boolean {
    const wanted = this.asked
      ? LIMITS.runsForEach * (this.words.length + this.numbers.length + this.failures.size + this.mostGuesses)
      : 2;
    return this.runs < wanted || this.reads || this.failed !== undefined;
  }

  begin(): void {
    this.runs++;
    this.given = [];
    this.disturbed = false;
    this.failed = undefined;
    this.guesses = new Map();
    this.rounds.clear();
    this.operands = OPERANDS[(this.runs >> 1) % OPERANDS.length];
  }

  /** A number below `count`. It is 0 in the first run. */
  pick(count: number): number {
    this.asked = true;
    return this.runs === 1 ? 0 : this.random(count);
  }

  random(count: number): number {
    this.asked = this.disturbed = true;
    this.seed = (this.seed * 48271) % 0x7fffffff;
    return this.seed % count;
  }

  number(): number {
    return this.numbers[this.pick(this.numbers.length)] + this.pick(2);
  }

  /** The program has compared a string with this literal, or scanned by this format. */
  learn(word: string): void {
    if (word !== "" && !this.words.includes(word)) this.words.push(word);
  }

  private operand = (): string => this.operands[this.pick(this.operands.length)];

  word(index = this.pick(this.words.length + 1)): string {
    const word = this.words[index];
    if (word === undefined)
      return this.pick(2) ? this.operand() : this.pick(2) ? this.piece() : this.longWord();
    // A field that was scanned may be searched in turn.
    const fill = (): string =>
      this.runs % 3 === 0 && this.pick(2)
        ? this.words[this.pick(this.words.length)].replace(CONVERSION, this.operand)
        : this.operand();
    return word.replace(CONVERSION, fill);
  }

  /** Each word that is learnt, and each operand, is soon the first argument. */
  arguments(): string[] {
    const isNew = this.runs % 2 === 0 && this.tried < this.words.length;
    const operand = this.runs % 2 === 0 && !isNew ? OPERANDS.flat()[this.triedOperands++] : undefined;
    const count = this.runs === 2 ? 1 : this.pick(this.pick(3) ? 3 : 7);
    const words = Array.from({ length: count }, () => this.word());
    if (isNew) words[0] = this.word(this.tried++);
    else if (operand) words[0] = operand;
    if (words.length > 0) this.given.push(`the arguments ${words.map(quoted).join(" ")}`);
    return words;
  }

  /** Its length is near a number that the program tests for, and it has few different characters. */
  private longWord(): string {
    const [first, second] = [this.piece(), this.piece()];
    const length = Math.min(this.number() >> this.pick(2), LIMITS.inputShown * 2);
    return second.padStart(length, first) + this.piece();
  }

  private piece(): string {
    const signs = this.numbers.filter((number) => number >= 32 && number < 127);
    if (signs.length > 0 && this.pick(3)) return String.fromCharCode(signs[this.pick(signs.length)]);
    return this.pick(4) ? this.operand() : `${this.number()}`;
  }

  /** Lines that are commands with their operands, or else run-on pieces. */
  input(): string {
    const isCommands = this.words.length > 1 ? this.pick(6) > 0 : this.pick(2) > 0;
    // Each run does without some words, so that one such as "quit" does not spoil them all.
    const kept = this.words.flatMap((_, index) => (this.pick(3) ? index : []));
    this.reads = true;
    const some = (most: number, make: () => string): string[] =>
      Array.from({ length: this.pick(most + 1) }, make);
    const line = (): string[] =>
      isCommands
        ? [
            [this.word(kept[this.pick(kept.length + 1)]).trimEnd(), this.operand(), this.operand()]
              .slice(0, 3 - (this.pick(5) >> 1))
              .join(" "),
          ]
        : some(8, () => (this.pick(4) ? this.piece() : this.word()));
    const text = some(this.pick(2) ? 8 : 32, () => `${line().join("")}\n`).join("");
    if (text) this.given.push(`the input ${quoted(text)}`);
    return text;
  }

  /** Whether this call fails. Every other run has one failure, which no run has had before. */
  fails(call: Moment): boolean {
    let site = 0;
    for (
      let each: Moment | undefined = call, left = LIMITS.failedCallers;
      each && left-- > 0;
      each = each.caller
    )
      site = (site * 31 + hashText(each.routine?.name ?? "") + each.at.index * LIMITS.failedRounds) | 0;
    const round = this.rounds.get(site) ?? 0;
    this.rounds.set(site, Math.min(round + 1, LIMITS.failedRounds - 1));
    const mayFail = this.runs > 1 && !this.failed && !(this.asked && this.runs % 2 === 0);
    if (!mayFail || this.failures.has(site + round)) return false;
    this.failures.add(site + round);
    this.failed = call;
    this.disturbed = true;
    return true;
  }

  /** The edge out of a test of an unknown value, which has one answer in a run. */
  guess(at: Instruction, edges: number): number {
    const edge = this.guesses.get(at) ?? this.pick(edges);
    this.guesses.set(at, edge);
    this.disturbed = true;
    this.mostGuesses = Math.max(this.mostGuesses, this.guesses.size);
    return edge;
  }
}
