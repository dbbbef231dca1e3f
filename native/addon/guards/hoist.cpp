#include "hoist.h"

#include "certainty.h"
#include "effects.h"
#include "markers.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace weavec {
namespace {

// More iterations than any object has bytes. Capping a count here keeps its product with a stride exact.
constexpr uint64_t EndlessCount = 1ull << 48;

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
  if (!failure)
    return false;
  auto *stop = cast<CallInst>(failure->getTerminator()->getPrevNode());
  auto *site = isa<IntrinsicInst>(stop) ? nullptr : dyn_cast<ConstantInt>(stop->getArgOperand(1));
  return isa<IntrinsicInst>(stop) || (site && !(site->getZExtValue() & WEAVEC_SITE_PROVEN));
}

bool changesLifetimes(const Instruction &instruction) {
  return instruction.isLifetimeStartOrEnd() || mayEndLifetimes(instruction);
}

class LoopHoister {
public:
  LoopHoister(Loop &loop, LoopInfo &loops, DominatorTree &dominators, ScalarEvolution &evolution)
      : loop(loop), loops(loops), dominators(dominators), evolution(evolution), expander(evolution, "sweep") {
    bool quiet = loop.isInnermost();
    for (BasicBlock *block : loop.blocks()) {
      keepsObjects = keepsObjects && none_of(*block, changesLifetimes);
      quiet = quiet && all_of(*block, canGuardAhead);
    }
    if (quiet && leavesOnlyAtLatch(loop))
      findLastIteration();
  }

  bool run(Certainty &certainty) {
    SmallVector<Instruction *> tests;
    for (BasicBlock *block = loop.getHeader(); block && loop.contains(block) && collectTests(*block, tests);)
      block = certainty.successorOf(block);
    for (Instruction *test : tests) {
      if (Marker marker = Marker::of(test))
        hoistMarker(marker);
      else
        hoistCheck(*cast<BranchInst>(test));
    }
    return changed;
  }

private:
  Instruction *beforeLoop() const { return loop.getLoopPreheader()->getTerminator(); }

  // Returns whether control is certain to reach the end of the block.
  bool collectTests(BasicBlock &block, SmallVectorImpl<Instruction *> &tests) const {
    for (Instruction &instruction : block) {
      if (!canGuardAhead(instruction))
        return false;
      Marker marker = Marker::of(&instruction);
      // What an inner loop repeats has had its turn there.
      if (loops.getLoopFor(&block) == &loop &&
          (marker ? !marker.continues() && !marker.proven() : isMovableCheck(instruction)))
        tests.push_back(&instruction);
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

  void hoistMarker(Marker marker) {
    if (marker.kind == Marker::Release || (marker.testsBytes() && !keepsObjects))
      return;
    if (all_of(marker.call->args(), [&](Value *operand) { return makeInvariant(operand); })) {
      marker.call->moveBefore(beforeLoop()->getIterator());
      changed = true;
    } else if (const SCEVAddRecExpr *walk = walkOf(marker.address())) {
      if (marker.kind == Marker::Far ? hoistFar(marker, walk) : sweep(marker, walk)) {
        marker.call->eraseFromParent();
        changed = true;
      }
    }
  }

  bool sweep(Marker guard, const SCEVAddRecExpr *walk) {
    std::optional<uint64_t> size = guard.constantSize();
    std::optional<int64_t> stride = strideUpTo(walk, MaxFilteredBytes);
    if (!lastIteration || guard.kind != Marker::Guard || !size || *size == 0 || *size > MaxFilteredBytes ||
        !stride)
      return false;
    const SCEV *distance = evolution.getMulExpr(
        lastIteration, evolution.getConstant(lastIteration->getType(), std::abs(*stride)));
    Value *lowest =
        expand(*stride < 0 ? evolution.getMinusSCEV(walk->getStart(), distance) : walk->getStart());
    IRBuilder<> builder(beforeLoop());
    createSweep(builder, guard, lowest, expand(distance), *stride);
    return true;
  }

  bool hoistFar(Marker far, const SCEVAddRecExpr *walk) {
    // Steps this short cannot jump a gap, so from the first access on the guards notice.
    bool creeps = strideUpTo(walk, WEAVEC_GRANULE).has_value();
    if ((!creeps && !lastIteration) || !makeInvariant(far.base()))
      return false;
    auto testAt = [&](const SCEV *address) {
      auto *copy = cast<CallInst>(far.call->clone());
      copy->setArgOperand(1, expand(address));
      copy->insertBefore(beforeLoop()->getIterator());
    };
    testAt(walk->getStart());
    if (!creeps)
      testAt(walk->evaluateAtIteration(lastIteration, evolution));
    return true;
  }

  // LLVM leaves a check in the loop once a guard or a store comes before it.
  void hoistCheck(BranchInst &check) {
    BasicBlock *failure = failureOf(check);
    BasicBlock *success = check.getSuccessor(check.getSuccessor(0) == failure);
    auto usesLoop = [&](Instruction &instruction) {
      return isa<PHINode>(instruction) ||
             !all_of(instruction.operands(), [&](Value *operand) { return makeInvariant(operand); });
    };
    if (!failure->getSinglePredecessor() || !loop.contains(success) || isa<Constant>(check.getCondition()) ||
        !makeInvariant(check.getCondition()) || any_of(*failure, usesLoop))
      return;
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
  SCEVExpander expander;
  bool keepsObjects = true;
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
  auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  Certainty certainty(function);
  bool changed = false;
  SmallVector<Loop *, 4> outerFirst = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outerFirst))
    if (loop->getLoopPreheader() && loop->getLoopLatch() && hasTests(*loop))
      changed |= LoopHoister(*loop, loops, dominators, evolution).run(certainty);
  return changed;
}

} // namespace weavec
