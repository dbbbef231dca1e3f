// Clang's statements and expressions as flat nodes. A work list takes the place of recursion.
#include "exported_unit.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace weavec {

static Operator operatorOf(BinaryOperatorKind kind) {
  static const std::pair<BinaryOperatorKind, Operator> operators[] = {
      {BO_Add, Operator::Add},        {BO_Sub, Operator::Subtract},    {BO_Mul, Operator::Multiply},
      {BO_Div, Operator::Divide},     {BO_Rem, Operator::Remainder},   {BO_Shl, Operator::ShiftLeft},
      {BO_Shr, Operator::ShiftRight}, {BO_And, Operator::BitAnd},      {BO_Or, Operator::BitOr},
      {BO_Xor, Operator::BitXor},     {BO_LT, Operator::Less},         {BO_LE, Operator::LessEqual},
      {BO_GT, Operator::Greater},     {BO_GE, Operator::GreaterEqual}, {BO_EQ, Operator::Equal},
      {BO_NE, Operator::NotEqual}};
  for (auto [theirs, ours] : operators)
    if (theirs == kind)
      return ours;
  return Operator::None;
}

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

// Sema wraps the argument for a transparent union, such as a socket address, in a literal that nobody wrote.
static Stmt **memberOfTransparentUnion(Stmt *argument) {
  auto *literal = dyn_cast<CompoundLiteralExpr>(argument);
  if (!literal || literal->getLParenLoc().isValid() || !literal->getType()->isUnionType())
    return nullptr;
  return &*literal->getInitializer()->child_begin();
}

class NodeExporter {
public:
  explicit NodeExporter(ExportedUnit &unit) : unit(unit), context(unit.context), next(unit.nodes.size()) {}

  int32_t add(Stmt *statement, Stmt **slot, Decl *declaration = nullptr) {
    while (Stmt *inner = statement ? wrappedBy(statement) : nullptr) {
      slot = slot ? slotOf(statement, inner) : nullptr;
      statement = inner;
    }
    unit.nodes.emplace_back();
    unit.origins.push_back({statement, slot, declaration});
    return unit.nodes.size() - 1;
  }

  void finish() {
    for (; next < unit.nodes.size(); next++) {
      auto [statement, slot, declaration] = unit.origins[next];
      node = unit.nodes[next];
      node.firstChild = unit.nodes.size();
      if (node.kind == Kind::Dimension)
        addLength(const_cast<Expr *>(unit.dimensions[node.ref]));
      else if (declaration)
        describeDeclaration(declaration);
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

private:
  void addChild(Stmt *parent, Stmt *child) { add(child, child ? slotOf(parent, child) : nullptr); }

  void withChildren(Kind kind, Stmt *statement) {
    node.kind = kind;
    for (Stmt *&child : statement->children())
      add(child, &child);
  }

  void withChildren(Kind kind, Stmt *statement, std::initializer_list<Stmt *> children) {
    node.kind = kind;
    for (Stmt *child : children)
      addChild(statement, child);
  }

  // A parameter's lengths are evaluated before the body, where a check could use none of our variables.
  void addLength(Expr *length) {
    bool inPrologue = next < bodyNode;
    add(length, inPrologue ? nullptr : &unit.lengths.emplace_back(length, length).second);
  }

  // What naming this type evaluates. Several types share each length, and CodeGen evaluates it for the first
  // only.
  void addDimensions(QualType type) {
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

  void describeDeclaration(Decl *declaration) {
    node.kind = Kind::Group;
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
      add(variable->getInit(), variable->hasInit() ? variable->getInitAddress() : nullptr);
    }
  }

  void describeAttributed(AttributedStmt *statement) {
    withChildren(Kind::Group, statement);
    for (const Attr *attribute : statement->getAttrs()) {
      if (auto *note = dyn_cast<AnnotateAttr>(attribute); note && note->getAnnotation() == "weavec.unsafe")
        node.kind = Kind::Unsafe;
      // CodeGen insists on finding the call directly under the return.
      if (isa<MustTailAttr>(attribute))
        tailCalls.insert(cast<ReturnStmt>(statement->getSubStmt())->getRetValue()->IgnoreParens());
    }
  }

  void describeAsm(AsmStmt *statement) {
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

  void describeStatement(Stmt *statement) {
    if (auto *branch = dyn_cast<IfStmt>(statement))
      return withChildren(Kind::If, branch,
                          {branch->getInit(), branch->getCond(), branch->getThen(), branch->getElse()});
    if (auto *loop = dyn_cast<ForStmt>(statement))
      return withChildren(Kind::For, loop,
                          {loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()});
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

  bool foldInteger(Expr *expression) {
    Expr::EvalResult result;
    if (!expression->getType()->isIntegerType() || !expression->EvaluateAsInt(result, context) ||
        result.Val.getInt().getBitWidth() > 64)
      return false;
    node.kind = Kind::Integer;
    node.ref = unit.integers.size();
    unit.integers.push_back(result.Val.getInt().extOrTrunc(64).getZExtValue());
    return true;
  }

  void noteAlignment(QualType type) {
    if (!type.isCanonical() && !type->isIncompleteType() && !type->isFunctionType() &&
        context.getTypeAlign(type) < context.getTypeAlign(type.getCanonicalType()))
      node.flags |= Underaligned;
  }

  void describeUnary(UnaryOperator *unary) {
    UnaryOperatorKind kind = unary->getOpcode();
    if (unary->isIncrementDecrementOp()) {
      node.op = unary->isIncrementOp() ? Operator::Add : Operator::Subtract;
      node.flags |= unary->isPostfix() ? Postfix : 0;
      return withChildren(Kind::Step, unary);
    }
    if (kind == UO_Deref)
      noteAlignment(unary->getType());
    node.op = kind == UO_Minus  ? Operator::Negate
              : kind == UO_Not  ? Operator::Complement
              : kind == UO_LNot ? Operator::Not
              : kind == UO_Real ? Operator::Real
              : kind == UO_Imag ? Operator::Imaginary
                                : Operator::None;
    withChildren(kind == UO_Deref                                        ? Kind::Deref
                 : kind == UO_AddrOf                                     ? Kind::AddressOf
                 : kind == UO_Plus                                       ? Kind::Cast
                 : kind == UO_Minus || kind == UO_Not || kind == UO_LNot ? Kind::Unary
                                                                         : Kind::Part,
                 unary);
  }

  void describeBinary(BinaryOperator *binary) {
    BinaryOperatorKind kind = binary->getOpcode();
    if (auto *update = dyn_cast<CompoundAssignOperator>(binary)) {
      node.op = operatorOf(BinaryOperator::getOpForCompoundAssignment(kind));
      node.ref = unit.typeId(update->getComputationResultType());
      return withChildren(Kind::Update, binary);
    }
    node.op = operatorOf(kind);
    bool vector = binary->getType()->isVectorType();
    withChildren(kind == BO_Assign  ? Kind::Assign
                 : kind == BO_Comma ? Kind::Comma
                 : vector           ? Kind::Opaque
                 : kind == BO_LAnd  ? Kind::And
                 : kind == BO_LOr   ? Kind::Or
                                    : Kind::Binary,
                 binary);
  }

  void describeCast(CastExpr *conversion) {
    CastKind kind = conversion->getCastKind();
    if (auto *written = dyn_cast<ExplicitCastExpr>(conversion)) {
      node.flags |= Explicit;
      addDimensions(written->getTypeAsWritten());
    }
    withChildren(kind == CK_LValueToRValue                                          ? Kind::Load
                 : kind == CK_ArrayToPointerDecay                                   ? Kind::Decay
                 : kind == CK_LValueToRValueBitCast                                 ? Kind::Opaque
                 : kind == CK_FunctionToPointerDecay || kind == CK_BuiltinFnToFnPtr ? Kind::AddressOf
                                                                                    : Kind::Cast,
                 conversion);
  }

  // CodeGen evaluates no operand of a builtin whose value it can work out, as in `__builtin_expect(1, i++)`.
  bool foldsAwayOperands(CallExpr *call, unsigned builtin) {
    Expr::EvalResult result;
    return builtin && !context.BuiltinInfo.isPredefinedLibFunction(builtin) &&
           call->EvaluateAsRValue(result, context) && !result.hasSideEffects() &&
           (result.Val.isInt() || result.Val.isFloat()) &&
           !llvm::all_of(call->arguments(), [&](Expr *operand) { return operand->isEvaluatable(context); });
  }

  // The `__sync` builtins accept a list of further variables, which they ignore.
  unsigned evaluatedArguments(CallExpr *call, unsigned builtin) {
    bool ignoresRest = builtin && StringRef(context.BuiltinInfo.getName(builtin)).starts_with("__sync_");
    return ignoresRest ? std::min(call->getDirectCallee()->getNumParams(), call->getNumArgs())
                       : call->getNumArgs();
  }

  void describeCall(CallExpr *call) {
    node.kind = Kind::Opaque;
    unsigned builtin = call->getBuiltinCallee();
    if (call->isUnevaluatedBuiltinCall(context) || builtin == Builtin::BI__builtin_assume ||
        builtin == Builtin::BI__builtin_nondeterministic_value)
      return;
    if (foldsAwayOperands(call, builtin))
      return void(foldInteger(call));
    // Of the operands that name the classes, CodeGen evaluates each on a path of its own.
    if (builtin == Builtin::BI__builtin_fpclassify &&
        !llvm::all_of(llvm::drop_end(call->arguments()),
                      [&](Expr *e) { return e->isEvaluatable(context); })) {
      node.kind = Kind::Foreign;
      for (Expr *operand : llvm::reverse(ArrayRef(call->getArgs(), call->getNumArgs())))
        addChild(call, operand);
      return;
    }
    if (tailCalls.contains(call))
      node.flags |= Pinned;
    node.kind = Kind::Call;
    // A body in this unit receives the union, and its callers must agree with it.
    bool external = call->getDirectCallee() && !call->getDirectCallee()->hasBody();
    auto callee = call->child_begin();
    auto end = std::next(callee, 1 + evaluatedArguments(call, builtin));
    for (Stmt *&child : llvm::make_range(callee, end)) {
      Stmt **carried = external ? memberOfTransparentUnion(child) : nullptr;
      Stmt **slot = carried ? carried : &child;
      add(*slot, slot);
    }
  }

  void describeList(InitListExpr *list) {
    // A large table of constants holds no operation, and would cost a node for each entry.
    constexpr unsigned LargestTable = 64;
    node.kind = Kind::Opaque;
    if (list->getNumInits() > LargestTable && !holdsPointers(list->getType()) && !holdsAddresses(list) &&
        list->isConstantInitializer(context, false))
      return;
    if (FieldDecl *member = list->getInitializedFieldInUnion())
      node.ref = unit.declarationId(member);
    bool embeds =
        llvm::any_of(list->inits(), [](Expr *e) { return e && isa<EmbedExpr>(e->IgnoreParenImpCasts()); });
    withChildren(embeds ? Kind::Opaque : list->isTransparent() ? Kind::Cast : Kind::List, list);
  }

  void describeSizeOf(UnaryExprOrTypeTraitExpr *size) {
    node.kind = Kind::Opaque;
    if (foldInteger(size)) {
      // A check may wrap the 3 of `int[3][n]`, and CodeGen would then evaluate the operand after all.
      if (size->getKind() == UETT_CountOf && size->getTypeOfArgument()->isVariableArrayType())
        size->setArgument(context.getTrivialTypeSourceInfo(context.getConstantArrayType(
            context.CharTy, size->EvaluateKnownConstInt(context), nullptr, ArraySizeModifier::Normal, 0)));
      return;
    }
    if (size->getKind() != UETT_SizeOf && size->getKind() != UETT_CountOf)
      return;
    if (size->getKind() == UETT_SizeOf)
      node.kind = Kind::SizeOf;
    node.ref = unit.typeId(size->getTypeOfArgument());
    if (size->isArgumentType())
      addDimensions(size->getArgumentType());
    else
      addChild(size, size->getArgumentExpr());
  }

  void describeAtomic(AtomicExpr *atomic) {
    // CodeGen evaluates the desired value before the order for a failure, which Sema keeps ahead of it.
    SmallVector<Stmt **> operands(llvm::make_pointer_range(atomic->children()));
    if (atomic->isCmpXChg())
      std::swap(operands[3], operands[4]);
    node.kind = Kind::Atomic;
    for (Stmt **operand : operands)
      add(*operand, operand);
    StringRef name = atomic->getOpAsString();
    node.flags |= name.ends_with("_load") || name.ends_with("_load_n") ? 0 : Writes;
  }

  // What Sema makes of `__builtin_dump_struct`: its operands, and then the calls that print each field.
  void describeExpansion(PseudoObjectExpr *expansion) {
    node.kind = Kind::Foreign;
    for (Expr *step : expansion->semantics()) {
      auto *operand = dyn_cast<OpaqueValueExpr>(step);
      add(operand ? operand->getSourceExpr() : step, nullptr);
    }
  }

  void describeExpression(Expr *expression) {
    node.type = unit.typeId(expression->getType());
    node.flags |= expression->isGLValue() ? Lvalue : 0;
    if (auto *conversion = dyn_cast<CastExpr>(expression))
      return describeCast(conversion);
    if (auto *name = dyn_cast<DeclRefExpr>(expression)) {
      node.kind = isa<VarDecl, FunctionDecl>(name->getDecl()) ? Kind::Name : Kind::Opaque;
      if (node.kind == Kind::Name)
        node.ref = unit.declarationId(name->getDecl());
      else
        foldInteger(name);
      return;
    }
    if (auto *member = dyn_cast<MemberExpr>(expression)) {
      node.ref = unit.declarationId(member->getMemberDecl());
      if (member->isArrow()) {
        node.flags |= Arrow;
        noteAlignment(member->getBase()->getType()->getPointeeType());
      }
      return withChildren(Kind::Member, member);
    }
    if (auto *binary = dyn_cast<BinaryOperator>(expression))
      return describeBinary(binary);
    if (auto *unary = dyn_cast<UnaryOperator>(expression))
      return describeUnary(unary);
    if (auto *call = dyn_cast<CallExpr>(expression))
      return describeCall(call);
    if (auto *subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
      if (!subscript->getBase()->getType()->isPointerType())
        return withChildren(Kind::Part, subscript, {subscript->getBase(), subscript->getIdx()});
      node.flags |= subscript->getBase() == subscript->getLHS() ? 0 : Swapped;
      noteAlignment(subscript->getType());
      return withChildren(Kind::Subscript, subscript);
    }
    if (auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expression))
      return describeSizeOf(size);
    if (auto *list = dyn_cast<InitListExpr>(expression))
      return describeList(list);
    if (auto *atomic = dyn_cast<AtomicExpr>(expression))
      return describeAtomic(atomic);
    if (auto *elvis = dyn_cast<BinaryConditionalOperator>(expression))
      return withChildren(Kind::Elvis, elvis, {elvis->getCommon(), elvis->getFalseExpr()});
    if (auto *label = dyn_cast<AddrLabelExpr>(expression)) {
      node.ref = unit.labels.idOf(label->getLabel());
      return withChildren(Kind::LabelAddress, label);
    }
    if (auto *block = dyn_cast<BlockExpr>(expression)) {
      node.kind = Kind::Foreign;
      add(block->getBody(), nullptr);
      return;
    }
    if (isa<IntegerLiteral, CharacterLiteral, OffsetOfExpr, TypeTraitExpr, CXXBoolLiteralExpr, SourceLocExpr>(
            expression) &&
        foldInteger(expression))
      return;
    if (isa<StringLiteral, PredefinedExpr>(expression))
      return withChildren(Kind::Text, expression, {});
    if (auto *expansion = dyn_cast<PseudoObjectExpr>(expression))
      return describeExpansion(expansion);
    if (isa<EmbedExpr, NoInitExpr>(expression))
      return withChildren(Kind::Opaque, expression, {});
    if (isa<CompoundLiteralExpr, VAArgExpr>(expression))
      addDimensions(expression->getType());
    bool selects = isa<ConditionalOperator>(expression) &&
                   !cast<ConditionalOperator>(expression)->getCond()->getType()->isVectorType();
    withChildren(selects                                                         ? Kind::Conditional
                 : isa<ImplicitValueInitExpr, CXXNullPtrLiteralExpr>(expression) ? Kind::Zero
                 : isa<CompoundLiteralExpr>(expression)                          ? Kind::Literal
                 : isa<StmtExpr>(expression)                                     ? Kind::StatementValue
                 : isa<VAArgExpr>(expression)                                    ? Kind::VaArg
                 : isa<ExtVectorElementExpr, MatrixSubscriptExpr>(expression)    ? Kind::Part
                                                                                 : Kind::Opaque,
                 expression);
  }

  ExportedUnit &unit;
  ASTContext &context;
  size_t next, bodyNode = SIZE_MAX;
  Node node;
  llvm::SmallPtrSet<const Expr *, 4> tailCalls;
  llvm::SmallPtrSet<const Expr *, 4> lengths;
};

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
