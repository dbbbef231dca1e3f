#include "optimise/effects.h"

#include "library.h"
#include "markers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weavec {
namespace {

// Another thread may free an object once it has been handed over, or before it is handed back.
bool synchronises(const Instruction &instruction) {
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return isAcquireOrStronger(load->getOrdering());
  // Even a relaxed write may drop the last share of an object.
  return instruction.isAtomic();
}

bool endsOwnLocals(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && (callee->getIntrinsicID() == Intrinsic::lifetime_end ||
                    callee->getIntrinsicID() == Intrinsic::stackrestore || callee->getName() == LeaveLocal);
}

} // namespace

bool mayEndLifetimes(const Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return synchronises(instruction) || instruction.isEHPad();
  if (endsOwnLocals(*call) || call->hasFnAttr(Attribute::ReturnsTwice))
    return true;
  // LLVM infers attributes from a library's own definition, although the loader may choose another.
  if (const Function *callee = call->getCalledFunction();
      callee && !callee->isDeclarationForLinker() && !callee->isDSOLocal() &&
      callee->getParent()->getPIELevel() == PIELevel::Default)
    return true;
  if (isa<MemIntrinsic, LifetimeIntrinsic>(call) || (call->onlyReadsMemory() && !call->isInlineAsm()))
    return false;
  if (call->hasFnAttr(Attribute::NoSync) && call->hasFnAttr(Attribute::NoFree))
    return false;
  return !call->hasFnAttr(KeepsObjects);
}

bool canGuardAhead(const Instruction &instruction) {
  if (instruction.isVolatile() || instruction.isAtomic())
    return false;
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || Marker::of(call))
    return true;
  return !mayEndLifetimes(*call) && call->willReturn() && call->doesNotThrow() &&
         (isa<IntrinsicInst>(call) || call->onlyReadsMemory() || call->onlyAccessesArgMemory());
}

bool mayBeReentered(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    return call &&
           (call->hasFnAttr(Attribute::ReturnsTwice) || call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp);
  });
}

void forgetPromisedReturns(Module &module, bool ofOtherUnits) {
  auto mayHoldChecks = [&](const Function *function) {
    return !function ||
           (!function->isIntrinsic() && !isHelper(*function) && function->isDeclaration() == ofOtherUnits);
  };
  for (Function &function : module) {
    if (mayHoldChecks(&function)) {
      function.removeFnAttr(Attribute::WillReturn);
      // From this, LLVM would conclude it again.
      function.removeFnAttr(Attribute::MustProgress);
    }
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && !call->isInlineAsm() && mayHoldChecks(call->getCalledFunction()))
        call->removeFnAttr(Attribute::WillReturn);
  }
}

void declareKeepsObjects(Function &function) { function.addFnAttr(KeepsObjects); }

void inferKeepsObjects(Function &function) {
  if (!function.hasExactDefinition() || function.hasFnAttribute(Attribute::Naked))
    return;
  // Only paths that return count: error paths often free everything and then jump away.
  SmallVector<const BasicBlock *> pending;
  SmallPtrSet<const BasicBlock *, 32> seen;
  for (const BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()) && seen.insert(&block).second)
      pending.push_back(&block);
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    for (const Instruction &instruction : *block) {
      auto *call = dyn_cast<CallBase>(&instruction);
      bool recurses = call && call->getCalledFunction() == &function;
      if (!recurses && !endsOwnLocals(instruction) && mayEndLifetimes(instruction))
        return;
    }
    for (const BasicBlock *predecessor : predecessors(block))
      if (seen.insert(predecessor).second)
        pending.push_back(predecessor);
  }
  function.addFnAttr(KeepsObjects);
}

} // namespace weavec
