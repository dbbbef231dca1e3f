#include "track/globals.h"

#include "guards.h"
#include "guards/lowered.h"
#include "objects.h"
#include "track/loans.h"
#include "track/stack.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weavec {
namespace {

// A gap before the object must keep its alignment, so it would be as large as that.
constexpr uint64_t WidestGapInFile = 64 << 10;
// No more of it than this is marked.
constexpr uint64_t WidestMarkedGap = 1024;
// From this size on, the larger code models put an object beyond the reach of a 32-bit distance.
constexpr uint64_t LargeData = 1 << 16;

uint64_t sizeOf(const GlobalVariable &global) {
  return global.getDataLayout().getTypeAllocSize(global.getValueType());
}

// A gap costs a global no time, so a table gets one that an element too many, or a few, cannot jump.
uint64_t gapAfterGlobal(uint64_t size) {
  if (size <= WEAVEC_GRANULE)
    return gap_after(size);
  return std::clamp<uint64_t>(alignTo(size / 2, WEAVEC_GRANULE), 64, WidestMarkedGap);
}

bool isNearCode(const GlobalVariable &global) {
  const Module &module = *global.getParent();
  if (global.getCodeModel() == CodeModel::Large || module.getCodeModel() == CodeModel::Large)
    return false;
  if (module.getCodeModel() == CodeModel::Medium)
    return sizeOf(global) < module.getLargeDataThreshold().value_or(LargeData);
  return isInt<31>(sizeOf(global));
}

// The loader has little room for a library's initial-exec variables, and an emulated one can have no alias.
bool canPadPerThread(const GlobalVariable &global) {
  const Module &module = *global.getParent();
  bool inLibrary = module.getPICLevel() != PICLevel::NotPIC && module.getPIELevel() == PIELevel::Default;
  return !(inLibrary && global.getThreadLocalMode() == GlobalValue::InitialExecTLSModel) &&
         !module.getNamedMetadata(EmulatedThreadLocals);
}

// The linker merges common variables, and programs lay out named sections. If it picks another definition of
// a weak one, the marks of this one do no harm.
bool canPad(const GlobalVariable &global) {
  return global.hasInitializer() &&
         (global.hasExternalLinkage() || global.hasLocalLinkage() || global.hasWeakLinkage()) &&
         !hasFixedLayout(global) && !global.hasComdat() &&
         (!global.isThreadLocal() || canPadPerThread(global)) && global.getAddressSpace() == 0 &&
         !global.getName().starts_with("__llvm") && !global.getName().starts_with(LoanPrefix) &&
         isNearCode(global);
}

struct Padded {
  GlobalVariable *storage;
  uint64_t before, size, after;
};

Padded pad(GlobalVariable &global) {
  Module &module = *global.getParent();
  IRBuilder<> builder(module.getContext());
  uint64_t size = sizeOf(global);
  Align alignment = std::max(module.getDataLayout().getPreferredAlign(&global), Align(WEAVEC_GRANULE));
  // Literals are many, so theirs are the narrowest gaps.
  bool isLiteral = global.hasPrivateLinkage();
  bool takesNoFileSpace =
      !global.isConstant() && !global.isThreadLocal() && global.getInitializer()->isNullValue();
  bool hasGapBefore = alignment <= WidestGapInFile || takesNoFileSpace;
  uint64_t before = hasGapBefore ? alignTo(isLiteral ? WEAVEC_GRANULE : gap_after(size), alignment) : 0;
  // Every thread's stack pays for a thread-local variable's gaps.
  uint64_t after = isLiteral                ? WEAVEC_GRANULE
                   : global.isThreadLocal() ? gap_after(size)
                                            : gapAfterGlobal(size);

  auto zeroes = [&](uint64_t count) {
    return Constant::getNullValue(ArrayType::get(builder.getInt8Ty(), count));
  };
  Constant *contents = ConstantStruct::getAnon(
      {zeroes(before), global.getInitializer(), zeroes(alignTo(size, WEAVEC_GRANULE) - size + after)}, true);
  auto *padded =
      new GlobalVariable(module, contents->getType(), global.isConstant(), GlobalValue::PrivateLinkage,
                         contents, global.getName() + ".padded", &global);
  padded->setAlignment(alignment);
  padded->setThreadLocalMode(global.getThreadLocalMode());
  padded->setExternallyInitialized(global.isExternallyInitialized());
  padded->copyMetadata(&global, before);
  Constant *object =
      ConstantExpr::getInBoundsGetElementPtr(builder.getInt8Ty(), padded, builder.getInt64(before));

  if (isLiteral) {
    global.replaceAllUsesWith(object);
  } else {
    // As an alias the symbol keeps its size, which copy relocations in other programs depend on.
    auto *alias = GlobalAlias::create(global.getValueType(), 0, global.getLinkage(), "", object, &module);
    alias->setVisibility(global.getVisibility());
    alias->setThreadLocalMode(global.getThreadLocalMode());
    alias->setDSOLocal(global.isDSOLocal());
    alias->takeName(&global);
    global.replaceAllUsesWith(alias);
  }
  global.eraseFromParent();
  return {padded, before, size, after};
}

// Returns the entry for the runtime.
GlobalVariable *list(Padded global) {
  auto [padded, before, size, after] = global;
  Module &module = *padded->getParent();
  IRBuilder<> builder(module.getContext());
  Constant *object =
      ConstantExpr::getInBoundsGetElementPtr(builder.getInt8Ty(), padded, builder.getInt64(before));
  auto *type =
      StructType::get(builder.getInt32Ty(), builder.getInt32Ty(), builder.getInt16Ty(), builder.getInt16Ty());
  auto *entry = new GlobalVariable(module, type, true, GlobalValue::PrivateLinkage, nullptr, "weavec.global");
  entry->setInitializer(ConstantStruct::get(type, distanceBetween(entry, object), builder.getInt32(size),
                                            builder.getInt16(std::min(before, WidestMarkedGap)),
                                            builder.getInt16(after)));
  entry->setSection("weavec_globals");
  entry->setAlignment(Align(4));
  // The linker keeps the entry exactly when it keeps the object.
  entry->setMetadata(LLVMContext::MD_associated,
                     MDNode::get(module.getContext(), ValueAsMetadata::get(padded)));
  return entry;
}

// Only code can find a thread's variable, so the entry names a function.
void listPerThread(Module &module, ArrayRef<Padded> variables) {
  IRBuilder<> builder(module.getContext());
  Function *track =
      Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), false),
                                      GlobalValue::InternalLinkage, 0, "weavec.thread_locals", &module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", track));
  for (auto [padded, before, size, after] : variables) {
    Value *start =
        builder.CreateConstGEP1_64(builder.getInt8Ty(), builder.CreateThreadLocalAddress(padded), before);
    callRuntime(builder, "__weavec_track_thread_local", builder.getVoidTy(),
                {start, builder.getInt64(size), builder.getInt64(std::min(before, after))});
  }
  builder.CreateRetVoid();
  auto *entry = new GlobalVariable(module, builder.getInt32Ty(), true, GlobalValue::InternalLinkage, nullptr,
                                   "weavec.thread_locals.entry");
  entry->setInitializer(distanceBetween(entry, track));
  entry->setSection("weavec_thread_locals");
  entry->setAlignment(Align(4));
  appendToUsed(module, {entry});
}

bool isThreadLocalAddress(const User *user) {
  auto *call = dyn_cast<IntrinsicInst>(user);
  return call && call->getIntrinsicID() == Intrinsic::threadlocal_address;
}

bool isGlobalExposed(const GlobalVariable &global, const SmallPtrSetImpl<const Value *> &bounded) {
  if (!global.isThreadLocal())
    return isExposed(&global, bounded);
  return any_of(global.users(),
                [&](const User *user) { return !isThreadLocalAddress(user) || isExposed(user, bounded); });
}

} // namespace

Constant *distanceBetween(Constant *from, Constant *to) {
  Type *word = Type::getInt64Ty(from->getContext());
  Constant *distance =
      ConstantExpr::getSub(ConstantExpr::getPtrToInt(to, word), ConstantExpr::getPtrToInt(from, word));
  return ConstantExpr::getTrunc(distance, Type::getInt32Ty(from->getContext()));
}

SmallVector<GlobalVariable *> exposedGlobals(Module &module, const SmallPtrSetImpl<const Value *> &bounded) {
  // `retain` would pass to the alias, which has no section to keep.
  SmallVector<GlobalValue *> used;
  collectUsedGlobalVariables(module, used, false);
  SmallPtrSet<GlobalValue *, 4> retained(from_range, used);
  SmallVector<GlobalVariable *> exposed;
  for (GlobalVariable &global : module.globals()) {
    global.removeDeadConstantUsers();
    if (canPad(global) && !retained.contains(&global) &&
        (!global.hasLocalLinkage() || isGlobalExposed(global, bounded)))
      exposed.push_back(&global);
  }
  return exposed;
}

SmallVector<WeakVH> exposedThreadLocals(Function &function, const SmallPtrSetImpl<const Value *> &bounded) {
  SmallVector<WeakVH> exposed;
  for (Instruction &instruction : instructions(function))
    if (isThreadLocalAddress(&instruction) && isExposed(&instruction, bounded))
      exposed.push_back(&instruction);
  return exposed;
}

void trackThreadLocals(Function &function, ArrayRef<WeakVH> addresses) {
  if (addresses.empty())
    return;
  Module &module = *function.getParent();
  IRBuilder<> builder(module.getContext());
  auto *tracked =
      cast<GlobalVariable>(module.getOrInsertGlobal("__weavec_thread_locals_tracked", builder.getInt8Ty()));
  tracked->setVisibility(GlobalValue::HiddenVisibility);
  tracked->setThreadLocal(true);
  gatherAllocas(function);
  for (Value *address : addresses) {
    // A variable that must be reached without the loader's help may be an allocator's own.
    auto *at = cast_or_null<Instruction>(address);
    auto *variable = at ? dyn_cast<GlobalVariable>(at->getOperand(0)) : nullptr;
    if (!at || (variable && !canPadPerThread(*variable)))
      continue;
    builder.SetInsertPoint(at);
    Value *isFirst = builder.CreateIsNull(
        builder.CreateLoad(builder.getInt8Ty(), builder.CreateThreadLocalAddress(tracked)));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        isFirst, at, false, MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
    callRuntime(builder, "__weavec_track_thread_locals", builder.getVoidTy(), {});
  }
}

void trackGlobals(Module &module, ArrayRef<GlobalVariable *> globals) {
  if (globals.empty())
    return;
  SmallVector<GlobalValue *> kept;
  SmallVector<Padded> perThread;
  for (GlobalVariable *global : globals) {
    Padded padded = pad(*global);
    if (padded.storage->isThreadLocal())
      perThread.push_back(padded);
    else
      kept.push_back(list(padded));
  }
  if (!perThread.empty())
    listPerThread(module, perThread);
  // Naming the function links it, along with the entry in `.init_array` beside it.
  kept.push_back(runtimeFunction(module, "__weavec_track_globals", Type::getVoidTy(module.getContext()), {}));
  appendToCompilerUsed(module, kept);
}

} // namespace weavec
