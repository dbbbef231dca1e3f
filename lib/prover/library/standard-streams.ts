// The standard streams are open when a function starts, but not after it may have closed one.
import type { Inference } from "../../infer/infer";
import { type IrFunction, Op, type Value } from "../../ir/model";
import { namesStandardStream } from "../../library";
import type { CallJudge } from "../sites/call-judge";
import { mayPrecede } from "./contents";

/** The streams that a call, or a function with its callees, may close and may need open. */
interface StreamUse {
  readonly closes: Set<string>;
  readonly needs: Set<string>;
}

/** By function. It is empty if the unit closes no standard stream. */
type StreamUses = ReadonlyMap<IrFunction, StreamUse>;

export function standardStreamOf(value: Value): string | undefined {
  const name = value.op === Op.Load ? value.a?.storage?.declaration?.name : undefined;
  return name !== undefined && namesStandardStream(name) ? name : undefined;
}

function useOf(uses: StreamUses, call: Value): StreamUse | undefined {
  const { contract, calledBody: callee } = call;
  if (!contract) return callee && uses.get(callee);
  const use = { closes: new Set<string>(), needs: new Set<string>() };
  // Diagnostics still have somewhere to go, or nowhere, when their stream is closed.
  if (contract.stream && contract.stream !== "stderr") use.needs.add(contract.stream);
  contract.parameters.forEach(({ stream, effect }, index) => {
    const name = stream && call.args[index] && standardStreamOf(call.args[index]);
    if (name && stream === "open") use.needs.add(name);
    if (name && effect?.kind === "release") use.closes.add(name);
  });
  return use;
}

const closesStandardStream = ({ contract, args }: Value): boolean =>
  contract?.parameters[0]?.effect?.kind === "release" && !!args[0] && !!standardStreamOf(args[0]);

const summaries = new WeakMap<Inference, StreamUses>();

function summarise(inference: Inference): StreamUses {
  const uses = new Map<IrFunction, StreamUse>();
  const closes = inference.unit.functions.some(({ sites }) =>
    sites.some(({ instruction }) => closesStandardStream(instruction)),
  );
  for (const group of closes ? inference.graph.bottomUp : []) {
    const all = { closes: new Set<string>(), needs: new Set<string>() };
    for (const body of group) uses.set(body, all);
    for (const { instruction } of group.flatMap(({ sites }) => sites)) {
      const use = useOf(uses, instruction);
      for (const name of use?.closes ?? []) all.closes.add(name);
      for (const name of use?.needs ?? []) all.needs.add(name);
    }
  }
  summaries.set(inference, uses);
  return uses;
}

export function streamUseOf(inference: Inference, body: IrFunction): StreamUse | undefined {
  return (summaries.get(inference) ?? summarise(inference)).get(body);
}

export function judgeStandardStreams(judge: CallJudge): void {
  const { values, call } = judge;
  const { inference, body } = values.subject;
  const uses = summaries.get(inference) ?? summarise(inference);
  if (!uses.get(body)?.closes.size) return;
  const needs = [...(useOf(uses, call)?.needs ?? [])];
  const closesOne = (other: Value): boolean => needs.some((name) => useOf(uses, other)?.closes.has(name));
  if (body.sites.some(({ instruction }) => mayPrecede(judge, instruction) && closesOne(instruction)))
    judge.defer(undefined, "assertion", "may-released");
}
