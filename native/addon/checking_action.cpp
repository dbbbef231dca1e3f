#include "checking_action.h"

#include "assembly_jumps.h"
#include "deferred_consumer.h"
#include "emitted/passes.h"
#include "exported_unit.h"
#include "guards/guards.h"
#include "guards/library.h"
#include "guards/track/loans.h"
#include "js.h"
#include "local_annotations.h"
#include "record_section.h"
#include "rewriter.h"
#include "unit_bindings.h"

#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/Builtins.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Module.h>

using namespace clang;

namespace weavec {

std::unique_ptr<ASTConsumer> CheckingAction::CreateASTConsumer(CompilerInstance &compiler, StringRef file) {
  // This makes Clang mark scopes at -O0 too. Without the sanitizer it has no other effect.
  if (wants("guards"))
    compiler.getCodeGenOpts().SanitizeAddressUseAfterScope = true;
  auto inner = WrapperFrontendAction::CreateASTConsumer(compiler, file);
  if (!inner)
    return nullptr;
  return std::make_unique<DeferredConsumer>(std::move(inner),
                                            [this](ArrayRef<Decl *> topLevel) { analyse(topLevel); });
}

// The prelude goes in here, after a precompiled header has been validated against the predefines, and
// ahead of them, so that neither -D nor -include can change it.
void CheckingAction::ExecuteAction() {
  Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
  std::string prelude = fromJs(hooks["prelude"]);
  if (!prelude.empty())
    preprocessor.setPredefines("# 1 \"<weavec>\" 3\n" + prelude + "\n# 1 \"<built-in>\" 3\n" +
                               preprocessor.getPredefines());
  WrapperFrontendAction::ExecuteAction();
}

template <typename Mark> static void markEach(const ExportedUnit &unit, Napi::Value declarationIds) {
  auto ids = declarationIds.As<Napi::Int32Array>();
  for (int32_t id : ArrayRef(ids.Data(), ids.ElementLength()))
    for (Decl *declaration : unit.declarations[id]->redecls())
      declaration->addAttr(Mark::CreateImplicit(unit.context));
}

static SmallVector<StringRef> symbolsOf(const ExportedUnit &unit, CodeGenerator &generator,
                                        Napi::Int32Array ids) {
  SmallVector<StringRef> symbols;
  for (int32_t id : ArrayRef(ids.Data(), ids.ElementLength())) {
    const FunctionDecl *function = cast<FunctionDecl>(unit.declarations[id])->getMostRecentDecl();
    StringRef symbol = generator.GetMangledName(function);
    // `__builtin_strlen` calls `strlen`, but `__builtin_expect` has nothing to do with `expect`.
    if (unsigned builtin = function->getBuiltinID();
        builtin && unit.context.BuiltinInfo.isLibFunction(builtin))
      symbol.consume_front("__builtin_");
    symbols.push_back(symbol);
  }
  return symbols;
}

// CodeGen converts to one bit by keeping the lowest, which looks just like its load of a `bool`. And a few
// bits could not hold a `bool`'s byte.
static bool isBelowByte(const Type *type) {
  if (auto *enumeration = dyn_cast<EnumType>(type))
    return enumeration->castAsEnumDecl()->isFixed() &&
           enumeration->castAsEnumDecl()->getIntegerType()->isBooleanType();
  auto *integer = dyn_cast<BitIntType>(type);
  return integer && integer->getNumBits() < CHAR_BIT;
}

// CodeGen's updates of one, in any unit, leave further bits in it, which only its loads drop.
static bool usesAtomicBool(const ExportedUnit::Origin &origin) {
  auto *expression = dyn_cast_or_null<Expr>(origin.statement);
  if (!expression || expression->getType().isNull())
    return false;
  auto *atomic = expression->getType()->getPointeeOrArrayElementType()->getAs<AtomicType>();
  return atomic && atomic->getValueType()->isBooleanType();
}

// These are set after parsing, so that Clang's warnings and precompiled headers stay as they are.
void CheckingAction::configureCodeGen(const ExportedUnit &unit, Napi::Object result) {
  CompilerInstance &compiler = getCompilerInstance();
  LangOptions &language = compiler.getLangOpts();
  if (wants("wrapArithmetic")) {
    if (language.getSignedOverflowBehavior() == LangOptions::SOB_Undefined)
      language.setSignedOverflowBehavior(LangOptions::SOB_Defined);
    language.PointerOverflowDefined = true;
  }
  using Initial = LangOptions::TrivialAutoVarInitKind;
  if (wants("zeroLocals") && language.getTrivialAutoVarInit() == Initial::Uninitialized) {
    language.setTrivialAutoVarInit(Initial::Zero);
    markEach<UninitializedAttr>(unit, result["unzeroedLocals"]);
  }
  if (compiler.getFrontendOpts().ProgramAction == frontend::ParseSyntaxOnly)
    return;
  CodeGenerator &generator = *static_cast<CodeGenAction &>(*WrappedAction).getCodeGenerator();
  llvm::Module &module = *generator.GetModule();
  if (wants("wrapArithmetic"))
    requestDefinedValues(module, llvm::any_of(compiler.getASTContext().getTypes(), isBelowByte) ||
                                     llvm::any_of(unit.origins, usesAtomicBool));
  if (wants("wrapArithmetic") && !compiler.getCodeGenOpts().DisableLLVMPasses &&
      llvm::is_contained({frontend::EmitBC, frontend::EmitLLVM}, compiler.getFrontendOpts().ProgramAction))
    module.getOrInsertNamedMetadata(OptimisedAgain);
  if (wants("zeroLocals"))
    requestZeroedLocals(module);
  if (Napi::Value exempt = result["unauditedFunctions"]; exempt.IsTypedArray())
    requestAudit(module, symbolsOf(unit, generator, exempt.As<Napi::Int32Array>()));
  if (wants("guards")) {
    requestGuards(module);
    auto traits = result.Get("libraryTraits").As<Napi::Object>();
    for (auto [trait, list] : {std::pair(KeepsObjects, "keepsObjects"), {LocatesVariable, "locatesVariable"}})
      requestTrait(module, trait, symbolsOf(unit, generator, traits.Get(list).As<Napi::Int32Array>()));
    if (!wants("objectBounds"))
      module.getOrInsertNamedMetadata(NoObjectBounds);
    if (wants("witnesses"))
      module.getOrInsertNamedMetadata(Witnesses);
    const CodeGenOptions &options = compiler.getCodeGenOpts();
    if (options.DisableIntegratedAS && options.getInlineAsmDialect() == CodeGenOptions::IAD_Intel)
      module.getOrInsertNamedMetadata(IntelText);
    markEach<DisableSanitizerInstrumentationAttr>(unit, result["unsanitizedFunctions"]);
    if (result.Get("holdsStack").ToBoolean())
      module.getOrInsertNamedMetadata(HoldsStack);
    if (result.Get("movesAlways").ToBoolean())
      module.getOrInsertNamedMetadata(MovesAlways);
    for (StringRef loan : listFromJs(result["offeredLoans"]))
      defineLoan(module, loan.split(' ').first, loan.split(' ').second);
    if (options.EmulatedTLS)
      module.getOrInsertNamedMetadata(EmulatedThreadLocals);
  } else if (wants("wrapArithmetic")) {
    requestCheckTuning(module);
  }
  if (Napi::Value record = result["record"]; record.IsTypedArray())
    embedRecord(module, bytesFromJs(record));
}

void CheckingAction::analyse(ArrayRef<Decl *> topLevel) {
  CompilerInstance &compiler = getCompilerInstance();
  DiagnosticsEngine &diagnostics = compiler.getDiagnostics();
  if (diagnostics.hasErrorOccurred())
    return;
  ExportedUnit unit(compiler, topLevel);
  auto result = callHook(hooks, "analyse", {bindUnit(hooks.Env(), unit)});
  if (!result)
    diagnostics.Report(
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "WeaveC could not check this unit"));
  if (diagnostics.hasErrorOccurred())
    return;
  routeAssemblyJumps(unit);
  if (wants("guards"))
    annotateLocals(unit, result->As<Napi::Object>());
  applyRewrites(compiler.getSema(), unit, result->As<Napi::Object>());
  if (wants("guards"))
    keepUnreachableAnnotations(topLevel);
  configureCodeGen(unit, result->As<Napi::Object>());
}

} // namespace weavec
