// A model of `getopt`. The options that a program asks for are among the arguments of its later runs.

import { globalName } from "../ir/places";
import { type Interpreter, SLOT } from "./interpreter";
import { Halt } from "./memory";
import { byName, type Model } from "./strings";

/** The members of `struct option`. */
const [HAS_ARG, FLAG, VAL, OPTION_BYTES] = [SLOT, 2 * SLOT, 3 * SLOT, 4 * SLOT];
const UNKNOWN_OPTION = "?".charCodeAt(0);

interface Option {
  /** With its dashes, and with the sign that joins an operand to it. */
  readonly prefix: string;
  readonly hasOperand: boolean;
  readonly code: number;
  readonly flag?: number;
}

function optionsOf({ memory }: Interpreter, letters: number, table: number): Option[] {
  const options: Option[] = [...memory.text(letters).matchAll(/(\w)(:?)/g)].map(([, letter, colon]) => ({
    prefix: `-${letter}`,
    hasOperand: colon !== "",
    code: letter.charCodeAt(0),
  }));
  for (let entry = table; entry && memory.load(entry); entry += OPTION_BYTES) {
    const hasOperand = memory.load(entry + HAS_ARG, 4) !== 0n;
    const prefix = `--${memory.text(Number(memory.load(entry)))}${hasOperand ? "=" : ""}`;
    const [code, flag] = [memory.load(entry + VAL, 4, true), memory.load(entry + FLAG)].map(Number);
    options.push({ prefix, hasOperand, code, flag });
  }
  return options;
}

/** It takes one option a word, with its operand joined on, and halts where `getopt` would regroup the words. */
function nextOption(
  run: Interpreter,
  count: number,
  list: number,
  letters: number,
  table = 0,
  which = 0,
): number {
  const { memory, world } = run;
  const options = optionsOf(run, letters, table);
  world.hasOptions = true;
  for (const { prefix, hasOperand } of options) world.words.learn(hasOperand ? `${prefix}%s` : prefix);
  const cursor = run.global(globalName("optind"));
  const index = Number(memory.load(cursor, 4));
  const addressOf = (position: number): number => Number(memory.load(list + position * SLOT));
  const words = Array.from({ length: count - index }, (_, ahead) => memory.text(addressOf(index + ahead)));
  if (index > 0 && !words.some((word) => word[0] === "-")) return -1;
  const option = options.find(({ prefix, hasOperand }) =>
    hasOperand ? words[0].startsWith(prefix) && words[0] !== prefix : words[0] === prefix,
  );
  if (!option && !/^-\d$/.test(words[0])) throw new Halt();
  memory.store(cursor, index + 1, 4);
  memory.store(
    run.global(globalName("optarg")),
    option?.hasOperand ? addressOf(index) + option.prefix.length : 0,
  );
  if (which) memory.fill(which, 4);
  if (option?.flag) memory.store(option.flag, option.code, 4);
  return option?.flag ? 0 : (option?.code ?? UNKNOWN_OPTION);
}

export const OPTION_MODELS = byName<Model>({ "getopt __posix_getopt getopt_long": nextOption });
