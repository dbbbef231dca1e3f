// The node of each kind of statement.
#include "node_exporter.h"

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
  node.kind = Kind::Asm;
  node.ref = statement->getNumOutputs();
  for (auto [index, operand] : llvm::enumerate(statement->children())) {
    Stmt **slot = &operand;
    // An old extension allows casts on an output, which CodeGen takes off again.
    while (index < statement->getNumOutputs() && isa<CastExpr>(cast<Expr>(*slot)->IgnoreParens()))
      slot = &*cast<Expr>(*slot)->IgnoreParens()->child_begin();
    add(*slot, slot);
  }
  auto *gnu = dyn_cast<GCCAsmStmt>(statement);
  for (unsigned index = 0; gnu && index < gnu->getNumOutputs(); index++) {
    TargetInfo::ConstraintInfo constraint(gnu->getOutputConstraint(index), "");
    if (context.getTargetInfo().validateOutputConstraint(constraint) &&
        (constraint.allowsRegister() || !constraint.allowsMemory()))
      unit.nodes[node.firstChild + index].flags |= Writes;
  }
  // CodeGen folds an operand that may be an immediate, whatever else it does.
  for (unsigned index = 0; gnu && index < gnu->getNumInputs(); index++) {
    Expr::EvalResult result;
    if (Expr *input = gnu->getInputExpr(index);
        input->EvaluateAsRValue(result, context, true) && result.HasSideEffects)
      node.flags |= Erratic;
  }
  for (unsigned index = 0; gnu && index < gnu->getNumLabels(); index++)
    add(gnu->getLabelExpr(index), nullptr);
}

// CodeGen takes the places that a clause lists apart, so only the values inside them can have checks.
void NodeExporter::addClauseOperands(Stmt *&slot) {
  auto *operand = dyn_cast_or_null<Expr>(slot);
  if (!operand || !clauseOperands.insert(&slot).second)
    return;
  // Sema moves an operand that is needed outside the region into a variable of its own.
  auto *name = dyn_cast<DeclRefExpr>(operand->IgnoreParenImpCasts());
  if (auto *saved = name ? dyn_cast<OMPCapturedExprDecl>(name->getDecl()) : nullptr)
    return addClauseOperands(*saved->getInitAddress());
  if (operand->isPRValue() && operand->getType()->isScalarType())
    return void(add(slot, &slot));
  if (isa<ArraySectionExpr, OMPArrayShapingExpr>(operand))
    add(operand, nullptr);
  for (Stmt *&child : operand->children())
    addClauseOperands(child);
}

// Visits each of the slots, and goes on below those for which `visit` says so.
static void forEachSlot(SmallVector<Stmt **> pending, llvm::function_ref<bool(Stmt *&)> visit) {
  while (!pending.empty())
    if (Stmt **slot = pending.pop_back_val(); *slot && visit(*slot))
      llvm::append_range(pending, llvm::make_pointer_range((*slot)->children()));
}

static ParenExpr *parenthesise(Expr *operand, ASTContext &context) {
  return new (context) ParenExpr(operand->getBeginLoc(), operand->getEndLoc(), operand);
}

// For a loop or an atomic operation, CodeGen runs not the statement but what Sema built from its operands.
// Parentheses that both share make the check of an operand appear in both.
static void shareOperands(OMPExecutableDirective *directive, ASTContext &context) {
  struct Opened : OMPExecutableDirective {
    using OMPExecutableDirective::Data;
  };
  if (!directive->hasAssociatedStmt())
    return;
  llvm::DenseMap<Stmt *, Stmt **> written;
  forEachSlot(llvm::to_vector(llvm::make_pointer_range(directive->getRawStmt()->children())),
              [&](Stmt *&slot) { return written.try_emplace(slot, &slot).second; });
  MutableArrayRef<Stmt *> built = (directive->*&Opened::Data)->getChildren();
  forEachSlot(llvm::to_vector(llvm::make_pointer_range(built)), [&](Stmt *&slot) {
    Stmt **original = written.lookup(slot);
    if (!original)
      return true;
    // CodeGen looks for the names of counters and for comparisons, which have no checks of their own.
    if (!isa<Expr>(slot) || isa<DeclRefExpr, BinaryOperator>(slot))
      return false;
    if (!isa<ParenExpr>(*original))
      *original = parenthesise(cast<Expr>(slot), context);
    // Sema uses some of what it built twice, so the search may come here again.
    written[slot = *original] = original;
    return false;
  });
}

void NodeExporter::describeDirective(OMPExecutableDirective *directive) {
  shareOperands(directive, context);
  for (OMPClause *clause : directive->clauses())
    if (clause && !clause->isImplicit())
      for (Stmt *&operand : clause->children())
        addClauseOperands(operand);
  // A step is not among its clause's children.
  for (const OMPLinearClause *linear : directive->getClausesOfKind<OMPLinearClause>())
    if (auto *step = const_cast<Expr *>(linear->getStep()))
      add(step, nullptr);
  withChildren(Kind::Foreign, directive);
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
      if (isa<VarDecl, TypedefNameDecl, OMPDeclareReductionDecl>(declaration))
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
  if (auto *directive = dyn_cast<OMPExecutableDirective>(statement))
    return describeDirective(directive);
  if (auto *captured = dyn_cast<CapturedStmt>(statement)) {
    node.kind = Kind::Foreign;
    // The body follows the captures, and the region's declaration holds it too.
    auto **body = reinterpret_cast<Stmt **>(captured->capture_init_end());
    if (auto *lone = dyn_cast<Expr>(*body))
      captured->getCapturedDecl()->setBody(*body = parenthesise(lone, context));
    add(*body, isa<Expr>(*body) ? body : nullptr);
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
