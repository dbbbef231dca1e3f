#pragma once

#include <clang/Frontend/FrontendAction.h>
#include <napi.h>

namespace weavec {

class ExportedUnit;

// Wraps Clang's action for a C unit: parses, hands the AST to `hooks.analyse`, applies the rewrites that it
// returns, and only then lets CodeGen run.
class CheckingAction : public clang::WrapperFrontendAction {
public:
  CheckingAction(std::unique_ptr<clang::FrontendAction> inner, Napi::Object hooks)
      : WrapperFrontendAction(std::move(inner)), hooks(hooks) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override;
  void ExecuteAction() override;

private:
  void analyse(llvm::ArrayRef<clang::Decl *> topLevel);
  void configureCodeGen(const ExportedUnit &unit, Napi::Object result);
  bool wants(const char *setting) { return hooks.Get(setting).ToBoolean(); }

  Napi::Object hooks;
};

} // namespace weavec
