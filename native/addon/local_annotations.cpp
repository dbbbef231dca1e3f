#include "local_annotations.h"

#include "guards/guards.h"
#include "js.h"

#include <llvm/ADT/DenseSet.h>

using namespace clang;

namespace weavec {
namespace {

ArrayRef<int32_t> numbers(Napi::Value value) {
  auto array = value.As<Napi::Int32Array>();
  return {array.Data(), array.ElementLength()};
}

void annotate(Decl &local, const llvm::Twine &text) {
  local.addAttr(AnnotateAttr::CreateImplicit(local.getASTContext(), text.str(), nullptr, 0));
}

// Makes `{ type witness; statement }`.
CompoundStmt *withWitness(Stmt &statement, DeclContext *function, QualType type, const llvm::Twine &text) {
  ASTContext &context = function->getParentASTContext();
  SourceLocation start = statement.getBeginLoc(), end = statement.getEndLoc();
  auto *witness = VarDecl::Create(context, function, start, start, &context.Idents.get("__weavec_scope"),
                                  type, context.getTrivialTypeSourceInfo(type), SC_None);
  witness->setImplicit();
  witness->addAttr(NoDebugAttr::CreateImplicit(context));
  witness->addAttr(UninitializedAttr::CreateImplicit(context));
  annotate(*witness, text);
  return CompoundStmt::Create(
      context, {new (context) DeclStmt(DeclGroupRef(witness), start, start), &statement}, {}, start, end);
}

// No jump inside the statement bypasses a variable in front of it, so Clang marks that variable's scope.
Stmt *withMarkedWitness(Stmt &statement, DeclContext *function, int32_t scope) {
  return withWitness(statement, function, function->getParentASTContext().CharTy,
                     ScopeWitness + llvm::Twine(scope));
}

QualType variableArray(ASTContext &context, SourceLocation at) {
  QualType size = context.getSizeType();
  Expr *one = IntegerLiteral::Create(context, llvm::APInt(context.getTypeSize(size), 1), size, at);
  return context.getVariableArrayType(context.CharTy, one, ArraySizeModifier::Normal, 0);
}

// Where Clang marks no scope, it still restores the stack at each way out of a variable-length array's. As an
// expression the block keeps that to itself, even in a switch that Clang folds.
Stmt *withDynamicWitness(Stmt &statement, DeclContext *function, int32_t scope) {
  ASTContext &context = function->getParentASTContext();
  SourceLocation start = statement.getBeginLoc();
  QualType array = variableArray(context, start);
  return new (context) StmtExpr(withWitness(statement, function, array, DynamicWitness + llvm::Twine(scope)),
                                context.VoidTy, start, statement.getEndLoc(), 0);
}

void annotateScopes(ExportedUnit &unit, ArrayRef<int32_t> pairs, decltype(withMarkedWitness) wrap) {
  llvm::DenseSet<int32_t> witnessed;
  for (; !pairs.empty(); pairs = pairs.drop_front(2)) {
    int32_t scope = pairs[0];
    Decl &local = *unit.declarations[pairs[1]];
    annotate(local, InScope + llvm::Twine(scope));
    if (Stmt **statement = unit.origins[scope].slot; statement && witnessed.insert(scope).second)
      *statement = wrap(**statement, local.getDeclContext(), scope);
  }
}

// Clang annotates nothing in unreachable code, but a type of variable size makes it open a block there.
void openBlockBefore(DeclStmt &statement, FunctionDecl &function) {
  ASTContext &context = function.getASTContext();
  SourceLocation at = statement.getBeginLoc();
  SmallVector<Decl *> group{
      TypedefDecl::Create(context, &function, at, at, &context.Idents.get("__weavec_reached"),
                          context.getTrivialTypeSourceInfo(variableArray(context, at)))};
  llvm::append_range(group, statement.decls());
  statement.setDeclGroup(DeclGroupRef::Create(context, group.data(), group.size()));
}

// Returns whether the statement holds a label or a case.
bool openBlocksBeforeLabels(Stmt &statement, FunctionDecl &function) {
  bool labelFollows = false;
  SmallVector<Stmt *> children(statement.children());
  for (Stmt *child : llvm::reverse(children)) {
    if (auto *group = dyn_cast_or_null<DeclStmt>(child);
        group && labelFollows &&
        llvm::any_of(group->decls(), [](Decl *local) { return local->hasAttr<AnnotateAttr>(); }))
      openBlockBefore(*group, function);
    labelFollows |= child && openBlocksBeforeLabels(*child, function);
  }
  return labelFollows || isa<LabelStmt, SwitchCase>(statement);
}

} // namespace

void keepUnreachableAnnotations(ArrayRef<Decl *> topLevel) {
  for (Decl *declaration : topLevel)
    if (auto *function = dyn_cast<FunctionDecl>(declaration);
        function && function->doesThisDeclarationHaveABody())
      openBlocksBeforeLabels(*function->getBody(), *function);
}

void annotateLocals(ExportedUnit &unit, Napi::Object plan) {
  for (auto [local, loans] : llvm::zip(numbers(plan["movedLocals"]), listFromJs(plan["loansOfLocals"])))
    annotate(*unit.declarations[local], MovedLocal + loans);
  annotateScopes(unit, numbers(plan["bypassedScopes"]), withMarkedWitness);
  annotateScopes(unit, numbers(plan["unmarkedScopes"]), withDynamicWitness);
}

void annotateHouse(VarDecl &house, int32_t literal, Napi::Object plan) {
  if (llvm::binary_search(numbers(plan["movedLiterals"]), literal))
    annotate(house, MovedLocal);
}

} // namespace weavec
