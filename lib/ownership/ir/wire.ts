// The flat encoding of a function's code, which records store. What an earlier release wrote must stay readable.
import { type Code, type CodeBlock, Instruction, Opcode, Role } from "./code";
import type { FunctionContent } from "./unit";

/** Which fields follow an instruction's first number. */
const enum Has {
  A = 1,
  B = 2,
  N = 4,
  Size = 8,
  Symbol = 16,
  Args = 32,
  Targets = 64,
}

const enum Detail {
  Full = 0,
  Irregular = 1,
  Outline = 2,
}

/** Operands are written as distances, which are small and repeat. */
export function encode(
  instructions: readonly Instruction[],
  { returnsTwice, irregular, outline }: Omit<Code, "instructions" | "blocks">,
): FunctionContent {
  const code = [Number(returnsTwice), outline ? Detail.Outline : irregular ? Detail.Irregular : Detail.Full];
  const symbols = new Map<string, number>();
  for (const { op, flags, index, a, b, n, size, symbol, args, targets } of instructions) {
    const has =
      (a ? Has.A : 0) |
      (b ? Has.B : 0) |
      (n !== 0 ? Has.N : 0) |
      (size !== 0 ? Has.Size : 0) |
      (symbol !== "" ? Has.Symbol : 0) |
      (args.length > 0 ? Has.Args : 0) |
      (targets.length > 0 ? Has.Targets : 0);
    code.push(Math.min(op, LONG_CODE) | (has << 5) | (flags << 12));
    if (op >= LONG_CODE) code.push(op);
    if (a) code.push(index - a.index);
    if (b) code.push(index - b.index);
    if (has & Has.N) code.push(n);
    if (has & Has.Size) code.push(size);
    if (has & Has.Symbol) code.push(symbols.get(symbol) ?? symbols.set(symbol, symbols.size).size - 1);
    if (has & Has.Args) code.push(args.length);
    for (let at = 0; at < args.length; at++) code.push(index - args[at].index);
    if (has & Has.Targets) code.push(targets.length);
    for (let at = 0; at < targets.length; at++) code.push(targets[at]);
  }
  return { code, symbols: [...symbols.keys()] };
}

export function decode({ code, symbols }: FunctionContent): Code {
  const instructions: Instruction[] = [];
  const blocks: CodeBlock[] = [];
  const withArguments: [Instruction, number][] = [];
  let start = 0;
  for (let at = 2; at < code.length; ) {
    const head = code[at++];
    const has = head >> 5;
    const instruction = new Instruction((head & LONG_CODE) === LONG_CODE ? code[at++] : head & LONG_CODE);
    const index = instructions.push(instruction) - 1;
    instruction.index = index;
    instruction.block = blocks.length;
    instruction.flags = head >> 12;
    if (has & Has.A) instruction.a = instructions[index - code[at++]];
    if (has & Has.B) instruction.b = instructions[index - code[at++]];
    if (has & Has.N) instruction.n = code[at++];
    if (has & Has.Size) instruction.size = code[at++];
    if (has & Has.Symbol) instruction.symbol = symbols[code[at++]];
    if (has & Has.Args) {
      withArguments.push([instruction, at]);
      at += code[at] + 1;
    }
    if (has & Has.Targets) {
      instruction.targets = code.slice(at + 1, at + 1 + code[at]);
      at += code[at] + 1;
    }
    if (instruction.role !== Role.Exit) continue;
    const { targets } = instruction;
    const successors = instruction.op === Opcode.Switch ? targets.slice(0, instruction.n) : targets;
    blocks.push({ index: blocks.length, start, end: index, successors, predecessors: [], positions: [] });
    start = index + 1;
  }
  // A phi may name what comes after it.
  for (const [instruction, at] of withArguments)
    instruction.args = code
      .slice(at + 1, at + 1 + code[at])
      .map((distance) => instructions[instruction.index - distance]);
  for (const block of blocks)
    for (const successor of block.successors)
      block.positions.push(blocks[successor].predecessors.push(block.index) - 1);
  return {
    instructions,
    blocks,
    returnsTwice: code[0] === 1,
    irregular: code[1] !== Detail.Full,
    outline: code[1] === Detail.Outline,
  };
}

/** An instruction's first number has five bits for its opcode. This code, and any later one, follows in full. */
const LONG_CODE = 31;
