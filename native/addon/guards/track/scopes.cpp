#include "track/scopes.h"

#include "annotations.h"
#include "guards.h"
#include "objects.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weavec {
namespace {

// The start of a scope makes a local's bytes undefined, so the zeroing on entry to the function moves there.
void zeroAtStart(AllocaInst &local, Instruction &start) {
  for (User *user : make_early_inc_range(local.users())) {
    auto *zeroing = cast<Instruction>(user);
    if (isAutomaticZeroing(*zeroing) && zeroing->getParent()->isEntryBlock() &&
        (start.getParent() != local.getParent() || zeroing->comesBefore(&start)))
      zeroing->eraseFromParent();
  }
  IRBuilder<> builder(start.getNextNode());
  builder
      .CreateMemSet(&local, builder.getInt8(0),
                    local.getAllocationSize(local.getDataLayout())->getFixedValue(), local.getAlign())
      ->addAnnotationMetadata("auto-init");
}

void copyScope(AllocaInst &witness, AllocaInst &local) {
  for (User *user : witness.users()) {
    auto *marker = cast<LifetimeIntrinsic>(user);
    Instruction *copy = marker->clone();
    copy->setOperand(0, &local);
    copy->insertBefore(marker->getIterator());
    if (marker->getIntrinsicID() == Intrinsic::lifetime_start)
      zeroAtStart(local, *copy);
  }
}

bool isIntrinsic(const Instruction *instruction, Intrinsic::ID intrinsic) {
  auto *call = dyn_cast_or_null<IntrinsicInst>(instruction);
  return call && call->getIntrinsicID() == intrinsic;
}

// Clang ends no scope at a computed goto. No label that it can reach lies in this one, so each of them leaves
// it.
void endAtComputedJumps(AllocaInst &witness, Instruction &start) {
  auto isEnd = [&](const Instruction &instruction) {
    return isIntrinsic(&instruction, Intrinsic::lifetime_end) && instruction.getOperand(0) == &witness;
  };
  SmallVector<BasicBlock *> pending{start.getParent()};
  SmallPtrSet<BasicBlock *, 16> seen{start.getParent()};
  while (!pending.empty()) {
    BasicBlock *block = pending.pop_back_val();
    if (any_of(*block, isEnd))
      continue;
    // All of them go through one block.
    for (BasicBlock *next : successors(block)) {
      if (isa<IndirectBrInst>(next->getTerminator()))
        IRBuilder<>(block->getTerminator()).CreateLifetimeEnd(&witness);
      else if (seen.insert(next).second)
        pending.push_back(next);
    }
  }
}

// Replaces the array, and the saving and restoring of the stack around it, by a variable with markers.
AllocaInst *markDynamicWitness(AllocaInst &array) {
  Instruction *save = &array;
  while (save && !isIntrinsic(save, Intrinsic::stacksave))
    save = save->getPrevNode();
  if (!save)
    report_fatal_error("the witness of a scope does not save the stack");
  auto *store = cast<StoreInst>(save->user_back());
  auto *witness = cast<AllocaInst>(store->getPointerOperand());
  store->eraseFromParent();
  save->eraseFromParent();
  for (User *load : to_vector(witness->users())) {
    auto *restore = cast<Instruction>(load->user_back());
    IRBuilder<>(restore).CreateLifetimeEnd(witness);
    restore->eraseFromParent();
    cast<Instruction>(load)->eraseFromParent();
  }
  endAtComputedJumps(*witness, *IRBuilder<>(&array).CreateLifetimeStart(witness));
  array.replaceAllUsesWith(PoisonValue::get(array.getType()));
  array.eraseFromParent();
  return witness;
}

} // namespace

bool isAutomaticZeroing(const Instruction &instruction) {
  Value *value = isa<StoreInst>(instruction)    ? instruction.getOperand(0)
                 : isa<MemSetInst>(instruction) ? instruction.getOperand(1)
                                                : nullptr;
  return isa_and_nonnull<Constant>(value) && cast<Constant>(value)->isNullValue() &&
         instruction.hasMetadata(LLVMContext::MD_annotation);
}

void markBypassedScopes(Module &module) {
  StringMap<AllocaInst *> witnesses;
  for (auto [witness, scope] : takeAnnotations(module, ScopeWitness)) {
    for (User *user : make_early_inc_range(witness->users()))
      if (!isa<LifetimeIntrinsic>(user))
        cast<Instruction>(user)->eraseFromParent();
    witnesses[scope] = witness;
  }
  for (auto [array, scope] : takeAnnotations(module, DynamicWitness))
    witnesses[scope] = markDynamicWitness(*array);
  for (auto [local, scope] : takeAnnotations(module, InScope)) {
    AllocaInst *witness = witnesses.lookup(scope);
    if (witness && none_of(local->users(), IsaPred<LifetimeIntrinsic>))
      copyScope(*witness, *local);
  }
  for (auto &[scope, witness] : witnesses) {
    while (!witness->use_empty())
      cast<Instruction>(witness->user_back())->eraseFromParent();
    witness->eraseFromParent();
  }
}

void keepEmptyScopes(Function &function) {
  SmallVector<IntrinsicInst *> ends;
  for (Instruction &instruction : instructions(function))
    if (auto *end = dyn_cast<IntrinsicInst>(&instruction);
        end && end->getIntrinsicID() == Intrinsic::lifetime_end &&
        !isIntrinsic(end->getPrevNode(), Intrinsic::sideeffect))
      ends.push_back(end);
  if (ends.empty())
    return;
  KnownObjects objects(function);
  SmallPtrSet<const Value *, 32> bounded;
  for (Marker marker : markersIn(function))
    if (marker.testsBytes() && objects.find(marker))
      bounded.insert(marker.call);
  DenseMap<Value *, bool> exposed;
  for (IntrinsicInst *end : ends) {
    auto [known, isNew] = exposed.try_emplace(end->getArgOperand(0));
    if (isNew)
      known->second = isa<AllocaInst>(known->first) && isExposed(known->first, bounded);
    if (known->second)
      IRBuilder<>(end).CreateIntrinsic(Intrinsic::sideeffect, {});
  }
}

} // namespace weavec
