// From decisions to the rewrites that enforce them.
import type { Ast } from "../clang/ast";
import { isVariablyModified } from "../clang/declarations";
import { Kind, NO_NODE, type NodeId } from "../clang/nodes";
import { type Built, build, type FunctionRewrites } from "../clang/rewrites";
import { isTolerated } from "../infer/requirements";
import { Op, type Site, type Storage } from "../ir/model";
import { TEMPLATES } from "../ledger/model/vocabulary";
import { markSites } from "./audit";
import { type PlannedCheck, symbolOf } from "./checks";
import type { FunctionDecisions } from "./decisions";
import { FunctionPlan, type Placement } from "./function-plan";
import type { PreludeOptions } from "./prelude";
import { markRebasingSteps } from "./rebases";

/** The fields of a site's word, as in native/runtime/abi.h. */
const enum SiteBit {
  Write = 1,
  Tolerated = 2,
  Proven = 4,
  Continue = 8,
}
const enum SiteShift {
  Template = 4,
  Alignment = 8,
  Residue = 10,
}

const STAND_IN = { kind: "nothing", template: "object" } as const;

function siteArguments(
  ast: Ast,
  site: Site,
  check: Pick<PlannedCheck, "kind" | "template" | "writes" | "proven">,
  { failure }: PreludeOptions,
): Built[] {
  if (failure === "trap") return [];
  let bits = TEMPLATES.indexOf(check.template) << SiteShift.Template;
  if (check.writes) bits |= SiteBit.Write;
  if (check.proven) bits |= SiteBit.Proven;
  if (failure === "report") bits |= SiteBit.Continue;
  if (site.instruction.op === Op.Access && check.kind === "guard")
    bits |=
      (isTolerated(site) ? SiteBit.Tolerated : 0) |
      (Math.log2(site.alignment) << SiteShift.Alignment) |
      (site.residue << SiteShift.Residue);
  const column = Math.min(ast.column(site.node), 0xffff);
  return [
    build.text(ast.mappedFiles[ast.file(site.node)]),
    build.position(ast.line(site.node), (column << 16) | bits),
  ];
}

function placeCheck(plan: FunctionPlan, check: PlannedCheck, site: Built[]): void {
  const position: Placement = { at: check.at, beforeCall: check.beforeCall, site };
  const operands = check.operands.map((term) => plan.term(term, position));
  const call = build.call(
    check.symbol ?? symbolOf(check.kind),
    ...operands,
    ...site,
    ...(check.trailing ?? []).map((term) => plan.term(term, position)),
  );
  plan.add(
    position,
    check.when ? build.conditional(plan.term(check.when, position), call, build.integer(0)) : call,
  );
}

/** The block whose end ends a compound literal's life, if its address is taken. */
function blockOfLiteral(ast: Ast, literal: NodeId): NodeId {
  let user = ast.parent(literal);
  while (ast.kind(user) === Kind.Member) user = ast.parent(user);
  if (ast.kind(user) !== Kind.Decay && ast.kind(user) !== Kind.AddressOf) return NO_NODE;
  let block = user;
  while (
    block !== NO_NODE &&
    (ast.kind(block) !== Kind.Block || ast.kind(ast.parent(block)) === Kind.StatementValue)
  )
    block = ast.parent(block);
  return block;
}

export function planFunction(
  ast: Ast,
  { body, decisions, reachable }: FunctionDecisions,
  options: PreludeOptions,
): FunctionRewrites {
  const plan = new FunctionPlan(ast, body);
  if (options.runtime && !body.foreign)
    for (const address of body.locals) {
      const { kind, node, size } = address.storage as Storage;
      const block =
        kind === "literal" && size > 0 && !isVariablyModified(ast.type(node))
          ? blockOfLiteral(ast, node)
          : NO_NODE;
      if (block !== NO_NODE) plan.house(node, block);
    }
  const results = body.sites.map((site) => decisions[site.id].instead && plan.replaceCall(site.node));
  if (options.runtime) markRebasingSteps(ast, body, plan);
  if (options.audit)
    markSites(
      ast,
      body,
      plan,
      ({ id, instruction }) => !!decisions[id].spatial || !reachable[instruction.block.index],
    );
  body.sites.forEach((site, index) => {
    const { checks, instead } = decisions[site.id];
    for (const check of checks) placeCheck(plan, check, siteArguments(ast, site, check, options));
    if (!instead) return;
    const position = { at: site.node, beforeCall: true, site: siteArguments(ast, site, STAND_IN, options) };
    plan.add(position, build.assign(results[index] as Built, plan.term(instead, position)));
  });
  return plan.finish();
}
