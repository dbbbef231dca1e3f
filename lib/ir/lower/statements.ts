// Statements: control flow and scopes.
import { isAggregate, type Variable } from "../../clang/declarations";
import { Kind, NO_NODE, type NodeId } from "../../clang/nodes";
import type { Builder, Live } from "../builder";
import { SIZE, VOID, wrap } from "../integers";
import { Block, type CaseRanges, Exit, Op, type Storage, type Value } from "../model";
import { emitBarrier, emitCall, lowerAsm } from "./calls";
import { lowerChildren, lowerCondition, lowerValue } from "./expressions";
import { lowerDeclaration } from "./initialisers";
import { Lvalue, store } from "./places";

function storageOf(live: Live): Storage {
  return live.address.storage as Storage;
}

function runCleanup(builder: Builder, live: Live): void {
  const { declaration, node } = storageOf(live);
  const cleanup = (declaration as Variable | undefined)?.cleanup;
  if (cleanup) emitCall(builder, node, builder.addressOf(cleanup), [live.address]);
}

/** Ends the lifetimes that began after `kept`, at the statement `node`. */
function leave(builder: Builder, kept: Live | undefined, node: NodeId): void {
  for (let live = builder.live; live && live !== kept; live = live.outer) {
    runCleanup(builder, live);
    if (builder.scopeEndsLeft-- > 0) builder.effect(Op.Leave, VOID, node, live.address);
  }
}

function inScope(builder: Builder, node: NodeId, lower: () => void): void {
  const { live: outer, scope } = builder;
  builder.scope = node;
  lower();
  leave(builder, outer, node);
  for (let live = builder.live; live && live !== outer; live = live.outer)
    storageOf(live).scopeEnd = builder.valueCount;
  builder.live = outer;
  builder.scope = scope;
}

function enterLabel(builder: Builder, node: NodeId): void {
  builder.enter(builder.labelBlock(builder.ast.ref(node)));
  builder.labelledAt.set(builder.ast.ref(node), builder.valueCount);
}

/** The value of a block's last statement, which may have labels and attributes. */
function lowerLastStatement(builder: Builder, node: NodeId): Value {
  const { ast } = builder;
  if (ast.isExpression(node)) return lowerValue(builder, node);
  const outer = builder.unsafe;
  builder.unsafe ||= ast.kind(node) === Kind.Unsafe;
  if (ast.kind(node) === Kind.Label) enterLabel(builder, node);
  const value = lowerLastStatement(builder, ast.child(node, 0));
  builder.unsafe = outer;
  return value;
}

export function lowerStatementValue(builder: Builder, node: NodeId): Value {
  const { ast } = builder;
  const block = ast.child(node, 0);
  const type = ast.type(node);
  const outer = builder.live;
  const literals: Value[] = [];
  let result = builder.nowhere;
  inScope(builder, block, () => {
    const yields = type.shape !== "void";
    lowerChildren(builder, block, ast.childCount(block) - (yields ? 1 : 0));
    result = yields ? lowerLastStatement(builder, ast.lastChild(block)) : builder.unknown(type, node);
    if (isAggregate(type))
      result = store(
        builder,
        new Lvalue(builder.addressOfStorage(builder.newStorage("temporary", type, node))),
        result,
        type,
        node,
      );
    // Macros return the address of a compound literal from here, and Clang keeps it alive.
    while (builder.live && builder.live !== outer && storageOf(builder.live).kind === "literal") {
      literals.push(builder.live.address);
      builder.live = builder.live.outer;
    }
  });
  for (const address of literals) {
    (address.storage as Storage).scope = builder.scope;
    builder.live = { address, outer: builder.live };
  }
  return result;
}

function lowerIf(builder: Builder, node: NodeId): void {
  const { ast } = builder;
  const join = new Block();
  // An `else if` chain is a loop here, and its arms meet in one block.
  let arm = node;
  do {
    const first = ast.child(arm, 0);
    const [yes, no] = [new Block(), new Block()];
    lowerStatement(builder, first);
    lowerCondition(builder, first + 1, yes, no);
    builder.block = yes;
    lowerStatement(builder, first + 2);
    builder.jump(join, no);
    arm = first + 3;
  } while (ast.kind(arm) === Kind.If);
  lowerStatement(builder, arm);
  builder.enter(join);
}

function lowerLoop(builder: Builder, node: NodeId, condition: NodeId, step: NodeId): void {
  const { ast } = builder;
  const [test, body, next, exit] = [new Block(), new Block(), new Block(), new Block()];
  const lowerTest = (): void => {
    builder.enter(test);
    if (ast.kind(condition) === Kind.Empty) builder.link(test, body);
    else lowerCondition(builder, condition, body, exit);
  };
  if (ast.kind(node) === Kind.Do) builder.link(builder.block, body);
  else lowerTest();
  builder.block = body;
  builder.enclosing.push({ statement: node, exit, next, live: builder.live });
  lowerStatement(builder, ast.lastChild(node));
  builder.enclosing.pop();
  builder.enter(next);
  if (step !== NO_NODE) lowerStatement(builder, step);
  if (ast.kind(node) === Kind.Do) lowerTest();
  else builder.link(builder.block, test);
  builder.block = exit;
}

function lowerSwitch(builder: Builder, node: NodeId): void {
  const first = builder.ast.child(node, 0);
  lowerStatement(builder, first);
  const value = lowerValue(builder, first + 1);
  const head = builder.block;
  const exit = new Block();
  head.exit = Exit.Switch;
  head.condition = value;
  head.exitNode = first + 1;
  head.cases = [];
  builder.block = new Block();
  builder.switches.push(head);
  builder.defaults.push(undefined);
  builder.enclosing.push({ statement: node, exit, next: undefined, live: builder.live });
  lowerStatement(builder, first + 2);
  builder.enclosing.pop();
  builder.switches.pop();
  builder.link(head, builder.defaults.pop() ?? exit);
  builder.enter(exit);
}

/** Labels that follow each other share one edge. */
function lowerCase(builder: Builder, node: NodeId): void {
  const { ast } = builder;
  const head = builder.switches.at(-1) as Block;
  const { type } = head.condition as Value;
  const ranges: CaseRanges = [];
  let statement = node;
  for (; ast.kind(statement) === Kind.Case; statement = ast.child(statement, 0))
    ranges.push([wrap(ast.integer(statement), type), wrap(ast.integer(statement, 1), type)]);
  builder.enter(new Block());
  builder.link(head, builder.block);
  head.cases?.push(ranges);
  lowerStatement(builder, statement);
}

function lowerLoopJump(builder: Builder, node: NodeId): void {
  const { ast } = builder;
  const breaks = ast.kind(node) === Kind.Break;
  let named = builder.survey.labelNodes.get(ast.ref(node));
  while (named !== undefined && (ast.kind(named) === Kind.Label || ast.kind(named) === Kind.Group))
    named = ast.child(named, 0);
  const target = builder.enclosing.findLast((loop) =>
    named === undefined ? breaks || loop.next : loop.statement === named,
  );
  // A jump out of a loop's own header, which has made the function irregular.
  if (!target) return;
  leave(builder, target.live, node);
  builder.jump(breaks ? target.exit : (target.next as Block));
}

function lowerGoto(builder: Builder, node: NodeId): void {
  const { ast } = builder;
  const label = ast.ref(node);
  let kept = builder.live;
  if (kept) {
    const around = new Set<NodeId>();
    for (let scope = builder.survey.labelNodes.get(label) ?? -1; scope >= 0; scope = ast.parent(scope))
      around.add(scope);
    while (kept && !around.has(storageOf(kept).scope)) kept = kept.outer;
  }
  leave(builder, kept, node);
  // Going back over a declaration runs its cleanup, though the storage stays.
  const labelled = builder.labelledAt.get(label) ?? Number.POSITIVE_INFINITY;
  for (let live = kept; live && storageOf(live).scopeStart >= labelled; live = live.outer)
    runCleanup(builder, live);
  builder.jump(builder.labelBlock(label));
}

export function lowerReturn(builder: Builder, node: NodeId, result: Value | undefined): void {
  if (builder.survey.hasCleanups)
    for (let live = builder.live; live; live = live.outer) runCleanup(builder, live);
  builder.addSite("call", node, builder.observe(Op.Return, result?.type ?? VOID, node, result));
  builder.finish(Exit.Return);
}

/** Each part may run any number of times, at any later moment; the function is irregular for it. */
function lowerForeign(builder: Builder, node: NodeId): void {
  for (let child = builder.ast.child(node, 0); child <= builder.ast.lastChild(node); child++) {
    const [part, after] = [new Block(), new Block()];
    builder.link(builder.block, after);
    builder.enter(part);
    emitBarrier(builder);
    lowerStatement(builder, child);
    builder.enter(after);
    emitBarrier(builder);
  }
}

export function lowerStatement(builder: Builder, node: NodeId): void {
  const { ast } = builder;
  const first = ast.child(node, 0);
  switch (ast.kind(node)) {
    case Kind.Empty:
      break;
    case Kind.Block:
      inScope(builder, node, () => lowerChildren(builder, node));
      break;
    case Kind.Group:
      lowerChildren(builder, node);
      break;
    case Kind.Declare:
      lowerDeclaration(builder, node);
      break;
    case Kind.Dimension: {
      const length = builder.emit(Op.Dimension, SIZE, first, lowerValue(builder, first));
      builder.lengths.set(ast.ref(node), first);
      builder.registerOf(ast.ref(node)).write(builder.block, builder.convert(length.a as Value, SIZE, first));
      break;
    }
    case Kind.If:
      lowerIf(builder, node);
      break;
    case Kind.While:
    case Kind.Do:
      lowerLoop(builder, node, first, NO_NODE);
      break;
    case Kind.For:
      inScope(builder, node, () => {
        lowerStatement(builder, first);
        lowerLoop(builder, node, first + 1, first + 2);
      });
      break;
    case Kind.Switch:
      lowerSwitch(builder, node);
      break;
    case Kind.Case:
      lowerCase(builder, node);
      break;
    case Kind.Default:
      builder.enter(new Block());
      builder.defaults[builder.defaults.length - 1] = builder.block;
      lowerStatement(builder, first);
      break;
    case Kind.Label:
      enterLabel(builder, node);
      lowerStatement(builder, first);
      break;
    case Kind.Goto:
      lowerGoto(builder, node);
      break;
    case Kind.IndirectGoto:
      lowerValue(builder, first);
      builder.dispatch ??= new Block();
      builder.jump(builder.dispatch);
      break;
    case Kind.Break:
    case Kind.Continue:
      lowerLoopJump(builder, node);
      break;
    case Kind.Return:
      lowerReturn(builder, node, ast.childCount(node) > 0 ? lowerValue(builder, first) : undefined);
      break;
    case Kind.Asm:
      lowerAsm(builder, node);
      break;
    case Kind.Unsafe: {
      const outer = builder.unsafe;
      builder.unsafe = true;
      lowerStatement(builder, first);
      builder.unsafe = outer;
      break;
    }
    case Kind.Section:
      builder.addSite("call", node, builder.effect(Op.Asm, VOID, node));
      break;
    case Kind.Foreign:
      lowerForeign(builder, node);
      break;
    default:
      lowerValue(builder, node);
  }
}
