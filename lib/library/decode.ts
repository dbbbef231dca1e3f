// Turns one row of the table into a contract. docs/reference/library.md describes the syntax.
import type {
  Callback,
  Contract,
  Guard,
  LibraryTerm,
  Origin,
  Parameter,
  PointerValue,
  Result,
} from "./contract";
import { isRelease } from "./contract";
import { RowReader } from "./row-reader";

type Draft<T> = { -readonly [Key in keyof T]: T[Key] };

export interface Row {
  /** From the opening parenthesis of the parameters to the end of the line. */
  readonly text: string;
  readonly header: string;
  /** The clauses of the row's group, which its own follow. */
  readonly defaults: string;
}

const PLAIN_INT: Parameter = { type: "int", access: "none", unit: 1, null: "allowed" };

const ACCESSES = { none: "none", r: "read", w: "write", rw: "update" } as const;
const STOPS = [
  "output",
  "character",
  "difference",
  "folded-difference",
  "outside-set",
  "inside-set",
  "substring",
  "folded-substring",
  "number",
  "kernel",
  "unknown",
] as const;
const INTRINSICS = [
  "identity",
  "assume",
  "unreachable",
  "trap",
  "unevaluated",
  "add-overflow",
  "sub-overflow",
  "mul-overflow",
  "atomic",
] as const;

const termIn = (reader: RowReader): LibraryTerm => reader.parenthesised(() => reader.term());
const nameIn = (reader: RowReader): string => reader.parenthesised(() => reader.word());

function readOrigin(reader: RowReader, word: string): Origin {
  switch (word) {
    case "fresh":
      return { kind: word, family: nameIn(reader) };
    case "static":
    case "retained":
      return { kind: word, state: nameIn(reader) };
    case "arg":
      return { kind: "argument", index: reader.parenthesised(() => reader.argument()) };
    case "interior":
      return reader.parenthesised(() => {
        const index = reader.argument();
        return reader.accept(",") ? { kind: word, index, offset: reader.term() } : { kind: word, index };
      });
    case "ptr":
      return { kind: "unknown" };
    default:
      return reader.fail(`unknown result '${word}'`);
  }
}

function readPointer(reader: RowReader, word: string): PointerValue {
  const origin = readOrigin(reader, word);
  const usual = origin.kind === "fresh" ? "on-failure" : origin.kind === "argument" ? "never" : "may";
  const value: Draft<PointerValue> = { kind: "pointer", origin, null: usual };
  while (reader.accept(":")) {
    const flag = reader.oneOf(["nonnull", "null", "extent", "str", "zeroed", "replaces", "or"]);
    if (flag === "nonnull") value.null = "never";
    else if (flag === "null") value.null = "may";
    else if (flag === "extent") value.extent = termIn(reader);
    else if (flag === "str") value.string = true;
    else if (flag === "or") value.orElse = reader.parenthesised(() => readOrigin(reader, reader.word()));
    else value[flag] = true;
  }
  return value;
}

function readResult(reader: RowReader): Result {
  const word = reader.word();
  if (word === "void" || word === "other") return { kind: word };
  if (word !== "int") return readPointer(reader, word);
  const result: Draft<Result & { kind: "int" }> = { kind: "int" };
  while (reader.accept(":")) result[reader.oneOf(["value", "min", "max"])] = termIn(reader);
  return result;
}

function readCallback(reader: RowReader, when: Callback["when"]): Callback {
  reader.expect("(");
  return { when, arguments: reader.list(() => reader.argument()) };
}

function readParameterFlag(reader: RowReader, parameter: Draft<Parameter>, self: number): void {
  const flag = reader.word();
  switch (flag) {
    case "bytes":
    case "filled":
      parameter[flag] = termIn(reader);
      return;
    case "count":
      parameter.bytes = { kind: "multiply", left: termIn(reader), right: { kind: "sizeof", index: self } };
      return;
    case "str":
      parameter.string = {};
      return;
    case "strn":
      parameter.string = { limit: termIn(reader) };
      return;
    case "wide":
      parameter.unit = 4;
      return;
    case "stops":
      parameter.stops = reader.parenthesised(() => reader.oneOf(STOPS));
      return;
    case "null":
      parameter.null = "allowed";
      return;
    case "null-if-zero":
      parameter.null = { ifZero: termIn(reader) };
      return;
    case "may-write":
      parameter.mayWrite = true;
      return;
    case "closed":
      parameter.stream = "any";
      return;
    case "leads-to":
      parameter.leadsTo = reader.parenthesised(() =>
        reader.oneOf(["token", "rest", "buffer", "strings", "unknown"]),
      );
      return;
    case "member":
      parameter.memberBound = true;
      return;
    case "release":
    case "realloc":
    case "init":
    case "fini":
    case "use":
      parameter.effect = { kind: flag, family: nameIn(reader) };
      return;
    case "retain":
      parameter.effect = { kind: flag, state: nameIn(reader) };
      return;
    case "escape":
      parameter.effect = { kind: flag };
      return;
    case "out":
      parameter.out = reader.parenthesised(() => readPointer(reader, reader.word()));
      return;
    case "sync":
    case "entry":
    case "at-exit":
      parameter.callback = readCallback(reader, flag);
      return;
    default:
      reader.fail(`unknown flag '${flag}'`);
  }
}

/** Whether a size is zero for some arguments, in which case nothing is touched and null does no harm. */
function canBeZero(term: LibraryTerm): boolean {
  if (term.kind === "divide") return true;
  if (term.kind === "multiply" || term.kind === "min") return canBeZero(term.left) || canBeZero(term.right);
  return term.kind === "argument" || term.kind === "pointee";
}

function readParameter(reader: RowReader, self: number): Parameter {
  const word = reader.oneOf([
    "int",
    "other",
    "fn",
    "list",
    "str",
    "wstr",
    "path",
    "stream",
    "unresolved",
    "none",
    "r",
    "w",
    "rw",
  ]);
  if (word === "int" || word === "other") {
    const value: Draft<Parameter> = { ...PLAIN_INT, type: word };
    if (word === "other" && reader.accept(":")) readParameterFlag(reader, value, self);
    return value;
  }
  const parameter: Draft<Parameter> = { type: "pointer", access: "none", unit: 1, null: "forbidden" };
  if (word === "list") {
    const list = reader.accept(":") ? reader.oneOf(["start", "copy", "end"]) : "consume";
    return { ...parameter, access: list === "copy" ? "read" : "update", null: "allowed", list };
  }
  if (word === "fn") parameter.type = "function";
  else if (word === "stream") {
    Object.assign(parameter, { access: "read", bytes: { kind: "constant", value: 1 }, stream: "open" });
    parameter.effect = { kind: "use", family: "fclose" };
  } else if (word === "path") {
    // The kernel answers a null path with an error, which programs rely on when they clean up.
    Object.assign(parameter, { access: "read", string: {}, null: "allowed" });
  } else if (word === "unresolved") {
    Object.assign(parameter, {
      access: "update",
      stops: "unknown",
      null: "allowed",
      effect: { kind: "escape" },
    });
  } else if (word === "str" || word === "wstr") {
    Object.assign(parameter, { access: "read", string: {}, unit: word === "str" ? 1 : 4 });
  } else parameter.access = ACCESSES[word];
  while (reader.accept(":")) readParameterFlag(reader, parameter, self);

  if (parameter.access !== "none" && !parameter.string && parameter.stops !== "unknown")
    parameter.bytes ??= { kind: "sizeof", index: self };
  const size = parameter.bytes ?? parameter.string?.limit;
  if (parameter.null === "forbidden" && size && canBeZero(size)) parameter.null = { ifZero: size };
  return parameter;
}

/** The runtime's name, without its prefix, for what a `guard` or a `wrapper` clause names. */
export function guardName(clause: string, name: string): string {
  return `${clause === "guard" ? "guard" : "call"}_${name}`;
}

function readGuard(reader: RowReader, clause: string): Guard {
  reader.expect("(");
  const name = guardName(clause, reader.word());
  reader.expect(",");
  const operands = reader.list((): Guard["operands"][number] => {
    if (reader.accept("...")) return { kind: "rest" };
    const term = reader.term();
    return term.kind === "argument" || term.kind === "constant" ? term : reader.fail("expected an operand");
  });
  return { name, wraps: clause === "wrapper", operands };
}

function readClause(reader: RowReader, contract: Draft<Contract>): void {
  const argument = (): number => reader.argument();
  const nextTerm = (): LibraryTerm => reader.afterComma(() => reader.term());
  const clause = reader.word();
  switch (clause) {
    case "pure":
    case "leaf":
    case "opaque":
      contract.pure = clause === "pure";
      contract.synchronises = clause === "opaque";
      return;
    case "noreturn":
    case "exits":
    case "returns-twice":
      contract.control = clause;
      return;
    case "may-not-return":
      contract.mayNotReturn = true;
      return;
    case "keeps":
      contract.keeps = true;
      return;
    case "runs-at-exit":
      contract.runsAtExit = true;
      return;
    case "stdin":
    case "stdout":
    case "stderr":
      contract.stream = clause;
      return;
    case "reads":
    case "invalidates":
      contract[clause] = [...contract[clause], nameIn(reader)];
      return;
    case "guard":
    case "wrapper":
      contract.guard = readGuard(reader, clause);
      return;
    case "intrinsic":
      contract.intrinsic = reader.parenthesised(() => reader.oneOf(INTRINSICS));
      return;
  }
  reader.expect("(");
  const index = argument();
  switch (clause) {
    case "exits-if":
      contract.exitsIf = index;
      break;
    case "receive-flags":
      contract.receiveFlags = index;
      break;
    case "request":
      contract.request = index;
      break;
    case "disjoint":
      contract.disjoint = { first: index, second: reader.afterComma(argument), bytes: nextTerm() };
      break;
    case "copies":
      contract.copies = { to: index, from: reader.afterComma(argument), bytes: nextTerm() };
      break;
    case "fills":
      contract.fills = { to: index, value: nextTerm(), bytes: nextTerm() };
      break;
    case "terminates":
    case "may-terminate": {
      const when = clause === "terminates" ? "always" : "success";
      contract.terminates = reader.accept(",") ? { index, when, length: reader.term() } : { index, when };
      break;
    }
    case "printf":
    case "scanf": {
      const list = contract.parameters.findIndex((parameter) => parameter.list);
      contract.format = {
        kind: clause,
        index,
        first: list < 0 ? contract.parameters.length : list,
        list: list >= 0,
      };
      break;
    }
    default:
      reader.fail(`unknown clause '${clause}'`);
  }
  reader.expect(")");
}

const FORTIFIED = / chk\(([^)]*)\)/;

/** The arguments of the row's fortified spelling: an index of the row, or -1 for an added size or flag. */
export function fortifiedOrder(row: Row): number[] | undefined {
  return FORTIFIED.exec(row.text)?.[1]
    .split(",")
    .map((word) => (word.trim() === "_" ? -1 : Number(word.trim().slice(1))));
}

export function decodeRow(name: string, row: Row, order?: readonly number[]): Contract {
  const positions = order?.map((_, index) => order.indexOf(index));
  const reader = new RowReader(row.text.replace(FORTIFIED, ""), positions);
  const own: Parameter[] = [];
  let variadic = false;
  reader.expect("(");
  reader.list(() => {
    if (reader.accept("...")) variadic = true;
    else own.push(readParameter(reader, reader.position(own.length)));
  });
  reader.expect("->");
  const contract: Draft<Contract> = {
    name,
    header: row.header,
    parameters: order ? order.map((index) => own[index] ?? PLAIN_INT) : own,
    variadic,
    result: readResult(reader),
    control: "returns",
    fortified: FORTIFIED.test(row.text),
    pure: false,
    mayRelease: false,
    synchronises: true,
    reads: [],
    invalidates: [],
  };
  for (const clauses of [new RowReader(row.defaults), reader]) {
    while (!clauses.done) readClause(clauses, contract);
  }
  const callsBack = own.some(({ callback }) => callback && callback.when !== "at-exit");
  if (callsBack) Object.assign(contract, { pure: false, synchronises: true });
  contract.mayRelease =
    callsBack ||
    contract.invalidates.length > 0 ||
    own.some(({ effect, out }) => out?.replaces || isRelease(effect) || effect?.kind === "fini");
  return contract;
}
