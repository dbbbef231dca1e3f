#include "optimise/room.h"

#include "lower/emit.h"
#include "optimise/effects.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weavec {
namespace {

// The lookup costs as much as this many guards.
constexpr uint64_t FewestGuardsRun = 4;

class LoopFinder {
public:
  explicit LoopFinder(const LoopInfo &loops) : loops(loops) {}

  // The outermost loop around the guard in which the root and its object stay as they are.
  Loop *around(Marker guard, Value *root) {
    Loop *outermost = nullptr;
    for (Loop *loop = loops.getLoopFor(guard.call->getParent());
         loop && loop->isLoopInvariant(root) && keepsObjects(loop); loop = loop->getParentLoop())
      if (BasicBlock *before = loop->getLoopPredecessor(); before && isa<BranchInst>(before->getTerminator()))
        outermost = loop;
    return outermost;
  }

private:
  bool keepsObjects(const Loop *loop) {
    auto [entry, isNew] = keeps.try_emplace(loop);
    if (isNew)
      entry->second =
          none_of(loop->blocks(), [](BasicBlock *block) { return any_of(*block, mayEndLifetimes); });
    return entry->second;
  }

  const LoopInfo &loops;
  DenseMap<const Loop *, bool> keeps;
};

// The room at a root, which starts as what one shadow byte says, since many loops are short.
class Room {
public:
  Room(Instruction *before, Value *root) : root(IRBuilder<>(before).CreateFreeze(root)), before(before) {
    Value *reach = emitReach(before, this->root);
    IRBuilder<> builder(before);
    Value *place =
        builder.CreateAnd(builder.CreatePtrToInt(this->root, reach->getType()), WEAVEC_GRANULE - 1);
    // Such a reach may be that of untracked memory, which counts for no more than in a filter.
    Value *isDeep = builder.CreateICmpEQ(reach, builder.getInt64(WEAVEC_DEEP_BYTES));
    first = builder.CreateSelect(isDeep, builder.getInt64(MaxFilteredBytes),
                                 builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, reach, place));
  }

  // Leaves the guard to run only for an address that is not within the room.
  void bypass(Marker guard, Value *from, SmallVectorImpl<AllocaInst *> &variables) {
    uint64_t size = *guard.constantSize();
    AllocaInst *&variable = limits[size];
    if (!variable) {
      variable = IRBuilder<>(&before->getFunction()->getEntryBlock().front()).CreateAlloca(first->getType());
      variables.push_back(variable);
      setLimit(before, variable, first, size);
    }
    IRBuilder<> builder(guard.call);
    Value *offset = distanceFrom(builder, from, guard.address());
    Value *limit = builder.CreateLoad(first->getType(), variable);
    MDNode *seldom = MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
    Instruction *outside =
        SplitBlockAndInsertIfThen(builder.CreateICmpUGE(offset, limit), guard.call, false, seldom);
    guard.call->moveBefore(outside->getIterator());
    // No exact answer helps with a negative index, or with memory that has no room at all.
    builder.SetInsertPoint(outside);
    Value *mayHelp = builder.CreateAnd(builder.CreateIsNotNeg(offset), builder.CreateIsNotNull(limit));
    Instruction *refining = SplitBlockAndInsertIfThen(mayHelp, outside, false);
    setLimit(refining, variable, lookUpExactly(refining), size);
  }

private:
  Value *lookUpExactly(Instruction *at) const {
    IRBuilder<> builder(at);
    CallInst *room = callRuntime(builder, "__weavec_room_at", builder.getInt64Ty(), {root});
    describeQuery(*room->getCalledFunction());
    // So that the loop's variables stay in their registers.
    room->getCalledFunction()->setCallingConv(CallingConv::PreserveAll);
    room->setCallingConv(CallingConv::PreserveAll);
    return room;
  }

  static void setLimit(Instruction *at, AllocaInst *variable, Value *room, uint64_t size) {
    IRBuilder<> builder(at);
    builder.CreateStore(
        size == 1 ? room
                  : builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, room, builder.getInt64(size - 1)),
        variable);
  }

  Value *root;
  Instruction *before;
  Value *first;
  // For each size of access, the lowest offset at which it may not fit.
  SmallDenseMap<uint64_t, AllocaInst *> limits;
};

} // namespace

bool compareWithRoomInLoops(Function &function, FunctionAnalysisManager &analyses) {
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  if (loops.empty() || function.hasOptNone() || function.hasOptSize())
    return false;
  LoopFinder finder(loops);
  KnownObjects objects(function);
  MapVector<std::pair<Instruction *, Value *>, SmallVector<Marker>> guardsOf;
  // The further fields of an element have the first one's address for their root.
  DenseMap<Value *, Value *> rootOfAddress;
  for (Marker guard : markersIn(function)) {
    if (guard.kind != Marker::Guard || guard.constantSize().value_or(0) == 0)
      continue;
    Value *root = guard.offsetFromRoot() ? rootOfAddress.lookup(guard.root()) : guard.root();
    Loop *loop = root && !looksBackward(guard) ? finder.around(guard, root) : nullptr;
    if (loop && !objects.find(guard)) {
      guardsOf[{loop->getLoopPredecessor()->getTerminator(), root}].push_back(guard);
      rootOfAddress[guard.address()] = root;
    }
  }
  if (guardsOf.empty())
    return false;

  auto &frequencies = analyses.getResult<BlockFrequencyAnalysis>(function);
  guardsOf.remove_if([&](const auto &entry) {
    BlockFrequency run;
    for (Marker guard : entry.second)
      run += frequencies.getBlockFreq(guard.call->getParent());
    return run.getFrequency() / FewestGuardsRun <
           frequencies.getBlockFreq(entry.first.first->getParent()).getFrequency();
  });
  if (guardsOf.empty())
    return false;

  SmallVector<AllocaInst *> variables;
  for (auto &[place, guards] : guardsOf) {
    auto [before, root] = place;
    Room room(before, root);
    for (Marker guard : guards)
      room.bypass(guard, root, variables);
  }
  analyses.invalidate(function, PreservedAnalyses::none());
  PromoteMemToReg(variables, analyses.getResult<DominatorTreeAnalysis>(function));
  return true;
}

} // namespace weavec
