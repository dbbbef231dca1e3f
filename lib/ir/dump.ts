// The IR as text, for people.
import { Operator } from "../clang/nodes";
import { type Block, Exit, type IrFunction, Op, operandsOf, type Value } from "./model";

const OPS = `constant parameter unset unknown phi address allocate arithmetic compare convert field element
  difference to-integer to-pointer load store copy clear call atomic asm va-arg enter leave define dimension
  access bound refuted return read`.split(/\s+/);
const OPERATORS = "+ - * / % << >> & | ^ < <= > >= == !=".split(" ");
const EXITS = ["jump", "branch", "switch", "return", "stop"];

export function nameOf(value: Value): string {
  return value.op === Op.Constant ? `${value.constant}` : `%${value.id}`;
}

function describe(value: Value): string {
  const { site, storage } = value;
  const words = [value.operator === Operator.None ? OPS[value.op] : OPERATORS[value.operator - 1]];
  words.push(...operandsOf(value).map(nameOf));
  if (value.constant !== 0n) words.push(`#${value.constant}`);
  const name = (storage?.declaration ?? value.declaration)?.name ?? storage?.kind;
  if (name) words.push(`'${name}'`);
  if (site?.address) words.push(nameOf(site.address), `${site.size} bytes`, site.writes ? "written" : "read");
  if (site?.count && site.index) words.push(nameOf(site.index), "<", nameOf(site.count));
  if (value.memory) words.push(`after ${nameOf(value.memory)}`);
  return `  ${nameOf(value)}: ${value.type.name} = ${words.join(" ")}`;
}

function describeExit(block: Block): string {
  const targets = block.successors.map((successor, edge) => {
    const ranges = block.cases?.[edge]?.map(([low, high]) => (low === high ? `${low}` : `${low}..${high}`));
    return `${ranges ? `${ranges}:` : ""}b${successor.index}`;
  });
  return `  ${[EXITS[block.exit], ...(block.condition ? [nameOf(block.condition)] : []), ...targets].join(" ")}`;
}

/** `annotate` may add a remark to an instruction's line. */
export function dumpFunction(body: IrFunction, annotate: (value: Value) => string = () => ""): string {
  const lines = [`function ${body.declaration.name}`];
  for (const block of body.blocks) {
    lines.push(` b${block.index}:${block.predecessors.map((from) => ` b${from.index}`).join("")}`);
    for (const value of [...block.phis, ...block.instructions]) lines.push(describe(value) + annotate(value));
    if (block.exit !== Exit.Return) lines.push(describeExit(block));
  }
  return `${lines.join("\n")}\n`;
}
