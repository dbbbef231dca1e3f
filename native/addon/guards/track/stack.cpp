#include "track/stack.h"

#include "guards/lowered.h"
#include "objects.h"
#include "optimise/effects.h"
#include "track/frame_shadow.h"
#include "track/unwinding.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weavec {
namespace {

// Locals in one frame never share a slot, which is what catches a use after scope. Past this many bytes the
// back end may overlay them again, or deep recursion would overflow the stack.
constexpr uint64_t SharedFrameBudget = 512;
// The gap after an array holds one more element, up to this size.
constexpr uint64_t WidestGap = 256;

struct Local {
  AllocaInst *alloca;
  uint64_t size;
  uint64_t gapAfter;
  SmallVector<IntrinsicInst *, 1> starts, ends;
  // The calls of `setjmp` in its scope, to which a jump may come back after the scope has ended.
  SmallVector<Instruction *, 1> landings = {};
  uint64_t offset = 0;
};

struct Frame {
  SmallVector<Local, 1> locals;
  // It keeps its lifetime markers, and other objects may use its slot outside them.
  bool overlaid = false;
  AllocaInst *alloca = nullptr;
  uint64_t size = 0;
  // The exits at which it may still have marks.
  SmallVector<Instruction *, 1> exits = {};
};

// Whether the function returns before anything could look at the shadow again.
bool leadsToReturn(const Instruction *from) {
  for (unsigned steps = 0; steps < 64; steps++) {
    if (isa<ReturnInst>(from))
      return true;
    if (isa<CallBase>(from) && !isa<IntrinsicInst>(from))
      return false;
    if (!from->isTerminator())
      from = from->getNextNode();
    else if (const BasicBlock *next = from->getParent()->getSingleSuccessor())
      from = &next->front();
    else
      return false;
  }
  return false;
}

Instruction *afterAllocas(Function &function) {
  return &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

AllocaInst *createAlloca(Function &function, uint64_t size, Align alignment) {
  Type *bytes = ArrayType::get(Type::getInt8Ty(function.getContext()), size);
  return new AllocaInst(bytes, 0, nullptr, alignment, "frame", function.getEntryBlock().begin());
}

AllocaInst *copyToLocal(Argument &parameter) {
  Function &function = *parameter.getParent();
  uint64_t size = parameter.getPassPointeeByValueCopySize(function.getDataLayout());
  Align alignment = parameter.getParamAlign().valueOrOne();
  AllocaInst *copy = createAlloca(function, size, alignment);
  parameter.replaceAllUsesWith(copy);
  IRBuilder<>(afterAllocas(function)).CreateMemCpy(copy, alignment, &parameter, alignment, size);
  return copy;
}

void dropLifetimeMarkers(AllocaInst &alloca) {
  for (User *user : make_early_inc_range(alloca.users()))
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
      marker->eraseFromParent();
}

void replaceAlloca(AllocaInst &alloca, AllocaInst &padded, uint64_t offset, IRBuilderBase &builder) {
  DIBuilder debug(*alloca.getModule(), false);
  replaceDbgDeclare(&alloca, &padded, debug, DIExpression::ApplyOffset, offset);
  dropLifetimeMarkers(alloca);
  alloca.replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &padded, offset));
  alloca.eraseFromParent();
}

uint64_t elementSize(const AllocaInst &alloca) {
  auto *array = dyn_cast<ArrayType>(alloca.getAllocatedType());
  return array ? alloca.getDataLayout().getTypeAllocSize(array->getElementType()).getFixedValue() : 0;
}

Local describe(AllocaInst &alloca) {
  uint64_t size = alloca.getAllocationSize(alloca.getDataLayout())->getFixedValue();
  uint64_t element = std::min(alignTo(elementSize(alloca), WEAVEC_GRANULE), WidestGap);
  Local local{&alloca, size, std::max<uint64_t>(gap_after(size), element), {}, {}};
  for (User *user : alloca.users())
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
      (marker->getIntrinsicID() == Intrinsic::lifetime_start ? local.starts : local.ends).push_back(marker);
  if (local.starts.empty())
    local.ends.clear();
  return local;
}

SmallVector<Frame, 1> assignFrames(Function &function, MutableArrayRef<Local> locals,
                                   const StackLifetime &lifetimes) {
  // Ties go by position, so that the layout does not depend on the sorting algorithm.
  sort(locals, [](const Local &left, const Local &right) {
    return left.size != right.size ? left.size < right.size : left.alloca->comesBefore(right.alloca);
  });
  bool mayOverlay = !function.hasOptNone() && !mayBeReentered(function);
  Frame shared;
  SmallVector<const Local *> overBudget;
  uint64_t total = 0;
  for (Local &local : locals) {
    total += local.size + local.gapAfter;
    if (mayOverlay && total > SharedFrameBudget && !local.starts.empty())
      overBudget.push_back(&local);
    else
      shared.locals.push_back(local);
  }
  SmallVector<Frame, 1> frames;
  for (const Local *local : overBudget) {
    const StackLifetime::LiveRange &range = lifetimes.getLiveRange(local->alloca);
    auto couldShareSlot = [&](const Local *other) {
      return other != local && !range.overlaps(lifetimes.getLiveRange(other->alloca));
    };
    if (any_of(overBudget, couldShareSlot))
      frames.push_back({{*local}, true});
    else
      shared.locals.push_back(*local);
  }
  if (!shared.locals.empty())
    frames.push_back(std::move(shared));
  return frames;
}

void layOut(Function &function, Frame &frame) {
  Align alignment(WEAVEC_GRANULE);
  frame.size = gap_after(frame.locals.front().size);
  for (Local &local : frame.locals) {
    alignment = std::max(alignment, local.alloca->getAlign());
    local.offset = alignTo(frame.size, local.alloca->getAlign());
    frame.size = local.offset + alignTo(local.size, WEAVEC_GRANULE) + local.gapAfter;
  }
  frame.alloca = createAlloca(function, frame.size, alignment);
}

// The last point outside any cycle that every start of a scope comes after, so that paths which enter no such
// scope pay nothing.
Instruction *setUpPoint(Function &function, ArrayRef<Frame> frames) {
  // A second return from `setjmp` reaches exits by a path that the graph does not show.
  if (mayBeReentered(function))
    return afterAllocas(function);
  DominatorTree dominators(function);
  Instruction *common = nullptr;
  for (const Frame &frame : frames) {
    for (const Local &local : frame.locals) {
      if (local.starts.empty())
        return afterAllocas(function);
      for (Instruction *start : local.starts)
        common = common ? dominators.findNearestCommonDominator(common, start) : start;
    }
  }
  BlockSet cyclic = blocksInCycles(function);
  while (cyclic.contains(common->getParent()))
    common = dominators.getNode(common->getParent())->getIDom()->getBlock()->getTerminator();
  return common;
}

void findExits(MutableArrayRef<Frame> frames, Instruction *setUp) {
  df_iterator_default_set<BasicBlock *> reached;
  for (BasicBlock *block : depth_first_ext(setUp->getParent(), reached))
    (void)block;
  SmallVector<const AllocaInst *> overlaid;
  for (const Frame &frame : frames)
    if (frame.overlaid)
      overlaid.push_back(frame.locals.front().alloca);
  StackLifetime lifetimes(*setUp->getFunction(), overlaid, StackLifetime::LivenessType::May);
  lifetimes.run();
  for (Instruction *exit : exitsOf(*setUp->getFunction()))
    for (Frame &frame : frames)
      if (reached.contains(exit->getParent()) &&
          (!frame.overlaid || lifetimes.isAliveAfter(frame.locals.front().alloca, exit)))
        frame.exits.push_back(exit);
}

void markFrame(const Frame &frame, Instruction *setUp, Value *mask) {
  FrameShadow shadow(frame.alloca, mask);
  for (const Local &local : frame.locals) {
    auto markLive = [&](Instruction *at) {
      bool isFirst = &local == &frame.locals.front();
      uint64_t before = isFirst ? gap_after(local.size) : WEAVEC_GRANULE;
      shadow.markLive(at, local.offset, local.size, before, local.gapAfter);
    };
    if (local.starts.empty())
      markLive(setUp);
    for (Instruction *start : local.starts)
      markLive(start->getNextNode());
    if (!all_of(local.ends, leadsToReturn))
      for (Instruction *landing : local.landings)
        markLive(afterCall(*cast<CallBase>(landing)));
    for (Instruction *end : local.ends) {
      if (frame.overlaid)
        shadow.clear(end, frame.size);
      else if (!leadsToReturn(end))
        shadow.markDead(end, local.offset, local.size);
    }
  }
  for (Instruction *exit : frame.exits)
    shadow.clear(exit, frame.size);
}

void trackFixed(Function &function, ArrayRef<AllocaInst *> allocas) {
  SmallVector<const AllocaInst *> analysed(allocas);
  StackLifetime lifetimes(function, analysed, StackLifetime::LivenessType::May);
  lifetimes.run();
  SmallVector<Instruction *> landings;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && call->hasFnAttr(Attribute::ReturnsTwice) && lifetimes.isReachable(call))
      landings.push_back(call);
  SmallVector<Local> locals;
  for (AllocaInst *alloca : allocas) {
    auto isInScope = [&](const Instruction *landing) { return lifetimes.isAliveAfter(alloca, landing); };
    locals.push_back(describe(*alloca));
    copy_if(landings, std::back_inserter(locals.back().landings), isInScope);
  }
  SmallVector<Frame, 1> frames = assignFrames(function, locals, lifetimes);
  for (Frame &frame : frames)
    layOut(function, frame);

  Instruction *setUp = setUpPoint(function, frames);
  Value *mask = FrameShadow::createMask(setUp);
  findExits(frames, setUp);
  DominatorTree dominators(function);
  for (Frame &frame : frames) {
    // An end that a path reaches without passing the set-up has no mask, but only clearing can do without
    // one.
    for (Local &local : frame.locals)
      if (!frame.overlaid)
        erase_if(local.ends, [&](Instruction *end) { return !dominators.dominates(mask, end); });
    markFrame(frame, setUp, mask);
  }
  for (Frame &frame : frames) {
    for (Local &local : frame.locals) {
      if (frame.overlaid)
        for (IntrinsicInst *marker : concat<IntrinsicInst *>(local.starts, local.ends))
          marker->setArgOperand(0, frame.alloca);
      IRBuilder<> builder(frame.alloca->getNextNode());
      replaceAlloca(*local.alloca, *frame.alloca, local.offset, builder);
    }
  }
}

void forgetUpTo(Instruction *at, Value *end) {
  IRBuilder<> builder(at);
  callRuntime(builder, "__weavec_forget_dynamic", builder.getVoidTy(), {builder.CreateStackSave(), end});
}

// Where a scope of variable-length arrays ends, the runtime may leave them in place, dead, until the next
// such scope begins. Returns the stack pointer at the function's entry.
Value *endDynamicScopes(Function &function) {
  SmallVector<Instruction *> saves, restores, growths;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    Intrinsic::ID intrinsic = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (intrinsic == Intrinsic::stacksave)
      saves.push_back(call);
    else if (intrinsic == Intrinsic::stackrestore)
      restores.push_back(call);
    else if (auto *alloca = dyn_cast<AllocaInst>(&instruction); alloca && !alloca->isStaticAlloca())
      growths.push_back(alloca);
  }
  Instruction *entry = &function.getEntryBlock().front();
  while (isa<AllocaInst>(entry) && cast<AllocaInst>(entry)->isStaticAlloca())
    entry = entry->getNextNode();
  IRBuilder<> builder(entry);
  Value *top = builder.CreateStackSave();
  if (mayBeReentered(function) || restores.empty()) {
    for (Instruction *restore : restores)
      forgetUpTo(restore, restore->getOperand(0));
    return top;
  }
  // Where the stack pointer would be without the dead arrays.
  Type *pointer = builder.getPtrTy();
  AllocaInst *liveEnd = createAlloca(function, sizeof(uint64_t), Align(sizeof(uint64_t)));
  builder.CreateStore(top, liveEnd);
  for (Instruction *save : saves) {
    builder.SetInsertPoint(save);
    Value *end = builder.CreateLoad(pointer, liveEnd);
    forgetUpTo(save, end);
    builder.CreateStackRestore(end);
  }
  for (Instruction *growth : growths) {
    builder.SetInsertPoint(growth->getNextNode());
    builder.CreateStore(builder.CreateStackSave(), liveEnd);
  }
  for (Instruction *restore : restores) {
    builder.SetInsertPoint(restore);
    Value *end = restore->getOperand(0);
    builder.CreateStore(end, liveEnd);
    restore->setOperand(
        0, callRuntime(builder, "__weavec_end_dynamic", pointer, {builder.CreateStackSave(), end}));
  }
  return top;
}

void trackDynamic(Function &function, ArrayRef<AllocaInst *> allocas) {
  Value *top = endDynamicScopes(function);
  for (Instruction *exit : exitsOf(function))
    forgetUpTo(exit, top);

  IRBuilder<> builder(function.getContext());
  for (AllocaInst *alloca : allocas) {
    builder.SetInsertPoint(alloca);
    Align alignment = std::max(alloca->getAlign(), Align(WEAVEC_GRANULE));
    uint64_t before = alignTo(WEAVEC_DYNAMIC_GAP, alignment);
    Value *size = builder.CreateMul(
        builder.CreateZExtOrTrunc(alloca->getArraySize(), builder.getInt64Ty()),
        builder.getInt64(function.getDataLayout().getTypeAllocSize(alloca->getAllocatedType())));
    // If the link found the size constant, it would move the array out of the stretch that gets cleared.
    AllocaInst *padded = builder.CreateAlloca(
        builder.getInt8Ty(),
        hideValue(builder,
                  builder.CreateAdd(size, builder.getInt64(before + WEAVEC_GRANULE + WEAVEC_DYNAMIC_GAP))));
    padded->setAlignment(alignment);
    callRuntime(builder, "__weavec_track_dynamic", builder.getVoidTy(),
                {builder.CreateConstGEP1_64(builder.getInt8Ty(), padded, before), size});
    replaceAlloca(*alloca, *padded, before, builder);
  }
}

} // namespace

BlockSet blocksInCycles(Function &function) {
  BlockSet cyclic;
  for (auto component = scc_begin(&function); !component.isAtEnd(); ++component)
    if (component.hasCycle())
      cyclic.insert_range(*component);
  return cyclic;
}

SmallVector<Instruction *> exitsOf(Function &function) {
  SmallVector<Instruction *> exits;
  for (BasicBlock &block : function) {
    Instruction *last = block.getTerminator();
    if (!isa<ReturnInst, ResumeInst>(last))
      continue;
    CallInst *tail = block.getTerminatingMustTailCall();
    if (auto *call = dyn_cast_or_null<CallInst>(last->getPrevNode()); call && call->isTailCall())
      tail = call;
    exits.push_back(tail ? tail : last);
  }
  return exits;
}

void gatherAllocas(Function &function) {
  Instruction *first = afterAllocas(function);
  for (Instruction &instruction :
       make_early_inc_range(make_range(first->getIterator(), first->getParent()->end())))
    if (auto *alloca = dyn_cast<AllocaInst>(&instruction); alloca && alloca->isStaticAlloca())
      alloca->moveBefore(first->getIterator());
}

void keepArraysDynamic(Function &function) {
  auto endsInnerScope = [](const Instruction &instruction) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::stackrestore && !leadsToReturn(call);
  };
  if (none_of(instructions(function), endsInnerScope))
    return;
  // CodeGen puts all its other locals first.
  bool isAmongFirst = true;
  for (Instruction &instruction : instructions(function)) {
    auto *array = dyn_cast<AllocaInst>(&instruction);
    isAmongFirst &= array != nullptr;
    if (array && !isAmongFirst) {
      IRBuilder<> builder(array);
      array->setOperand(0, hideValue(builder, array->getArraySize()));
    }
  }
}

SmallVector<WeakVH> exposedLocals(Function &function, const SmallPtrSetImpl<const Value *> &bounded) {
  SmallVector<WeakVH> exposed;
  if (function.hasFnAttribute(Attribute::Naked) ||
      function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation))
    return exposed;
  for (Argument &parameter : function.args())
    if (parameter.hasByValAttr() && isExposed(&parameter, bounded))
      exposed.push_back(&parameter);
  for (Instruction &instruction : instructions(function))
    if (isa<AllocaInst>(instruction) && isExposed(&instruction, bounded))
      exposed.push_back(&instruction);
  return exposed;
}

bool trackLocals(Function &function, ArrayRef<WeakVH> locals) {
  SmallVector<AllocaInst *> fixed, dynamic;
  for (Value *local : locals) {
    if (!local)
      continue;
    auto *alloca = isa<Argument>(local) ? copyToLocal(*cast<Argument>(local)) : cast<AllocaInst>(local);
    (alloca->isStaticAlloca() ? fixed : dynamic).push_back(alloca);
  }
  if (!dynamic.empty())
    trackDynamic(function, dynamic);
  if (!fixed.empty()) {
    gatherAllocas(function);
    trackFixed(function, fixed);
  }
  return !fixed.empty() || !dynamic.empty();
}

} // namespace weavec
