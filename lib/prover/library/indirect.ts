import { type FunctionDeclaration, parameterTypesOf, type Type } from "../../clang/declarations";
import { Kind } from "../../clang/nodes";
import { fitsContract } from "../../ir/lower/calls";
import { type IrUnit, Site, Value } from "../../ir/model";
import { valueTypeOf } from "../../ir/signatures";
import { type Contract, findContract, HOOKS, type Parameter } from "../../library";
import { entryOf } from "../../support/collections";
import { CallJudge } from "../sites/call-judge";
import { judgeAllocation, judgeArguments } from "./calls";

const taken = new WeakMap<IrUnit, ReadonlyMap<FunctionDeclaration, Contract>>();

/** The library functions that the unit names other than to call them. */
export function addressesTaken(unit: IrUnit): ReadonlyMap<FunctionDeclaration, Contract> {
  const { ast } = unit;
  const known = taken.get(unit);
  if (known) return known;
  const found = new Map<FunctionDeclaration, Contract>();
  for (let node = 0; node < ast.nodeCount; node++) {
    const declaration = ast.kind(node) === Kind.Name ? ast.declaration(node) : undefined;
    if (declaration?.kind !== "function" || ast.isCallee(node)) continue;
    const contract = unit.contractOf(declaration);
    if (contract?.header) found.set(declaration, contract);
  }
  taken.set(unit, found);
  return found;
}

/** Whether a pointer's parameter has the function's own type, or one that programs commonly cast it to. */
function suits({ type, access, bytes, stops, stream, list, leadsTo }: Parameter, given: Type): boolean {
  if (valueTypeOf(given) !== type) return false;
  if (type !== "pointer") return true;
  const { shape, size, name, constant } = given.inner;
  if (stream) return shape === "void" || name.endsWith("_IO_FILE");
  if (list || leadsTo) return name.endsWith(list ? "__va_list_tag" : "iovec");
  // Most callbacks start with a `void *`, which is no string and no source of a copy.
  if (shape === "void")
    return access === "read" ? constant && (!!bytes || !!stops?.endsWith("difference")) : !!bytes;
  return shape === "integer" && size === 1;
}

const hooksByType = new WeakMap<Type, readonly (readonly [number, Contract])[]>();

/** The functions that another unit may well have stored in a pointer to this type. */
function hooksOf(type: Type): readonly (readonly [number, Contract])[] {
  const given = type.prototyped ? parameterTypesOf(type) : [];
  const result = type.inner.shape === "void" ? "void" : valueTypeOf(type.inner);
  const takesBuffer = given.some(
    ({ shape, inner }) => shape === "pointer" && (inner.shape === "void" || inner.size === 1),
  );
  return (takesBuffer ? HOOKS : [])
    .map((name, index) => [index, findContract(name, undefined) as Contract] as const)
    .filter(
      ([, contract]) =>
        contract.result.kind === result &&
        contract.variadic === type.variadic &&
        contract.parameters.length === given.length &&
        contract.parameters.every((parameter, index) => suits(parameter, given[index])),
    );
}

export function judgePossibleLibraryCall(judge: CallJudge): void {
  const { values, call, site } = judge;
  if (!judge.checkable) return;
  const own = [...addressesTaken(values.subject.inference.unit)];
  const pointed = call.a?.type.inner;
  const hooks =
    values.subject.guards && pointed?.shape === "function" ? entryOf(hooksByType, pointed, hooksOf) : [];
  const others = hooks.filter(([, hook]) => own.every(([, { name }]) => name !== hook.name));
  for (const [callee, listed] of [...own, ...others]) {
    // glibc's `memcpy` and `memmove` may have one address.
    const contract = listed.copies ? { ...listed, disjoint: undefined } : listed;
    const returnsAlike = (contract.result.kind === "pointer") === (call.type.shape === "pointer");
    // Any longer list of arguments fits `open` or `fcntl`, so more pointers count only in a variadic call.
    const endsAlike =
      !contract.variadic ||
      !!contract.format ||
      pointed?.variadic ||
      call.args.slice(contract.parameters.length).every(({ type }) => type.shape !== "pointer");
    if (!fitsContract(values.ast, call.node, contract) || !returnsAlike || !endsAlike) continue;
    const direct = Object.assign(new Value(call.id, call.op, call.type, call.block, call.node), call, {
      declaration: typeof callee === "number" ? undefined : callee,
      contract,
    });
    // Nothing that rests on the supposition is a fault, or holds afterwards.
    const supposed = new CallJudge(
      values,
      judge.faults.supposing(),
      new Site(site.kind, site.node, direct, site.unsafe),
    );
    const mark = values.facts.mark();
    judgeAllocation(supposed, contract);
    // The allocator sees for itself what it is given to release.
    if (!contract.parameters.some(({ effect, access }) => effect && access === "none"))
      judgeArguments(supposed, contract);
    values.facts.rewind(mark);
    judge.add({ kind: "supposed", callee, call: direct, judgements: supposed.judgements });
  }
}
