#pragma once

#include <clang/AST/DeclGroup.h>
#include <clang/Sema/SemaConsumer.h>
#include <functional>

namespace weavec {

// Holds CodeGen back until the whole unit is parsed and `beforeCodeGen` has had its turn with the AST.
// It must override every virtual of ASTConsumer: one that is missed never reaches CodeGen.
class DeferredConsumer : public clang::SemaConsumer {
public:
  using BeforeCodeGen = std::function<void(llvm::ArrayRef<clang::Decl *> topLevel)>;

  DeferredConsumer(std::unique_ptr<clang::ASTConsumer> inner, BeforeCodeGen beforeCodeGen)
      : inner(std::move(inner)), beforeCodeGen(std::move(beforeCodeGen)) {}

  void Initialize(clang::ASTContext &context) override { inner->Initialize(context); }
  void InitializeSema(clang::Sema &sema) override {
    if (auto *consumer = llvm::dyn_cast<SemaConsumer>(inner.get()))
      consumer->InitializeSema(sema);
  }
  void ForgetSema() override {
    if (auto *consumer = llvm::dyn_cast<SemaConsumer>(inner.get()))
      consumer->ForgetSema();
  }
  clang::ASTMutationListener *GetASTMutationListener() override { return inner->GetASTMutationListener(); }
  clang::ASTDeserializationListener *GetASTDeserializationListener() override {
    return inner->GetASTDeserializationListener();
  }
  void PrintStats() override { inner->PrintStats(); }
  bool shouldSkipFunctionBody(clang::Decl *decl) override { return inner->shouldSkipFunctionBody(decl); }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    topLevel.insert(topLevel.end(), group.begin(), group.end());
    defer(&ASTConsumer::HandleTopLevelDecl, group);
    return true;
  }
  void HandleInterestingDecl(clang::DeclGroupRef group) override {
    topLevel.insert(topLevel.end(), group.begin(), group.end());
    defer(&ASTConsumer::HandleInterestingDecl, group);
  }
  void HandleOpenACCRoutineReference(const clang::FunctionDecl *function,
                                     const clang::OpenACCRoutineDecl *routine) override {
    defer(&ASTConsumer::HandleOpenACCRoutineReference, function, routine);
  }

#define DEFER(method, Argument)                                                                              \
  void method(Argument argument) override { defer(&ASTConsumer::method, argument); }
  DEFER(HandleInlineFunctionDefinition, clang::FunctionDecl *)
  DEFER(HandleTagDeclDefinition, clang::TagDecl *)
  DEFER(HandleTagDeclRequiredDefinition, const clang::TagDecl *)
  DEFER(HandleCXXImplicitFunctionInstantiation, clang::FunctionDecl *)
  DEFER(HandleTopLevelDeclInObjCContainer, clang::DeclGroupRef)
  DEFER(HandleImplicitImportDecl, clang::ImportDecl *)
  DEFER(CompleteTentativeDefinition, clang::VarDecl *)
  DEFER(CompleteExternalDeclaration, clang::DeclaratorDecl *)
  DEFER(AssignInheritanceModel, clang::CXXRecordDecl *)
  DEFER(HandleCXXStaticMemberVarInstantiation, clang::VarDecl *)
  DEFER(HandleVTable, clang::CXXRecordDecl *)
#undef DEFER

  void HandleTranslationUnit(clang::ASTContext &context) override {
    beforeCodeGen(std::vector(topLevel));
    // Loading a declaration from a precompiled header can add to the list while it is replayed.
    for (size_t index = 0; index < deferred.size(); index++)
      std::exchange(deferred[index], nullptr)();
    replayed = true;
    inner->HandleTranslationUnit(context);
  }

private:
  template <typename Method, typename... Arguments> void defer(Method method, Arguments... arguments) {
    auto call = [=, consumer = inner.get()] { (consumer->*method)(arguments...); };
    if (replayed)
      call();
    else
      deferred.push_back(call);
  }

  std::unique_ptr<clang::ASTConsumer> inner;
  BeforeCodeGen beforeCodeGen;
  std::vector<std::function<void()>> deferred;
  std::vector<clang::Decl *> topLevel;
  bool replayed = false;
};

} // namespace weavec
