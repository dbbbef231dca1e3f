#include "accesses.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weavec {

SmallVector<PlainAccess, 2> plainAccessesOf(Instruction &instruction) {
  const DataLayout &layout = instruction.getDataLayout();
  auto of = [&](Value *address, Type *type, bool writes) {
    Type *word = layout.getIntPtrType(instruction.getContext());
    return PlainAccess{address, ConstantInt::get(word, layout.getTypeStoreSize(type).getKnownMinValue()),
                       writes};
  };
  if (isa<LoadInst, StoreInst>(instruction))
    return {of(getLoadStorePointerOperand(&instruction), getLoadStoreType(&instruction),
               isa<StoreInst>(instruction))};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {of(instruction.getOperand(0), instruction.getOperand(1)->getType(), true)};
  SmallVector<PlainAccess, 2> accesses;
  if (auto *fill = dyn_cast<MemIntrinsic>(&instruction))
    accesses.push_back({fill->getRawDest(), fill->getLength(), true});
  if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({copy->getRawSource(), copy->getLength(), false});
  if (auto *call = dyn_cast<CallBase>(&instruction))
    for (unsigned index = 0; index < call->arg_size(); index++) {
      if (Type *type = call->getParamByValType(index))
        accesses.push_back(of(call->getArgOperand(index), type, false));
      if (Type *type = call->getParamStructRetType(index))
        accesses.push_back(of(call->getArgOperand(index), type, true));
    }
  return accesses;
}

static std::optional<uint64_t> sizeOfVariable(const Value *start, const DataLayout &layout) {
  if (auto *call = dyn_cast<IntrinsicInst>(start);
      call && call->getIntrinsicID() == Intrinsic::threadlocal_address)
    start = call->getArgOperand(0);
  if (auto *local = dyn_cast<AllocaInst>(start); local && isa<Constant>(local->getArraySize()))
    return local->getAllocationSize(layout)->getKnownMinValue();
  auto *parameter = dyn_cast<Argument>(start);
  auto *global = dyn_cast<GlobalValue>(start);
  Type *type = parameter ? parameter->getPointeeInMemoryValueType()
               : global  ? global->getValueType()
                         : nullptr;
  return type && type->isSized() ? std::optional(layout.getTypeAllocSize(type).getKnownMinValue())
                                 : std::nullopt;
}

bool isInsideVariable(const PlainAccess &access, const DataLayout &layout) {
  APInt offset(layout.getIndexTypeSizeInBits(access.address->getType()), 0);
  const Value *start = access.address->stripAndAccumulateConstantOffsets(layout, offset, true);
  std::optional<uint64_t> extent = sizeOfVariable(start, layout);
  auto *size = dyn_cast<ConstantInt>(access.size);
  return extent && size && size->getZExtValue() <= *extent && offset.ule(*extent - size->getZExtValue());
}

LaneAccess LaneAccess::of(Value *data, Value *base, Value *mask, bool writes) {
  auto *type = cast<FixedVectorType>(data->getType());
  return {base, mask, type->getNumElements(), type->getScalarSizeInBits() / 8, writes};
}

std::optional<LaneAccess> laneAccessOf(CallBase &call) {
  Intrinsic::ID id = call.getIntrinsicID();
  LaneAccess access;
  if (is_contained({Intrinsic::masked_load, Intrinsic::masked_gather, Intrinsic::masked_expandload}, id))
    access = LaneAccess::of(&call, call.getArgOperand(0), call.getArgOperand(1), false);
  else if (is_contained({Intrinsic::masked_store, Intrinsic::masked_scatter, Intrinsic::masked_compressstore},
                        id))
    access = LaneAccess::of(call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2), true);
  else
    return id ? processorLaneAccessOf(call) : std::nullopt;
  access.compressed = id == Intrinsic::masked_expandload || id == Intrinsic::masked_compressstore;
  return access;
}

bool isAccessingIntrinsic(const Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->mayReadOrWriteMemory() && !call->isAssumeLikeIntrinsic() &&
         !call->onlyAccessesInaccessibleMemory() &&
         !is_contained({Intrinsic::stackrestore, Intrinsic::vaend, Intrinsic::prefetch,
                        Intrinsic::instrprof_increment, Intrinsic::instrprof_increment_step,
                        Intrinsic::instrprof_value_profile, Intrinsic::instrprof_cover,
                        Intrinsic::instrprof_timestamp},
                       call->getIntrinsicID()) &&
         any_of(call->args(),
                [](const Value *argument) { return argument->getType()->isPtrOrPtrVectorTy(); });
}

} // namespace weavec
