#include "assembly_jumps.h"

using namespace clang;

namespace weavec {
namespace {

// Makes `relay: goto target;`, and points the operand at it. The template may name the label, so the name
// stays.
Stmt *relay(AddrLabelExpr &operand, ASTContext &context) {
  LabelDecl *target = operand.getLabel();
  SourceLocation at = operand.getLabelLoc();
  auto *label = LabelDecl::Create(context, target->getDeclContext(), at, target->getIdentifier());
  label->addAttr(NoDebugAttr::CreateImplicit(context));
  label->setStmt(new (context) LabelStmt(at, label, new (context) GotoStmt(target, at, at)));
  operand.setLabel(label);
  return label->getStmt();
}

// Makes `{ jump; if (0) { relays } }`.
Stmt *withRelays(GCCAsmStmt &jump, ASTContext &context) {
  SourceLocation start = jump.getBeginLoc(), end = jump.getEndLoc();
  SmallVector<Stmt *> relays;
  for (unsigned index = 0; index < jump.getNumLabels(); index++)
    relays.push_back(relay(*jump.getLabelExpr(index), context));
  Expr *never =
      IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), 0), context.IntTy, end);
  Stmt *aside = IfStmt::Create(context, end, IfStatementKind::Ordinary, nullptr, nullptr, never, end, end,
                               CompoundStmt::Create(context, relays, {}, end, end));
  return CompoundStmt::Create(context, {&jump, aside}, {}, start, end);
}

} // namespace

void routeAssemblyJumps(ExportedUnit &unit) {
  for (auto [statement, slot, declaration] : unit.origins)
    if (auto *jump = dyn_cast_or_null<GCCAsmStmt>(statement);
        jump && jump->isAsmGoto() && slot && *slot == jump)
      *slot = withRelays(*jump, unit.context);
}

} // namespace weavec
