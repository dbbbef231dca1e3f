// Every row against the declaration in the header that it names.
import { expect, test } from "vitest";
import { findContract, type Signature, type ValueType } from "../../lib/library";
import { allRows } from "../../lib/library/table";
import { findings, workspace } from "../support";

interface Node {
  kind: string;
  name: string;
  type: { qualType: string; desugaredQualType?: string };
  variadic?: boolean;
  inner?: Node[];
}

/** Its syntax tree is too large to dump. */
const VECTORS = "immintrin.h";
const rows = [...allRows()].filter(([, [row]]) => row.header !== "" && row.header !== VECTORS);
const headers = [...new Set(rows.map(([, [row]]) => row.header))];

/** Newer than the oldest glibc that WeaveC runs on, or declared only in modes that no other row needs. */
const OPTIONAL = new Set([
  "strlcpy",
  "strlcat",
  "gets",
  "__posix_getopt",
  "arc4random",
  "arc4random_buf",
  "arc4random_uniform",
]);

const spelled = (node: Node) => node.type.desugaredQualType ?? node.type.qualType;

async function declarations(...flags: string[]) {
  const folder = workspace({ "all.c": headers.map((header) => `#include <${header}>\n`).join("") });
  const { stdout } = await folder.clang(
    "-fsyntax-only",
    "-fno-builtin",
    "-w",
    "-Xclang",
    "-ast-dump=json",
    ...flags,
    "all.c",
  );
  const nodes: Node[] = JSON.parse(stdout).inner;
  const typedefs = new Map(
    nodes.filter(({ kind }) => kind === "TypedefDecl").map((node) => [node.name, spelled(node)]),
  );
  const classify = (written: string): ValueType | "void" => {
    const type = written.replace(/\b(const|volatile|restrict)\b/g, "").trim();
    if (/\(\* *\)/.test(type)) return "function";
    if (type.endsWith("*")) {
      const isFunction = /^[^(]*\([^*]/.test(typedefs.get(type.slice(0, -1).trim()) ?? "");
      return isFunction ? "function" : "pointer";
    }
    // With _GNU_SOURCE, a transparent union of pointers.
    if (type.endsWith("SOCKADDR_ARG")) return "pointer";
    if (type === "void") return type;
    const meaning = typedefs.get(type);
    if (meaning !== undefined && meaning !== type) return classify(meaning);
    return /^enum |^idtype_t$/.test(type) || /\b(int|long|short|char|_Bool)\b(?! double)/.test(type)
      ? "int"
      : "other";
  };
  return nodes
    .filter(({ kind }) => kind === "FunctionDecl")
    .map((node) => {
      const types = (node.inner ?? []).filter(({ kind }) => kind === "ParmVarDecl").map(spelled);
      const signature: Signature = {
        parameters: types.map((type) => classify(type) as ValueType),
        variadic: node.variadic === true,
        result: classify(spelled(node).split("(")[0]),
      };
      return { name: node.name, types, signature };
    });
}

test("the table has at least 600 library functions, and every row decodes", () => {
  expect(rows.length).toBeGreaterThanOrEqual(600);
  expect([...allRows().keys()].filter((name) => !findContract(name, undefined))).toEqual([]);
});

test("every function is declared, in every spelling, as its row says", async () => {
  const declared = [
    ...(await declarations("-D_GNU_SOURCE", "-O2", "-D_FORTIFY_SOURCE=3")),
    ...(await declarations("-D_XOPEN_SOURCE=700", "-D_DEFAULT_SOURCE", "-D_FILE_OFFSET_BITS=64")),
  ].filter(({ name }) => findContract(name, undefined));

  const names = new Set(declared.map(({ name }) => name));
  expect(rows.map(([name]) => name).filter((name) => !names.has(name) && !OPTIONAL.has(name))).toEqual([]);

  const wrong = declared.flatMap(({ name, types, signature }) => {
    const contract = findContract(name, signature);
    if (!contract) return [`${name} is declared as ${JSON.stringify(signature)}`];
    return contract.parameters.flatMap(({ access, string, unit }, index) => {
      const type = types[index].replace(/restrict$/, "");
      const problems = [
        /^const [^*]*\*$|const \*$/.test(type) &&
          access !== "read" &&
          access !== "none" &&
          "is const but written",
        string && unit !== (type.includes("wchar_t") ? 4 : 1) && "has other characters",
        string && !/char/.test(type) && "is not a string",
      ];
      return problems.filter(Boolean).map((problem) => `argument ${index} of ${name} ${problem}`);
    });
  });
  expect(wrong).toEqual([]);
});

test("every vector intrinsic can be called as its row says", async () => {
  const calls = [...allRows()]
    .filter(([, [row]]) => row.header === VECTORS)
    .map(([name]) => {
      const width = /^_mm(\d*)/.exec(name)?.[1] || "128";
      const vector = `(__m${width}${/_[ps]d1?$/.test(name) ? "d" : /_(ps1?|ss|pi)$/.test(name) ? "" : "i"}){0}`;
      const operands = findContract(name, undefined)?.parameters.map(({ type }) =>
        type === "other" ? vector : type === "int" ? "0" : "(void *)&one",
      );
      return `void try${name}(void) { char one = 0; ${name}(${operands}); }`;
    });
  const folder = workspace({ "a.c": `#include <${VECTORS}>\n${calls.join("\n")}\n` });
  const { stderr } = await folder.cc("-march=x86-64-v4", "-ferror-limit=0", "-fsyntax-only", "a.c");
  expect(findings(stderr).filter(({ id }) => id === "out-of-bounds")).toHaveLength(calls.length);
});
