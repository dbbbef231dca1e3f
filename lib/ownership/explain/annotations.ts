// Ownership annotations: holding bodies to those that are there, and suggesting those that are not.

import type { Suggestion } from "../../ledger/model/types";
import { bit } from "../ir/code";
import { isExact } from "../ir/doubts";
import {
  Demand,
  End,
  type FunctionResult,
  type FunctionSummary,
  type Precondition,
  Sort,
  type TermRow,
} from "../ir/summary";
import { CONSUMING, type Mode, type Spot } from "../ir/unit";
import type { Declared, Program, Routine } from "../resolve/program";
import { ALL_ARGUMENTS } from "../resolve/side-effects";
import type { AnchoredNote, OwnershipFinding } from "../results";
import type { Reporter } from "./messages";

const SPELLINGS: Readonly<Record<Mode, string>> = {
  owned: "WEAVEC_OWNED",
  borrowed: "WEAVEC_BORROWED",
  mut: "WEAVEC_MUT",
  raw: "WEAVEC_RAW",
  retains: "WEAVEC_RETAINS",
  releases: "WEAVEC_RELEASES",
  takes: "ownership_takes",
  holds: "ownership_holds",
  fresh: "malloc",
};
const LENDING: readonly Mode[] = ["borrowed", "mut", "retains"];

function rootRow({ terms }: FunctionSummary, row: number): TermRow | undefined {
  let step: TermRow | undefined = terms[row];
  while (step?.sort === Sort.Offset || step?.sort === Sort.Index) step = terms[step.a];
  return step;
}

function contradict(a: Mode, b: Mode): boolean {
  return (CONSUMING.includes(a) && LENDING.includes(b)) || (LENDING.includes(a) && CONSUMING.includes(b));
}

/** What the body does to a parameter against its promise. */
function breach({ summary, marks }: FunctionResult, position: number, mode: Mode): Precondition | undefined {
  if (!LENDING.includes(mode)) return undefined;
  const needs = summary.preconditions.filter(({ term, after, lossy, mark, doubts }) => {
    const root = rootRow(summary, term);
    const shown = !after && isExact(doubts) && (!lossy || !marks[mark].within);
    return shown && root?.sort === Sort.Parameter && root.n === position;
  });
  const first = (wanted: Demand): Precondition | undefined => needs.find(({ demand }) => demand === wanted);
  return first(Demand.Release) ?? (mode === "borrowed" ? first(Demand.Write) : undefined);
}

/** What the function returns that its caller could not own. */
function unowned(routine: Routine, { summary }: FunctionResult): string | undefined {
  for (const { result } of summary.cases) {
    const root = rootRow(summary, result);
    if (root?.sort === Sort.Text) return "a string literal";
    if (root?.sort === Sort.Global || root?.sort === Sort.Static) return "static storage";
    const lent = root?.sort === Sort.Parameter ? routine.promises[root.n]?.mode : undefined;
    if (lent === "borrowed" || lent === "mut") return "a borrowed parameter";
  }
  return undefined;
}

function mismatchesOf(
  routine: Routine,
  { unit, declared }: Declared,
  reporter: Reporter,
): OwnershipFinding[] {
  const { name, spot } = declared;
  const { program, results } = reporter;
  const result = results.get(routine) as FunctionResult;
  const own = routine.declared;
  const [file] = own.spot;
  const definition =
    declared === own ? "its body" : `its definition in '${program.units[routine.unit].files[file]}'`;
  const defined =
    declared === own ? [] : [reporter.atDeclaration(routine.unit, name, own.spot, "defined here")];
  const mismatch = (where: AnchoredNote, notes: AnchoredNote[]): OwnershipFinding =>
    reporter.finding(routine, "annotation-mismatch", "definite", where, notes);
  const atDeclaration = (message: string, more: OwnershipFinding["notes"] = []): OwnershipFinding =>
    mismatch(reporter.atDeclaration(unit, name, spot, message), [...defined, ...more]);
  const findings = declared.parameters.flatMap(({ promised }, position): OwnershipFinding[] => {
    const theirs = own.parameters[position];
    if (!promised || !theirs || (declared !== own && theirs.promised?.mode === promised.mode)) return [];
    const claim = `'${name}' is declared ${SPELLINGS[promised.mode]} here but ${definition}`;
    const { mode } = theirs.promised ?? promised;
    if (contradict(promised.mode, mode))
      return [atDeclaration(`${claim} declares '${theirs.name}' ${SPELLINGS[mode]}`)];
    const need = breach(result, position, promised.mode);
    if (!need) return [];
    const [verb, done] =
      need.demand === Demand.Release ? ["frees", "released"] : ["writes through", "written through"];
    const trail = reporter.trail(routine, result.marks[need.mark], `${done} here`);
    if (declared !== own) return [atDeclaration(`${claim} ${verb} '${theirs.name}'`, trail)];
    const message = `'${theirs.name}' is declared ${SPELLINGS[promised.mode]} but is ${done} here`;
    const notes = [reporter.atDeclaration(unit, name, spot, "declared here"), ...trail.slice(1)];
    return [mismatch({ ...trail[0], message }, notes)];
  });
  const owns = declared.result?.mode === "owned" && (declared === own || own.result?.mode !== "owned");
  const returned = owns && unowned(routine, result);
  const claim = `the result of '${name}' is declared WEAVEC_OWNED here but ${definition}`;
  if (returned) findings.push(atDeclaration(`${claim} returns ${returned}`));
  return findings;
}

export function mismatches(routine: Routine, reporter: Reporter): OwnershipFinding[] {
  if (routine.ambiguous || !routine.annotated) return [];
  return routine.declarations.flatMap((declaration) => mismatchesOf(routine, declaration, reporter));
}

/** Annotations for an exported function, which would tell other units what its body shows. */
export function suggestionsFor(
  routine: Routine,
  { summary }: FunctionResult,
  program: Program,
): Suggestion[] {
  const { declared, effects, unit } = routine;
  if (declared.internal || routine.isMain || routine.ambiguous) return [];
  const { files } = program.units[unit];
  const owner = declared.name;
  const suggestions: Suggestion[] = [];
  const suggest = (
    [file, line, column]: Spot,
    on: Suggestion["on"],
    name: string,
    annotation: Suggestion["annotation"],
    why: string,
  ): void => {
    suggestions.push({ file: files[file], line, column, owner, on, name, annotation, why });
  };
  const moves = summary.cases.some(({ releases }) => releases.some(({ end }) => end === End.Reallocated));
  const consumed = summary.complete && !moves ? routine.alwaysReleased : 0;
  const unlent = effects.reachesRelease ? ALL_ARGUMENTS : effects.keeps | effects.handsOver | effects.returns;
  for (const [position, { name, type, promised, spot }] of declared.parameters.entries()) {
    if (!type || promised || !spot || !name) continue;
    const writes = effects.changes & bit(position);
    const why = `'${owner}' ${writes ? "writes through it but" : "only reads it, and"} neither keeps nor releases it`;
    if (consumed & bit(position))
      suggest(spot, "parameter", name, "WEAVEC_OWNED", `'${owner}' always releases it`);
    else if (!(unlent & bit(position)))
      suggest(spot, "parameter", name, writes ? "WEAVEC_MUT" : "WEAVEC_BORROWED", why);
  }
  const results = summary.cases.map(({ result, shared, releases }) =>
    shared || releases.some(({ term }) => term === result) ? undefined : summary.terms[result],
  );
  const isFresh = (row: TermRow | undefined): boolean => row?.sort === Sort.Fresh;
  const fresh =
    results.some(isFresh) &&
    results.every((row) => isFresh(row) || (row?.sort === Sort.Constant && row.n === 0));
  if (fresh && summary.complete && declared.returnsPointer && !declared.result)
    suggest(declared.spot, "result", owner, "WEAVEC_OWNED", "it returns a new allocation or null");
  return suggestions;
}
