#include "unit_bindings.h"

#include "exported_unit.h"
#include "js.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace weavec {

static CharSourceRange writtenRange(const ExportedUnit &unit, const Stmt *statement) {
  return Lexer::makeFileCharRange(CharSourceRange::getTokenRange(statement->getSourceRange()),
                                  unit.context.getSourceManager(), unit.context.getLangOpts());
}

// What was written, or for a part of a macro's body what it expanded to.
static std::string textOf(const ExportedUnit &unit, int32_t node) {
  constexpr size_t LongestText = 240;
  const auto &origin = unit.origins[node];
  if (auto *named = dyn_cast_or_null<NamedDecl>(origin.declaration))
    return named->getNameAsString();
  if (!origin.statement)
    return "";
  if (CharSourceRange range = writtenRange(unit, origin.statement); range.isValid())
    return Lexer::getSourceText(range, unit.context.getSourceManager(), unit.context.getLangOpts())
        .take_front(LongestText)
        .str();
  std::string text;
  llvm::raw_string_ostream stream(text);
  origin.statement->printPretty(stream, nullptr, unit.context.getPrintingPolicy());
  return text.substr(0, LongestText);
}

// An expression's type with its typedefs, where the exported types have none.
static std::string writtenTypeOf(const ExportedUnit &unit, int32_t node) {
  auto *expression = dyn_cast_or_null<Expr>(unit.origins[node].statement);
  return expression ? expression->getType().getAsString(unit.context.getPrintingPolicy()) : "";
}

// A string literal's code units, without the terminator.
static std::u16string literalOf(const ExportedUnit &unit, int32_t node) {
  const Stmt *statement = unit.origins[node].statement;
  auto *predefined = dyn_cast<PredefinedExpr>(statement);
  const StringLiteral *literal = predefined ? predefined->getFunctionName() : cast<StringLiteral>(statement);
  std::u16string units;
  for (size_t index = 0; index < literal->getLength(); index++)
    units += char16_t(std::min(literal->getCodeUnit(index), 0xffffu));
  return units;
}

static void report(const ExportedUnit &unit, const std::string &level, const std::string &message,
                   int32_t node, int32_t declaration) {
  DiagnosticsEngine &diagnostics = unit.compiler.getDiagnostics();
  unsigned id = diagnostics.getCustomDiagID(level == "error"     ? DiagnosticsEngine::Error
                                            : level == "warning" ? DiagnosticsEngine::Warning
                                                                 : DiagnosticsEngine::Note,
                                            "%0");
  // The project's -Werror is about Clang's warnings. Ours have controls of their own.
  bool promotes = diagnostics.getWarningsAsErrors();
  diagnostics.setWarningsAsErrors(false);
  if (node >= 0) {
    auto *expression = dyn_cast_or_null<Expr>(unit.origins[node].statement);
    diagnostics.Report(unit.locationOf(node), id)
        << message << (expression ? expression->getSourceRange() : SourceRange());
  } else if (declaration >= 0) {
    const Decl *decl = unit.declarations[declaration];
    auto *function = dyn_cast<FunctionDecl>(decl);
    diagnostics.Report(
        (function && function->getDefinition() ? function->getDefinition() : decl)->getLocation(), id)
        << message;
  } else {
    diagnostics.Report(id) << message;
  }
  diagnostics.setWarningsAsErrors(promotes);
}

static Napi::Value macroValue(Napi::Env env, const ExportedUnit &unit, const std::string &name) {
  Preprocessor &preprocessor = unit.compiler.getPreprocessor();
  const MacroInfo *macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
  if (!macro)
    return env.Undefined();
  std::string text;
  for (const Token &token : macro->tokens())
    text += preprocessor.getSpelling(token);
  return toJs(env, text);
}

// A preprocessed file, such as distcc sends, has a temporary name, and line markers that give the real one.
static SmallString<128> mappedSourceOf(const ExportedUnit &unit) {
  const FrontendInputFile &input = unit.compiler.getFrontendOpts().Inputs[0];
  const SourceManager &sources = unit.context.getSourceManager();
  PresumedLoc end = sources.getPresumedLoc(sources.getLocForEndOfFile(sources.getMainFileID()));
  SmallString<128> name(input.isPreprocessed() && end.isValid() ? end.getFilename() : input.getFile());
  unit.context.getLangOpts().remapPathPrefix(name);
  return name;
}

Napi::Object bindUnit(Napi::Env env, ExportedUnit &unit) {
  auto nodes = Napi::Int32Array::New(env, unit.nodes.size() * sizeof(Node) / sizeof(int32_t));
  std::copy(unit.nodes.begin(), unit.nodes.end(), reinterpret_cast<Node *>(nodes.Data()));
  // Paths that reach the object obey -ffile-prefix-map and -fmacro-prefix-map.
  std::vector<SmallString<128>> files, mappedFiles;
  for (size_t id = 0; id < unit.files.size(); id++) {
    files.emplace_back(unit.files[id]);
    unit.context.getLangOpts().remapPathPrefix(mappedFiles.emplace_back(unit.files[id]));
  }

  auto bound = Napi::Object::New(env);
  bound["nodes"] = nodes;
  bound["integers"] = copyToJs(env, unit.integers);
  bound["tables"] = unit.tables;
  bound["files"] = listToJs(env, files);
  bound["mappedFiles"] = listToJs(env, mappedFiles);
  bound["mappedSource"] = toJs(env, mappedSourceOf(unit));
  bound["pointerBits"] = double(unit.context.getTypeSize(unit.context.VoidPtrTy));
  bound["flexibleArrayLevel"] = int(unit.context.getLangOpts().getStrictFlexArraysLevel());
  bound["writableStrings"] = bool(unit.context.getLangOpts().WritableStrings);
  using Call = const Napi::CallbackInfo &;
  auto number = [](Napi::Value value) { return value.As<Napi::Number>().Int32Value(); };
  auto method = [&](const char *name, auto body) { bound[name] = Napi::Function::New(env, body, name); };
  method("text", [=, &unit](Call call) { return toJs(call.Env(), textOf(unit, number(call[0]))); });
  method("writtenType",
         [=, &unit](Call call) { return toJs(call.Env(), writtenTypeOf(unit, number(call[0]))); });
  method("literal",
         [=, &unit](Call call) { return Napi::String::New(call.Env(), literalOf(unit, number(call[0]))); });
  method("macro", [&unit](Call call) { return macroValue(call.Env(), unit, fromJs(call[0])); });
  method("report", [=, &unit](Call call) {
    report(unit, fromJs(call[0]), fromJs(call[1]), number(call[2]), number(call[3]));
  });
  return bound;
}

} // namespace weavec
