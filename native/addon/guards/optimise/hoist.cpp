#include "optimise/hoist.h"

#include "guards.h"
#include "markers.h"
#include "optimise/certainty.h"
#include "optimise/effects.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace weavec {
namespace {

// More iterations than any object has bytes. Capping a count here keeps its product with a stride exact.
constexpr uint64_t EndlessCount = 1ull << 48;

// This bounds the alias queries for each load.
constexpr size_t MostWrites = 64;

BasicBlock *failureOf(const Instruction &instruction) {
  auto *branch = dyn_cast<BranchInst>(&instruction);
  if (branch && branch->isConditional())
    for (unsigned index : {0, 1})
      if (isFailureBlock(*branch->getSuccessor(index)))
        return branch->getSuccessor(index);
  return nullptr;
}

// A check that was proved may rest on any test before it.
bool isMovableCheck(const Instruction &instruction) {
  BasicBlock *failure = failureOf(instruction);
  auto *stop = cast<CallInst>(failure->getTerminator()->getPrevNode());
  auto *site = isa<IntrinsicInst>(stop) ? nullptr : dyn_cast<ConstantInt>(stop->getArgOperand(1));
  return isa<IntrinsicInst>(stop) || (site && !(site->getZExtValue() & WEAVEC_SITE_PROVEN));
}

bool changesLifetimes(const Instruction &instruction) {
  return instruction.isLifetimeStartOrEnd() || mayEndLifetimes(instruction);
}

class LoopHoister {
public:
  LoopHoister(Loop &loop, Function &function, FunctionAnalysisManager &analyses)
      : loop(loop), loops(analyses.getResult<LoopAnalysis>(function)),
        dominators(analyses.getResult<DominatorTreeAnalysis>(function)),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)),
        aliases(analyses.getResult<AAManager>(function)), expander(evolution, "sweep") {
    for (BasicBlock *block : loop.blocks()) {
      for (Instruction &instruction : *block) {
        keepsObjects = keepsObjects && !changesLifetimes(instruction);
        quiet = quiet && canGuardAhead(instruction);
        hasLocals |= instruction.isLifetimeStartOrEnd();
        biasesInLoop += Marker::of(&instruction).kind == Marker::Bias;
        if (instruction.mayWriteToMemory() && !Marker::of(&instruction))
          writes.push_back(&instruction);
      }
    }
  }

  bool run(Certainty &certainty) {
    SmallVector<Instruction *> certain;
    for (BasicBlock *block = loop.getHeader(); block && loop.contains(block) && collect(*block, certain);)
      block = certainty.successorOf(block);

    SmallVector<Marker> varying;
    for (Instruction *instruction : certain) {
      if (auto *load = dyn_cast<LoadInst>(instruction))
        hoistLoad(*load);
      else if (auto *check = dyn_cast<BranchInst>(instruction))
        hoistCheck(*check);
      else if (Marker marker = Marker::of(instruction); !hoistMarker(marker) && !isPinned(marker))
        varying.push_back(marker);
    }
    if (quiet && loop.isInnermost() && leavesOnlyAtLatch(loop))
      findLastIteration();
    for (Marker marker : varying) {
      const SCEVAddRecExpr *walk = walkOf(marker.address());
      if (walk && marker.kind == Marker::Guard && !awaitsBias(marker))
        hoistWalk(marker, walk);
    }
    return changed;
  }

private:
  Instruction *beforeLoop() const { return loop.getLoopPreheader()->getTerminator(); }

  // Returns whether control is certain to reach the end of the block.
  bool collect(BasicBlock &block, SmallVectorImpl<Instruction *> &certain) const {
    // What an inner loop repeats has had its turn there.
    if (loops.getLoopFor(&block) != &loop)
      return false;
    for (Instruction &instruction : block) {
      if (!canGuardAhead(instruction))
        return false;
      if (isa<LoadInst>(instruction) || (Marker::of(&instruction) && !hasLocals) || failureOf(instruction))
        certain.push_back(&instruction);
    }
    return true;
  }

  void findLastIteration() {
    const SCEV *count = evolution.getExitCount(&loop, loop.getLoopLatch());
    if (isa<SCEVCouldNotCompute>(count) || evolution.getTypeSizeInBits(count->getType()) > 64 ||
        !expander.isSafeToExpandAt(count, beforeLoop()))
      return;
    Type *word = Type::getInt64Ty(evolution.getContext());
    lastIteration = evolution.getNoopOrZeroExtend(count, word);
    if (evolution.getUnsignedRangeMax(count).ugt(EndlessCount))
      lastIteration = evolution.getUMinExpr(lastIteration, evolution.getConstant(word, EndlessCount));
  }

  bool makeInvariant(Value *value) {
    return loop.makeLoopInvariant(value, changed, nullptr, nullptr, &evolution);
  }

  Value *expand(const SCEV *value) { return expander.expandCodeFor(value, nullptr, beforeLoop()); }

  const SCEVAddRecExpr *walkOf(Value *address) {
    auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(address));
    bool usable = walk && walk->getLoop() == &loop && walk->isAffine() &&
                  expander.isSafeToExpandAt(walk->getStart(), beforeLoop()) &&
                  expander.isSafeToExpandAt(walk->getStepRecurrence(evolution), beforeLoop());
    return usable ? walk : nullptr;
  }

  std::optional<int64_t> strideUpTo(const SCEVAddRecExpr *walk, uint64_t limit) {
    auto *step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
    return step && step->getAPInt().abs().ule(limit) ? std::optional(step->getAPInt().getSExtValue())
                                                     : std::nullopt;
  }

  static bool isPinned(Marker marker) {
    return marker.continues() || marker.proven() || marker.kind == Marker::Release;
  }

  // The test of a root may pass only once the runtime has been told that the root is biased.
  bool awaitsBias(Marker marker) const {
    return biasesInLoop > 0 && marker.kind != Marker::Bias && !marker.isNearRoot();
  }

  bool canMove(Marker marker) const {
    // A root's test passes where there is no object, and a call may put one there.
    bool holds = marker.kind == Marker::Root ? quiet : !marker.testsBytes() || keepsObjects;
    return !isPinned(marker) && !awaitsBias(marker) && holds;
  }

  bool hoistMarker(Marker marker) {
    if (marker.kind == Marker::Witness)
      return false;
    if (!all_of(marker.call->args(), [&](Value *operand) { return makeInvariant(operand); }))
      return false;
    if (!canMove(marker)) {
      testStayed = true;
      return false;
    }
    marker.call->moveBefore(beforeLoop()->getIterator());
    biasesInLoop -= marker.kind == Marker::Bias;
    return changed = true;
  }

  // LLVM moves no load past a test, and the tests that follow often depend on it.
  void hoistLoad(LoadInst &load) {
    auto overwrites = [&](Instruction *write) {
      return isModSet(aliases.getModRefInfo(write, MemoryLocation::get(&load)));
    };
    if (testStayed || !keepsObjects || writes.size() > MostWrites ||
        !makeInvariant(load.getPointerOperand()) || any_of(writes, overwrites))
      return;
    load.dropUBImplyingAttrsAndMetadata({LLVMContext::MD_tbaa});
    load.moveBefore(beforeLoop()->getIterator());
    load.updateLocationAfterHoist();
    evolution.forgetLoop(&loop);
    evolution.forgetValue(&load);
    evolution.forgetBlockAndLoopDispositions(&load);
    changed = true;
  }

  void hoistWalk(Marker guard, const SCEVAddRecExpr *walk) {
    std::optional<uint64_t> size = guard.constantSize();
    std::optional<int64_t> stride = strideUpTo(walk, MaxFilteredBytes);
    if (!size || *size == 0 || guard.vouchesForNothing() || !stride)
      return;
    // A walk down is held to its root, which only short steps allow where accesses may cross objects.
    bool mayCross = guard.call->getModule()->getNamedMetadata(NoObjectBounds);
    bool sweeps = keepsObjects && lastIteration && *size <= MaxFilteredBytes &&
                  (*stride >= -WEAVEC_GRANULE || !mayCross);
    // From the first access on, the guards of short steps notice a gap.
    if (!sweeps && (!cannotJumpGap(*stride) || guard.offsetFromRoot()))
      return;
    Value *root = firstValueOf(guard.root());
    if (!root)
      return;
    IRBuilder<> builder(beforeLoop());
    builder.SetCurrentDebugLocation(guard.call->getDebugLoc());
    auto create = [&](Marker::Kind kind, Value *address, auto... rest) {
      createMarker(builder, kind, {address, guard.size(), guard.file(), guard.siteOperand(), rest...});
    };
    if (sweeps) {
      const SCEV *distance = evolution.getMulExpr(
          lastIteration, evolution.getConstant(lastIteration->getType(), std::abs(*stride)));
      Value *lowest =
          expand(*stride < 0 ? evolution.getMinusSCEV(walk->getStart(), distance) : walk->getStart());
      create(Marker::Sweep, lowest, lowest, expand(distance),
             static_cast<Value *>(builder.getInt64(*stride)));
      // A range is read from its lowest byte, which says nothing if the loop runs down into untracked memory.
      if (*stride < 0)
        create(Marker::Root, lowest, root);
    }
    if (!guard.isNearRoot())
      create(Marker::Root, expand(walk->getStart()), root);
    if (sweeps)
      guard.call->eraseFromParent();
    else
      guard.call->setArgOperand(4, guard.address());
    changed = true;
  }

  // What a value is in the first iteration, as code before the loop.
  Value *firstValueOf(Value *value) {
    if (makeInvariant(value))
      return value;
    const SCEVAddRecExpr *walk = walkOf(value);
    return walk ? expand(walk->getStart()) : nullptr;
  }

  // LLVM leaves a check in the loop once a guard or a store comes before it.
  void hoistCheck(BranchInst &check) {
    BasicBlock *failure = failureOf(check);
    BasicBlock *success = check.getSuccessor(check.getSuccessor(0) == failure);
    auto usesLoop = [&](Instruction &instruction) {
      return isa<PHINode>(instruction) ||
             !all_of(instruction.operands(), [&](Value *operand) { return makeInvariant(operand); });
    };
    if (!makeInvariant(check.getCondition()))
      return;
    if (!isMovableCheck(check) || !failure->getSinglePredecessor() || !loop.contains(success) ||
        any_of(*failure, usesLoop)) {
      testStayed = true;
      return;
    }
    evolution.forgetTopmostLoop(&loop);
    BasicBlock *before = loop.getLoopPreheader();
    BasicBlock *preheader = SplitBlock(before, before->getTerminator(), &dominators, &loops);
    auto *moved = cast<BranchInst>(check.clone());
    moved->replaceSuccessorWith(success, preheader);
    moved->setMetadata(LLVMContext::MD_loop, nullptr);
    ReplaceInstWithInst(before->getTerminator(), moved);
    IRBuilder<>(&check).CreateBr(success)->copyMetadata(check, {LLVMContext::MD_loop});
    check.eraseFromParent();
    dominators.changeImmediateDominator(failure, before);
    evolution.forgetBlockAndLoopDispositions();
    changed = true;
  }

  Loop &loop;
  LoopInfo &loops;
  DominatorTree &dominators;
  ScalarEvolution &evolution;
  AAResults &aliases;
  SCEVExpander expander;
  SmallVector<Instruction *> writes;
  bool keepsObjects = true;
  bool quiet = true;
  unsigned biasesInLoop = 0;
  // A marker may ask about one of the loop's own locals, which have no shadow before it.
  bool hasLocals = false;
  // A test that does not vary is still in the loop, and may be what protects a later load.
  bool testStayed = false;
  // The number of the last iteration, from 0, if every iteration is certain to run.
  const SCEV *lastIteration = nullptr;
  bool changed = false;
};

} // namespace

bool hasTests(const Loop &loop) {
  return any_of(loop.blocks(), [](const BasicBlock *block) {
    return failureOf(*block->getTerminator()) ||
           any_of(*block, [](const Instruction &instruction) { return bool(Marker::of(&instruction)); });
  });
}

bool leavesOnlyAtLatch(const Loop &loop) {
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  return loop.isRotatedForm() && all_of(exits, [&](Loop::Edge exit) {
           return (exit.first == loop.getLoopLatch()) != isFailureBlock(*exit.second);
         });
}

bool hoistFromLoops(Function &function, FunctionAnalysisManager &analyses) {
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  if (none_of(loops, [](Loop *loop) { return hasTests(*loop); }))
    return false;
  Certainty certainty(function);
  bool changed = false;
  SmallVector<Loop *, 4> outerFirst = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst))
    if (loop->getLoopPreheader() && loop->getLoopLatch() && hasTests(*loop))
      changed |= LoopHoister(*loop, function, analyses).run(certainty);
  return changed;
}

} // namespace weavec
