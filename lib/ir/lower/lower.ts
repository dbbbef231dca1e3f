// From the flat AST to the IR of a whole unit.

import type { Ast } from "../../clang/ast";
import {
  type Declaration,
  type FunctionDeclaration,
  hasAnnotation,
  type Variable,
} from "../../clang/declarations";
import { Kind, NO_NODE } from "../../clang/nodes";
import { inFunction } from "../../support/internal-error";
import { LOWERING_LIMITS } from "../../support/limits";
import { Builder } from "../builder";
import { markRebases } from "../distances";
import { orderBlocks } from "../dominators";
import { expandsToAccesses } from "../intrinsics";
import { type Block, calleeOf, type IrFunction, type IrUnit, Op, type Value } from "../model";
import { argumentsFit, contractLookup } from "../signatures";
import { constructSsa } from "../ssa";
import { surveyTree } from "../survey";
import { lowerChildren } from "./expressions";
import { initialise } from "./initialisers";
import { placeOfVariable, store } from "./places";
import { lowerReturn } from "./statements";

function lowerParameter(builder: Builder, variable: Variable, index: number): Value {
  const parameter = builder.emit(Op.Parameter, variable.type, NO_NODE);
  parameter.declaration = variable;
  parameter.constant = BigInt(index);
  const place = placeOfVariable(builder, variable, NO_NODE);
  if (place.register) place.register.write(builder.block, parameter);
  else store(builder, place, parameter, variable.type, NO_NODE);
  return parameter;
}

function valuesIn(blocks: readonly Block[]): Value[] {
  const values: Value[] = [];
  const add = (value: Value): number => values.push(value);
  for (const { phis, instructions } of blocks) {
    phis.forEach(add);
    instructions.forEach(add);
  }
  return values;
}

function lowerFunction(
  ast: Ast,
  declaration: FunctionDeclaration,
  contractOf: IrUnit["contractOf"],
  oversized = false,
): IrFunction {
  const root = declaration.body;
  const body = ast.lastChild(root);
  const surveyed = surveyTree(ast, root, contractOf);
  const survey = oversized ? { ...surveyed, irregular: true } : surveyed;
  const builder = new Builder(ast, survey, contractOf);
  builder.unsafe = hasAnnotation(declaration, "unsafe");
  builder.scope = body;
  const parameters = declaration.parameters.map((variable, index) =>
    lowerParameter(builder, variable, index),
  );
  lowerChildren(builder, root, ast.childCount(root) - 1);
  lowerChildren(builder, body);
  lowerReturn(builder, body, undefined);
  // Labels' addresses are mostly taken in static tables, which are not part of the body.
  if (builder.dispatch)
    for (const label of survey.labelNodes.keys()) builder.link(builder.dispatch, builder.labelBlock(label));

  const blocks = orderBlocks(builder.entry);
  // The end of the body is a site only if control can get there.
  if (builder.sites.at(-1)?.instruction.block.index === -1) builder.sites.pop();
  const limit = survey.irregular ? undefined : LOWERING_LIMITS.phiOperands + 8 * builder.valueCount;
  const lacksScopeEnds = builder.scopeEndsLeft < 0 && !oversized;
  if (lacksScopeEnds || !constructSsa(blocks, builder.registers, builder.sites, builder, limit))
    return lowerFunction(ast, declaration, contractOf, true);
  const { sites, locals, valueCount } = builder;
  const { returnsTwice, foreign, irregular } = survey;
  const values = valuesIn(blocks);
  return {
    declaration,
    blocks,
    values,
    rebases: markRebases(values, survey, ast.pointerBits),
    parameters,
    valueCount,
    sites,
    locals,
    returnsTwice,
    foreign,
    oversized,
    irregular,
  };
}

function lowerInitialiser(ast: Ast, variable: Variable, contractOf: IrUnit["contractOf"]): Value[] {
  const builder = new Builder(ast, surveyTree(ast, variable.initialiser, contractOf), contractOf);
  initialise(builder, placeOfVariable(builder, variable, NO_NODE), variable.type, variable.initialiser);
  const blocks = orderBlocks(builder.entry);
  constructSsa(blocks, builder.registers, [], builder);
  return valuesIn(blocks);
}

/** The inline functions of system headers that are only ever called, with each call checked in place of the body. */
function checkedAtCalls(ast: Ast, contractOf: IrUnit["contractOf"]): Set<Declaration> {
  const found = new Set(
    ast.declarations.filter(
      (each) =>
        each.kind === "function" &&
        each.system &&
        each.body !== NO_NODE &&
        (contractOf(each) || expandsToAccesses(each)),
    ),
  );
  for (let node = 0; node < ast.nodeCount && found.size > 0; node++) {
    if (ast.kind(node) !== Kind.Name || !found.has(ast.declaration(node))) continue;

    // The address of an external one is that of the library's own copy.
    if (!ast.isCallee(node) && !ast.declaration<FunctionDeclaration>(node).replaceable)
      found.delete(ast.declaration(node));
  }
  return found;
}

export function lowerUnit(ast: Ast): IrUnit {
  const contractOf = contractLookup(ast);
  const skipped = checkedAtCalls(ast, contractOf);
  const functions: IrFunction[] = [];
  const initialisers: Value[][] = [];
  for (const declaration of ast.declarations) {
    if (declaration.kind === "function" && declaration.body !== NO_NODE && !skipped.has(declaration))
      functions.push(inFunction(declaration.name, () => lowerFunction(ast, declaration, contractOf)));
    else if (declaration.kind === "variable" && declaration.initialiser !== NO_NODE)
      initialisers.push(lowerInitialiser(ast, declaration, contractOf));
  }
  const bodyOf = new Map(functions.map((body) => [body.declaration, body]));
  for (const { sites } of functions)
    for (const { instruction: call } of sites) {
      const callee = call.op === Op.Call ? calleeOf(call) : undefined;
      if (callee && !callee.replaceable && argumentsFit(callee, call)) call.calledBody = bodyOf.get(callee);
    }
  return { ast, functions, bodyOf, initialisers: initialisers.flat(), contractOf };
}
