#include "exported_unit.h"

#include "node_exporter.h"

using namespace clang;

namespace weavec {

static bool isAnnotated(const Decl *decl) { return decl->hasAttr<AnnotateAttr>(); }

// Other declarations are exported when something that is exported refers to them.
static bool isRoot(const Decl *decl, ASTContext &context) {
  const SourceManager &sources = context.getSourceManager();
  // An alias lets any caller reach its target.
  if (decl->hasAttr<AliasAttr>() || decl->hasAttr<IFuncAttr>())
    return true;
  if (auto *variable = dyn_cast<VarDecl>(decl))
    return variable->isThisDeclarationADefinition() &&
           (holdsPointers(variable->getType()) || holdsAddresses(variable->getInit()));
  auto *function = dyn_cast<FunctionDecl>(decl);
  if (!function)
    return false;
  if (sources.isInSystemHeader(decl->getLocation()))
    return function->doesThisDeclarationHaveABody() && context.DeclMustBeEmitted(decl);
  if (!function->doesThisDeclarationHaveABody())
    return isAnnotated(function) || llvm::any_of(function->parameters(), isAnnotated);
  return sources.isInMainFile(decl->getLocation()) || decl->isUsed() || context.DeclMustBeEmitted(decl);
}

// Only functions are analysed, so code at file scope gets one that declares it. CodeGen never sees that one.
static FunctionDecl *functionAround(NamedDecl *decl, ASTContext &context) {
  SourceLocation start = decl->getLocation(), end = decl->getEndLoc();
  QualType type = context.getFunctionType(context.VoidTy, {}, {});
  std::string name = decl->getNameAsString() + ".initialiser";
  auto *function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), start, start,
                                        &context.Idents.get(name), type, nullptr, SC_Static);
  Stmt *statement = new (context) DeclStmt(DeclGroupRef(decl), start, end);
  function->setBody(CompoundStmt::Create(context, statement, {}, start, end));
  return function;
}

ExportedUnit::ExportedUnit(CompilerInstance &compiler, ArrayRef<Decl *> topLevel)
    : compiler(compiler), context(compiler.getASTContext()) {
  files.idOf("<unknown>");
  for (Decl *decl : topLevel) {
    if (!codeHeldBy(decl).empty())
      declarationId(functionAround(cast<NamedDecl>(decl), context));
    if (isRoot(decl, context))
      declarationId(cast<NamedDecl>(decl));
    else if (auto *record = dyn_cast<RecordDecl>(decl); record && llvm::any_of(record->fields(), isAnnotated))
      typeId(context.getCanonicalTagType(record));
  }
  writeTables(*this);
}

int32_t ExportedUnit::declarationId(const NamedDecl *decl) {
  return declarations.idOf(cast<NamedDecl>(const_cast<NamedDecl *>(decl)->getCanonicalDecl()));
}

// A macro's argument is placed where it was written, and its body where the macro was used.
Position ExportedUnit::positionOf(SourceLocation location) {
  const SourceManager &sources = context.getSourceManager();
  if (location.isInvalid())
    return {0, 0, 0};
  location = sources.getFileLoc(location);
  // In a last line that has no end, Clang finds each column by scanning back to the line's start.
  auto [file, offset] = sources.getDecomposedLoc(location);
  auto [lastLine, isNew] = lastLines.try_emplace(file);
  if (isNew)
    lastLine->second = sources.getBufferDataOrNone(file).value_or("").find_last_of("\r\n") + 1;
  int32_t skipped = offset > lastLine->second ? offset - lastLine->second : 0;
  PresumedLoc place = sources.getPresumedLoc(location.getLocWithOffset(-skipped));
  if (place.isInvalid())
    return {0, 0, 0};
  int32_t column = place.getColumn() + skipped;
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

bool holdsAddresses(const Stmt *initialiser) {
  if (!initialiser || isa<UnaryExprOrTypeTraitExpr>(initialiser))
    return false;
  if (auto *name = dyn_cast<DeclRefExpr>(initialiser))
    return !isa<EnumConstantDecl>(name->getDecl());
  return llvm::any_of(initialiser->children(), holdsAddresses);
}

bool holdsPointers(QualType type) {
  const Type *element = type.getAtomicUnqualifiedType()->getBaseElementTypeUnsafe();
  if (const RecordDecl *record = element->getAsRecordDecl())
    return llvm::any_of(record->fields(),
                        [](const FieldDecl *field) { return holdsPointers(field->getType()); });
  return element->isPointerType() || element->isAtomicType();
}

} // namespace weavec
