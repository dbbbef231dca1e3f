#include "lower/calls.h"

#include "optimise/effects.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weavec {
namespace {

// Calls run slower, so only a function with more guards or checks than this gets them.
constexpr unsigned MostInline = 2500;
constexpr unsigned MostCallsInBlock = 256;
// Marks a function whose guards or checks are calls.
constexpr StringLiteral HasCalls = "weavec-calls";

bool isCall(const Instruction &instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction);
}

// The back end takes time in the square of a block's calls. No value is live after one that returns none.
void splitAfterCalls(BasicBlock &block) {
  unsigned calls = 0;
  for (Instruction *at = block.getTerminator(); at; at = at->getPrevNode())
    if (isCall(*at) && at->getType()->isVoidTy() && !cast<CallInst>(at)->isMustTailCall() &&
        ++calls % MostCallsInBlock == 0)
      block.splitBasicBlock(at->getNextNode());
}

// Each value that is live across a call would get a stack slot of its own, and a function with thousands of
// guards would overflow a thread's stack. This keeps them in a few slots that they share.
class SpillSlots {
public:
  explicit SpillSlots(Function &function) : entry(function.getEntryBlock()) {}

  // Going backwards, a value takes its slot at its last use and gives it back where it is defined.
  void share(BasicBlock &block) {
    callsBefore.clear();
    unsigned calls = 0;
    for (Instruction &instruction : block) {
      if (isSpillable(instruction))
        callsBefore[&instruction] = calls + isCall(instruction);
      calls += isCall(instruction);
    }
    for (Instruction &instruction : make_early_inc_range(reverse(block))) {
      if (auto held = slotOf.find(&instruction); held != slotOf.end()) {
        new StoreInst(&instruction, held->second, std::next(instruction.getIterator()));
        unused[instruction.getType()].push_back(held->second);
        slotOf.erase(held);
      }
      calls -= isCall(instruction);
      for (Use &operand : instruction.operands())
        if (auto defined = callsBefore.find(operand); defined != callsBefore.end() && defined->second < calls)
          operand = new LoadInst(operand->getType(), slotFor(operand), "", instruction.getIterator());
    }
  }

private:
  // A value that outlives its block has a slot whatever we do.
  static bool isSpillable(const Instruction &value) {
    return value.getType()->isSingleValueType() && !isa<AllocaInst, PHINode>(value) &&
           all_of(value.users(), [&](const User *user) {
             return !isa<PHINode>(user) && cast<Instruction>(user)->getParent() == value.getParent();
           });
  }

  AllocaInst *slotFor(Value *value) {
    AllocaInst *&slot = slotOf[value];
    if (!slot) {
      auto &slots = unused[value->getType()];
      slot =
          slots.empty() ? new AllocaInst(value->getType(), 0, "spill", entry.begin()) : slots.pop_back_val();
    }
    return slot;
  }

  BasicBlock &entry;
  DenseMap<const Value *, unsigned> callsBefore;
  DenseMap<const Value *, AllocaInst *> slotOf;
  DenseMap<Type *, SmallVector<AllocaInst *>> unused;
};

} // namespace

void keepChecksAsCalls(Function &function) {
  SmallVector<CallBase *> checks;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    StringRef name = call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
    // The optimiser removes most tests for null, once they are inline.
    if (name.starts_with("__weavec_chk_") && name != "__weavec_chk_nonnull")
      checks.push_back(call);
  }
  if (checks.size() <= MostInline)
    return;
  function.addFnAttr(HasCalls);
  for (CallBase *check : checks)
    check->setIsNoInline();
}

bool keepGuardsAsCalls(Function &function, size_t guardCount) {
  bool keeps = function.hasOptNone() && guardCount > MostInline;
  if (keeps)
    function.addFnAttr(HasCalls);
  return keeps;
}

void callInstead(Marker marker, std::optional<KnownObject> object) {
  if (object) {
    IRBuilder<> builder(marker.call);
    callRuntime(builder, "__weavec_test_inside", builder.getVoidTy(),
                {marker.address(), marker.size(), marker.file(), marker.siteOperand(), object->start,
                 builder.getInt64(object->size), builder.getInt32(object->holdsRoot)});
    return marker.erase();
  }
  if (marker.kind == Marker::Bias) {
    IRBuilder<> builder(marker.call);
    callRuntime(builder, "__weavec_record_bias", builder.getVoidTy(), {marker.address(), marker.root()});
    return marker.erase();
  }
  StringRef name = marker.kind == Marker::Release ? "__weavec_check_release"
                   : marker.kind == Marker::Root  ? "__weavec_test_root"
                                                  : "__weavec_test_access";
  FunctionType *type = marker.call->getFunctionType();
  marker.call->setCalledFunction(
      runtimeFunction(*marker.call->getModule(), name, type->getReturnType(), type->params()));
}

void fitAroundCalls(Function &function) {
  if (!function.hasOptNone() || !function.hasFnAttribute(HasCalls))
    return;
  SpillSlots slots(function);
  // A value must still be in its slot when `setjmp` returns again.
  bool shares = !mayBeReentered(function);
  for (BasicBlock &block : make_early_inc_range(function)) {
    if (shares)
      slots.share(block);
    splitAfterCalls(block);
  }
}

} // namespace weavec
