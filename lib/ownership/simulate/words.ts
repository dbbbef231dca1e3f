// Makes up arguments and input, from the words and characters that the program tests for and from few others, so that
// keys repeat.

import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import { type Instruction, Opcode } from "../ir/code";

const CONVERSION = /%[^a-z[]*(?:\[.+?\]|[hlz]*[a-z])/g;
/** How a character is learnt that the program splits strings at. */
const SEPARATOR = /^%s(.)%s$/;
const TOKEN = /(?<=.)-\d+|\w+/g;

/** A run draws from one of these. */
export const OPERANDS = [
  ["1", "-1", "5", "17"],
  ["1", "2"],
  ["a", "b"],
  ["a", "b", "ab", " c"],
  ["0", "1", "2", "3", "9", "40"],
  ["a", "1", "abcdefghij".repeat(4)],
];

export class Words {
  readonly learnt: string[] = [];
  readonly numbers: number[];
  operands: readonly string[] = OPERANDS[0];
  private readonly signs: string[];

  constructor(
    instructions: readonly Instruction[],
    private readonly pick: (count: number) => number,
  ) {
    const tested = instructions.flatMap((each) => {
      if (each.op === Opcode.Switch) return each.labels.map(({ low }) => low);
      return each.op === Opcode.Compare && each.b?.op === Opcode.Constant ? [each.b.n] : [];
    });
    this.numbers = [...new Set([0, 1, ...tested])].filter((number) => number >= 0 && number < 2 ** 30);
    this.signs = this.numbers.flatMap((code) => (code >= 32 && code < 127 ? String.fromCharCode(code) : []));
  }

  private any<Item>(items: readonly Item[]): Item {
    return items[this.pick(items.length)];
  }

  private some(most: number, make: () => string): string[] {
    return Array.from({ length: this.pick(most + 1) }, make);
  }

  /** The program has compared a string with this literal, or scanned by this format. */
  learn(word: string): void {
    if (word !== "" && !this.learnt.includes(word)) this.learnt.push(word);
  }

  number(): number {
    return this.any(this.numbers) + this.pick(2);
  }

  operand = (): string => this.any(this.operands);

  word(index = this.pick(this.learnt.length + 1)): string {
    const word = this.learnt[index];
    if (word === undefined)
      return this.pick(2) ? this.operand() : this.pick(6) ? this.piece() : this.longWord();
    // A field that was scanned may be searched in turn.
    const fill = (): string =>
      this.pick(6) === 5 ? this.any(this.learnt).replace(CONVERSION, this.operand) : this.operand();
    return word.replace(CONVERSION, fill);
  }

  /** Its length is near a number that the program tests for, and it has few different characters. */
  private longWord(): string {
    const [first, second] = [this.piece(), this.piece()];
    const length = Math.min(this.number() >> this.pick(2), LIMITS.inputShown * 2);
    return second.padStart(length, first) + this.piece();
  }

  private piece(): string {
    if (this.signs.length > 0 && this.pick(3)) return this.any(this.signs);
    return this.pick(4) ? this.operand() : `${this.number()}`;
  }

  private separator(): string {
    return this.any([" ", ...this.learnt.flatMap((word) => SEPARATOR.exec(word)?.[1] ?? [])]);
  }

  /** Commands with their operands, or else run-on pieces. */
  lines(most: number): string[] {
    const isCommands = this.learnt.length > 1 ? this.pick(6) > 0 : this.pick(2) > 0;
    // Each run does without some words, so that one such as "quit" does not spoil them all.
    const kept = this.learnt.flatMap((_, index) => (this.pick(3) ? index : []));
    const separator = this.separator();
    const command = (): string => {
      const operands = Array.from({ length: this.any([2, 2, 1, 1, 0, 3, 3, 4]) }, this.operand);
      return [this.word(kept[this.pick(kept.length + 1)]).trimEnd(), ...operands].join(separator);
    };
    const pieces = (): string => this.some(8, () => (this.pick(4) ? this.piece() : this.word())).join("");
    return this.some(most, isCommands ? command : pieces);
  }

  private withKeys(line: string, keyFor: (isNumber: boolean) => string): string {
    const isCommand = (token: string, at: number): boolean =>
      token.length === 1 && at > 0
        ? false
        : this.signs.includes(token) || this.learnt.some((word) => word.match(TOKEN)?.includes(token));
    return line.replace(TOKEN, (token, at) => (isCommand(token, at) ? token : keyFor(/\d$/.test(token))));
  }

  /** The same for lines that differ only in their keys. */
  shapeOf(line: string): string {
    return this.withKeys(line, (isNumber) => (isNumber ? "1" : "a"));
  }

  /** The line with keys from so few that other such lines name the same ones. A number will often do for a name. */
  rekeyed(line: string): string {
    return this.withKeys(
      line,
      (isNumber) => (isNumber || this.operands[0] === "1" ? "12" : "ab")[this.pick(2)],
    );
  }

  /** The text with one small change. */
  varied(text: string): string {
    const { index, 0: token } = this.any([...text.matchAll(TOKEN), { index: text.length, 0: "" }]);
    const at = this.pick(2) ? text.length : this.pick(text.length + 1);
    const choice = this.pick(6);
    if (choice < 2) return text.slice(0, index) + this.operand() + text.slice(index + token.length);
    if (choice === 2) return text.slice(0, at) + text.slice(this.pick(text.length + 1));
    const added = choice === 3 ? this.word() : this.piece() + this.some(2, () => this.piece()).join("");
    return text.slice(0, at) + added + text.slice(at);
  }

  /** Copies of the line that differ in a token, enough to outgrow a table's first size. */
  series(line: string): string[] {
    const chosen = this.any([...line.matchAll(TOKEN), undefined]);
    const at = chosen ? chosen.index + chosen[0].length : line.length;
    const suffix = (count: number): string =>
      /\d/.test(line[at - 1]) ? `${count}` : String.fromCharCode(97 + (count % 26), 97 + count / 26);
    const length = this.any(LIMITS.seriesLengths);
    return Array.from({ length }, (_, count) => line.slice(0, at) + suffix(count) + line.slice(at));
  }
}
