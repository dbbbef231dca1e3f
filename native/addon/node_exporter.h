// Clang's statements and expressions as flat nodes. A work list takes the place of recursion.
#pragma once

#include "exported_unit.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/ExprOpenMP.h>
#include <clang/AST/StmtOpenMP.h>

namespace weavec {

class NodeExporter {
public:
  explicit NodeExporter(ExportedUnit &unit) : unit(unit), context(unit.context), next(unit.nodes.size()) {}

  int32_t add(clang::Stmt *statement, clang::Stmt **slot, clang::Decl *declaration = nullptr);
  void finish();

private:
  void addChild(clang::Stmt *parent, clang::Stmt *child);
  void withChildren(Kind kind, clang::Stmt *statement);
  void withChildren(Kind kind, clang::Stmt *statement, std::initializer_list<clang::Stmt *> children);
  void addLength(clang::Expr *length);
  void addDimensions(clang::QualType type);
  void describeDeclaration(clang::Decl *declaration);

  // In export_statements.cpp.
  void describeAttributed(clang::AttributedStmt *statement);
  void describeAsm(clang::AsmStmt *statement);
  void addClauseOperands(clang::Stmt *&slot);
  void describeDirective(clang::OMPExecutableDirective *directive);
  void describeStatement(clang::Stmt *statement);

  // In export_expressions.cpp.
  bool foldInteger(clang::Expr *expression);
  void noteAlignment(clang::QualType type);
  void describeUnary(clang::UnaryOperator *unary);
  void describeBinary(clang::BinaryOperator *binary);
  void describeCast(clang::CastExpr *conversion);
  bool foldsAwayOperands(clang::CallExpr *call, unsigned builtin);
  unsigned evaluatedArguments(clang::CallExpr *call, unsigned builtin);
  void describeCall(clang::CallExpr *call);
  void describeList(clang::InitListExpr *list);
  void describeSizeOf(clang::UnaryExprOrTypeTraitExpr *size);
  void describeAtomic(clang::AtomicExpr *atomic);
  void describeExpansion(clang::PseudoObjectExpr *expansion);
  void describeExpression(clang::Expr *expression);

  ExportedUnit &unit;
  clang::ASTContext &context;
  size_t next, bodyNode = SIZE_MAX;
  Node node;
  llvm::SmallPtrSet<const clang::Expr *, 4> pinnedCalls;
  llvm::SmallPtrSet<const clang::Expr *, 4> lengths;
  llvm::SmallPtrSet<clang::Stmt **, 4> clauseOperands;
};

// The code that a declaration holds although it runs none: blocks in a static initialiser, and the steps of
// an OpenMP reduction. CodeGen makes functions of it.
llvm::SmallVector<clang::Stmt *> codeHeldBy(clang::Decl *declaration);

} // namespace weavec
