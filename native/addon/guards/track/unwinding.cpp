#include "track/unwinding.h"

#include "../../record_section.h"
#include "guards/lowered.h"
#include "markers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weavec {
namespace {

Function *personality(Module &module) {
  IRBuilder<> builder(module.getContext());
  Type *number = builder.getInt32Ty(), *pointer = builder.getPtrTy();
  return runtimeFunction(module, "__weavec_personality", number,
                         {number, number, builder.getInt64Ty(), pointer, pointer});
}

// Runs the runtime's personality, and then the one that finds the function's cleanups.
Function *chainedPersonality(Module &module, Constant *original) {
  std::string name = ("__weavec_personality." + original->getName()).str();
  if (Function *existing = module.getFunction(name))
    return existing;
  Function *ours = personality(module);
  Function *chained =
      Function::Create(ours->getFunctionType(), GlobalValue::LinkOnceODRLinkage, name, module);
  chained->setVisibility(GlobalValue::HiddenVisibility);
  chained->setComdat(module.getOrInsertComdat(name));
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", chained));
  SmallVector<Value *> arguments(make_pointer_range(chained->args()));
  builder.CreateCall(ours, arguments);
  builder.CreateRet(builder.CreateCall(ours->getFunctionType(), original, arguments));
  return chained;
}

bool callsLibrary(const CallBase &call, ArrayRef<StringRef> names, unsigned pointers) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && is_contained(names, callee->getName()) &&
         call.arg_size() >= pointers && all_of(seq(pointers), [&](unsigned index) {
           return call.getArgOperand(index)->getType()->isPointerTy();
         });
}

// The runtime sees the jumps that come back to these.
bool isLibrarySetjmp(const CallBase &call) {
  return callsLibrary(call, {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"}, 1);
}

// Assembly of this unit that never comes back may go to any outer frame.
bool jumpsUnseen(const CallBase &call) {
  if (call.getIntrinsicID() == Intrinsic::eh_sjlj_longjmp)
    return true;
  if (!isa_and_nonnull<UnreachableInst>(call.getNextNode()) ||
      call.getFunction()->hasFnAttribute(Attribute::Naked))
    return false;
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return call.isInlineAsm();
  return callee->hasFnAttribute(Attribute::Naked) ||
         ownAssembly(*call.getModule()).contains((callee->getName() + ":").str());
}

// A coroutine's marks wait in its own stack while it is suspended.
void suspendAround(CallBase &call) {
  IRBuilder<> builder(&call.getFunction()->getEntryBlock().front());
  AllocaInst *suspension = builder.CreateAlloca(
      ArrayType::get(builder.getInt64Ty(), WEAVEC_SUSPENSION_SIZE / sizeof(uint64_t)), nullptr, "suspension");
  builder.SetInsertPoint(&call);
  Value *top = builder.CreateStackSave();
  Value *count = callRuntime(builder, "__weavec_count_marks_to_keep", builder.getInt64Ty(), {});
  callRuntime(builder, "__weavec_leave_context", builder.getVoidTy(),
              {call.getArgOperand(1), suspension, builder.CreateAlloca(builder.getInt8Ty(), count), count});
  builder.SetInsertPoint(afterCall(call));
  callRuntime(builder, "__weavec_resume_context", builder.getVoidTy(), {suspension});
  builder.CreateStackRestore(top);
}

// The child of `vfork` has used this stack, and a hand-written `longjmp` has skipped frames of unknown depth.
void forgetAfterSecondReturn(CallBase &call) {
  IRBuilder<> builder(afterCall(call));
  if (callsLibrary(call, {"getcontext"}, 1)) {
    callRuntime(builder, "__weavec_resume_context", builder.getVoidTy(),
                {Constant::getNullValue(builder.getPtrTy())});
    return;
  }
  Value *jumped = call.getType()->isIntOrPtrTy() ? builder.CreateIsNotNull(&call) : builder.getTrue();
  callRuntime(builder, "__weavec_forget_callees", builder.getVoidTy(),
              {builder.CreateZExt(jumped, builder.getInt32Ty())});
}

} // namespace

Instruction *afterCall(CallBase &call) {
  if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
    SplitCriticalEdge(invoke, 0);
    return &*invoke->getNormalDest()->getFirstInsertionPt();
  }
  if (auto *plain = dyn_cast<CallInst>(&call))
    plain->setTailCall(false);
  return call.getNextNode();
}

// The unwinder calls a function's personality whether or not it has landing pads, at no cost until then.
void forgetFramesWhenUnwound(Function &function) {
  Module &module = *function.getParent();
  function.setPersonalityFn(function.hasPersonalityFn()
                                ? chainedPersonality(module, function.getPersonalityFn())
                                : personality(module));
}

void forgetFramesAtJumps(Function &function) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction); call && !call->isMustTailCall())
      calls.push_back(call);
  for (CallBase *call : calls) {
    IRBuilder<> builder(call);
    if (callsLibrary(*call, {"swapcontext"}, 2)) {
      suspendAround(*call);
    } else if (callsLibrary(*call, {"setcontext"}, 1)) {
      Value *none = Constant::getNullValue(builder.getPtrTy());
      callRuntime(builder, "__weavec_leave_context", builder.getVoidTy(),
                  {call->getArgOperand(0), none, none, builder.getInt64(0)});
    } else if (jumpsUnseen(*call)) {
      callRuntime(builder, "__weavec_forget_callers", builder.getVoidTy(), {});
    } else if (call->hasFnAttr(Attribute::ReturnsTwice) && !isLibrarySetjmp(*call)) {
      forgetAfterSecondReturn(*call);
    }
  }
}

} // namespace weavec
