// Where each step runs in LLVM's pipeline.
#include "guards.h"

#include "../emitted/zeroing.h"
#include "annotations.h"
#include "library.h"
#include "lower/calls.h"
#include "lower/lower.h"
#include "optimise/dispatch.h"
#include "optimise/effects.h"
#include "optimise/groups.h"
#include "optimise/hoist.h"
#include "optimise/prune.h"
#include "optimise/strings.h"
#include "optimise/versioning.h"
#include "roots/biases.h"
#include "roots/roots.h"
#include "track/moved.h"
#include "track/scopes.h"
#include "track/stack.h"

#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopDeletion.h>
#include <llvm/Transforms/Scalar/LoopIdiomRecognize.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;

namespace weavec {
namespace {

// Requests live in the module, because `-save-temps` optimises it in another job.
constexpr StringLiteral GuardRequest = "weavec.guards", TuningRequest = "weavec.checks";

bool withdraw(Module &module, StringRef request) {
  NamedMDNode *node = module.getNamedMetadata(request);
  if (node)
    module.eraseNamedMetadata(node);
  return node;
}

FunctionAnalysisManager &functionAnalyses(Module &module, ModuleAnalysisManager &analyses) {
  return analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
}

void prepareHelper(Function &helper) {
  // At -O0 every inlined check would otherwise add its helper's variables to the frame, and deep recursion
  // that fits the stack without checks would overflow it.
  promoteVariables(helper);
  tagCheckTraps(helper);
  // The rewriter has taken the attribute off if a caller lacks some of the processor's features.
  if (helper.hasLocalLinkage()) {
    helper.removeFnAttr(Attribute::OptimizeNone);
    helper.removeFnAttr(Attribute::NoInline);
    helper.addFnAttr(Attribute::AlwaysInline);
  }
}

// Before any optimisation, so that the roots are the source's at every level.
void findRoots(Function &function) {
  Module &module = *function.getParent();
  DominatorTree dominators(function);
  Derivations derivations(function, dominators);
  if (!isHelper(function))
    markBiasedPointers(function, derivations);
  bindGuardsToRoots(function, dominators, module.getNamedMetadata(NoObjectBounds) ? nullptr : &derivations,
                    module.getNamedMetadata(Witnesses));
  if (!function.hasOptNone())
    hideRebasedPointers(function, derivations);
}

struct PrepareGuards : PassInfoMixin<PrepareGuards> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    if (!module.getNamedMetadata(TuningRequest))
      return PreservedAnalyses::all();
    for (Function &function : module)
      if (!function.isDeclaration() && isHelper(function))
        prepareHelper(function);
    for (Function &function : module)
      keepChecksAsCalls(function);
    forgetPromisedReturns(module, /*ofOtherUnits=*/false);
    if (!module.getNamedMetadata(GuardRequest))
      return PreservedAnalyses::none();
    markBypassedScopes(module);
    moveAnnotatedLocals(module);
    eraseOwnAnnotations(module);
    describeMarkers(module);
    describeLibrary(module, functionAnalyses(module, analyses));
    for (Function &function : module)
      if (!function.isDeclaration()) {
        keepArraysDynamic(function);
        findRoots(function);
      }
    noteBiasedInitialisers(module);
    return PreservedAnalyses::none();
  }
};

// A step over one function that changes no edge. It returns whether it changed anything.
struct MarkerStep : PassInfoMixin<MarkerStep> {
  using Step = bool (*)(Function &, FunctionAnalysisManager &);
  explicit MarkerStep(Step step) : step(step) {}

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    if (!function.getParent()->getNamedMetadata(GuardRequest) || !step(function, analyses))
      return PreservedAnalyses::all();
    PreservedAnalyses preserved;
    preserved.preserveSet<CFGAnalyses>();
    return preserved;
  }

  Step step;
};

// Runs before the function is inlined, so that its callers inherit fewer markers and know what it does.
bool summarise(Function &function, FunctionAnalysisManager &analyses) {
  inferKeepsObjects(function);
  pruneBoundedIndexes(function, analyses);
  Grouping grouping = groupGuards(function, analyses.getResult<DominatorTreeAnalysis>(function), false);
  for (Marker marker : grouping.redundant)
    marker.erase();
  keepEmptyScopes(function);
  return true;
}

// What LLVM simplifies after one round may make more addresses regular, or open up the enclosing loop.
constexpr unsigned HoistingRounds = 2;

// A change to loops, and then the passes that the tests had held up.
struct LoopStep : PassInfoMixin<LoopStep> {
  LoopStep(MarkerStep::Step step, unsigned rounds) : step(step), rounds(rounds) {
    followUp.addPass(SimplifyCFGPass());
    followUp.addPass(InstCombinePass());
    followUp.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), true));
    LoopPassManager idioms;
    idioms.addPass(LoopIdiomRecognizePass());
    idioms.addPass(IndVarSimplifyPass());
    idioms.addPass(LoopDeletionPass());
    followUp.addPass(createFunctionToLoopPassAdaptor(std::move(idioms)));
    followUp.addPass(InstSimplifyPass());
  }

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    if (!function.getParent()->getNamedMetadata(TuningRequest) ||
        none_of(analyses.getResult<LoopAnalysis>(function), [](Loop *loop) { return hasTests(*loop); }))
      return PreservedAnalyses::all();
    analyses.invalidate(function, LoopSimplifyPass().run(function, analyses));
    for (unsigned round = 0; round < rounds && step(function, analyses); round++) {
      analyses.invalidate(function, PreservedAnalyses::none());
      followUp.run(function, analyses);
    }
    return PreservedAnalyses::none();
  }

  MarkerStep::Step step;
  unsigned rounds;
  FunctionPassManager followUp;
};

// At -O0 and before ThinLTO these are still open, and a later answer would count an object's gap.
void settleObjectSizes(Module &module) {
  for (Function &query : module)
    if (query.getIntrinsicID() == Intrinsic::objectsize)
      for (User *user : make_early_inc_range(query.users())) {
        auto *call = cast<IntrinsicInst>(user);
        call->replaceAllUsesWith(lowerObjectSizeCall(call, module.getDataLayout(), nullptr, true));
        call->eraseFromParent();
      }
}

struct LowerGuards : PassInfoMixin<LowerGuards> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    if (!withdraw(module, TuningRequest))
      return PreservedAnalyses::all();
    if (phase != ThinOrFullLTOPhase::None)
      module.getOrInsertNamedMetadata(OptimisedAgain);
    if (module.getNamedMetadata(OptimisedAgain))
      forgetPromisedReturns(module, /*ofOtherUnits=*/true);
    if (withdraw(module, GuardRequest)) {
      settleObjectSizes(module);
      for (Function &function : module)
        fuseStringCalls(function, functionAnalyses(module, analyses));
      lowerModule(module, functionAnalyses(module, analyses));
      if (module.getNamedMetadata(OptimisedAgain))
        describeAllocationsAtCalls(module);
    }
    zeroWithoutCalls(module);
    for (Function &function : module) {
      keepDispatchThreaded(function);
      fitAroundCalls(function);
    }
    return PreservedAnalyses::none();
  }

  ThinOrFullLTOPhase phase;
};

} // namespace

void requestCheckTuning(Module &module) { module.getOrInsertNamedMetadata(TuningRequest); }

void requestGuards(Module &module) {
  requestCheckTuning(module);
  module.getOrInsertNamedMetadata(GuardRequest);
}

void registerGuardPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(PrepareGuards()); });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(MarkerStep(pruneSafeMarkers)); });
  builder.registerScalarOptimizerLateEPCallback([](FunctionPassManager &passes, OptimizationLevel level) {
    if (level == OptimizationLevel::O0)
      return;
    passes.addPass(MarkerStep(summarise));
    passes.addPass(LoopStep(hoistFromLoops, HoistingRounds));
  });
  // After inlining, which should not count a loop twice, and before vectorising.
  builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &passes, OptimizationLevel level, ThinOrFullLTOPhase) {
        if (level.getSpeedupLevel() >= 2)
          passes.addPass(createModuleToFunctionPassAdaptor(LoopStep(versionLoops, 1)));
      });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase phase) {
        passes.addPass(LowerGuards{{}, phase});
      });
}

} // namespace weavec
