#include "objects.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weavec {
namespace {

// Anything smaller is taken not to be a pool allocator's arena.
constexpr uint64_t SmallestArena = 64;
constexpr unsigned IndexDepth = 6;

bool keepsPointerFromGuards(const CallBase &call, const Use &use) {
  if (Marker marker = Marker::of(&call))
    return use.get() == marker.file() && use.get() != marker.address();
  if (isa<MemIntrinsic, VAStartInst, VAEndInst, VACopyInst, LifetimeIntrinsic, AssumeInst>(call))
    return true;
  const Function *callee = call.getCalledFunction();
  if (callee &&
      (callee->getName().starts_with("__weavec_stop") || callee->getName().starts_with("__weavec_report")))
    return true;
  return call.isArgOperand(&use) && call.isByValArgument(call.getArgOperandNo(&use));
}

Value *startOf(Marker marker) {
  Value *object = marker.address();
  // Unreachable code may compute an address from itself.
  for (unsigned steps = 0; steps < 32 && isa<GEPOperator>(object); steps++)
    object = cast<GEPOperator>(object)->getPointerOperand();
  return object;
}

bool isComputedFromAddress(const Value *number, unsigned depth) {
  if (isa<PtrToIntOperator>(number))
    return true;
  if (depth == 0 || !isa<BinaryOperator, ConstantExpr, PHINode, SelectInst, FreezeInst>(number))
    return false;
  ArrayRef<Use> operands(cast<User>(number)->op_begin(), cast<User>(number)->op_end());
  return any_of(operands.take_front(3),
                [&](const Use &each) { return isComputedFromAddress(each, depth - 1); });
}

// Inlining shows the steps that led to a root. Those are not held to the object if they add an address.
bool addsAddress(const Value *object, Value *address) {
  for (; address != object; address = cast<GEPOperator>(address)->getPointerOperand())
    for (Value *index : cast<GEPOperator>(address)->indices())
      if (isComputedFromAddress(index, IndexDepth))
        return true;
  return false;
}

} // namespace

KnownObjects::KnownObjects(Function &function)
    : function(function), hasPools(function.getParent()->getFunction("__weavec_pool_dead") ||
                                   function.getParent()->getFunction("__weavec_pool_live")) {}

std::optional<uint64_t> KnownObjects::sizeOf(const Value *object) const {
  const DataLayout &layout = function.getDataLayout();
  if (auto *local = dyn_cast<AllocaInst>(object); local && local->isStaticAlloca())
    return local->getAllocationSize(layout)->getFixedValue();
  if (auto *parameter = dyn_cast<Argument>(object); parameter && parameter->hasByValAttr())
    return parameter->getPassPointeeByValueCopySize(layout);
  if (auto *call = dyn_cast<IntrinsicInst>(object);
      call && call->getIntrinsicID() == Intrinsic::threadlocal_address)
    object = call->getArgOperand(0);
  if (auto *global = dyn_cast<GlobalVariable>(object);
      global && global->hasExactDefinition() && !hasFixedLayout(*global))
    return layout.getTypeAllocSize(global->getValueType()).getFixedValue();
  return std::nullopt;
}

bool KnownObjects::inScope(const AllocaInst *local, const Instruction *at) {
  if (!lifetimes) {
    for (Marker marker : markersIn(function))
      if (auto *candidate = dyn_cast<AllocaInst>(startOf(marker)))
        locals.insert(candidate);
    lifetimes.emplace(function, locals.getArrayRef(), StackLifetime::LivenessType::Must).run();
  }
  return locals.contains(local) && lifetimes->isReachable(at) && lifetimes->isAliveAfter(local, at);
}

std::optional<KnownObject> KnownObjects::find(Marker marker) {
  Value *object = startOf(marker);
  std::optional<uint64_t> size = sizeOf(object);
  if (!size || *size == 0 || (hasPools && *size >= SmallestArena))
    return std::nullopt;
  bool holdsRoot = marker.root()->getPointerOffsetFrom(object, function.getDataLayout()).has_value();
  if (!holdsRoot && addsAddress(object, marker.address()))
    return std::nullopt;
  if (auto *local = dyn_cast<AllocaInst>(object); local && !inScope(local, marker.call))
    return std::nullopt;
  return KnownObject{object, *size, holdsRoot};
}

Value *distanceFrom(IRBuilderBase &builder, Value *start, Value *address) {
  SmallVector<GEPOperator *> steps;
  Value *from = address;
  for (; from != start && isa<GEPOperator>(from); from = steps.back()->getPointerOperand())
    steps.push_back(cast<GEPOperator>(from));
  if (from != start)
    return builder.CreateSub(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                             builder.CreatePtrToInt(start, builder.getInt64Ty()));
  Value *sum = nullptr;
  for (GEPOperator *step : steps) {
    Value *offset = emitGEPOffset(&builder, builder.GetInsertBlock()->getDataLayout(), step, true);
    sum = sum ? builder.CreateAdd(sum, offset) : offset;
  }
  return sum ? sum : builder.getInt64(0);
}

bool hasFixedLayout(const GlobalVariable &global) {
  return global.hasSection() || global.hasImplicitSection();
}

bool isExposed(const Value *object, const SmallPtrSetImpl<const Value *> &bounded) {
  SmallVector<const Value *> pending{object};
  SmallPtrSet<const Value *, 16> seen{object};
  while (!pending.empty()) {
    for (const Use &use : pending.pop_back_val()->uses()) {
      const User *user = use.getUser();
      if (isa<GEPOperator, PHINode, SelectInst, FreezeInst>(user)) {
        if (seen.insert(user).second)
          pending.push_back(user);
      } else if (auto *call = dyn_cast<CallBase>(user)) {
        if (!bounded.contains(call) && !keepsPointerFromGuards(*call, use))
          return true;
      } else if (isa<StoreInst>(user)) {
        if (use.getOperandNo() != StoreInst::getPointerOperandIndex())
          return true;
      } else if (!isa<LoadInst, ICmpInst>(user)) {
        return true;
      }
    }
  }
  return false;
}

} // namespace weavec
