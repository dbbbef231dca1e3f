// Declarations and types as JSON. lib/clang/declarations.ts describes the rows.
#include "exported_unit.h"

#include <clang/Basic/TargetInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Support/Regex.h>

using namespace clang;

namespace weavec {
namespace {

class TableWriter {
public:
  explicit TableWriter(ExportedUnit &unit)
      : unit(unit), context(unit.context), stream(unit.tables), json(stream),
        library(context.getTargetInfo().getTriple()) {}

  // Writing a row can add rows to either table, so they are interleaved in one list.
  void write() {
    size_t declaration = 0, type = 0;
    json.array([&] {
      while (declaration < unit.declarations.size() || type < unit.types.size())
        json.object([&] {
          if (declaration < unit.declarations.size())
            writeDeclaration(declaration++);
          else
            writeType(type++);
        });
    });
  }

private:
  void text(StringRef key, StringRef value) {
    json.attribute(key, llvm::json::isUTF8(value) ? value.str() : llvm::json::fixUTF8(value));
  }

  bool inSystemHeader(const Decl *decl) {
    return decl->isImplicit() || context.getSourceManager().isInSystemHeader(decl->getLocation());
  }

  void writePosition(SourceLocation location) {
    auto [file, line, column] = unit.positionOf(location);
    json.attribute("file", file);
    json.attribute("line", line);
    json.attribute("column", column);
  }

  void writeAttribute(StringRef name, llvm::json::Array arguments, const Decl *owner, int parameter) {
    json.object([&] {
      json.attribute("name", name);
      json.attribute("arguments", std::move(arguments));
      json.attribute("parameter", parameter);
      json.attribute("system", inSystemHeader(owner));
    });
  }

  // Parameter positions count from zero.
  static llvm::json::Array argumentsOf(const Attr *attribute, const Decl *owner) {
    llvm::json::Array arguments;
    auto addPositions = [&](auto &&positions) {
      for (ParamIdx position : positions)
        if (position.isValid())
          arguments.push_back(position.getASTIndex());
    };
    if (auto *note = dyn_cast<AnnotateAttr>(attribute)) {
      arguments.push_back(llvm::json::fixUTF8(note->getAnnotation()));
      // An annotation can name a parameter, as its own declaration calls it.
      if (auto *function = dyn_cast<FunctionDecl>(owner))
        for (const ParmVarDecl *parameter : function->parameters())
          arguments.push_back(parameter->getName());
    } else if (auto *nonnull = dyn_cast<NonNullAttr>(attribute)) {
      addPositions(nonnull->args());
    } else if (auto *size = dyn_cast<AllocSizeAttr>(attribute)) {
      addPositions(std::array{size->getElemSizeParam(), size->getNumElemsParam()});
    } else if (auto *ownership = dyn_cast<OwnershipAttr>(attribute)) {
      arguments.push_back(ownership->getModule()->getName());
      addPositions(ownership->args());
    } else if (auto *format = dyn_cast<FormatAttr>(attribute)) {
      arguments = llvm::json::Array{format->getType()->getName(), format->getFormatIdx() - 1,
                                    format->getFirstArg() - 1};
    } else if (auto *sanitizers = dyn_cast<NoSanitizeAttr>(attribute)) {
      for (StringRef name : sanitizers->sanitizers())
        arguments.push_back(name);
    } else if (auto *alias = dyn_cast<AliasAttr>(attribute)) {
      arguments.push_back(alias->getAliasee());
    } else if (auto *label = dyn_cast<AsmLabelAttr>(attribute)) {
      arguments.push_back(llvm::json::fixUTF8(label->getLabel()));
    }
    return arguments;
  }

  // What the written type says beyond the canonical one appears as attributes too.
  void writeTypeAttributes(QualType type, const Decl *owner, int parameter) {
    if (auto nullability = type->getNullability())
      writeAttribute(getNullabilitySpelling(*nullability), {}, owner, parameter);
    if (auto *counted = type->getAs<CountAttributedType>())
      if (auto *count = dyn_cast<DeclRefExpr>(counted->getCountExpr()->IgnoreParenImpCasts()))
        writeAttribute(counted->getAttributeName(false), llvm::json::Array{count->getDecl()->getName()},
                       owner, parameter);
  }

  void writeArrayParameter(const ParmVarDecl *declared, const Decl *owner, int parameter) {
    const ArrayType *array = context.getAsArrayType(declared->getOriginalType());
    if (!array)
      return;
    bool isStatic = array->getSizeModifier() == ArraySizeModifier::Static;
    if (auto *fixed = dyn_cast<ConstantArrayType>(array))
      writeAttribute(isStatic ? "static_array" : "array", llvm::json::Array{fixed->getZExtSize()}, owner,
                     parameter);
    if (auto *variable = dyn_cast<VariableArrayType>(array); variable && variable->getSizeExpr())
      if (auto *name = dyn_cast<DeclRefExpr>(variable->getSizeExpr()->IgnoreParenImpCasts()))
        if (auto *count = dyn_cast<ParmVarDecl>(name->getDecl()))
          writeAttribute("variable_array", llvm::json::Array{count->getFunctionScopeIndex(), isStatic}, owner,
                         parameter);
  }

  void writeOwnAttributes(const Decl *decl, const Decl *owner, int parameter) {
    for (const Attr *attribute : decl->attrs())
      // Pragmas such as `clang section`, `weak` and `redefine_extname` add their attributes implicitly.
      if (isa<PragmaClangBSSSectionAttr, PragmaClangDataSectionAttr, PragmaClangRodataSectionAttr,
              PragmaClangRelroSectionAttr, SectionAttr>(attribute))
        writeAttribute("section", {}, owner, parameter);
      else if (!attribute->isInherited() &&
               (!attribute->isImplicit() || isa<WeakAttr, AliasAttr, AsmLabelAttr>(attribute)))
        writeAttribute(isa<AsmLabelAttr>(attribute) ? "asm" : attribute->getSpelling(),
                       argumentsOf(attribute, owner), owner, parameter);
  }

  void writeAttributes(const NamedDecl *named) {
    json.attributeArray("attributes", [&] {
      for (const Decl *decl : named->redecls()) {
        writeOwnAttributes(decl, decl, -1);
        auto *function = dyn_cast<FunctionDecl>(decl);
        writeTypeAttributes(function ? function->getReturnType() : cast<ValueDecl>(decl)->getType(), decl,
                            -1);
        for (unsigned index = 0; function && index < function->getNumParams(); index++) {
          writeOwnAttributes(function->getParamDecl(index), decl, index);
          writeTypeAttributes(function->getParamDecl(index)->getType(), decl, index);
          writeArrayParameter(function->getParamDecl(index), decl, index);
        }
      }
    });
  }

  // In a shared library the loader chooses the definition, unless -fno-semantic-interposition binds it.
  bool isInterposable(const ValueDecl *decl) {
    const LangOptions &language = context.getLangOpts();
    bool inLibrary = language.HalfNoSemanticInterposition && language.PICLevel && !language.PIE;
    return (inLibrary || language.SemanticInterposition) && decl->isExternallyVisible() &&
           decl->getVisibility() == DefaultVisibility;
  }

  // Whether the linker or the loader may put another definition in this one's place.
  bool isReplaceable(const ValueDecl *decl) {
    if (decl->isWeak() || decl->hasAttr<SelectAnyAttr>() ||
        (context.getLangOpts().SemanticInterposition && isInterposable(decl)))
      return true;
    if (auto *function = dyn_cast<FunctionDecl>(decl))
      return function->isMultiVersion() ||
             context.GetGVALinkageForFunction(function) == GVA_AvailableExternally;
    auto *variable = cast<VarDecl>(decl);
    return decl->isExternallyVisible() && !variable->hasInit() &&
           (!unit.compiler.getCodeGenOpts().NoCommon || decl->hasAttr<CommonAttr>());
  }

  int32_t headerOf(const FunctionDecl *first) {
    const FunctionDecl *earliest = nullptr;
    for (const FunctionDecl *each = first->getMostRecentDecl(); each; each = each->getPreviousDecl())
      if (inSystemHeader(each) && (!each->isImplicit() || each == first->getMostRecentDecl()))
        earliest = each;
    return earliest ? unit.positionOf(earliest->getLocation()).file : -1;
  }

  // The compiler's own headers have thousands of these, and none touches memory.
  bool isArithmeticIntrinsic(const FunctionDecl *function) {
    const SourceManager &sources = context.getSourceManager();
    StringRef resources = unit.compiler.getHeaderSearchOpts().ResourceDir;
    return inSystemHeader(function) && !resources.empty() &&
           sources.getFilename(sources.getFileLoc(function->getLocation())).starts_with(resources) &&
           llvm::none_of(function->parameters(), [](auto *each) { return holdsPointers(each->getType()); });
  }

  void writeFunction(FunctionDecl *first) {
    FunctionDecl *definition = first->getDefinition();
    bool hasBody = definition && definition->doesThisDeclarationHaveABody();
    FunctionDecl *function = hasBody ? definition : first->getMostRecentDecl();
    writeCommon("function", function);
    json.attribute("external", function->isExternallyVisible());
    json.attribute("defined", hasBody);
    json.attribute("replaceable", hasBody && isReplaceable(function));
    json.attribute("interposable", hasBody && isInterposable(function));
    json.attribute("builtin", function->getBuiltinID() != 0);
    json.attribute("noreturn", first->getMostRecentDecl()->isNoReturn());
    json.attribute("returnsTwice", first->getMostRecentDecl()->hasAttr<ReturnsTwiceAttr>());
    json.attribute("header", headerOf(first));
    json.attributeArray("parameters", [&] {
      for (ParmVarDecl *parameter : function->parameters())
        json.value(unit.declarationId(parameter));
    });
    // A dispatcher's body is empty, and stands for the versions that it chooses between.
    bool exported = hasBody && !isArithmeticIntrinsic(function) && !function->hasAttr<NakedAttr>() &&
                    !function->isCPUDispatchMultiVersion();
    size_t firstNode = unit.origins.size();
    json.attribute("body", exported ? unit.exportFunction(*function) : -1);
    json.attributeArray("prototypes", [&] {
      for (const FunctionDecl *other : function->redecls())
        if (exported && other != function && !inSystemHeader(other))
          writePrototype(other);
    });
    // Code that is not exported can still call the unit's functions and use its variables.
    json.attributeArray("mentions", [&] {
      if (hasBody && !exported)
        writeMentions(function->getBody());
      if (hasBody && mayBeCalledByCompiler(function))
        json.value(unit.declarationId(function));
      // CodeGen may run a pure call in the operand of `__builtin_dynamic_object_size`, for example.
      for (const ExportedUnit::Origin &origin : llvm::drop_begin(unit.origins, firstNode))
        if (auto *call = dyn_cast_or_null<CallExpr>(origin.statement);
            call && call->isUnevaluatedBuiltinCall(unit.context))
          for (const Expr *operand : call->arguments())
            if (holdsCall(operand))
              writeMentions(operand);
    });
  }

  void writePrototype(const FunctionDecl *prototype) {
    auto writeName = [&](const NamedDecl *decl) {
      text("name", decl->getName());
      writePosition(decl->getLocation());
    };
    json.object([&] {
      writeName(prototype);
      json.attributeArray("parameters", [&] {
        for (const ParmVarDecl *parameter : prototype->parameters())
          if (!parameter->isImplicit())
            json.object([&] { writeName(parameter); });
      });
    });
  }

  // A builtin, a division or a copy may become a call of whatever function has the library's name for it.
  bool mayBeCalledByCompiler(const FunctionDecl *function) const {
    static const llvm::Regex support("^__([a-z]+[0-9]$|atomic_|sync_|(fix|float)[a-z]+$)");
    llvm::LibFunc known;
    StringRef name = function->getName();
    return library.getLibFunc(name, known) || (name.starts_with("__") && support.match(name));
  }

  static bool holdsCall(const Stmt *statement) {
    return statement && (isa<CallExpr>(statement) || llvm::any_of(statement->children(), holdsCall));
  }

  void writeMentions(const Stmt *statement) {
    if (auto *name = dyn_cast<DeclRefExpr>(statement);
        name && name->getDecl()->isDefinedOutsideFunctionOrMethod() &&
        isa<VarDecl, FunctionDecl>(name->getDecl()) && !inSystemHeader(name->getDecl()->getMostRecentDecl()))
      json.value(unit.declarationId(name->getDecl()));
    for (const Stmt *child : statement->children())
      if (child)
        writeMentions(child);
  }

  void writeVariable(VarDecl *first) {
    VarDecl *definition = first->getDefinition() ? first->getDefinition() : first->getActingDefinition();
    VarDecl *variable = definition ? definition : first->getMostRecentDecl();
    bool automatic = variable->hasLocalStorage();
    writeCommon("variable", variable);
    json.attribute("storage", isa<ParmVarDecl>(variable) ? "parameter" : automatic ? "local" : "static");
    json.attribute("external", variable->isExternallyVisible());
    json.attribute("defined", definition != nullptr);
    json.attribute("threadLocal", variable->getTLSKind() != VarDecl::TLS_None);
    bool mayShareSymbol = variable->hasAttr<AliasAttr>() || variable->hasAttr<AsmLabelAttr>();
    bool settled = definition && (automatic || !(mayShareSymbol || isReplaceable(variable)));
    json.attribute("size", settled ? sizeOfVariable(variable) : -1);
    auto *cleanup = variable->getAttr<CleanupAttr>();
    json.attribute("cleanup", cleanup ? unit.declarationId(cleanup->getFunctionDecl()) : -1);
    bool constant = settled && variable->getType().isConstQualified() &&
                    variable->getType()->isIntegerType() && !isInterposable(variable);
    bool smallTable = settled && !variable->getType()->isScalarType() && sizeOfVariable(variable) <= 512;
    bool exported =
        !automatic && variable->hasInit() &&
        (constant || smallTable || holdsPointers(variable->getType()) || holdsAddresses(variable->getInit()));
    json.attribute("initialiser", exported ? unit.exportInitialiser(*variable) : -1);
    const APValue *value =
        settled && !automatic && variable->hasInit() && variable->getType()->isIntegerType()
            ? variable->evaluateValue()
            : nullptr;
    if (value && value->isInt() && value->getInt().getActiveBits() < 31)
      json.attribute("initial", value->getInt().getExtValue());
    else
      json.attribute("initial",
                     settled && !automatic && !variable->hasInit() ? llvm::json::Value(0) : nullptr);
  }

  int64_t sizeOfVariable(const VarDecl *variable) {
    int64_t size = sizeOf(variable->getType());
    bool flexible = size >= 0 && variable->hasInit() && variable->hasFlexibleArrayInit(context);
    return flexible ? size + variable->getFlexibleArrayInitChars(context).getQuantity() : size;
  }

  void writeField(const FieldDecl *field) {
    writeCommon("field", field);
    json.attribute("record", unit.typeId(context.getCanonicalTagType(field->getParent())));
    json.attribute("bitOffset", context.getFieldOffset(field));
    json.attribute("bitWidth", field->isBitField() ? field->getBitWidthValue() : 0);
  }

  void writeCommon(StringRef kind, const ValueDecl *decl) {
    json.attribute("kind", kind);
    text("name", decl->getName());
    json.attribute("type", unit.typeId(decl->getType()));
    json.attribute("system", inSystemHeader(decl));
    json.attribute("inMainFile", context.getSourceManager().isInMainFile(decl->getLocation()));
    writePosition(decl->getLocation());
    writeAttributes(decl);
  }

  void writeDeclaration(size_t id) {
    json.attribute("id", id);
    NamedDecl *decl = unit.declarations[id];
    if (auto *function = dyn_cast<FunctionDecl>(decl))
      writeFunction(function);
    else if (auto *variable = dyn_cast<VarDecl>(decl))
      writeVariable(variable);
    else
      writeField(cast<FieldDecl>(decl));
  }

  int64_t sizeOf(QualType type) {
    bool sized = !type->isIncompleteType() && !type->isFunctionType() && !type->isPlaceholderType() &&
                 !type->isSizelessType() && type->isConstantSizeType();
    return sized ? context.getTypeSizeInChars(type).getQuantity() : -1;
  }

  static StringRef kindOf(QualType type) {
    if (const EnumDecl *enumeration = type->getAsEnumDecl(); enumeration && enumeration->isComplete())
      type = enumeration->getIntegerType();
    return type->isVoidType()                               ? "void"
           : type->isBooleanType()                          ? "bool"
           : type->isIntegerType()                          ? "integer"
           : type->isPointerType() || type->isNullPtrType() ? "pointer"
           : type->isRealFloatingType()                     ? "float"
           : type->isArrayType()                            ? "array"
           : type->isRecordType()                           ? "record"
           : type->isFunctionType()                         ? "function"
                                                            : "other";
  }

  void writeType(size_t id) {
    QualType whole = unit.types[id], type = whole.getAtomicUnqualifiedType().getCanonicalType();
    const ArrayType *array = context.getAsArrayType(whole);
    auto *variable = dyn_cast_or_null<VariableArrayType>(array);
    auto *function = type->getAs<FunctionType>();
    auto *prototype = type->getAs<FunctionProtoType>();
    const RecordDecl *record = type->isRecordType() ? type->getAsRecordDecl()->getDefinition() : nullptr;
    QualType inner = array                   ? array->getElementType()
                     : function              ? function->getReturnType()
                     : type->isPointerType() ? type->getPointeeType()
                                             : context.VoidTy;
    int64_t size = sizeOf(whole);
    PrintingPolicy policy = context.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    json.attribute("id", id);
    json.attribute("shape", kindOf(type));
    text("name", type.getAsString(policy));
    json.attribute("size", size);
    json.attribute("align", size < 0 ? 1 : context.getTypeAlignInChars(whole).getQuantity());
    json.attribute("bits", type->isIntegerType()   ? context.getIntWidth(type)
                           : size < 0 || size > 16 ? 0
                                                   : size * 8);
    json.attribute("signed", type->isSignedIntegerOrEnumerationType());
    json.attribute("enumeration", type->isEnumeralType());
    json.attribute("constant", whole.isConstQualified());
    json.attribute("volatile", whole.isVolatileQualified());
    json.attribute("atomic", whole->isAtomicType());
    json.attribute("addressSpace", whole.hasAddressSpace());
    json.attribute("holdsPointers", holdsPointers(type));
    json.attribute("inner", unit.typeId(inner));
    auto *fixed = dyn_cast_or_null<ConstantArrayType>(array);
    json.attribute("count", fixed ? fixed->getSExtSize() : -1);
    json.attribute("dimension",
                   variable && variable->getSizeExpr() ? unit.dimensions.idOf(variable->getSizeExpr()) : -1);
    json.attribute("union", type->isUnionType());
    json.attribute("variadic", prototype && prototype->isVariadic());
    json.attribute("prototyped", prototype != nullptr);
    json.attributeArray("members", [&] {
      if (record)
        for (const FieldDecl *field : record->fields())
          if (!field->isUnnamedBitField())
            json.value(unit.declarationId(field));
      if (prototype)
        for (QualType parameter : prototype->param_types())
          json.value(unit.typeId(parameter));
    });
  }

  ExportedUnit &unit;
  ASTContext &context;
  llvm::raw_string_ostream stream;
  llvm::json::OStream json;
  llvm::TargetLibraryInfoImpl library;
};

} // namespace

void writeTables(ExportedUnit &unit) { TableWriter(unit).write(); }

} // namespace weavec
