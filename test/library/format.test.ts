import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FORMAT_LIMITS, formattedLength, parseFormat } from "../../lib/library";
import { workspace } from "../support";

const piecesOf = (...pieces: string[]) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14, size: "max" });
const noise = piecesOf(
  ..."%%%%%%*.$-+#0' 127hlLzjtqmdiuxosSscCpnfega[]^",
  "%d",
  "%s",
  "%.*",
  "%1$",
  "99999999999",
);

function operands(kind: "printf" | "scanf", text: string) {
  const format = parseFormat(kind, text);
  return format.status === "parsed"
    ? format.conversions.map(({ argument, operand }) => [argument, operand])
    : format.reason;
}

test("printf conversions", () => {
  expect(operands("printf", "%-*.*s %% %zu %Lf%hhn %m")).toEqual([
    [2, { kind: "string", unit: 1 }],
    [undefined, undefined],
    [3, { kind: "integer", bytes: 8 }],
    [4, { kind: "real", bytes: 16 }],
    [5, { kind: "store", bytes: 1 }],
    [undefined, undefined],
  ]);
  expect(operands("printf", "%2$ls %1$p\0%d")).toEqual([
    [1, { kind: "string", unit: 4 }],
    [0, { kind: "address" }],
  ]);
});

test("scanf conversions", () => {
  expect(operands("scanf", "%*d %7[]%d] %3c %ms %lf %hd")).toEqual([
    [undefined, undefined],
    [0, { kind: "string", unit: 1 }],
    [1, { kind: "store", bytes: 3 }],
    [2, { kind: "store", bytes: 8 }],
    [3, { kind: "store", bytes: 8 }],
    [4, { kind: "store", bytes: 2 }],
  ]);
});

test.each([
  ["printf", "100%", "'%' is not a conversion"],
  ["printf", "%1$d %d", "it numbers only some arguments"],
  ["printf", "%129$d", "it takes too many arguments"],
  ["printf", "%2147483648d", "'2147483648' is too large"],
  ["printf", "%d".repeat(65), "it has too many conversions"],
  ["printf", "x".repeat(4097), "it is too long"],
  ["scanf", "%[^]", "'%[^]' has no end"],
] as const)("%s leaves a format to the guard (%#)", (kind, text, reason) => {
  expect(operands(kind, text)).toBe(reason);
});

test("any text is refused, or accounted for within the limits", () => {
  const text = fc.oneof(
    noise,
    fc.string({ unit: "binary" }).map((other) => other.replaceAll("\0", "%")),
  );
  fc.assert(
    fc.property(fc.constantFrom("printf", "scanf"), text, (kind, text) => {
      const format = parseFormat(kind, text);
      if (format.status !== "parsed") return format.reason !== "";
      const written = format.conversions.reduce((sum, conversion) => sum + conversion.text.length, 0);
      return (
        written + format.literalLength === text.length &&
        format.argumentCount <= FORMAT_LIMITS.arguments &&
        format.conversions.every(({ argument = -1 }) => argument < format.argumentCount)
      );
    }),
    { seed: 5, numRuns: 30000 },
  );
});

test("glibc agrees on the arguments and the lengths of fuzzed formats, and the guard on what fits", async () => {
  const number = fc.oneof(fc.integer({ min: -300, max: 300 }), fc.integer(), fc.maxSafeInteger());
  const samples = fc
    .sample(fc.tuple(number, noise), { seed: 6, numRuns: 40000 })
    .flatMap(([number, text]) => {
      const format = parseFormat("printf", text);
      // One argument cannot have two types, and a huge width takes long to print.
      if (format.status !== "parsed" || text.split("$").length > 2 || /\d{5}|\d\d\$/.test(text)) return [];
      return [{ number: text.includes("*") ? number % 300 : number, text, format }];
    });
  expect(samples.filter(({ format }) => format.argumentCount > 0).length).toBeGreaterThan(5000);

  const folder = workspace();
  await folder.build("-O2", "-w", join(__dirname, "fixtures/describe_formats.c"));
  const input = samples.map(({ number, text }) => `${number} ${text}\n`).join("");
  const lines = (await folder.mustRun("./a.out", [], { input })).stdout.split("\n");

  const wrong = samples.filter(({ number, format }, index) => {
    const kinds: string[] = new Array(format.argumentCount).fill("integer");
    for (const { argument, operand } of format.conversions) {
      if (argument === undefined || !operand) continue;
      kinds[argument] = operand.kind === "real" && operand.bytes === 16 ? "long-real" : operand.kind;
    }
    const answer = lines[index].split(" ");
    const length = Number(answer.pop());
    const { min, max } = formattedLength(format, {
      integer: () => ({ min: number, max: number }),
      length: () => ({ min: 5, max: 5 }),
    });
    return answer.join() !== kinds.join() || (length >= 0 && (length < min || length > max));
  });
  expect(wrong.slice(0, 10).map(({ number, text }) => `${number} ${text}`)).toEqual([]);
});

test("fuzzed scanf formats read and store what glibc's do", async () => {
  const format = piecesOf(
    ..."%%%*25hlLzdixscnf[]^a, ",
    "%s",
    "%s",
    "%3s",
    "%ls",
    "%d",
    "%[a-c]",
    "%[^,]",
    "%n",
    "%2$s",
    "%1$d",
    "%%",
  );
  const input = fc.string({
    unit: fc.constantFrom(..."aab12  ,%]-."),
    minLength: 1,
    maxLength: 12,
    size: "max",
  });
  const lines = fc
    .sample(fc.tuple(format, input), { seed: 7, numRuns: 20000 })
    // Numbering only some arguments is undefined, and a target holds only so much.
    .filter(
      ([text]) =>
        !/\d{3}|\d\d\$/.test(text) && (!text.includes("$") || parseFormat("scanf", text).status === "parsed"),
    )
    .map((pair) => pair.join("\t"));
  const folder = workspace();
  const source = join(__dirname, "fixtures/scan_formats.c");
  await folder.clang(source, "-o", "plain");
  await folder.build("-O2", source, "-o", "guarded");
  const answers = async (program: string) =>
    (await folder.mustRun(program, [], { input: `${lines.join("\n")}\n` })).stdout.split("\n");
  const [plain, guarded] = [await answers("./plain"), await answers("./guarded")];
  expect(plain.filter((answer) => /^[1-9]/.test(answer)).length).toBeGreaterThan(2000);
  expect(
    lines
      .flatMap((line, index) =>
        plain[index] === guarded[index] ? [] : [`${line}: ${guarded[index]}, not ${plain[index]}`],
      )
      .slice(0, 20),
  ).toEqual([]);
});
