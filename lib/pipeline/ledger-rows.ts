// The engine's decisions and findings in the ledger's terms.
import type { Ast } from "../clang/ast";
import { hasAnnotation } from "../clang/declarations";
import { NO_NODE } from "../clang/nodes";
import type { Finding, Remark } from "../findings/finding";
import { argumentNode, calleeOf, type IrFunction, Op, type Site } from "../ir/model";
import type { FindingInput, FunctionInput, RowInput, SiteInput } from "../ledger/model/input";
import type { Note, Check as RowCheck } from "../ledger/model/types";
import { FACETS, type Facet, type Template } from "../ledger/model/vocabulary";
import type { PlannedCheck } from "../plan/checks";
import type { Decision, FunctionDecisions, Verdict } from "../plan/decisions";
import type { CheckTerm } from "../prover/domains/terms";

const OPERATORS: Readonly<Record<string, string>> = { sum: "+", product: "*", difference: "-", offset: "+" };
const VERIFIED_BY: Readonly<Record<Facet, readonly Template[]>> = {
  spatial: ["index", "span", "len", "object"],
  null: ["nonnull"],
  temporal: ["object"],
  assertion: ["assert"],
};

function spell(ast: Ast, term: CheckTerm): string {
  if (term.kind === "integer") return `${term.value}`;
  if (term.kind === "shared") return spell(ast, term.term);
  if (term.kind === "text" || term.kind === "original" || term.kind === "choice" || term.kind === "function")
    return term.kind;
  if (term.kind === "sibling") return term.field.name;
  if ("variable" in term) return term.variable.name;
  if (term.kind !== "call")
    return term.kind === "value" || term.kind === "address"
      ? ast.text(term.node)
      : `${term.kind}(${ast.text(term.node)})`;
  const name = term.helper.replace(/^(need|have)_/, "");
  const operands = term.operands.map((operand) => spell(ast, operand));
  if (name === "size") return operands[0];
  if (name === "length" || name === "guard_length") return `strlen(${operands[0]})`;
  return OPERATORS[name] ? operands.join(` ${OPERATORS[name]} `) : `${name}(${operands.join(", ")})`;
}

function checkOf(
  { outcome, template }: Verdict,
  facet: Facet,
  checks: readonly PlannedCheck[],
): RowCheck | undefined {
  if (template) return { template };
  const test =
    outcome === "proven"
      ? checks.find((check) => check.proven && VERIFIED_BY[facet].includes(check.template))
      : undefined;
  return test && { template: test.template, proven: true };
}

function rowOf(ast: Ast, site: Site, decision: Decision, facet: Facet, verdict: Verdict): RowInput {
  const { outcome, reason, assumes, cause } = verdict;
  const own = decision.requirements?.filter((each) => each.facet === facet);
  const decisive = own?.find((each) => each.verdict === verdict);
  const operand =
    decisive && outcome !== "proven" ? argumentNode(ast, site.instruction, decisive.argument) : NO_NODE;
  return {
    outcome,
    reason,
    assumes,
    cause,
    detail: verdict.missing?.(),
    pointer: operand === NO_NODE ? undefined : ast.text(operand),
    check: checkOf(verdict, facet, decision.checks),
    requirements: own?.map(({ argument, need, have, verdict: each }) => ({
      arg: argument,
      need: need ? spell(ast, need) : null,
      have: have ? spell(ast, have) : null,
      outcome: each.outcome,
      reason: each.reason,
      check: each.template && { template: each.template },
    })),
  };
}

function siteInput(ast: Ast, site: Site, decision: Decision): SiteInput {
  const { op } = site.instruction;
  const callee = op === Op.Call ? calleeOf(site.instruction) : undefined;
  const facets: SiteInput["facets"] = {};
  for (const facet of FACETS) {
    const verdict = decision[facet];
    if (verdict) facets[facet] = rowOf(ast, site, decision, facet, verdict);
  }
  const atEnd = op === Op.Return && ast.parent(ast.parent(site.node)) === NO_NODE;
  const pointer = site.pointerNode !== NO_NODE ? site.pointerNode : site.arrayNode;
  return {
    id: site.id,
    kind: site.kind,
    line: ast.line(site.node),
    column: ast.column(site.node),
    text: atEnd ? "}" : ast.text(site.node),
    boundary: site.kind !== "call" ? null : op === Op.Return || callee?.noreturn ? "exit" : "call",
    callee: callee?.name ?? null,
    pointer: pointer !== NO_NODE ? ast.text(pointer) : undefined,
    type: site.kind === "int-to-ptr" ? site.instruction.type.name : undefined,
    facets,
  };
}

/** The sites that have a facet, in source order: a site's place here is its ordinal. */
export function listedSites(ast: Ast, { body, decisions }: FunctionDecisions): Site[] {
  return body.sites
    .filter((site) => FACETS.some((facet) => decisions[site.id][facet]))
    .sort(
      (a, b) => ast.line(a.node) - ast.line(b.node) || ast.column(a.node) - ast.column(b.node) || a.id - b.id,
    );
}

export function siteInputs(ast: Ast, result: FunctionDecisions): SiteInput[] {
  return listedSites(ast, result).map((site) => siteInput(ast, site, result.decisions[site.id]));
}

export function functionInput(
  ast: Ast,
  body: IrFunction,
  overBudget: boolean,
  sites: SiteInput[],
): FunctionInput {
  const { declaration, returnsTwice } = body;
  return {
    name: declaration.name,
    file: ast.files[declaration.file],
    line: declaration.line,
    linkage: declaration.external ? "external" : "internal",
    overBudget,
    requireSafe: hasAnnotation(declaration, "require_safe"),
    setjmp: returnsTwice,
    sites,
  };
}

function noteOf(ast: Ast, { message, node, declaration }: Remark): Note {
  if (node !== NO_NODE)
    return { message, file: ast.files[ast.file(node)], line: ast.line(node), column: ast.column(node) };
  return {
    message,
    file: declaration ? ast.files[declaration.file] : "",
    line: declaration?.line ?? 0,
    column: declaration?.column ?? 0,
  };
}

export function ledgerFinding(
  ast: Ast,
  finding: Finding,
  owner: FunctionDecisions | undefined,
  ordinals: readonly Site[],
): FindingInput {
  const ordinal = finding.site ? ordinals.indexOf(finding.site) : -1;
  return {
    ...noteOf(ast, finding),
    id: finding.id,
    firstWording: finding.firstWording,
    certainty: finding.certainty,
    function: owner?.body.declaration.name ?? null,
    site: ordinal < 0 ? null : ordinal,
    facet: finding.facet ?? null,
    notes: finding.notes.map((note) => noteOf(ast, note)),
  };
}
