// Hands each site of one walk to the rule that judges it, and keeps what they say.

import { Kind } from "../../clang/nodes";
import { FaultLog } from "../../findings/faults";
import { type Block, type IrFunction, Op, type Site, type Value } from "../../ir/model";
import { allocatesOnStack } from "../../library";
import { integerTerm } from "../domains/terms";
import type { Judgement } from "../judgements";
import { judgeAllocation, judgeArguments } from "../library/calls";
import { judgePossibleLibraryCall } from "../library/indirect";
import { findListFault, judgeLists, judgeWrapperCall } from "../library/lists";
import { judgeStandardStreams } from "../library/standard-streams";
import { type Covered, judgeAccess, judgeIndex } from "../sites/accesses";
import { judgeAssumption } from "../sites/assumptions";
import { CallJudge } from "../sites/call-judge";
import { judgeDeclaredArguments, judgeFunctionPointer, judgeLifetimes, judgeOwnCall } from "../sites/calls";
import { judgeReturn, judgeStore } from "../sites/declared";
import { judgeArraySize, judgeBuiltin, judgeStackBlock } from "../sites/emitted";
import { judgeAccessedArguments, judgeLibraryPointers, judgeReturnedElement } from "../sites/handed-pointers";
import { findIntegerFault } from "../sites/integer-faults";
import { roomPassed } from "../sites/members";
import { type ArgumentFacts, argumentFacts } from "../values/arguments";
import type { Values } from "../values/values";

const UNREACHABLE: readonly Judgement[] = [{ kind: "unreachable" }];
const RAW_CAST: readonly Judgement[] = [
  { kind: "opaque", facet: "spatial", reason: "raw-cast" },
  { kind: "opaque", facet: "temporal", reason: "raw-cast" },
];

export class SiteJudge {
  /** What the calls pass to the functions that have no other callers. */
  readonly passed: { callee: IrFunction; facts: ArgumentFacts[] }[] = [];
  readonly faults: FaultLog;
  readonly covered: Covered = new Map();
  private readonly judgements: (readonly Judgement[] | undefined)[];

  constructor(private readonly values: Values) {
    this.faults = new FaultLog(values.subject.unsanitized ? ["unsanitized"] : []);
    this.judgements = new Array(values.subject.body.sites.length).fill(undefined);
  }

  visit(value: Value): void {
    if (value.site) this.judgements[value.site.id] = this.judge(value.site);
    if (value.op === Op.Arithmetic || value.op === Op.Dimension)
      findIntegerFault(this.values, this.faults, value);
    else if (value.op === Op.VaArg) findListFault(this.values.subject, this.faults, value);
  }

  /** Every site's judgements, once it is known which blocks run. */
  finish(runs: (block: Block) => boolean): (readonly Judgement[])[] {
    const { values, faults } = this;
    return values.subject.body.sites.map((site) =>
      site.instruction.op === Op.Refuted
        ? [judgeAssumption({ values, faults, site }, runs)]
        : (this.judgements[site.id] ?? UNREACHABLE),
    );
  }

  private judge(site: Site): readonly Judgement[] | undefined {
    const { values, faults } = this;
    const scope = { values, faults, site };
    switch (site.instruction.op) {
      case Op.Access:
        return judgeAccess(scope, this.covered);
      case Op.Bound:
        return [judgeIndex(scope)];
      case Op.Allocate:
        return [judgeArraySize(values, site)];
      case Op.Call:
      case Op.Asm:
        return this.judgeCall(new CallJudge(values, faults, site));
      case Op.Store:
        return judgeStore(scope);
      case Op.Return:
        return judgeReturn(scope).concat(judgeReturnedElement(values, site));
      case Op.Refuted:
        return undefined;
      default:
        return RAW_CAST;
    }
  }

  private judgeCall(judge: CallJudge): Judgement[] {
    const { values, call } = judge;
    const { graph } = values.subject.inference;
    const { contract } = call;
    const callee = call.calledBody;
    if (call.op === Op.Asm && judge.values.ast.kind(call.node) === Kind.Section)
      return [{ kind: "untested", facet: "spatial", reason: "inexpressible" }];
    if (!contract && !judge.site.expands) judge.add(judgeLifetimes(judge, callee));
    if (call.op === Op.Asm) return judge.judgements;
    judgeFunctionPointer(judge);
    judgeLists(judge);
    judgeStandardStreams(judge);
    if (callee) judgeWrapperCall(judge, callee);
    if (contract) {
      judgeArguments(judge, contract);
      judgeLibraryPointers(judge);
      judgeAllocation(judge, contract);
      if (allocatesOnStack(contract)) judgeStackBlock(judge);
    } else judgeBuiltin(judge);
    // Proofs rest on the test that leads here, and the optimiser would delete it.
    if (contract?.intrinsic === "unreachable") judge.add({ kind: "assertion", condition: integerTerm(0) });
    else if (!call.declaration) judgePossibleLibraryCall(judge);
    judgeDeclaredArguments(judge);
    if (!callee) return judge.judgements;
    const inherits = graph.closed.has(callee) && !graph.recursive.has(callee);
    judgeOwnCall(judge, callee, inherits);
    judgeAccessedArguments(judge, callee);
    const passedAt = (_: Value, at: number): ArgumentFacts =>
      argumentFacts(values, call, at, roomPassed(judge, at));
    if (inherits) this.passed.push({ callee, facts: callee.parameters.map(passedAt) });
    return judge.judgements;
  }
}
