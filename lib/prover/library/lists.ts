// What an instruction needs of a `va_list`, and what a wrapper of printf or scanf needs of its callers.
import type { Fault, FaultLog } from "../../findings/faults";
import { inactiveList } from "../../findings/messages";
import { type Forwarding, ListState, type ListUse } from "../../infer/argument-lists";
import { type IrFunction, Op, type Value } from "../../ir/model";
import { CERTAIN } from "../judgements";
import { CallJudge } from "../sites/call-judge";
import type { Subject } from "../subject";
import { type KnownFormat, knownFormat } from "../values/format-facts";
import { matchFormat } from "./format-arguments";
import { isAnsweredByCallers, judgePrintedString, stringsAfterCounts } from "./formats";

const usesAt = ({ lists, body }: Subject, instruction: Value): readonly ListUse[] =>
  lists.of(body).uses.get(instruction) ?? [];

function faultOfUse(subject: Subject, faults: FaultLog, instruction: Value, use: ListUse): Fault | undefined {
  const { action, list, states } = use;
  const ends = action === "end";
  const valid = ListState.Active | ListState.Unknown | (ends ? ListState.Consumed : 0);
  // A callee that we know nothing of may be the one to start it.
  if (action === "start" || action === "pass" || states & valid || states === 0) return undefined;
  const [last] =
    [...subject.lists.of(subject.body).uses].findLast(
      ([other, uses]) =>
        other.id < instruction.id &&
        states !== ListState.Unstarted &&
        uses.some((each) => each.list === list && (each.action === "consume" || each.action === "end")),
    ) ?? [];
  const wording = inactiveList(list, ends, states, last);
  // Ending a list touches nothing.
  return faults.add(instruction, "temporal", wording, ...(ends ? (["may-be-intended"] as const) : []));
}

export function findListFault(subject: Subject, faults: FaultLog, instruction: Value): void {
  for (const use of usesAt(subject, instruction)) faultOfUse(subject, faults, instruction, use);
}

/** On some path the list is not started before its use, or not ended after its start. */
function mayBeOutOfTurn({ lists, body }: Subject, { action, list, states }: ListUse): boolean {
  if (action === "start") return lists.of(body).unended.has(list);
  const inactive = ListState.Unstarted | ListState.Ended | (action === "end" ? 0 : ListState.Consumed);
  return (states & inactive) !== 0;
}

export function judgeLists(judge: CallJudge): void {
  const { values, faults, call } = judge;
  const uses = usesAt(values.subject, call);
  for (const use of uses) {
    const { argument, action, states, list } = use;
    const fault = faultOfUse(values.subject, faults, call, use);
    if (fault && action !== "end") judge.add({ kind: "doomed", facet: "temporal", argument, fault });
    else if (call.contract && (action === "consume" || action === "read") && states === ListState.Active)
      judge.prove(argument, "temporal", list.op === Op.Parameter ? { assumes: "live-at-entry" } : CERTAIN);
    if (!fault && call.contract && mayBeOutOfTurn(values.subject, use))
      judge.defer(argument, "assertion", "unanalysed");
  }
  call.contract?.parameters.forEach(({ list }, argument) => {
    const active = uses.some((use) => use.argument === argument && use.states === ListState.Active);
    if (list === "start") judge.add({ kind: "list-start", argument });
    else if (list === "end") judge.add({ kind: "list-end", argument });
    else if ((list === "consume" || list === "copy") && !active) judge.add({ kind: "list-use", argument });
  });
}

/** What the conversions of a wrapper's format need. The wrapper's own guard is what tests it. */
function judgeForwarded(judge: CallJudge, { format, unit }: Forwarding, literal: KnownFormat): void {
  const operands = new CallJudge(judge.values, judge.faults.supposing(), judge.site);
  for (const conversion of literal.conversions) {
    const argument = format.first + (conversion.argument as number);
    if (conversion.operand?.kind === "string") judgePrintedString(operands, format, unit, conversion);
    else if (conversion.operand?.kind === "store") judge.defer(argument, "spatial", "inexpressible");
  }
  if (stringsAfterCounts(judge, format, literal.conversions).size > 0)
    judge.add({ kind: "untested", facet: "spatial", reason: "inexpressible" });
  for (const each of operands.judgements) {
    if (each.kind !== "string") continue;
    const { argument, range, live } = each;
    judge.add({ kind: "untested", facet: "spatial", argument, ...range, elsewhere: true });
    if (!live) judge.defer(argument, "temporal", "unanalysed");
  }
}

/** The wrapper's own guard sees the format and the list, but only its caller knows what the list holds. */
export function judgeWrapperCall(judge: CallJudge, callee: IrFunction): void {
  const { values, call } = judge;
  const { forwarding } = values.subject.lists.of(callee);
  if (!forwarding || !values.ast.isExpression(call.node)) return;
  const { format, unit, always, libraryCall } = forwarding;
  const literal = format.list ? undefined : knownFormat(values, call, format, unit, libraryCall);
  const fits = literal && matchFormat(judge, literal, format.first, forwarding);
  if (!literal && !format.list && always && format.kind === "printf")
    judge.add({ kind: "forwarded-format", format, unit });
  if (!isAnsweredByCallers(values.subject, callee, forwarding.call)) return;
  if (fits) judgeForwarded(judge, forwarding, literal);
  else if (!isAnsweredByCallers(values.subject, values.subject.body, call))
    judge.defer(format.index, "spatial", "inexpressible");
}
