#include "rewriter.h"

#include "exported_unit.h"
#include "js.h"
#include "local_annotations.h"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>

using namespace clang;

namespace weavec {
namespace {

// clang-format off
enum class Code {
  Node, Bind, Sequence, Integer, Text, Function, Call, AddressOf, Variable, Temporary, Assign,
  ElementCount, SizeOf, CastLike, Conditional, Prepend, Declare, Position,
};
enum TemporaryType { IntegerTemporary = -1, PointerTemporary = -2 };
// clang-format on

// Whether its `target` attribute turns off a feature of the processor.
bool lacksUnitFeatures(const FunctionDecl &function) {
  if (!function.hasAttr<TargetAttr>())
    return false;
  ASTContext &context = function.getASTContext();
  llvm::StringMap<bool> own;
  context.getFunctionFeatureMap(own, &function);
  return llvm::any_of(context.getTargetInfo().getTargetOpts().FeatureMap,
                      [&](const auto &feature) { return feature.second && !own.lookup(feature.first()); });
}

class Rewriter {
public:
  Rewriter(Sema &sema, ExportedUnit &unit, Napi::Object plan)
      : sema(sema), context(unit.context), unit(unit), plan(plan), texts(listFromJs(plan["texts"])),
        helpers(texts.size()) {
    auto code = plan.Get("code").As<Napi::Int32Array>();
    cursor = code.Data();
    end = cursor + code.ElementLength();
  }

  // Returns the node whose rewrite failed, or -1.
  int32_t run() {
    while (cursor < end) {
      function = cast<FunctionDecl>(unit.declarations[next()])->getDefinition();
      PrettyStackTraceDecl onCrash(function, {}, context.getSourceManager(), "inserting checks into");
      Sema::ContextRAII inFunction(sema, function);
      Sema::FunctionScopeRAII leaveScope(sema);
      sema.PushFunctionScope();
      // CodeGen would refuse to force our helpers into such a function, though they need no feature.
      if ((lacksFeatures = lacksUnitFeatures(*function)))
        function->dropAttr<FlattenAttr>();
      temporaries.clear();
      for (int32_t count = next(); count > 0; count--)
        temporaries.push_back(createTemporary(next()));
      for (int32_t count = next(); count > 0; count--)
        if (int32_t node = next(); !rewrite(node))
          return node;
    }
    return -1;
  }

private:
  int32_t next() { return *cursor++; }

  Stmt *&current(int32_t node) {
    auto &origin = unit.origins[node];
    return origin.slot ? *origin.slot : origin.statement;
  }

  QualType typeOf(int32_t node) {
    auto [statement, slot, declaration] = unit.origins[node];
    return declaration ? cast<VarDecl>(declaration)->getType() : cast<Expr>(statement)->getType();
  }

  bool rewrite(int32_t node) {
    location = unit.locationOf(node);
    if (Code(*cursor) == Code::Prepend)
      return prepend(node);
    Expr *built = build();
    if (failed || !unit.origins[node].slot)
      return false;
    current(node) = built;
    return true;
  }

  bool prepend(int32_t node) {
    // A block that was given a witness of its scope may be an expression by now.
    auto *wrapper = dyn_cast<StmtExpr>(current(node));
    CompoundStmt *block = wrapper ? wrapper->getSubStmt() : cast<CompoundStmt>(current(node));
    location = block->getLBracLoc();
    SmallVector<Stmt *> statements;
    next();
    for (int32_t count = next(); count > 0; count--) {
      if (Code(*cursor) != Code::Declare) {
        statements.push_back(build());
        continue;
      }
      next();
      statements.push_back(new (context) DeclStmt(DeclGroupRef(temporaries[next()]), location, location));
    }
    if (failed)
      return false;
    llvm::append_range(statements, block->body());
    auto *longer = CompoundStmt::Create(context, statements, block->getStoredFPFeaturesOrDefault(),
                                        block->getLBracLoc(), block->getRBracLoc());
    if (block == function->getBody())
      function->setBody(longer);
    else if (wrapper)
      wrapper->setSubStmt(longer);
    else if (unit.origins[node].slot)
      current(node) = longer;
    else
      return false;
    return true;
  }

  VarDecl *createTemporary(int32_t like) {
    Qualifiers dropped;
    QualType type = like == IntegerTemporary   ? context.UnsignedLongLongTy
                    : like == PointerTemporary ? context.VoidPtrTy
                                               : context.getUnqualifiedArrayType(typeOf(like), dropped);
    auto *variable =
        VarDecl::Create(context, function, {}, function->getLocation(), &context.Idents.get("__weavec"), type,
                        context.getTrivialTypeSourceInfo(type), SC_None);
    variable->setImplicit();
    variable->setIsUsed();
    variable->addAttr(NoDebugAttr::CreateImplicit(context));
    variable->addAttr(UninitializedAttr::CreateImplicit(context));
    if (like >= 0 && isa_and_nonnull<CompoundLiteralExpr>(unit.origins[like].statement))
      annotateHouse(*variable, like, plan);
    return variable;
  }

  // A failure is remembered and stands in as a zero, so that no caller has to test for it.
  Expr *checked(ExprResult result) {
    if (result.isUsable() && !result.get()->containsErrors())
      return result.get();
    failed = true;
    return integer(0);
  }

  Expr *integer(uint64_t value) {
    return IntegerLiteral::Create(context, llvm::APInt(64, value), context.UnsignedLongLongTy, location);
  }

  Expr *text(StringRef bytes) {
    return StringLiteral::Create(context, bytes, StringLiteralKind::Ordinary, false,
                                 context.getStringLiteralArrayType(context.CharTy, bytes.size()), {location});
  }

  Expr *reference(ValueDecl *decl) {
    return DeclRefExpr::Create(context, {}, {}, decl, false, location, decl->getType(),
                               isa<FunctionDecl>(decl) ? VK_PRValue : VK_LValue);
  }

  Expr *convert(Expr *value, QualType type) {
    if (value->isPRValue() && context.hasSameType(value->getType(), type))
      return value;
    // Sema unwraps an atomic value only as it loads it.
    if (auto *atomic = value->getType()->getAs<AtomicType>(); atomic && value->isPRValue())
      value = sema.ImpCastExprToType(value, atomic->getValueType(), CK_AtomicToNonAtomic).get();
    return checked(
        sema.BuildCStyleCastExpr(location, context.getTrivialTypeSourceInfo(type), location, value));
  }

  FunctionDecl *findFunction(StringRef name) {
    IdentifierInfo &identifier = context.Idents.get(name);
    for (auto found = sema.IdResolver.begin(&identifier); found != sema.IdResolver.end(); ++found)
      if (auto *declared = dyn_cast<FunctionDecl>(*found))
        return declared;
    // Sema declares a builtin at its first use, but only while the parser has a scope open.
    unsigned builtin = identifier.getBuiltinID();
    ASTContext::GetBuiltinTypeError error;
    QualType type = builtin ? context.GetBuiltinType(builtin, error) : QualType();
    return type.isNull() ? nullptr : sema.CreateBuiltin(&identifier, type, builtin, location);
  }

  Expr *namedFunction(int32_t name) {
    if (!helpers[name])
      helpers[name] = findFunction(texts[name]);
    if (helpers[name] && lacksFeatures && helpers[name]->getName().starts_with("__weavec_"))
      helpers[name]->dropAttr<AlwaysInlineAttr>();
    return helpers[name] ? reference(helpers[name]) : checked(ExprError());
  }

  Expr *call() {
    Expr *callee = build();
    auto *prototype = callee->getType()->getAs<FunctionProtoType>();
    SmallVector<Expr *, 6> arguments;
    for (int32_t index = 0, count = next(); index < count; index++) {
      Expr *argument = build();
      bool declared = prototype && unsigned(index) < prototype->getNumParams();
      arguments.push_back(declared ? convert(argument, prototype->getParamType(index)) : argument);
    }
    return checked(sema.BuildCallExpr(nullptr, callee, location, arguments, location));
  }

  bool holdsStatements(int32_t node) {
    if (statementHolders.empty()) {
      statementHolders.resize(unit.nodes.size());
      for (size_t id = unit.nodes.size(); id-- > 0;) {
        const Node &each = unit.nodes[id];
        statementHolders[id] =
            each.kind == Kind::StatementValue ||
            statementHolders.find_first_in(each.firstChild, each.firstChild + each.childCount) >= 0;
      }
    }
    return statementHolders[node];
  }

  // CodeGen binds a struct value by its address, and has none for the result of these builtins.
  static bool lacksAddress(Expr *value) {
    value = value->IgnoreParens();
    if (!value->isPRValue() || !value->getType()->isRecordType())
      return false;
    if (isa<BuiltinBitCastExpr, AtomicExpr>(value))
      return true;
    if (auto *comma = dyn_cast<BinaryOperator>(value); comma && comma->isCommaOp())
      return lacksAddress(comma->getRHS());
    if (auto *sequence = dyn_cast<PseudoObjectExpr>(value))
      return lacksAddress(sequence->getResultExpr());
    auto *conversion = dyn_cast<CastExpr>(value);
    return conversion && lacksAddress(conversion->getSubExpr());
  }

  Expr *inTemporary(Expr *value) {
    QualType type = value->getType();
    auto *literal = new (context)
        CompoundLiteralExpr(location, context.getTrivialTypeSourceInfo(type), type, VK_LValue, value, false);
    return ImplicitCastExpr::Create(context, type, CK_LValueToRValue, literal, nullptr, VK_PRValue, {});
  }

  // From here on the node's place holds its value, so each use shares one evaluation.
  Expr *bind(int32_t node) {
    auto *source = cast<Expr>(current(node));
    failed |= !unit.origins[node].slot;
    if (holdsStatements(node))
      jumping.push_back(source);
    if (lacksAddress(source))
      source = inTemporary(source);
    auto *value = new (context)
        OpaqueValueExpr(location, source->getType(), source->getValueKind(), source->getObjectKind(), source);
    current(node) = value;
    return value;
  }

  // CodeGen keeps an lvalue's alignment, aliasing type and bit-field layout through a pseudo-object.
  Expr *sequence() {
    SmallVector<Expr *, 6> steps;
    size_t outer = jumping.size();
    for (int32_t count = next(); count > 0; count--)
      steps.push_back(build());
    // CodeGen looks for jumps among a node's children, and an opaque value hides its own.
    Expr *written = parenthesised(steps.back());
    if (jumping.size() > outer)
      written = ParenListExpr::Create(context, location, ArrayRef(jumping).drop_front(outer), location);
    jumping.resize(outer);
    return PseudoObjectExpr::Create(context, written, steps, steps.size() - 1);
  }

  Expr *parenthesised(Expr *inner) { return new (context) ParenExpr(location, location, inner); }

  // A bare opaque value in a sequence would be taken for its binding.
  Expr *use(int32_t node) {
    auto *expression = cast<Expr>(current(node));
    return isa<OpaqueValueExpr>(expression) ? parenthesised(expression) : expression;
  }

  // CodeGen remembers the value that each array length had, so this evaluates nothing again.
  Expr *sizeOf(QualType type) {
    return new (context)
        UnaryExprOrTypeTraitExpr(UETT_SizeOf, context.getTrivialTypeSourceInfo(type.getCanonicalType()),
                                 context.getSizeType(), location, location);
  }

  Expr *elementCount(int32_t node) {
    Expr *length = context.getAsVariableArrayType(typeOf(node))->getSizeExpr();
    return sizeOf(context.getVariableArrayType(context.CharTy, length, ArraySizeModifier::Normal, 0));
  }

  Expr *addressOf(Expr *place) {
    return UnaryOperator::Create(context, place, UO_AddrOf, context.getPointerType(place->getType()),
                                 VK_PRValue, OK_Ordinary, location, false, {});
  }

  Expr *build() {
    switch (Code(next())) {
    case Code::Node:
      return use(next());
    case Code::Bind:
      return bind(next());
    case Code::Sequence:
      return sequence();
    case Code::Integer:
    case Code::Position: {
      uint64_t low = uint32_t(next());
      return integer(uint64_t(next()) << 32 | low);
    }
    case Code::Text:
      return text(texts[next()]);
    case Code::Function:
      return namedFunction(next());
    case Code::Call:
      return call();
    case Code::AddressOf:
      return addressOf(build());
    case Code::Variable:
      return reference(cast<ValueDecl>(unit.declarations[next()]));
    case Code::Temporary:
      return reference(temporaries[next()]);
    case Code::Assign: {
      Expr *place = build();
      return checked(sema.CreateBuiltinBinOp(location, BO_Assign, place, convert(build(), place->getType())));
    }
    case Code::ElementCount:
      return elementCount(next());
    case Code::SizeOf:
      return sizeOf(typeOf(next()));
    case Code::CastLike: {
      QualType type = typeOf(next());
      return convert(build(), type);
    }
    case Code::Conditional: {
      Expr *condition = build(), *yes = build(), *no = build();
      return checked(sema.ActOnConditionalOp(location, location, condition, yes, no));
    }
    default:
      return checked(ExprError());
    }
  }

  Sema &sema;
  ASTContext &context;
  ExportedUnit &unit;
  Napi::Object plan;
  std::vector<std::string> texts;
  std::vector<FunctionDecl *> helpers;
  const int32_t *cursor, *end;
  FunctionDecl *function = nullptr;
  std::vector<VarDecl *> temporaries;
  llvm::BitVector statementHolders;
  // The bound operands that hold statements, of the sequences being built.
  std::vector<Expr *> jumping;
  SourceLocation location;
  bool lacksFeatures = false;
  bool failed = false;
};

void replaceLengths(const ExportedUnit &unit) {
  llvm::DenseMap<const Stmt *, Stmt *> replacements;
  for (auto [written, current] : unit.lengths)
    if (written != current)
      replacements[written] = current;
  if (replacements.empty())
    return;
  for (const Type *type : unit.context.getTypes())
    if (auto *array = dyn_cast<VariableArrayType>(type); array && array->getSizeExpr())
      if (Stmt *replacement = replacements.lookup(array->getSizeExpr()))
        *StmtIterator(array) = replacement;
}

} // namespace

void applyRewrites(Sema &sema, ExportedUnit &unit, Napi::Object plan) {
  DiagnosticsEngine &diagnostics = sema.getDiagnostics();
  bool suppressed = diagnostics.getSuppressAllDiagnostics();
  diagnostics.setSuppressAllDiagnostics(true);
  int32_t failure = Rewriter(sema, unit, plan).run();
  replaceLengths(unit);
  diagnostics.setSuppressAllDiagnostics(suppressed);
  if (failure >= 0)
    diagnostics.Report(
        unit.locationOf(failure),
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error,
                                    "WeaveC internal error: could not insert this check; build "
                                    "this file with -fweavec-checks=none to go on without checks"));
}

} // namespace weavec
