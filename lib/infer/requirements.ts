// What a function needs of its pointer parameters, from the accesses that every call is certain to make.
// Requirements are necessary: a correct call never breaks one.

import type { Declaration } from "../clang/declarations";
import { NO_NODE, type NodeId, Operator } from "../clang/nodes";
import { mirrored } from "../ir/integers";
import { leadsToContainer } from "../ir/lengths";
import {
  argumentNode,
  type Binary,
  type Block,
  Exit,
  endsFunction,
  type IrFunction,
  type IrUnit,
  isStore,
  isZero,
  Op,
  precedes,
  rootOf,
  type Site,
  type Value,
} from "../ir/model";
import { INFERENCE_LIMITS } from "../support/limits";
import { type Affine, affineOf, constantAffine, offsetOf, scaled, sum, upTo } from "./affine";
import type { CallGraph } from "./call-graph";
import { Effect, type Effects, writtenArguments } from "./effects";
import { objectWidth } from "./fields/slots";
import type { Origins } from "./origins";

/** Its affine terms are over the function's parameters. Each one also needs the pointer not to be null. */
export interface Requirement {
  readonly parameter: Value;
  readonly bytes?: Affine;
  /** Everything up to this other parameter, and `extra` bytes more. It applies if that is anything. */
  readonly end?: { readonly parameter: Value; readonly extra: bigint };
  readonly string?: boolean;
  /** It may be less than what its site touches, so callers do not answer for the site. */
  readonly partial?: boolean;
  /** The first bytes may go untouched, so the argument may lie before its object. */
  readonly skipsStart?: boolean;
  /** Only this many bytes at its end are touched. */
  readonly width?: bigint;
  /** It applies only if this is above zero. */
  readonly when?: Affine;
  /**
   * It is stored to, other than as part of a struct around it. A "capacity" is no requirement: that much may be
   * stored, as by `read`.
   */
  readonly writes?: boolean | "capacity";
  /** The access that needs it: perhaps in a callee. */
  readonly witness: NodeId;
  /** The access or call in this body that it covers. */
  readonly site: Site;
}

/** A loop that runs `variable` from `start` in steps of one element, and ends only at its test. */
interface CountedLoop {
  readonly variable: Value;
  readonly start: Value;
  readonly step: bigint;
  readonly limit: Value;
  readonly inclusive: boolean;
  /** It tests with `!=`, so it runs on if it starts beyond its limit. */
  readonly mayMissLimit: boolean;
}

const isParameterTerm = (term: Affine): boolean =>
  !term.variable || (term.variable.op === Op.Parameter && term.scale > 0n);

/** Whether it asks for more than the one object that any pointer is taken to have. */
export function isBeyondSingle({ bytes, parameter }: Requirement): boolean {
  return !bytes || !!bytes.variable || bytes.constant > objectWidth(parameter.type.inner);
}

/** A word load may run past the end of its object. */
export function isTolerated(site: Site): boolean {
  const { shape } = site.instruction.type;
  return (
    !site.writes &&
    site.size <= 8 &&
    (site.size & (site.size - 1)) === 0 &&
    shape !== "record" &&
    shape !== "array"
  );
}

function startsOwnList({ contract, args }: Value): boolean {
  return contract?.parameters[0]?.list === "start" && rootOf(args[0]).storage?.kind === "local";
}

function stepOf(phi: Value): bigint | undefined {
  const pointer = phi.type.shape === "pointer" ? offsetOf(phi.args[1]) : undefined;
  if (pointer) return pointer.root === phi && !pointer.offset.variable ? pointer.offset.constant : undefined;
  const next = affineOf(phi.args[1]);
  return next.variable === phi && next.scale === 1n ? next.constant : undefined;
}

function countedLoop(header: Block): CountedLoop | undefined {
  const test = header.condition;
  if (header.exit !== Exit.Branch || header.predecessors.length !== 2 || test?.op !== Op.Compare)
    return undefined;
  for (const [side, limit, operator] of [
    [test.a, test.b, test.operator],
    [test.b, test.a, mirrored(test.operator)],
  ] as [Value, Value, Operator][]) {
    const { variable, scale, constant } = affineOf(side);
    if (variable?.op !== Op.Phi || variable.block !== header || scale !== 1n || constant !== 0n) continue;
    const step = stepOf(variable);
    const ascends =
      operator === Operator.Less || operator === Operator.LessEqual || operator === Operator.NotEqual;
    if (step && step > 0n && ascends)
      return {
        variable,
        start: variable.args[0],
        step,
        limit,
        inclusive: operator === Operator.LessEqual,
        mayMissLimit: operator === Operator.NotEqual,
      };
  }
  return undefined;
}

function firstByteAt(site: Site, parameter: Value, witness: NodeId): Requirement {
  return { parameter, bytes: constantAffine(1n), partial: true, witness, site };
}

export class Requirements {
  private readonly found = new Map<IrFunction, Requirement[]>();
  private readonly written = new Map<IrFunction, Requirement[]>();
  private readonly bySite = new Map<Site, Requirement>();
  /** In the body that is being scanned, the first instruction that may write what a caller can see. */
  private firstWrite: Value | undefined;

  constructor(
    private readonly unit: IrUnit,
    graph: CallGraph,
    private readonly effects: Effects,
    private readonly origins: ReadonlyMap<IrFunction, Origins>,
    private readonly privateStatics: ReadonlySet<Declaration>,
  ) {
    for (const body of graph.bottomUp.flat()) {
      const requirements: Requirement[] = [];
      if (!body.irregular && body.parameters.some(({ type }) => type.shape === "pointer")) {
        this.firstWrite = body.values.find(
          (value) => value.memory && effects.of(value) & Effect.Writes && !startsOwnList(value),
        );
        this.scan(body, 0, body.blocks.length, undefined, requirements);
      }
      this.found.set(body, this.condense(requirements.filter(({ writes }) => writes !== "capacity")));
      const written = requirements.filter(({ writes, bytes }) => writes && bytes?.variable);
      this.written.set(body, written.slice(0, INFERENCE_LIMITS.requirements));
    }
  }

  of(body: IrFunction | undefined): readonly Requirement[] {
    return (body && this.found.get(body)) ?? [];
  }

  /** What is stored behind a parameter, or may be, where another parameter says how much. */
  writesOf(body: IrFunction | undefined): readonly Requirement[] {
    return (body && this.written.get(body)) ?? [];
  }

  /** The requirement by which callers answer for an access. */
  covering(site: Site): Requirement | undefined {
    return this.bySite.get(site);
  }

  /** Of a parameter's constant needs the largest says it all, and only so many others are worth each call's time. */
  private condense(requirements: readonly Requirement[]): Requirement[] {
    const largest = new Map<Value, Requirement>();
    const others: Requirement[] = [];
    for (const each of requirements) {
      const { parameter, bytes, when } = each;
      if (!bytes || bytes.variable || when) {
        if (others.length === INFERENCE_LIMITS.requirements) continue;
        others.push(each);
      } else if ((largest.get(parameter)?.bytes?.constant ?? 0n) < bytes.constant)
        largest.set(parameter, { ...each, width: undefined });
      if (!each.partial && bytes?.most === undefined) this.bySite.set(each.site, each);
    }
    return [...largest.values(), ...others];
  }

  private leaves(block: Block): boolean {
    return (
      endsFunction(block) ||
      this.effects.waiting.has(block) ||
      block.instructions.some((value) => value.memory && this.effects.of(value) & Effect.Diverges)
    );
  }

  /** Visits the blocks from `first` that nothing can jump over, up to `end` or to anything that may not go on. */
  private scan(
    body: IrFunction,
    first: number,
    end: number,
    loop: CountedLoop | undefined,
    found: Requirement[],
  ): void {
    for (let index = first, furthest = first; index < end; index++) {
      const block = body.blocks[index];
      if (furthest <= index) {
        if (!loop) this.scanLoop(body, block, found);
        for (const value of block.instructions) {
          if (value.site && !value.site.unsafe) this.add(value.site, loop, found);
          if (value.memory && this.effects.of(value) & Effect.Diverges) return;
        }
      }
      if (this.leaves(block)) return;
      for (const { index: target } of block.successors)
        furthest = Math.max(furthest, target < first ? end : target);
    }
  }

  private scanLoop(body: IrFunction, header: Block, found: Requirement[]): void {
    const latch = header.predecessors.at(-1);
    if (!latch || latch.index <= header.index || header.exit !== Exit.Branch) return;
    const inside = body.blocks.slice(header.index + 1, latch.index + 1);
    const contained = (block: Block): boolean =>
      block.successors.every(({ index }) => index >= header.index && index <= latch.index);
    if (
      header.successors[0] !== inside[0] ||
      this.leaves(header) ||
      inside.some((block) => this.leaves(block) || !contained(block))
    )
      return;
    const loop = countedLoop(header);
    if (loop) this.scan(body, header.index + 1, latch.index + 1, loop, found);
    else this.addScan(body, header, inside, found);
  }

  /** After a write, the terminator may be the function's own, and its caller owes only the first byte. */
  private stringAt(site: Site, parameter: Value, witness: NodeId): Requirement {
    const follows = this.firstWrite && precedes(this.firstWrite, site.instruction);
    return follows ? firstByteAt(site, parameter, witness) : { parameter, string: true, witness, site };
  }

  /** Whether a pointer may lead into an object that the caller passed. */
  private mayBeGiven(body: IrFunction, pointer: Value): boolean {
    const { storage, contract } = (this.origins.get(body) as Origins).of(pointer);
    if (storage) return storage.kind === "static" && !this.privateStatics.has(storage.declaration as never);
    return !(contract?.result.kind === "pointer" && contract.result.origin.kind === "fresh");
  }

  private callMayWriteGiven(body: IrFunction, call: Value): boolean {
    const { contract } = call;
    if (!contract || (contract.synchronises && !contract.stream)) return true;
    const written = writtenArguments(this.unit.ast, call, contract);
    return written?.some((pointer) => this.mayBeGiven(body, pointer)) ?? true;
  }

  /** `while (*s) s++` and `while (s[i]) i++`. */
  private addScan(body: IrFunction, header: Block, inside: readonly Block[], found: Requirement[]): void {
    let test = header.condition as Value;
    if (test.operator === Operator.NotEqual && isZero(test.b)) test = test.a as Value;
    const { variable: character, scale, constant } = affineOf(test);
    if (scale !== 1n || constant !== 0n) return;
    const site = header.instructions.find(
      (value) => value.op === Op.Access && value.site?.address === character?.a,
    )?.site;
    const place =
      character?.op === Op.Load && character.type.size === 1 ? offsetOf(character.a as Value) : undefined;
    const cursor = place && (place.offset.variable ?? place.root);
    if (
      !site ||
      !place ||
      cursor?.op !== Op.Phi ||
      cursor.block !== header ||
      cursor.args.length !== 2 ||
      stepOf(cursor) !== 1n
    )
      return;
    const parameter = cursor === place.root ? cursor.args[0] : place.root;
    const [start] = cursor.args;
    const fromFirstByte =
      place.offset.constant === 0n && (cursor === place.root || (place.offset.scale === 1n && isZero(start)));
    if (parameter.op !== Op.Parameter || !fromFirstByte) return;
    const isPassed = (address: Value, size: number): boolean => {
      const target = offsetOf(address);
      if (target?.root !== place.root || target.offset.variable !== place.offset.variable) return false;
      return target.offset.scale <= 1n && target.offset.constant + BigInt(size) <= 1n;
    };
    const isCurrent = (value: Value): boolean =>
      value.op === Op.Convert
        ? value.type.shape === "integer" && isCurrent(value.a as Value)
        : value.op === Op.Load &&
          offsetOf(value.a as Value)?.offset.constant === 0n &&
          isPassed(value.a as Value, value.type.size);
    // A write ahead of the cursor may end the string early. A copy of the current character is no zero, so it cannot.
    const mayEndString = (value: Value): boolean => {
      if (!value.memory || !(this.effects.of(value) & Effect.Writes)) return false;
      if (!isStore(value)) return this.callMayWriteGiven(body, value);
      const { op, a, b, type } = value as Binary;
      const copies = op === Op.Store && type.size === 1 && isCurrent(b);
      return !copies && !isPassed(a, type.size) && this.mayBeGiven(body, a);
    };
    const changesEnd = [header, ...inside].some(({ instructions }) => instructions.some(mayEndString));
    found.push(
      changesEnd ? firstByteAt(site, parameter, site.node) : this.stringAt(site, parameter, site.node),
    );
  }

  private add(site: Site, loop: CountedLoop | undefined, found: Requirement[]): void {
    const { instruction } = site;
    const need = (
      pointer: Value,
      bytes: Affine | undefined,
      {
        witness,
        writes,
        skipsStart,
        width,
      }: Pick<Requirement, "witness" | "writes" | "skipsStart" | "width">,
      when?: Affine,
    ): void => {
      const requirement = bytes && isParameterTerm(bytes) && requirementFor(pointer, bytes, loop, when);
      if (!requirement) return;
      const { ast } = this.unit;
      const index = instruction.args.indexOf(pointer);
      const written = index < 0 ? NO_NODE : argumentNode(ast, instruction, index);
      const inContainer = writes && leadsToContainer(ast, pointer, written);
      if (inContainer && writes === "capacity") return;
      found.push({
        ...requirement,
        skipsStart: skipsStart || requirement.skipsStart,
        width: loop ? undefined : width,
        witness,
        writes: !inContainer && writes,
        site,
      });
    };
    const needString = (parameter: Value, witness: NodeId): void => {
      if (parameter.op === Op.Parameter && !loop) found.push(this.stringAt(site, parameter, witness));
    };
    if (instruction.op === Op.Access) {
      const width = BigInt(isTolerated(site) ? 1 : site.size);
      need(site.address as Value, constantAffine(width), { witness: site.node, writes: site.writes, width });
    }
    if (instruction.op !== Op.Call) return;
    const { args, contract } = instruction;
    contract?.parameters.forEach(({ bytes, string, stops, null: nullable, unit, access }, index) => {
      if (string && !string.limit && !stops && unit === 1 && nullable === "forbidden")
        needString(args[index], site.node);
      else if (
        bytes?.kind === "argument" &&
        !string &&
        (stops === "output" || (!stops && nullable !== "allowed"))
      ) {
        const length = affineOf(args[bytes.index]);
        need(
          args[index],
          length,
          {
            witness: site.node,
            width: length.variable ? undefined : length.constant,
            writes: stops ? "capacity" : access !== "read",
          },
          length,
        );
      }
    });
    const atCall = ({ variable, scale, constant, most }: Affine): Affine | undefined => {
      if (!variable) return constantAffine(constant);
      const given = upTo(affineOf(args[Number(variable.constant)]), most);
      return given && scaled(given, scale, constant);
    };
    const callee = instruction.calledBody;
    for (const each of new Set([...this.of(callee), ...this.writesOf(callee)])) {
      const { parameter, bytes, string, when, witness } = each;
      const [pointer, condition] = [args[Number(parameter.constant)], when && atCall(when)];
      if (string) needString(pointer, witness);
      else if (condition || !when) need(pointer, bytes && atCall(bytes), each, condition);
    }
  }
}

type Need = Omit<Requirement, "witness" | "site">;

function guarded(need: Need, when: Affine | undefined): Need | undefined {
  if (!when?.variable) return !when || when.constant > 0n ? need : undefined;
  return isParameterTerm(when) ? { ...need, when } : undefined;
}

/** What a loop that steps a pointer up to another needs, if each round touches `size` bytes at `offset`. */
function walkedRange(loop: CountedLoop, offset: Affine, size: bigint): Need | undefined {
  const { variable, start, limit, step, inclusive } = loop;
  const reach = offset.constant + size;
  if (offset.variable || offset.constant < 0n || reach > step) return undefined;
  if (start.op !== Op.Parameter || limit.op !== Op.Parameter) return undefined;
  // Alignment keeps a limit of such a type a whole number of scalars away. Other steps may end anywhere short of it.
  const { shape, align } = variable.type.inner;
  const even = shape !== "record" && step <= Math.max(Math.min(align, limit.type.inner.align), 1);
  const extra = reach - step + (!inclusive ? 0n : even ? step : 1n);
  return {
    parameter: start,
    end: { parameter: limit, extra },
    partial: loop.mayMissLimit || !even,
    skipsStart: offset.constant > 0n,
  };
}

function requirementFor(
  pointer: Value,
  size: Affine,
  loop: CountedLoop | undefined,
  when: Affine | undefined,
): Need | undefined {
  const place = offsetOf(pointer);
  if (!place || (loop && (when || size.variable))) return undefined;
  const { root, offset } = place;
  if (loop?.variable === root) return walkedRange(loop, offset, size.constant);
  if (root.op !== Op.Parameter || root.type.shape !== "pointer") return undefined;
  if (!loop) {
    const bytes = isParameterTerm(offset) ? sum(offset, size) : undefined;
    return bytes && (bytes.variable || bytes.constant > 0n)
      ? guarded({ parameter: root, bytes, skipsStart: !!offset.variable || offset.constant > 0n }, when)
      : undefined;
  }
  // The last round's index is one below the limit.
  const lastLimit = offset.most === undefined ? undefined : offset.most + 1n;
  const limit = upTo(scaled(affineOf(loop.limit), 1n, loop.inclusive ? 1n : 0n), lastLimit);
  if (
    !limit ||
    loop.step !== 1n ||
    loop.start.op !== Op.Constant ||
    loop.start.constant < 0n ||
    !isParameterTerm(limit)
  )
    return undefined;
  if (offset.variable !== loop.variable || offset.scale <= 0n) return undefined;
  const bytes = scaled(limit, offset.scale, offset.constant - offset.scale + size.constant);
  const skipsStart = loop.start.constant * offset.scale + offset.constant > 0n;
  return guarded({ parameter: root, bytes, skipsStart }, scaled(limit, 1n, -loop.start.constant));
}
