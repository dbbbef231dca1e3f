// A guarded call gives the C library's own result, errno and bytes, and is stopped exactly when the C library would
// touch memory beyond a buffer.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../support";

const SOURCE = join(__dirname, "fixtures/calls.c");
const CALLS = [...readFileSync(SOURCE, "utf8").matchAll(/^ {2}CALL\("([\w-]+)"/gm)].map(([, name]) => name);

/** Mostly short, but also around the sizes where the shadow and the guards change method. */
const size = fc.oneof(
  { weight: 6, arbitrary: fc.nat(24) },
  { weight: 2, arbitrary: fc.integer({ min: 225, max: 270 }) },
  { weight: 1, arbitrary: fc.nat(900) },
);
const piece = fc.string({ unit: fc.constantFrom(..."aAb1170 ,.-xe\n\0"), maxLength: 8 });
const text = fc
  .tuple(
    piece,
    fc.constantFrom("a", "1", " "),
    size,
    fc.nat(40),
    piece,
    fc.constantFrom("", "", "\0", "\0", "\0z"),
  )
  .map(([start, filler, length, rarely, end, terminator]) => {
    const body = filler.repeat(rarely === 7 ? length * 4 : length);
    return (length % 2 ? start : "") + body + (rarely % 4 ? end : "") + terminator || "a";
  });

const hex = (call: string, characters: string) =>
  Buffer.from(/^s?w/.test(call) ? characters.replace(/./gs, "$&\0\0\0") : characters, "latin1").toString(
    "hex",
  );

const sample = (seed: number) =>
  fc.sample(
    fc
      .tuple(fc.constantFrom(...CALLS), fc.nat(3), size, text, text, fc.nat(3))
      .map(([call, place, number, a, b, alike]) => {
        const second = alike === 0 ? a + b.slice(-2) : b;
        return `${call} ${place} ${number} ${hex(call, a)} ${hex(call, second)}`;
      }),
    { seed, numRuns: 4000, unbiased: true },
  );

test.each([
  ["-O0", 5],
  ["-O2", 6],
])("guarded calls agree with the C library at %s", async (level, seed) => {
  const lines = sample(seed);
  const folder = workspace();
  await folder.clang("-w", "-fno-builtin", SOURCE, "-o", "plain");
  await folder.build(level, "-w", SOURCE, "-o", "guarded");
  const input = `${lines.join("\n")}\n`;
  const answers = async (program: string) =>
    (await folder.mustRun(program, [], { input })).stdout.split("\n");
  const [plain, guarded] = [await answers("./plain"), await answers("./guarded")];

  for (const call of CALLS) {
    const own = plain.filter((_, index) => lines[index]?.startsWith(`${call} `));
    expect(new Set(own.map((answer) => answer === "stopped")).size, `${call} both passes and fails`).toBe(2);
  }
  const differences = lines.flatMap((line, index) =>
    plain[index] === guarded[index] ? [] : [`${line.slice(0, 150)}: ${guarded[index]}, not ${plain[index]}`],
  );
  expect(differences.slice(0, 20)).toEqual([]);
});
