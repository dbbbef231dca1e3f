#include "track/moved.h"

#include "annotations.h"
#include "guards.h"
#include "markers.h"
#include "optimise/effects.h"
#include "track/loans.h"
#include "track/scopes.h"
#include "track/stack.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weavec {
namespace {

// The runtime shrinks a kept block to nothing between rounds, which a larger one's record cannot express.
constexpr uint64_t LargestKeptHome = 1024;

// To the program, neither call touches anything but the local.
void describe(CallInst &call) {
  Function &callee = *call.getCalledFunction();
  callee.setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
  callee.setWillReturn();
  callee.addFnAttr(Attribute::NoCallback);
  // The runtime tells locals apart by the place of the call.
  callee.addFnAttr(Attribute::NoMerge);
  declareKeepsObjects(callee);
  hideFromInliner(callee);
}

// `kept` is the home from an earlier round of a loop, or null.
CallInst *enterScope(Instruction *at, AllocaInst &slot, Value *kept, bool always) {
  IRBuilder<> builder(at);
  uint64_t size = slot.getAllocationSize(slot.getDataLayout())->getFixedValue();
  CallInst *home = callRuntime(builder, "__weavec_enter_local", builder.getPtrTy(),
                               {&slot, builder.getInt64(size), builder.getInt64(slot.getAlign().value()),
                                builder.getInt32(always), kept});
  describe(*home);
  home->addRetAttr(Attribute::NonNull);
  home->addRetAttr(Attribute::getWithAlignment(slot.getContext(), slot.getAlign()));
  return home;
}

// The slot if all the loans are only borrowed, which has the runtime leave the local there.
Value *slotIfBorrowed(Instruction *at, AllocaInst &slot, Value *otherwise, StringRef loans) {
  IRBuilder<> builder(at);
  CallInst *borrowed = callRuntime(builder, "__weavec_is_borrowed", builder.getInt1Ty(),
                                   {defineLoan(*slot.getModule(), "", loans)});
  describe(*borrowed);
  borrowed->getCalledFunction()->addRetAttr(Attribute::ZExt);
  return builder.CreateSelect(borrowed, &slot, otherwise);
}

void leaveScope(Instruction *at, AllocaInst &slot, Value *home, bool keepsHome) {
  IRBuilder<> builder(at);
  describe(
      *callRuntime(builder, LeaveLocal, builder.getVoidTy(), {&slot, home, builder.getInt32(keepsHome)}));
}

Instruction *placeOf(const Use &use) {
  auto *phi = dyn_cast<PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

// The last place that every use comes after, so that a call which never gets there moves nothing.
Instruction *beforeAll(ArrayRef<Use *> uses, const DominatorTree &dominators) {
  Instruction *common = nullptr;
  for (Use *use : uses)
    if (Instruction *at = placeOf(*use); dominators.isReachableFromEntry(at->getParent()))
      common = common ? dominators.findNearestCommonDominator(common, at) : at;
  return common ? common : dominators.getRoot()->getTerminator();
}

// The same for a scope that is entered at most once, and outside any loop within it. Null if that is in the
// block of its start, or if the graph does not show that the start comes first.
Instruction *lateStart(Instruction &start, ArrayRef<Use *> uses, const DominatorTree &dominators,
                       const BlockSet &cyclic) {
  Instruction *late = beforeAll(uses, dominators);
  if (cyclic.contains(start.getParent()) || !dominators.dominates(start.getParent(), late->getParent()))
    return nullptr;
  while (cyclic.contains(late->getParent()))
    late = dominators.getNode(late->getParent())->getIDom()->getBlock()->getTerminator();
  return late->getParent() == start.getParent() ? nullptr : late;
}

// The uses that no other comes before.
SmallVector<Instruction *> earliest(ArrayRef<Use *> uses, const DominatorTree &dominators) {
  DenseMap<const BasicBlock *, Instruction *> firstIn;
  for (Use *use : uses) {
    Instruction *at = placeOf(*use), *&first = firstIn[at->getParent()];
    if (!first || at->comesBefore(first))
      first = at;
  }
  SmallVector<Instruction *> found;
  for (auto node = df_begin(dominators.getRootNode()); node != df_end(dominators.getRootNode());)
    if (Instruction *first = firstIn.lookup(node->getBlock())) {
      found.push_back(first);
      node.skipChildren();
    } else {
      ++node;
    }
  return found;
}

// With optimisation a variable is described by each assignment to its slot, instead of by a declaration.
void redirectDebugger(AllocaInst &slot, AllocaInst &cell) {
  DIBuilder debug(*slot.getModule(), false);
  replaceDbgDeclare(&slot, &cell, debug, DIExpression::DerefBefore, 0);
  SmallVector<DbgVariableRecord *> markers = at::getDVRAssignmentMarkers(&slot);
  if (markers.empty())
    return;
  DILocalVariable *variable = markers.front()->getVariable();
  DebugLoc location = markers.front()->getDebugLoc();
  for (Instruction &instruction : instructions(slot.getFunction()))
    for (DbgVariableRecord &record : make_early_inc_range(filterDbgVars(instruction.getDbgRecordRange())))
      if (record.getVariable() == variable)
        record.eraseFromParent();
  debug.insertDeclare(&cell, variable, debug.createExpression({dwarf::DW_OP_deref}), location,
                      cell.getParent()->getFirstNonPHIOrDbgOrAlloca());
}

// Clang gives a local one start, which comes before every use, or else no markers at all.
void move(AllocaInst &slot, StringRef loans, bool always) {
  Function &function = *slot.getFunction();
  Instruction *start = nullptr;
  SmallVector<Instruction *> ends;
  SmallVector<Use *> uses;
  bool hasScope = false;
  for (Use &use : slot.uses()) {
    auto *marker = dyn_cast<LifetimeIntrinsic>(use.getUser());
    if (!marker) {
      uses.push_back(&use);
    } else if (marker->getIntrinsicID() == Intrinsic::lifetime_end) {
      ends.push_back(marker);
    } else {
      start = marker->getNextNode();
      hasScope = true;
    }
  }
  // Clang routes jumps through shared cleanup blocks, so that the start need not dominate in the graph.
  auto *cell = new AllocaInst(slot.getType(), 0, "home", slot.getIterator());
  auto homeAt = [&](Instruction *at) { return new LoadInst(slot.getType(), cell, "", at->getIterator()); };
  DominatorTree dominators(function);
  BlockSet cyclic = blocksInCycles(function);
  // A new block for each round would have an interpreter's loop spend its time in sweeps.
  bool keepsHome = !always && hasScope && slot.getAlign() <= LargestKeptHome &&
                   cyclic.contains(start->getParent()) &&
                   slot.getAllocationSize(slot.getDataLayout())->getFixedValue() <= LargestKeptHome;
  Value *none = Constant::getNullValue(slot.getType());
  // Clang ends no scope before a `musttail` call.
  bool skipsEnds = any_of(function, [](BasicBlock &block) { return block.getTerminatingMustTailCall(); });
  bool endsAtExits = keepsHome || !hasScope || skipsEnds;
  // A new block is zero already, so where the move comes later the first zeroing stays with the slot.
  BasicBlock *first = hasScope ? start->getParent() : &function.getEntryBlock();
  auto laterUses = to_vector(make_filter_range(uses, [&](Use *use) {
    auto *user = cast<Instruction>(use->getUser());
    return user->getParent() != first || !isAutomaticZeroing(*user);
  }));
  // Without optimisation, a debugger expects to see the variable from its declaration on.
  Instruction *late = !hasScope               ? beforeAll(laterUses, dominators)
                      : function.hasOptNone() ? nullptr
                                              : lateStart(*start, laterUses, dominators, cyclic);
  if (late) {
    start = late;
    uses.assign(laterUses);
  }
  if (endsAtExits || late)
    new StoreInst(none, cell, function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto enterAt = [&](Instruction *at, Value *kept) {
    CallInst *entered =
        enterScope(at, slot, loans.empty() ? kept : slotIfBorrowed(at, slot, kept, loans), always);
    new StoreInst(entered, cell, at->getIterator());
    return entered;
  };
  if (hasScope) {
    enterAt(start, keepsHome ? homeAt(start) : none)->addRetAttr(Attribute::NoAlias);
  } else if (!cyclic.contains(start->getParent())) {
    enterAt(start, none);
  } else {
    // What comes before every use may be an interpreter's dispatch, so the first use to run moves the local.
    for (Instruction *at : earliest(uses, dominators))
      enterAt(SplitBlockAndInsertIfThen(IRBuilder<>(at).CreateIsNull(homeAt(at)), at, false), none);
  }
  DenseMap<Instruction *, Value *> loaded;
  for (Use *use : uses) {
    Instruction *at = placeOf(*use);
    Value *&home = loaded[at];
    use->set(home = home ? home : homeAt(at));
  }
  for (Instruction *end : ends) {
    Value *home = homeAt(end);
    leaveScope(late ? SplitBlockAndInsertIfThen(IRBuilder<>(end).CreateIsNotNull(home), end, false) : end,
               slot, home, keepsHome);
    if (skipsEnds && !keepsHome)
      new StoreInst(none, cell, end->getIterator());
  }
  if (endsAtExits)
    for (Instruction *exit : exitsOf(function))
      leaveScope(exit, slot, homeAt(exit), false);
  redirectDebugger(slot, *cell);
}

} // namespace

void moveAnnotatedLocals(Module &module) {
  bool always = module.getNamedMetadata(MovesAlways);
  for (auto [slot, loans] : takeAnnotations(module, MovedLocal))
    move(*slot, loans, always);
  // Naming the function links it, along with the entry in `.init_array` beside it.
  if (module.getNamedMetadata(HoldsStack))
    appendToCompilerUsed(
        module, runtimeFunction(module, "__weavec_hold_stack", Type::getVoidTy(module.getContext()), {}));
}

} // namespace weavec
