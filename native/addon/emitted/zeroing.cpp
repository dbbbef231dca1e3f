#include "zeroing.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weavec {
namespace {

constexpr uint64_t ChunkBytes = 128;

// The instructions that use the local, through any address that is computed from it.
SmallVector<const Use *> usesOf(const AllocaInst &local) {
  SmallVector<const Use *> uses;
  for (SmallVector<const Value *> addresses{&local}; !addresses.empty();)
    for (const Use &use : addresses.pop_back_val()->uses()) {
      if (isa<GetElementPtrInst>(use.getUser()))
        addresses.push_back(use.getUser());
      else
        uses.push_back(&use);
    }
  return uses;
}

bool fillsWhole(const Use &use, const AllocaInst &local, uint64_t size) {
  if (use.get() != &local)
    return false;
  if (auto *store = dyn_cast<StoreInst>(use.getUser()))
    return use.getOperandNo() == StoreInst::getPointerOperandIndex() &&
           local.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()) >= size;
  auto *fill = dyn_cast<MemIntrinsic>(use.getUser());
  auto *length = fill ? dyn_cast<ConstantInt>(fill->getLength()) : nullptr;
  return length && use.getOperandNo() == 0 && length->getZExtValue() >= size;
}

// Clang marks the start of a local's life only if no jump bypasses its declaration.
bool mayBeReadUnset(const AllocaInst &local, uint64_t size, const DominatorTree &dominators) {
  SmallVector<const Use *> uses = usesOf(local);
  const Use *first = nullptr;
  for (const Use *use : uses) {
    if (isa<LifetimeIntrinsic>(use->getUser()))
      return false;
    if (!first || dominators.dominates(use->getUser(), cast<Instruction>(first->getUser())) ||
        (use->getUser() == first->getUser() && !fillsWhole(*use, local, size)))
      first = use;
  }
  if (!first)
    return false;
  return !fillsWhole(*first, local, size) || any_of(uses, [&](const Use *use) {
    return use != first && !dominators.dominates(first->getUser(), cast<Instruction>(use->getUser()));
  });
}

// Stores to a `long double` leave its last bytes alone.
bool hasUnstoredBytes(Type *type) {
  if (auto *complex = dyn_cast<StructType>(type); complex && complex->isLiteral())
    return any_of(complex->elements(), hasUnstoredBytes);
  return type->isFloatingPointTy() && !isPowerOf2_32(type->getScalarSizeInBits());
}

// Clang zeroes such a local by storing a number, if at all. That store must go too: it makes LLVM drop the
// last bytes of whatever the program copies through the local.
void zeroAsBytes(AllocaInst &local, uint64_t size) {
  for (User *user : to_vector(local.users())) {
    auto *start = dyn_cast<LifetimeIntrinsic>(user);
    auto *store = dyn_cast<StoreInst>(user);
    bool zeroes = store && store->hasMetadata(LLVMContext::MD_annotation) &&
                  store->getValueOperand() == Constant::getNullValue(local.getAllocatedType());
    if (!zeroes && !(start && start->getIntrinsicID() == Intrinsic::lifetime_start))
      continue;
    IRBuilder<> builder(cast<Instruction>(user)->getNextNode());
    builder.CreateMemSet(&local, builder.getInt8(0), size, local.getAlign());
    if (zeroes)
      store->eraseFromParent();
  }
}

// LLVM drops the annotation when it merges stores into a fill, and the local may have moved to the heap.
bool mayZeroLocal(const MemSetInst &fill) {
  const Value *object = getUnderlyingObject(fill.getDest());
  return fill.hasMetadata(LLVMContext::MD_annotation) || isa<AllocaInst>(object) ||
         (isa<ConstantInt>(fill.getLength()) && !isa<Argument, GlobalValue>(object) &&
          !fill.getFunction()->hasOptNone());
}

// The back end unrolls an inline fill however long it is, and from 1 MiB on loses stores.
void fillByChunks(MemSetInst &fill) {
  IRBuilder<> builder(&fill);
  Value *start = fill.getDest(), *length = fill.getLength();
  Value *chunk = ConstantInt::get(length->getType(), ChunkBytes);
  Value *rest = builder.CreateURem(length, chunk), *count = builder.CreateUDiv(length, chunk);
  builder.CreateMemSetInline(builder.CreatePtrAdd(start, builder.CreateSub(length, rest)), Align(1),
                             fill.getValue(), rest, true);
  if (!match(count, m_Zero())) {
    Instruction *some = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &fill, false);
    auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, some->getIterator());
    builder.SetInsertPoint(body);
    // Volatile, or a link-time optimiser would make a call of the loop again.
    builder.CreateMemSetInline(builder.CreatePtrAdd(start, builder.CreateMul(index, chunk)), Align(1),
                               fill.getValue(), chunk, true);
  }
  fill.eraseFromParent();
}

} // namespace

void zeroRemainingLocals(Function &function) {
  if (function.hasFnAttribute(Attribute::Naked))
    return;
  DominatorTree dominators(function);
  BasicBlock &entry = function.getEntryBlock();
  SmallVector<std::pair<AllocaInst *, uint64_t>> unset;
  for (Instruction &instruction : entry) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (!local)
      break;
    std::optional<TypeSize> size = local->getAllocationSize(function.getDataLayout());
    if (!size || !size->isFixed())
      continue;
    if (hasUnstoredBytes(local->getAllocatedType()))
      zeroAsBytes(*local, *size);
    if (mayBeReadUnset(*local, *size, dominators))
      unset.emplace_back(local, *size);
  }
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  for (auto [local, size] : unset) {
    Type *type = local->getAllocatedType();
    Instruction *zeroing =
        type->isIntOrPtrTy() && !local->isArrayAllocation()
            ? builder.CreateAlignedStore(Constant::getNullValue(type), local, local->getAlign())
            : static_cast<Instruction *>(
                  builder.CreateMemSet(local, builder.getInt8(0), size, local->getAlign()));
    // LLVM moves what is so annotated onto the paths that use it.
    zeroing->addAnnotationMetadata("auto-init");
  }
}

void zeroWithoutCalls(Module &module) {
  GlobalValue *own = module.getNamedValue("memset");
  auto mayServeMemset = [&](Function &function) {
    return (own && !own->isDeclaration()) || function.hasFnAttribute("no-builtins") ||
           function.hasFnAttribute("no-builtin-memset");
  };
  SmallVector<MemSetInst *> fills;
  for (Function &function : make_filter_range(module, mayServeMemset))
    for (Instruction &instruction : instructions(function))
      if (auto *fill = dyn_cast<MemSetInst>(&instruction);
          fill && !fill->isForceInlined() && mayZeroLocal(*fill))
        fills.push_back(fill);
  for (MemSetInst *fill : fills)
    fillByChunks(*fill);
}

} // namespace weavec
