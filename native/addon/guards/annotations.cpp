#include "annotations.h"

#include "guards.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace weavec {
namespace {

constexpr StringLiteral OwnPrefix = "weavec.";

// Each call of the intrinsic whose text starts with `prefix`, and the rest of that text.
SmallVector<std::pair<CallBase *, StringRef>> annotationsIn(Module &module, Intrinsic::ID intrinsic,
                                                            StringRef prefix) {
  SmallVector<std::pair<CallBase *, StringRef>> found;
  for (Function &annotate : module) {
    if (annotate.getIntrinsicID() != intrinsic)
      continue;
    for (User *user : annotate.users())
      if (StringRef text; getConstantStringInfo(user->getOperand(1), text) && text.consume_front(prefix))
        found.push_back({cast<CallBase>(user), text});
  }
  return found;
}

} // namespace

// A struct that is passed or returned in memory lives in the caller's frame, and has no alloca.
MapVector<AllocaInst *, StringRef> takeAnnotations(Module &module, StringRef prefix) {
  MapVector<AllocaInst *, StringRef> locals;
  for (auto [call, text] : annotationsIn(module, Intrinsic::var_annotation, prefix)) {
    if (auto *local = dyn_cast<AllocaInst>(call->getArgOperand(0));
        local && (local->isStaticAlloca() || prefix == DynamicWitness))
      locals[local] = text;
    call->eraseFromParent();
  }
  return locals;
}

void eraseOwnAnnotations(Module &module) {
  takeAnnotations(module, OwnPrefix);
  for (auto [call, text] : annotationsIn(module, Intrinsic::ptr_annotation, OwnPrefix)) {
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
}

} // namespace weavec
