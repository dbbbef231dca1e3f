#include "exported_unit.h"

using namespace clang;

namespace weavec {

// Other definitions are exported when something that is exported refers to them.
static bool isRoot(const Decl *decl, ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  if (auto *function = dyn_cast<FunctionDecl>(decl))
    return function->doesThisDeclarationHaveABody() && !sources.isInSystemHeader(decl->getLocation()) &&
           (sources.isInMainFile(decl->getLocation()) || decl->isUsed() || context.DeclMustBeEmitted(decl));
  auto *variable = dyn_cast<VarDecl>(decl);
  return variable && variable->isThisDeclarationADefinition() && holdsPointers(variable->getType());
}

ExportedUnit::ExportedUnit(CompilerInstance &compiler, ArrayRef<Decl *> topLevel)
    : compiler(compiler), context(compiler.getASTContext()) {
  files.idOf("<unknown>");
  for (Decl *decl : topLevel) {
    if (isRoot(decl, context))
      declarationId(cast<NamedDecl>(decl));
    // An alias lets any caller reach its target.
    else if (decl->hasAttr<AliasAttr>() || decl->hasAttr<IFuncAttr>())
      declarationId(cast<NamedDecl>(decl));
  }
  writeTables(*this);
}

int32_t ExportedUnit::declarationId(const NamedDecl *decl) {
  return declarations.idOf(cast<NamedDecl>(const_cast<NamedDecl *>(decl)->getCanonicalDecl()));
}

// A macro's argument is placed where it was written, and its body where the macro was used.
Position ExportedUnit::positionOf(SourceLocation location) {
  const SourceManager &sources = context.getSourceManager();
  PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
  if (place.isInvalid())
    return {0, 0, 0};
  int32_t column = place.getColumn();
  if (place.getLine() == 1 && column > 3 &&
      sources.getBufferData(place.getFileID()).starts_with("\xef\xbb\xbf"))
    column -= 3;
  return {files.idOf(place.getFilename()), int32_t(place.getLine()), column};
}

SourceLocation ExportedUnit::locationOf(int32_t node) const {
  const Origin &origin = origins[node];
  if (origin.declaration)
    return origin.declaration->getLocation();
  if (!origin.statement)
    return {};
  if (auto *block = dyn_cast<CompoundStmt>(origin.statement))
    return block->getRBracLoc();
  // Finding where a long chain of operators begins would take time in its length.
  if (auto *expression = dyn_cast<Expr>(origin.statement); expression && !isa<ArraySubscriptExpr>(expression))
    return expression->IgnoreImpCasts()->getExprLoc();
  return origin.statement->getBeginLoc();
}

bool holdsPointers(QualType type) {
  const Type *element = type.getAtomicUnqualifiedType()->getBaseElementTypeUnsafe();
  if (const RecordDecl *record = element->getAsRecordDecl())
    return llvm::any_of(record->fields(),
                        [](const FieldDecl *field) { return holdsPointers(field->getType()); });
  return element->isPointerType() || element->isAtomicType();
}

} // namespace weavec
