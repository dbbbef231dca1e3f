#include "expansions.h"

#include "abi.h"
#include "accesses.h"
#include "markers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weavec {
namespace {

// Each takes the site's file and word.
constexpr StringLiteral ExpansionStart = "__weavec_expansion", ExpansionEnd = "__weavec_expansion_end";
constexpr uint64_t SmallestVector = 16;

class Expansion {
public:
  explicit Expansion(CallInst &start)
      : module(*start.getModule()), builder(&start), file(start.getArgOperand(0)),
        site(cast<ConstantInt>(start.getArgOperand(1))->getZExtValue()) {}

  void guardAll(ArrayRef<Instruction *> expanded) {
    for (Instruction *instruction : expanded) {
      builder.SetInsertPoint(instruction);
      for (const PlainAccess &access : plainAccessesOf(*instruction))
        if (!isInsideVariable(access, module.getDataLayout()))
          guard(access.address, access.size, access.writes, isAlignedVectorLoad(*instruction));
      if (auto *call = dyn_cast<CallBase>(instruction); call && !isa<MemIntrinsic>(call))
        guardCall(*call);
    }
  }

private:
  // It cannot cross a page, so string scans read past either end of their object with it.
  static bool isAlignedVectorLoad(const Instruction &instruction) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    uint64_t size = load ? load->getDataLayout().getTypeStoreSize(load->getType()).getKnownMinValue() : 0;
    return size >= SmallestVector && load->getType()->isVectorTy() && load->getAlign().value() >= size;
  }

  void guard(Value *address, Value *size, bool writes, bool tolerated = false) {
    if (address->getType()->getPointerAddressSpace() != 0)
      return;
    Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty();
    FunctionCallee marker =
        module.getOrInsertFunction("__weavec_guard", builder.getVoidTy(), pointer, word, pointer, word);
    builder
        .CreateCall(marker, {address, builder.CreateZExt(size, word), file,
                             builder.getInt64(site | (writes ? WEAVEC_SITE_WRITE : 0) |
                                              (tolerated ? WEAVEC_SITE_TOLERATED : 0))})
        ->setDoesNotThrow();
  }

  // One bit for each lane.
  Value *selectedLanes(const LaneAccess &access) {
    Value *mask = access.mask;
    if (auto *type = dyn_cast<FixedVectorType>(mask->getType())) {
      Value *negative = builder.CreateIsNeg(builder.CreateBitCast(mask, VectorType::getInteger(type)));
      mask = builder.CreateBitCast(negative, builder.getIntNTy(type->getNumElements()));
    }
    return builder.CreateZExtOrTrunc(mask, builder.getIntNTy(access.lanes));
  }

  // As a step from the base where there is one, which makes that the guard's root.
  Value *addressOfLane(const LaneAccess &access, unsigned lane) {
    if (access.indexes) {
      Value *index =
          builder.CreateSExt(builder.CreateExtractElement(access.indexes, lane), builder.getInt64Ty());
      return builder.CreatePtrAdd(access.base, builder.CreateMul(index, builder.getInt64(access.scale)));
    }
    auto *step = dyn_cast<GetElementPtrInst>(access.base);
    if (!step || step->getNumIndices() != 1 || step->getPointerOperandType()->isVectorTy())
      return builder.CreateExtractElement(access.base, lane);
    return builder.CreateGEP(step->getSourceElementType(), step->getPointerOperand(),
                             builder.CreateExtractElement(step->getOperand(1), lane));
  }

  void guardScattered(const LaneAccess &access, Value *selected) {
    for (unsigned lane = 0; lane < access.lanes; lane++) {
      Value *address = addressOfLane(access, lane);
      Value *isSelected = builder.CreateTrunc(builder.CreateLShr(selected, lane), builder.getInt1Ty());
      guard(address, builder.CreateSelect(isSelected, builder.getInt64(access.laneSize), builder.getInt64(0)),
            access.writes);
    }
  }

  // From the first selected lane to the last.
  void guardAdjacent(const LaneAccess &access, Value *selected) {
    auto bytes = [&](Value *lanes) {
      return builder.CreateMul(builder.CreateZExtOrTrunc(lanes, builder.getInt64Ty()),
                               builder.getInt64(access.laneSize));
    };
    if (access.compressed)
      return guard(access.base, bytes(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, selected)),
                   access.writes);
    Value *start = bytes(builder.CreateBinaryIntrinsic(Intrinsic::cttz, selected, builder.getFalse()));
    Value *end = builder.CreateSub(
        builder.getInt64(access.lanes * access.laneSize),
        bytes(builder.CreateBinaryIntrinsic(Intrinsic::ctlz, selected, builder.getFalse())));
    guard(builder.CreatePtrAdd(access.base, start),
          builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, end, start), access.writes);
  }

  // An inline function of the compiler's headers gets a copy for this site, so that a report names the call.
  void guardInsideCopy(CallBase &call) {
    ValueToValueMapTy mapping;
    Function *copy = CloneFunction(call.getCalledFunction(), mapping);
    copy->setLinkage(GlobalValue::InternalLinkage);
    call.setCalledFunction(copy);
    guardAll(to_vector(make_pointer_range(instructions(*copy))));
    // Before roots are found, so that they are the caller's.
    promoteVariables(*copy);
    InlineFunctionInfo info;
    if (copy->hasFnAttribute(Attribute::AlwaysInline) &&
        InlineFunction(call, info, /*MergeAttributes=*/true, nullptr, /*InsertLifetime=*/false).isSuccess() &&
        copy->use_empty())
      copy->eraseFromParent();
  }

  void guardCall(CallBase &call) {
    Function *callee = call.getCalledFunction();
    if (std::optional<LaneAccess> access = laneAccessOf(call)) {
      if (access->indexes || access->base->getType()->isVectorTy())
        guardScattered(*access, selectedLanes(*access));
      else
        guardAdjacent(*access, selectedLanes(*access));
    } else if (isAccessingIntrinsic(call)) {
      module.getContext().emitError("WeaveC internal error: no guard is known for '" + callee->getName() +
                                    "'");
    } else if (callee && !callee->isDeclaration() && !callee->getName().starts_with("__weavec_") &&
               any_of(call.args(),
                      [](const Value *argument) { return argument->getType()->isPointerTy(); })) {
      guardInsideCopy(call);
    }
  }

  Module &module;
  IRBuilder<> builder;
  Value *file;
  uint64_t site;
};

} // namespace

StringRef calleeName(const Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

SmallVector<Instruction *> instructionsBetween(Instruction &start, StringRef end) {
  SmallVector<Instruction *> expanded;
  SmallPtrSet<BasicBlock *, 4> seen;
  // A sanitizer's tests split the block.
  for (SmallVector<Instruction *> pending{start.getNextNode()}; !pending.empty();)
    for (Instruction *next = pending.pop_back_val(); next && calleeName(*next) != end;
         next = next->getNextNode()) {
      expanded.push_back(next);
      for (unsigned edge = 0; next->isTerminator() && edge < next->getNumSuccessors(); edge++)
        if (BasicBlock *block = next->getSuccessor(edge); !block->isEHPad() && seen.insert(block).second)
          pending.push_back(&block->front());
    }
  return expanded;
}

void guardExpansions(Module &module) {
  if (Function *start = module.getFunction(ExpansionStart))
    for (User *marker : to_vector(start->users()))
      Expansion(*cast<CallInst>(marker)).guardAll(instructionsBetween(*cast<CallInst>(marker), ExpansionEnd));
  eraseMarkers(module, {ExpansionStart, ExpansionEnd});
}

void eraseMarkers(Module &module, ArrayRef<StringRef> names) {
  for (StringRef name : names)
    if (Function *marker = module.getFunction(name)) {
      while (!marker->use_empty())
        cast<CallInst>(marker->user_back())->eraseFromParent();
      marker->eraseFromParent();
    }
}

} // namespace weavec
