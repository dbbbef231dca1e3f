// Findings, given a severity and printed by Clang so that they have its carets, colours and formats.
import type { Ast, ExportedUnit } from "../clang/ast";
import { NO_NODE, type NodeId } from "../clang/nodes";
import type { Finding } from "../findings/finding";
import type { DeclaredKinds } from "../infer/declared-kinds";
import type { IrFunction } from "../ir/model";
import { requireFindings } from "../ledger/build/require";
import type { DiagnosticInput, FindingInput, FunctionInput } from "../ledger/model/input";
import type { RequireLevel } from "../ledger/model/vocabulary";
import type { FunctionDecisions } from "../plan/decisions";
import { ledgerFinding, listedSites } from "./ledger-rows";

/** A finding that still knows its nodes: first its own, then its notes'. */
export interface PlacedFinding extends FindingInput {
  readonly remarks: readonly { message: string; node: NodeId; declaration?: { id: number } }[];
}

export function placedFindings(
  ast: Ast,
  findings: readonly Finding[],
  owner?: FunctionDecisions,
): PlacedFinding[] {
  const ordinals = owner && findings.length > 0 ? listedSites(ast, owner) : [];
  // As with Clang's own, the warnings about a system header are not the user's to mend.
  const shown = findings.filter(
    ({ certainty }) => certainty === "definite" || !owner?.body.declaration.system,
  );
  return shown.map((finding) => ({
    ...ledgerFinding(ast, finding, owner, ordinals),
    remarks: [finding, ...finding.notes].map(({ message, node, declaration }) => ({
      message,
      node,
      declaration: declaration && { id: declaration.id },
    })),
  }));
}

/** Problems with annotations belong to no function. */
export function placedProblems(ast: Ast, problems: DeclaredKinds["problems"]): PlacedFinding[] {
  const finding = { id: "invalid-annotation", certainty: "definite", node: NO_NODE, notes: [] } as const;
  return placedFindings(
    ast,
    problems.map((problem) => ({ ...problem, ...finding })),
  );
}

/** What the require level, or WEAVEC_REQUIRE_SAFE, rejects in one function. */
export function placedRejections(
  body: IrFunction,
  rows: FunctionInput,
  level: RequireLevel,
): PlacedFinding[] {
  return requireFindings([rows], level).map((finding) => {
    const { node } = body.sites[rows.sites[finding.site as number].id as number];
    return {
      ...finding,
      remarks: [finding, ...(finding.notes ?? [])].map(({ message }) => ({ message, node })),
    };
  });
}

export function printDiagnostics(unit: ExportedUnit, diagnostics: readonly DiagnosticInput[]): void {
  const shown = diagnostics.filter((each) => !("baselined" in each && each.baselined)) as (DiagnosticInput &
    PlacedFinding)[];
  shown.sort((a, b) =>
    a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1,
  );
  for (const { severity, id, remarks } of shown)
    remarks.forEach(({ message, node, declaration }, index) => {
      unit.report(
        index > 0 ? "note" : severity,
        index > 0 ? message : `${message} [weavec::${id}]`,
        node,
        declaration?.id ?? NO_NODE,
      );
    });
}
