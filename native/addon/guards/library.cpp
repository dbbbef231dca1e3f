#include "library.h"

#include "markers.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BuildLibCalls.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weavec {
namespace {

// LLVM would fold a load from a new block to anything it likes, where the runtime has put zeroes. Nor may it
// count on the zeroes: another allocator may serve the process.
void hideInitialContents(Function &function) {
  Attribute kind = function.getFnAttribute(Attribute::AllocKind);
  if (kind.isValid())
    function.addFnAttr(Attribute::getWithAllocKind(function.getContext(),
                                                   kind.getAllocKind() & ~AllocFnKind::Uninitialized));
}

// LLVM turns `realloc(NULL, n)` into `malloc(n)`, and would declare that with its own attributes.
void declareMallocBesideRealloc(Module &module) {
  Function *resize = module.getFunction("realloc");
  if (!resize || resize->arg_size() != 2)
    return;
  FunctionCallee allocate =
      module.getOrInsertFunction("malloc", resize->getReturnType(), resize->getArg(1)->getType());
  if (auto *function = dyn_cast<Function>(allocate.getCallee()); function && function->isDeclaration())
    appendToCompilerUsed(module, function);
}

void applyTrait(Module &module, StringRef trait) {
  NamedMDNode *request = module.getNamedMetadata(trait);
  if (!request)
    return;
  for (const MDNode *symbol : request->operands()) {
    Function *function = module.getFunction(cast<MDString>(symbol->getOperand(0))->getString());
    if (function && function->isDeclaration())
      function->addFnAttr(trait);
  }
  module.eraseNamedMetadata(request);
}

} // namespace

void requestTrait(Module &module, StringRef trait, ArrayRef<StringRef> symbols) {
  NamedMDNode *request = module.getOrInsertNamedMetadata(trait);
  for (StringRef symbol : symbols)
    request->addOperand(MDNode::get(module.getContext(), MDString::get(module.getContext(), symbol)));
}

void describeLibrary(Module &module, FunctionAnalysisManager &analyses) {
  declareMallocBesideRealloc(module);
  for (StringRef trait : {KeepsObjects, LocatesVariable})
    applyTrait(module, trait);
  for (Function &function : module) {
    if (!function.isDeclaration() || function.isIntrinsic() || function.hasFnAttribute(Attribute::NoBuiltin))
      continue;
    // The runtime's guards for library calls only look.
    if (function.getName().starts_with("__weavec_guard_")) {
      function.addFnAttr(KeepsObjects);
      hideFromInliner(function);
    }
    auto &library = analyses.getResult<TargetLibraryAnalysis>(function);
    LibFunc known;
    if (!library.getLibFunc(function, known) || !library.has(known))
      continue;
    inferNonMandatoryLibFuncAttrs(function, library);
    hideInitialContents(function);
  }
}

void describeAllocationsAtCalls(Module &module) {
  for (Function &function : module) {
    Attribute kind = function.getFnAttribute(Attribute::AllocKind);
    if (!kind.isValid())
      continue;
    for (User *user : function.users()) {
      auto *call = dyn_cast<CallBase>(user);
      if (!call || call->getCalledFunction() != &function)
        continue;
      call->addFnAttr(kind);
      // The `malloc` that would replace it has no such description.
      if ((kind.getAllocKind() & AllocFnKind::Realloc) != AllocFnKind::Unknown)
        call->addFnAttr(Attribute::NoBuiltin);
    }
  }
}

bool isResultOf(StringRef trait, const Value *value) {
  auto *call = dyn_cast<CallInst>(value);
  return call && call->hasFnAttr(trait);
}

} // namespace weavec
