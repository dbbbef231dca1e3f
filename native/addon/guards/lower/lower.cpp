#include "lower/lower.h"

#include "guards.h"
#include "lower/calls.h"
#include "lower/emit.h"
#include "optimise/prune.h"
#include "optimise/room.h"
#include "track/globals.h"
#include "track/stack.h"
#include "track/unwinding.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weavec {
namespace {

struct FunctionPlan {
  Function *function;
  bool byCalls = false;
  Grouping grouping;
  SmallVector<Marker> ungrouped;
  DenseMap<const CallInst *, KnownObject> objects;
  SmallPtrSet<const CallInst *, 8> exact;
  // The markers whose roots need a test of their own.
  SmallVector<Marker> rooted;
};

// Whether the value is a loop's variable, or one step from it.
bool isCursor(const Value *value) {
  using namespace PatternMatch;
  const Value *inner;
  while (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(inner)), m_Add(m_Value(inner), m_Constant()))))
    value = inner;
  return isa<PHINode>(value);
}

// The short filter sends the last granule of an object to the cold path. A loop over short strings would
// mispredict that branch once for each string, which costs more than an exact filter does.
bool needsExactFilter(const Group &group, const LoopInfo &loops) {
  if (group.alignment().modulus > 1 || group.filterEnd() - group.filterBegin() > 2 ||
      !loops.getLoopFor(group.accesses.front().marker.call->getParent()))
    return false;
  auto *element = dyn_cast<GetElementPtrInst>(group.base);
  return element ? any_of(element->operands(), isCursor) : isCursor(group.base);
}

// Adds to `bounded` the markers that will not read the shadow.
FunctionPlan plan(Function &function, FunctionAnalysisManager &analyses,
                  SmallPtrSetImpl<const Value *> &bounded) {
  // A marker in unreachable code may have an address that is computed from itself.
  removeUnreachableBlocks(function);
  analyses.invalidate(function, PreservedAnalyses::none());
  pruneSafeMarkers(function, analyses);
  if (!function.hasOptNone())
    pruneBoundedIndexes(function, analyses);
  compareWithRoomInLoops(function, analyses);

  FunctionPlan plan;
  plan.function = &function;
  SmallVector<Marker> markers = markersIn(function);
  plan.byCalls = keepGuardsAsCalls(function, markers.size());
  if (!plan.byCalls)
    plan.grouping = groupGuards(function, analyses.getResult<DominatorTreeAnalysis>(function), true);
  KnownObjects known(function);
  auto findObject = [&](Marker marker) {
    std::optional<KnownObject> object = known.find(marker);
    if (object)
      plan.objects.try_emplace(marker.call, *object);
    return object.has_value();
  };
  SmallPtrSet<const Value *, 32> placed;
  for (const Group &group : plan.grouping.groups) {
    bool isBounded = findObject(group.accesses.front().marker);
    if (needsExactFilter(group, analyses.getResult<LoopAnalysis>(function)))
      plan.exact.insert(group.accesses.front().marker.call);
    for (const Access &access : group.accesses) {
      placed.insert(access.marker.call);
      if (isBounded)
        bounded.insert(access.marker.call);
    }
  }
  for (Marker marker : plan.grouping.redundant) {
    placed.insert(marker.call);
    bounded.insert(marker.call);
  }
  for (Marker marker : markers) {
    if (placed.contains(marker.call))
      continue;
    plan.ungrouped.push_back(marker);
    if (marker.testsBytes() && findObject(marker))
      bounded.insert(marker.call);
    else if (!plan.byCalls && (marker.kind == Marker::Guard || marker.kind == Marker::Root) &&
             !marker.isNearRoot())
      plan.rooted.push_back(marker);
  }
  copy_if(plan.grouping.farFromRoot, std::back_inserter(plan.rooted),
          [&](Marker marker) { return !bounded.contains(marker.call); });
  return plan;
}

void emit(const FunctionPlan &plan) {
  auto objectOf = [&](Marker marker) -> std::optional<KnownObject> {
    auto found = plan.objects.find(marker.call);
    return found == plan.objects.end() ? std::nullopt : std::optional(found->second);
  };
  std::vector<Reading> readings;
  for (const Group &group : plan.grouping.groups) {
    Marker first = group.accesses.front().marker;
    Reading reading = group.leader ? readings[*group.leader] : Reading{plan.exact.contains(first.call)};
    if (group.join && reading.value)
      reading.value = rejoinReading(group, reading);
    Value *read = emitGroup(group, objectOf(first), reading);
    readings.push_back({reading.exact, reading.value ? reading.value : read});
  }
  for (Marker marker : plan.ungrouped) {
    if (plan.byCalls || marker.kind == Marker::Release || marker.kind == Marker::Witness)
      callInstead(marker, objectOf(marker));
    else if (marker.testsBytes())
      emitRange(marker, objectOf(marker));
    else if (marker.kind == Marker::Bias)
      emitBias(marker);
  }
  // After the guards of the bytes, whose reports say more.
  for (Marker marker : plan.rooted)
    emitRoot(marker);
  for (Marker marker : markersIn(*plan.function))
    marker.erase();
}

// The back end crashes if a guard comes between such a load and the choice of a lane.
void loadLanesPlainly(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (isa<LoadInst>(instruction) && any_of(instruction.users(), IsaPred<ExtractElementInst, BitCastInst>))
      instruction.setMetadata(LLVMContext::MD_nontemporal, nullptr);
}

bool movesStackPointer(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    return local && !local->isStaticAlloca();
  });
}

// A jump clears the marks of the frames that it skips, so they must not end up in the frame where it lands.
void keepOwnFrame(Function &function) {
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
}

// `flatten` would override `keepOwnFrame` in another unit.
void inlineNothingByForce(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      call->removeFnAttr(Attribute::AlwaysInline);
}

// Resolvers run while the program is being relocated, before anything else has mapped the shadow.
void mapShadowInResolvers(Module &module) {
  for (GlobalIFunc &indirect : module.ifuncs()) {
    Function *resolver = indirect.getResolverFunction();
    IRBuilder<> builder(&resolver->getEntryBlock(), resolver->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    callRuntime(builder, "__weavec_map_shadow", builder.getVoidTy(), {});
  }
}

// A hidden symbol must be defined when the executable or shared library is linked. The link-time optimiser
// cannot see the names inside assembly, so the trampolines are listed too.
void requireRuntime(Module &module) {
  LLVMContext &context = module.getContext();
  auto *missing = cast<GlobalVariable>(
      module.getOrInsertGlobal("__weavec_runtime_missing_link_with_weavec_cc_v2", Type::getInt8Ty(context)));
  missing->setVisibility(GlobalValue::HiddenVisibility);
  auto *reference = new GlobalVariable(module, Type::getInt32Ty(context), true, GlobalValue::PrivateLinkage,
                                       nullptr, "weavec.runtime");
  reference->setInitializer(distanceBetween(reference, missing));
  appendToUsed(module, {reference});
  for (StringRef name : runtimeSymbols())
    appendToCompilerUsed(module, {runtimeFunction(module, name, Type::getVoidTy(context), {})});
}

} // namespace

void lowerModule(Module &module, FunctionAnalysisManager &analyses) {
  bool optimisedAgain = module.getNamedMetadata(OptimisedAgain);
  SmallPtrSet<const Value *, 32> bounded;
  std::vector<FunctionPlan> plans;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    plans.push_back(plan(function, analyses, bounded));
    analyses.invalidate(function, PreservedAnalyses::none());
  }
  // What is exposed has to be read off the markers, since assembly hides what it does with a pointer.
  SmallVector<GlobalVariable *> globals = exposedGlobals(module, bounded);
  for (const FunctionPlan &plan : plans) {
    SmallVector<WeakVH> locals = exposedLocals(*plan.function, bounded);
    SmallVector<WeakVH> threadLocals = exposedThreadLocals(*plan.function, bounded);
    forgetFramesAtJumps(*plan.function);
    // Inlining at link time would carry the guards into frames of which neither is true.
    if (!optimisedAgain) {
      plan.function->addFnAttr(Attribute::NoRedZone);
      if (!movesStackPointer(*plan.function))
        plan.function->addFnAttr(FixedFrame);
    }
    emit(plan);
    loadLanesPlainly(*plan.function);
    if (trackLocals(*plan.function, locals)) {
      forgetFramesWhenUnwound(*plan.function);
      if (optimisedAgain)
        keepOwnFrame(*plan.function);
    }
    if (optimisedAgain)
      inlineNothingByForce(*plan.function);
    trackThreadLocals(*plan.function, threadLocals);
  }
  eraseMarkerDeclarations(module);
  trackGlobals(module, globals);
  mapShadowInResolvers(module);
  requireRuntime(module);
}

} // namespace weavec
