// The node of each kind of statement.
#include "node_exporter.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace weavec {

void NodeExporter::describeAttributed(AttributedStmt *statement) {
  withChildren(Kind::Group, statement);
  for (const Attr *attribute : statement->getAttrs()) {
    if (auto *note = dyn_cast<AnnotateAttr>(attribute); note && note->getAnnotation() == "weavec.unsafe")
      node.kind = Kind::Unsafe;
    // CodeGen insists on finding the call directly under the return.
    if (isa<MustTailAttr>(attribute))
      pinnedCalls.insert(cast<ReturnStmt>(statement->getSubStmt())->getRetValue()->IgnoreParens());
  }
}

void NodeExporter::describeAsm(AsmStmt *statement) {
  withChildren(Kind::Asm, statement);
  node.ref = statement->getNumOutputs();
  auto *gnu = dyn_cast<GCCAsmStmt>(statement);
  for (unsigned index = 0; gnu && index < gnu->getNumOutputs(); index++) {
    TargetInfo::ConstraintInfo constraint(gnu->getOutputConstraint(index), "");
    if (context.getTargetInfo().validateOutputConstraint(constraint) &&
        (constraint.allowsRegister() || !constraint.allowsMemory()))
      unit.nodes[node.firstChild + index].flags |= Writes;
  }
  for (unsigned index = 0; gnu && index < gnu->getNumLabels(); index++)
    add(gnu->getLabelExpr(index), nullptr);
}

void NodeExporter::describeStatement(Stmt *statement) {
  if (auto *branch = dyn_cast<IfStmt>(statement))
    return withChildren(Kind::If, branch,
                        {branch->getInit(), branch->getCond(), branch->getThen(), branch->getElse()});
  if (auto *loop = dyn_cast<ForStmt>(statement))
    return withChildren(Kind::For, loop, {loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()});
  if (auto *loop = dyn_cast<WhileStmt>(statement))
    return withChildren(Kind::While, loop, {loop->getCond(), loop->getBody()});
  if (auto *loop = dyn_cast<DoStmt>(statement))
    return withChildren(Kind::Do, loop, {loop->getCond(), loop->getBody()});
  if (auto *choice = dyn_cast<SwitchStmt>(statement))
    return withChildren(Kind::Switch, choice, {choice->getInit(), choice->getCond(), choice->getBody()});
  if (auto *arm = dyn_cast<CaseStmt>(statement)) {
    node.ref = unit.integers.size();
    for (Expr *bound : {arm->getLHS(), arm->getRHS() ? arm->getRHS() : arm->getLHS()})
      unit.integers.push_back(bound->EvaluateKnownConstInt(context).extOrTrunc(64).getZExtValue());
    return withChildren(Kind::Case, arm, {arm->getSubStmt()});
  }
  if (auto *declarations = dyn_cast<DeclStmt>(statement)) {
    node.kind = Kind::Group;
    for (Decl *declaration : declarations->decls())
      if (isa<VarDecl, TypedefNameDecl>(declaration))
        add(nullptr, nullptr, declaration);
    return;
  }
  if (auto *label = dyn_cast<LabelStmt>(statement)) {
    node.ref = unit.labels.idOf(label->getDecl());
    return withChildren(Kind::Label, label);
  }
  if (auto *jump = dyn_cast<GotoStmt>(statement)) {
    node.ref = unit.labels.idOf(jump->getLabel());
    return withChildren(Kind::Goto, jump);
  }
  if (auto *jump = dyn_cast<LoopControlStmt>(statement)) {
    node.ref = jump->hasLabelTarget() ? unit.labels.idOf(jump->getLabelDecl()) : -1;
    return withChildren(isa<BreakStmt>(jump) ? Kind::Break : Kind::Continue, jump);
  }
  if (auto *attributed = dyn_cast<AttributedStmt>(statement))
    return describeAttributed(attributed);
  if (auto *assembly = dyn_cast<AsmStmt>(statement))
    return describeAsm(assembly);
  if (auto *captured = dyn_cast<CapturedStmt>(statement)) {
    node.kind = Kind::Foreign;
    add(captured->getCapturedStmt(), nullptr);
    return;
  }
  withChildren(isa<CompoundStmt>(statement)       ? Kind::Block
               : isa<DefaultStmt>(statement)      ? Kind::Default
               : isa<ReturnStmt>(statement)       ? Kind::Return
               : isa<IndirectGotoStmt>(statement) ? Kind::IndirectGoto
               : isa<NullStmt>(statement)         ? Kind::Empty
                                                  : Kind::Foreign,
               statement);
}

} // namespace weavec
