// From a unit's IR to the plain data that the ownership analysis runs on.

import {
  type Declaration,
  type FunctionDeclaration,
  fieldsOf,
  hasAttribute,
  isUnsanitized,
  parameterTypesOf,
  type Type,
} from "../../clang/declarations";
import type { NodeId } from "../../clang/nodes";
import type { Inference } from "../../infer/infer";
import { type IrUnit, Op, rootOf, type Value } from "../../ir/model";
import { signatureOf } from "../../ir/signatures";
import { isPlatformHeader } from "../../library";
import type { ProvedFlow } from "../../prover/judgements";
import { inFunction } from "../../support/internal-error";
import { OWNERSHIP_LIMITS as LIMITS } from "../../support/limits";
import type { Annotated, FunctionInterface, Mode, OwnershipUnit, Spot } from "../ir/unit";
import { extractFunction } from "./function";
import { Names } from "./spelling";
import { extractStartup } from "./startup";

export interface ExtractedUnit {
  readonly unit: OwnershipUnit;
  /** For each function, the node of each instruction that a message may name. */
  readonly nodes: readonly ReadonlyMap<number, NodeId>[];
}

const ANNOTATION = /^weavec\.(owned|borrowed|mut|raw|retains|releases)(?:_by\.(\w+))?$/;
const ECOSYSTEM: Readonly<Record<string, Mode>> = {
  ownership_takes: "takes",
  ownership_holds: "holds",
  ownership_returns: "owned",
};

/** What the declarations promise of a parameter, or with -1 of the result. */
function promisedBy({ attributes }: FunctionDeclaration, position: number): Annotated | undefined {
  let weakest: Annotated | undefined;
  for (const { name, arguments: words, parameter } of attributes) {
    const match = parameter === position && name === "annotate" ? ANNOTATION.exec(`${words[0]}`) : null;
    if (match) return match[2] ? { mode: "owned", family: match[2] } : { mode: match[1] as Mode };
    const mode = Object.hasOwn(ECOSYSTEM, name) ? ECOSYSTEM[name] : undefined;
    if (mode && (mode === "owned" ? position < 0 : words.includes(position, 1)))
      weakest = { mode, family: words[0] === "malloc" ? "free" : `${words[0]}` };
    else if (name === "malloc" && position < 0) weakest ??= { mode: "fresh" };
  }
  return weakest;
}

function spotOf({ file, line, column }: Declaration): Spot {
  return [file, line, column];
}

function interfaceOf(
  ir: IrUnit,
  names: Names,
  callee: FunctionDeclaration,
  exact: boolean,
): FunctionInterface {
  const { name, external, type, header } = callee;
  const common = {
    name,
    internal: !external,
    returnsPointer: type.inner.shape === "pointer",
    spot: spotOf(callee),
  };
  if (ir.contractOf(callee)) return { ...common, library: signatureOf(callee) ?? null, parameters: [] };
  const annotated = callee.attributes.length > 0;
  const hasBody = ir.bodyOf.has(callee);
  const isCallable = exact && hasBody && external;
  return {
    ...common,
    replaceable: callee.replaceable || undefined,
    platform:
      (!hasBody && (header === 0 || (header > 0 && isPlatformHeader(ir.ast.files[header])))) || undefined,
    resultType: isCallable && common.returnsPointer ? names.type(type.inner) : undefined,
    result: annotated ? promisedBy(callee, -1) : undefined,
    parameters: callee.parameters.map((parameter, index) => ({
      name: parameter.name,
      type:
        parameter.type.shape === "pointer" && parameter.type.inner.shape !== "function"
          ? names.type(parameter.type)
          : undefined,
      bytes:
        (isCallable && parameter.type.inner.shape === "record" && parameter.type.inner.size) || undefined,
      promised: annotated ? promisedBy(callee, index) : undefined,
      spot: hasBody ? spotOf(parameter) : undefined,
    })),
  };
}

/** The function-pointer fields of the main file's structs that no external declaration leads to. */
function privateFields({ ast }: IrUnit, names: Names): string[] {
  const fields = ast.declarations.filter(
    (each) => each.kind === "field" && each.inMainFile && each.type.inner.shape === "function",
  );
  if (fields.length === 0) return [];
  const shared = new Set<Type>(
    ast.declarations.filter((each) => each.kind !== "field" && each.external).map(({ type }) => type),
  );
  const sharedFields = new Set<Declaration>();
  for (const type of shared) {
    shared.add(type.inner);
    if (type.shape === "function") for (const parameter of parameterTypesOf(type)) shared.add(parameter);
    else if (type.shape === "record")
      for (const field of fieldsOf(type)) {
        sharedFields.add(field);
        shared.add(field.type);
      }
  }
  return fields.filter((field) => !sharedFields.has(field)).map((field) => names.holder(field));
}

/** It is small and keeps the rules, none of its code runs before `main`, and all threads see the same variables. */
function isSimulable({ ast, functions, initialisers }: IrUnit): boolean {
  return (
    functions.reduce((sum, { valueCount }) => sum + valueCount, initialisers.length) < LIMITS.exactUnit &&
    !ast.declarations.some(
      (each) =>
        hasAttribute(each, "constructor") ||
        isUnsanitized(each) ||
        (each.kind === "variable" && each.threadLocal),
    )
  );
}

export function extractUnit(
  { unit: ir, statics }: Inference,
  strictAliasing: boolean,
  proved: readonly ProvedFlow[],
): ExtractedUnit {
  const { ast } = ir;
  const names = new Names(ast);
  const exact = isSimulable(ir);
  const extracted = proved.map((result) =>
    inFunction(result.body.declaration.name, () => extractFunction(ast, names, result, exact)),
  );
  const initialTargets = new Map<string, readonly [string, string]>();
  const initialAddresses = new Set<string>();
  for (const { op, b, declaration } of ir.initialisers) {
    const stored = op === Op.Store ? rootOf(b as Value).storage?.declaration : undefined;
    if (stored?.kind === "function") {
      const pair = [declaration ? names.holder(declaration) : "", names.holder(stored)] as const;
      initialTargets.set(pair.join(), pair);
    } else if (stored) initialAddresses.add(names.holder(stored));
  }
  const initialValues = ast.declarations.flatMap((each) =>
    each.kind === "variable" && each.initial !== null ? [[names.holder(each), each.initial] as const] : [],
  );
  const unit: OwnershipUnit = {
    files: ast.mappedFiles,
    strictAliasing,
    functions: extracted.map(({ stored }) => stored),
    interfaces: ast.declarations
      .filter((each) => each.kind === "function")
      .map((each) => interfaceOf(ir, names, each, exact)),
    startup: exact ? extractStartup(ir, names) : undefined,
    internalGlobals: names.internalGlobals,
    initialValues,
    changedGlobals: ast.declarations
      .filter((each) => each.kind === "variable" && each.storage === "static" && statics.mayChange(each))
      .map((each) => names.holder(each)),
    initialTargets: [...initialTargets.values()],
    initialAddresses: [...initialAddresses],
    privateFields: privateFields(ir, names),
  };
  return { unit, nodes: extracted.map(({ nodes }) => nodes) };
}
