#include "optimise/strings.h"

#include "markers.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weavec {
namespace {

// As `enum weavec_scan` in native/runtime/library/library.h.
constexpr uint64_t ScanDifference = 9;

// The call of `name` that comes just before, and starts with the same arguments.
CallInst *guardBefore(CallInst &call, StringRef name) {
  Instruction *before = call.getPrevNode();
  while (before && !before->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(before))
    before = before->getPrevNode();
  auto *guard = dyn_cast_or_null<CallInst>(before);
  const Function *callee = guard ? guard->getCalledFunction() : nullptr;
  if (!callee || callee->getName() != name)
    return nullptr;
  auto isShared = [&](const Use &argument) {
    return argument.get() == guard->getArgOperand(argument.getOperandNo());
  };
  return all_of(call.args(), isShared) ? guard : nullptr;
}

CallInst *guardOf(CallInst &call, LibFunc function) {
  if (function == LibFunc_strlen)
    return guardBefore(call, "__weavec_guard_string");
  if (function != LibFunc_strcmp && function != LibFunc_strncmp)
    return nullptr;
  CallInst *guard = guardBefore(call, "__weavec_guard_compare");
  return guard && match(guard->getArgOperand(3), m_SpecificInt(ScanDifference)) &&
                 (function == LibFunc_strncmp || match(guard->getArgOperand(2), m_AllOnes()))
             ? guard
             : nullptr;
}

} // namespace

void fuseStringCalls(Function &function, FunctionAnalysisManager &analyses) {
  if (function.isDeclaration() || function.hasOptNone())
    return;
  const TargetLibraryInfo &library = analyses.getResult<TargetLibraryAnalysis>(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    LibFunc known;
    if (!call || call->isMustTailCall() || !library.getLibFunc(*call, known) || !library.has(known) ||
        !call->getCalledFunction()->isDeclaration())
      continue;
    CallInst *guard = guardOf(*call, known);
    if (!guard)
      continue;
    SmallVector<Value *> arguments(call->args());
    // The file and the site.
    arguments.append(guard->arg_end() - 2, guard->arg_end());
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(
        callRuntime(builder, ("__weavec_" + library.getName(known)).str(), call->getType(), arguments));
    call->eraseFromParent();
    guard->eraseFromParent();
  }
}

} // namespace weavec
