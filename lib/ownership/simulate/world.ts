// What the runs of a program are given: arguments, input and calls that fail. The first run gets none of them.
// Later ones mostly build on a run that got somewhere new.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import type { Code, CodeBlock, Instruction } from "../ir/code";
import { hashText } from "../ir/places";
import type { Moment } from "./memory";
import { OPERANDS, Words } from "./words";

export interface File {
  text: string;
  /** How far it has been read. */
  readTo?: number;
}

export interface Guess {
  readonly edge: number;
  /** Where control would have gone otherwise. The parts of one condition have this in common. */
  readonly avoided: CodeBlock;
}

/** What a run began with. */
interface Start {
  readonly operands: readonly string[];
  args: readonly string[];
  input?: File;
}

const COVERAGE_SLOTS = 1 << 14;

function quoted(text: string): string {
  return JSON.stringify(text.length > LIMITS.inputShown ? `${text.slice(0, LIMITS.inputShown)}...` : text);
}

/** The line that was being read, and those before it. */
function linesRead({ text, readTo = 0 }: File): string[] {
  return text.slice(0, Math.max(0, text.indexOf("\n", readTo - 1))).split("\n");
}

export class World {
  runs = 0;
  /** The last run that got somewhere new. */
  lastFruitful = 0;
  /** What this run was given, for its note. */
  given: string[] = [];
  /** It has had an answer that is possible, though maybe not to be expected. */
  disturbed = false;
  /** The call that this run has made to fail. */
  failed: Moment | undefined;
  guesses = new Map<Instruction, Guess>();
  /** Options come before the other arguments. */
  hasOptions = false;
  readonly words: Words;
  /** Some run has asked for something, or read input, so another may go differently. */
  private asked = false;
  private reads = false;
  private seed = 1;
  private tried = 0;
  private triedOperands = 0;
  private mostGuesses = 0;
  private start: Start = { operands: OPERANDS[0], args: [] };
  /** The starts that have led somewhere new, the lines that did, and the start that this run builds on. */
  private readonly fruitful: Start[] = [];
  private goodLines: string[] = [];
  private model: Start | undefined;
  private readonly covered = new Uint8Array(COVERAGE_SLOTS);
  private readonly failures = new Set<number>();
  private readonly rounds = new Map<number, number>();

  constructor(instructions: readonly Instruction[]) {
    this.words = new Words(instructions, (count) => this.pick(count));
  }

  /** Whether another run is worth its time. */
  get hasMore(): boolean {
    const { learnt, numbers } = this.words;
    const choices = learnt.length + numbers.length + this.failures.size + this.mostGuesses;
    const wanted = this.asked ? this.lastFruitful + LIMITS.runsForEach * choices : 2;
    return this.runs < wanted || this.reads || this.failed !== undefined;
  }

  begin(): void {
    // A line that ends the run is of no use to later ones.
    const { text = "", readTo = 0 } = this.start.input ?? {};
    const last = !this.failed && readTo < text.length - 1 ? this.lastLine() : undefined;
    if (last) this.goodLines = this.goodLines.filter((line) => line !== last);
    this.runs++;
    this.given = [];
    this.disturbed = false;
    this.failed = undefined;
    this.guesses = new Map();
    this.rounds.clear();
    const builds = this.runs > LIMITS.freshRuns && this.runs % 5 !== 0;
    this.model = builds ? this.recent(this.fruitful) : undefined;
    this.words.operands = this.model?.operands ?? OPERANDS[(this.runs >> 1) % OPERANDS.length];
    this.start = { operands: this.words.operands, args: [] };
  }

  /** The run has got to the place that the number stands for. */
  cover(place: number): void {
    if (this.covered[place % COVERAGE_SLOTS] || this.failed) return;
    this.covered[place % COVERAGE_SLOTS] = 1;
    if (this.lastFruitful !== this.runs) this.fruitful.push(this.start);
    this.lastFruitful = this.runs;
    const line = this.lastLine();
    if (line && line.length < LIMITS.goodLine && !this.goodLines.includes(line)) this.goodLines.push(line);
  }

  private lastLine(): string | undefined {
    const line = this.start.input && linesRead(this.start.input).at(-1);
    return line && this.words.shapeOf(line);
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

  /** The later an item, the likelier. */
  private recent<Item>(items: readonly Item[]): Item | undefined {
    return items.length > 0 ? items.at(-1 - this.pick(this.pick(items.length) + 1)) : undefined;
  }

  /** The list with one of its items changed, or with more. */
  private varied(old: readonly string[], added: () => string[]): string[] {
    const at = this.pick(2) ? old.length : this.pick(old.length + 1);
    const changes = at > 0 && this.pick(old.length > 2 ? 5 : 2) === 0;
    const middle = changes ? [this.words.varied(old[at - 1])] : added();
    return [...old.slice(0, at - Number(changes)), ...middle, ...old.slice(at)];
  }

  /** Each word that is learnt, and each operand, is soon the first argument. */
  arguments(): string[] {
    const { words, model } = this;
    const isNew = this.runs % 2 === 0 && this.tried < words.learnt.length;
    const operand = this.runs % 2 === 0 && !isNew ? OPERANDS.flat()[this.triedOperands++] : undefined;
    const some = (length: number): string[] => Array.from({ length }, () => words.word());
    let args = some(this.runs === 2 ? 1 : this.pick(this.pick(3) ? 3 : 7));
    if (isNew) args[0] = words.word(this.tried++);
    else if (operand) args[0] = operand;
    else if (model)
      args =
        model.input && this.pick(3) ? [...model.args] : this.varied(model.args, () => some(this.pick(3)));
    if (this.hasOptions) args.sort((a, b) => Number(b[0] === "-") - Number(a[0] === "-"));
    if (args.length > 0) this.given.push(`the arguments ${args.map(quoted).join(" ")}`);
    this.start.args = args;
    return args;
  }

  /** Lines like those that the program has taken well. */
  private likelyLines = (): string[] => {
    const { words, goodLines } = this;
    const good = (): string => words.rekeyed(goodLines[this.pick(goodLines.length)]);
    if (goodLines.length === 0 || this.pick(5) === 0) return words.lines(4);
    if (this.pick(8) === 0) return words.series(good());
    if (this.pick(2)) return Array.from({ length: this.pick(LIMITS.inputLines) }, good);
    return Array.from({ length: 1 + this.pick(6) }, () => (this.pick(2) ? good() : words.varied(good())));
  };

  input(): File {
    const { start, model } = this;
    const lines =
      model?.input && !start.input && this.pick(4)
        ? this.varied(linesRead(model.input).slice(0, 2 * LIMITS.inputLines), this.likelyLines)
        : model
          ? this.likelyLines()
          : this.words.lines(this.pick(2) ? 8 : LIMITS.inputLines);
    const file = { text: lines.map((line) => `${line}\n`).join("") };
    start.input ??= file;
    this.reads = true;
    if (file.text) this.given.push(`the input ${quoted(file.text)}`);
    return file;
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
    this.lastFruitful = this.runs;
    this.disturbed = true;
    return true;
  }

  /** The edge out of a test of an unknown value, which has one answer in a run. */
  guess(at: Instruction, { blocks }: Code): number {
    const { successors } = blocks[at.block];
    const edge = this.guesses.get(at)?.edge ?? this.pick(successors.length);
    const other = blocks[successors[edge === 0 ? 1 : 0] ?? at.block];
    const isPassage = other.start === other.end && other.successors.length === 1;
    this.guesses.set(at, { edge, avoided: isPassage ? blocks[other.successors[0]] : other });
    this.disturbed = true;
    this.mostGuesses = Math.max(this.mostGuesses, this.guesses.size);
    return edge;
  }
}
