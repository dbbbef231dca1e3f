// The node of each kind of expression, with its operands in the order in which CodeGen evaluates them.
#include "node_exporter.h"

#include <clang/AST/OSLog.h>
#include <clang/Basic/Builtins.h>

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

// Sema wraps the argument for a transparent union, such as a socket address, in a literal that nobody wrote.
static Stmt **memberOfTransparentUnion(Stmt *argument) {
  auto *literal = dyn_cast<CompoundLiteralExpr>(argument);
  if (!literal || literal->getLParenLoc().isValid() || !literal->getType()->isUnionType())
    return nullptr;
  return &*literal->getInitializer()->child_begin();
}

bool NodeExporter::foldInteger(Expr *expression) {
  Expr::EvalResult result;
  if (!expression->getType()->isIntegerType() || !expression->EvaluateAsInt(result, context) ||
      result.Val.getInt().getBitWidth() > 64)
    return false;
  node.kind = Kind::Integer;
  node.ref = unit.integers.size();
  unit.integers.push_back(result.Val.getInt().extOrTrunc(64).getZExtValue());
  return true;
}

void NodeExporter::noteAlignment(QualType type) {
  if (!type.isCanonical() && !type->isIncompleteType() && !type->isFunctionType() &&
      context.getTypeAlign(type) < context.getTypeAlign(type.getCanonicalType()))
    node.flags |= Underaligned;
}

void NodeExporter::describeUnary(UnaryOperator *unary) {
  UnaryOperatorKind kind = unary->getOpcode();
  if (unary->isIncrementDecrementOp()) {
    node.op = unary->isIncrementOp() ? Operator::Add : Operator::Subtract;
    node.flags |= unary->isPostfix() ? Postfix : 0;
    return withChildren(Kind::Step, unary);
  }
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

void NodeExporter::describeBinary(BinaryOperator *binary) {
  BinaryOperatorKind kind = binary->getOpcode();
  if (auto *update = dyn_cast<CompoundAssignOperator>(binary)) {
    node.op = operatorOf(BinaryOperator::getOpForCompoundAssignment(kind));
    node.ref = unit.typeId(update->getComputationResultType());
    return withChildren(Kind::Update, binary);
  }
  node.op = operatorOf(kind);
  bool vector = binary->getType()->isVectorType();
  if (Expr::EvalResult left; binary->isLogicalOp() && !vector &&
                             binary->getLHS()->EvaluateAsInt(left, context) &&
                             left.Val.getInt().getBoolValue() == (kind == BO_LAnd))
    node.flags |= RightDecides;
  withChildren(kind == BO_Assign  ? Kind::Assign
               : kind == BO_Comma ? Kind::Comma
               : vector           ? Kind::Opaque
               : kind == BO_LAnd  ? Kind::And
               : kind == BO_LOr   ? Kind::Or
                                  : Kind::Binary,
               binary);
}

void NodeExporter::describeCast(CastExpr *conversion) {
  CastKind kind = conversion->getCastKind();
  if (auto *written = dyn_cast<ExplicitCastExpr>(conversion)) {
    node.flags |= Explicit;
    addDimensions(written->getTypeAsWritten());
  }
  // CodeGen gives null for any `nullptr_t`, whatever was stored in it.
  Expr *operand = conversion->getSubExpr()->IgnoreParens();
  if (kind == CK_NullToPointer && operand->getType()->isNullPtrType() && !isa<CXXNullPtrLiteralExpr>(operand))
    return withChildren(Kind::Opaque, conversion);
  withChildren(kind == CK_LValueToRValue                                          ? Kind::Load
               : kind == CK_ArrayToPointerDecay                                   ? Kind::Decay
               : kind == CK_LValueToRValueBitCast                                 ? Kind::Opaque
               : kind == CK_FunctionToPointerDecay || kind == CK_BuiltinFnToFnPtr ? Kind::AddressOf
                                                                                  : Kind::Cast,
               conversion);
}

// CodeGen evaluates no operand of a builtin whose value it can work out, as in `__builtin_expect(1, i++)`.
bool NodeExporter::foldsAwayOperands(CallExpr *call, unsigned builtin) {
  Expr::EvalResult result;
  return builtin && !context.BuiltinInfo.isPredefinedLibFunction(builtin) &&
         call->EvaluateAsRValue(result, context) && !result.hasSideEffects() &&
         (result.Val.isInt() || result.Val.isFloat()) &&
         !llvm::all_of(call->arguments(), [&](Expr *operand) { return operand->isEvaluatable(context); });
}

// The buffer, the format, and the operands up to the last that the format converts.
static unsigned loggedArguments(ASTContext &context, CallExpr *call) {
  analyze_os_log::OSLogBufferLayout layout;
  analyze_os_log::computeOSLogBufferLayout(context, call, layout);
  unsigned count = call->getNumArgs();
  auto isLast = [&](const auto &item) { return item.getExpr() == call->getArg(count - 1); };
  while (count > 2 && llvm::none_of(layout.Items, isLast))
    count--;
  return count;
}

unsigned NodeExporter::evaluatedArguments(CallExpr *call, unsigned builtin) {
  switch (builtin) {
  case Builtin::BIva_start:
  case Builtin::BI__builtin_va_start:
  case Builtin::BI__builtin_c23_va_start:
  case Builtin::BI__builtin_stdarg_start:
  case Builtin::BI__builtin_ms_va_start:
    return 1;
  case Builtin::BI__builtin_os_log_format:
    return loggedArguments(context, call);
  }
  // The `__sync` builtins accept a list of further variables, which they ignore.
  bool ignoresRest = builtin && StringRef(context.BuiltinInfo.getName(builtin)).starts_with("__sync_");
  return ignoresRest ? std::min(call->getDirectCallee()->getNumParams(), call->getNumArgs())
                     : call->getNumArgs();
}

void NodeExporter::describeCall(CallExpr *call) {
  node.kind = Kind::Opaque;
  unsigned builtin = call->getBuiltinCallee();
  if (call->isUnevaluatedBuiltinCall(context) || builtin == Builtin::BI__builtin_assume ||
      builtin == Builtin::BI__assume || builtin == Builtin::BI__builtin_nondeterministic_value)
    return;
  if (foldsAwayOperands(call, builtin))
    return void(foldInteger(call));
  // Of the operands that name the classes, CodeGen evaluates each on a path of its own.
  if (builtin == Builtin::BI__builtin_fpclassify &&
      !llvm::all_of(llvm::drop_end(call->arguments()), [&](Expr *e) { return e->isEvaluatable(context); })) {
    node.kind = Kind::Foreign;
    for (Expr *operand : llvm::reverse(ArrayRef(call->getArgs(), call->getNumArgs())))
      addChild(call, operand);
    return;
  }
  // CodeGen takes the inner call apart, and evaluates the chain between its callee and its arguments.
  if (builtin == Builtin::BI__builtin_call_with_static_chain) {
    node.kind = Kind::Foreign;
    pinnedCalls.insert(call->getArg(0));
    addChild(call, call->getArg(1));
    return addChild(call, call->getArg(0));
  }
  if (pinnedCalls.contains(call))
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

void NodeExporter::describeList(InitListExpr *list) {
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

void NodeExporter::describeSizeOf(UnaryExprOrTypeTraitExpr *size) {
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

void NodeExporter::describeAtomic(AtomicExpr *atomic) {
  // CodeGen evaluates the desired value before the order for a failure, which Sema keeps ahead of it.
  SmallVector<Stmt **> operands(llvm::make_pointer_range(atomic->children()));
  if (atomic->isCmpXChg())
    std::swap(operands[3], operands[4]);
  node.kind = Kind::Atomic;
  // A scope comes last here, and third there.
  if (atomic->getScopeModel() && !atomic->getScope()->isEvaluatable(context))
    node.flags |= Erratic;
  for (Stmt **operand : operands)
    add(*operand, operand);
  StringRef name = atomic->getOpAsString();
  node.flags |= name.ends_with("_load") || name.ends_with("_load_n") ? 0 : Writes;
  node.flags |= name.contains("_fetch_") ? Postfix : 0;
  node.op = name.contains("_add")                               ? Operator::Add
            : name.contains("_sub")                             ? Operator::Subtract
            : name.contains("_store") || name.contains("_init") ? Operator::Equal
                                                                : Operator::None;
}

// What Sema makes of `__builtin_dump_struct`: its operands, and then the calls that print each field.
void NodeExporter::describeExpansion(PseudoObjectExpr *expansion) {
  node.kind = Kind::Foreign;
  for (Expr *step : expansion->semantics()) {
    auto *operand = dyn_cast<OpaqueValueExpr>(step);
    add(operand ? operand->getSourceExpr() : step, nullptr);
  }
}

static bool declaresLengths(const Stmt *statement) {
  auto hasLength = [](const Decl *declaration) {
    auto *name = dyn_cast<TypedefNameDecl>(declaration);
    auto *variable = dyn_cast<VarDecl>(declaration);
    return (name || variable) &&
           (name ? name->getUnderlyingType() : variable->getType())->isVariablyModifiedType();
  };
  if (auto *group = dyn_cast_or_null<DeclStmt>(statement))
    return llvm::any_of(group->decls(), hasLength);
  return statement && llvm::any_of(statement->children(), declaresLengths);
}

// Clang's constant evaluator passes over the lengths in a type and the further operands of some builtins.
// They then run only if nothing around them is folded.
static bool mayFoldAwayOperands(Expr *expression, ASTContext &context) {
  if (isa<ExplicitCastExpr, CompoundLiteralExpr>(expression))
    return expression->getType()->isVariablyModifiedType() && expression->isEvaluatable(context);
  if (isa<StmtExpr>(expression))
    return declaresLengths(expression) && expression->isEvaluatable(context);
  auto *call = dyn_cast<CallExpr>(expression);
  Expr::EvalResult result;
  return call && call->getBuiltinCallee() && call->EvaluateAsRValue(result, context) &&
         result.Val.isLValue() &&
         !llvm::all_of(call->arguments(), [&](Expr *operand) { return operand->isEvaluatable(context); });
}

void NodeExporter::describeExpression(Expr *expression) {
  node.type = unit.typeId(expression->getType());
  node.flags |= expression->isGLValue() ? Lvalue : 0;
  node.flags |= mayFoldAwayOperands(expression, context) ? Erratic : 0;
  if (expression->isPRValue() && expression->getType()->isPointerType())
    noteAlignment(expression->getType()->getPointeeType());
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
    node.flags |= member->isArrow() ? Arrow : 0;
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

} // namespace weavec
