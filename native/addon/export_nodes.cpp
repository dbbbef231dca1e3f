// The work list of nodes, and what declarations evaluate.
#include "node_exporter.h"

using namespace clang;

namespace weavec {

// The child that a wrapper with no meaning of its own stands for.
static Stmt *wrappedBy(Stmt *statement) {
  if (isa<ParenExpr, FullExpr>(statement))
    return *statement->child_begin();
  if (auto *unary = dyn_cast<UnaryOperator>(statement); unary && unary->getOpcode() == UO_Extension)
    return unary->getSubExpr();
  if (auto *selection = dyn_cast<GenericSelectionExpr>(statement))
    return selection->getResultExpr();
  if (auto *choice = dyn_cast<ChooseExpr>(statement))
    return choice->getChosenSubExpr();
  return nullptr;
}

static Stmt **slotOf(Stmt *parent, const Stmt *child) {
  for (Stmt *&slot : parent->children())
    if (slot == child)
      return &slot;
  return nullptr;
}

int32_t NodeExporter::add(Stmt *statement, Stmt **slot, Decl *declaration) {
  while (Stmt *inner = statement ? wrappedBy(statement) : nullptr) {
    slot = slot ? slotOf(statement, inner) : nullptr;
    statement = inner;
  }
  unit.nodes.emplace_back();
  unit.origins.push_back({statement, slot, declaration});
  return unit.nodes.size() - 1;
}

void NodeExporter::finish() {
  for (; next < unit.nodes.size(); next++) {
    auto [statement, slot, declaration] = unit.origins[next];
    node = unit.nodes[next];
    node.firstChild = unit.nodes.size();
    if (node.kind == Kind::Dimension)
      addLength(const_cast<Expr *>(unit.dimensions[node.ref]));
    else if (declaration)
      describeDeclaration(declaration);
    else if (isa_and_nonnull<ArraySectionExpr, OMPArrayShapingExpr>(statement))
      node.kind = Kind::Section;
    else if (auto *expression = dyn_cast_or_null<Expr>(statement))
      describeExpression(expression);
    else if (statement)
      describeStatement(statement);
    node.childCount = unit.nodes.size() - node.firstChild;
    SourceLocation location = unit.locationOf(next);
    node.flags |= (slot ? 0 : Pinned) | (location.isMacroID() ? InMacro : 0);
    auto [file, line, column] = unit.positionOf(location);
    node.file = file, node.line = line, node.column = column;
    unit.nodes[next] = node;
  }
}

void NodeExporter::addChild(Stmt *parent, Stmt *child) {
  add(child, child ? slotOf(parent, child) : nullptr);
}

void NodeExporter::withChildren(Kind kind, Stmt *statement) {
  node.kind = kind;
  for (Stmt *&child : statement->children())
    add(child, &child);
}

void NodeExporter::withChildren(Kind kind, Stmt *statement, std::initializer_list<Stmt *> children) {
  node.kind = kind;
  for (Stmt *child : children)
    addChild(statement, child);
}

// A parameter's lengths are evaluated before the body, where a check could use none of our variables.
void NodeExporter::addLength(Expr *length) {
  bool inPrologue = next < bodyNode;
  add(length, inPrologue ? nullptr : &unit.lengths.emplace_back(length, length).second);
}

// What naming this type evaluates. Several types share each length, and CodeGen evaluates it for the first
// only.
void NodeExporter::addDimensions(QualType type) {
  while (!type.isNull() && type->isVariablyModifiedType() && !isa<TypedefType>(type)) {
    const Type *plain = type.getTypePtr();
    if (auto *array = dyn_cast<VariableArrayType>(plain);
        array && array->getSizeExpr() && lengths.insert(array->getSizeExpr()).second) {
      int32_t id = add(array->getSizeExpr(), nullptr);
      unit.nodes[id].kind = Kind::Dimension;
      unit.nodes[id].ref = unit.dimensions.idOf(array->getSizeExpr());
    }
    if (auto *array = dyn_cast<ArrayType>(plain))
      type = array->getElementType();
    else if (auto *pointer = dyn_cast<clang::PointerType>(plain))
      type = pointer->getPointeeType();
    else if (auto *function = dyn_cast<FunctionType>(plain))
      type = function->getReturnType();
    else if (auto *atomic = dyn_cast<AtomicType>(plain))
      type = atomic->getValueType();
    else if (auto *borrowed = dyn_cast<TypeOfExprType>(plain))
      return void(add(borrowed->getUnderlyingExpr(), nullptr));
    else if (isa<AutoType>(plain) || type.getSingleStepDesugaredType(context) == type)
      return;
    else
      type = type.getSingleStepDesugaredType(context);
  }
}

SmallVector<Stmt *> codeHeldBy(Decl *declaration) {
  SmallVector<Stmt *> code, pending;
  if (auto *reduction = dyn_cast<OMPDeclareReductionDecl>(declaration)) {
    code = {reduction->getCombiner(), reduction->getInitializer()};
    if (auto *own = cast_or_null<DeclRefExpr>(reduction->getInitPriv()))
      code.push_back(cast<VarDecl>(own->getDecl())->getInit());
    llvm::erase(code, nullptr);
    code.erase(llvm::unique(code), code.end());
  }
  auto *variable = dyn_cast<VarDecl>(declaration);
  if (variable && !variable->hasLocalStorage() && variable->getASTContext().getLangOpts().Blocks)
    pending.push_back(variable->getInit());
  while (!pending.empty()) {
    Stmt *part = pending.pop_back_val();
    if (auto *block = dyn_cast_or_null<BlockExpr>(part))
      code.push_back(block->getBody());
    else if (part)
      llvm::append_range(pending, part->children());
  }
  return code;
}

void NodeExporter::describeDeclaration(Decl *declaration) {
  SmallVector<Stmt *> held = codeHeldBy(declaration);
  node.kind = held.empty() ? Kind::Group : Kind::Foreign;
  for (Stmt *code : held)
    add(code, nullptr);
  if (auto *function = dyn_cast<FunctionDecl>(declaration)) {
    for (ParmVarDecl *parameter : function->parameters())
      addDimensions(parameter->getOriginalType());
    bodyNode = add(function->getBody(), nullptr);
  } else if (auto *name = dyn_cast<TypedefNameDecl>(declaration)) {
    addDimensions(name->getUnderlyingType());
  } else if (auto *variable = dyn_cast<VarDecl>(declaration)) {
    addDimensions(variable->getType());
    // A static local may be named nowhere, and still register a function from its initialiser.
    int32_t id = unit.declarationId(variable);
    if (!variable->hasLocalStorage())
      return;
    node.kind = Kind::Declare;
    node.ref = id;
    // The first attempt to fold a use of the variable would move its initialiser out of the slot.
    if (variable->hasInit())
      variable->ensureEvaluatedStmt();
    add(variable->getInit(), variable->hasInit() ? variable->getInitAddress() : nullptr);
  }
}

int32_t ExportedUnit::exportFunction(FunctionDecl &function) {
  NodeExporter exporter(*this);
  int32_t root = exporter.add(nullptr, nullptr, &function);
  exporter.finish();
  return root;
}

int32_t ExportedUnit::exportInitialiser(VarDecl &variable) {
  NodeExporter exporter(*this);
  int32_t root = exporter.add(variable.getInit(), nullptr);
  exporter.finish();
  return root;
}

} // namespace weavec
