// Where each step runs in LLVM's pipeline.
#include "guards.h"

#include "dispatch.h"
#include "effects.h"
#include "groups.h"
#include "lower.h"
#include "prune.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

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

struct PrepareGuards : PassInfoMixin<PrepareGuards> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    if (!module.getNamedMetadata(GuardRequest))
      return PreservedAnalyses::all();
    describeMarkers(module);
    describeLibrary(module, functionAnalyses(module, analyses));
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
  Grouping grouping = groupGuards(function, analyses.getResult<DominatorTreeAnalysis>(function), false);
  for (Marker marker : grouping.redundant)
    marker.erase();
  return !grouping.redundant.empty();
}

struct LowerGuards : PassInfoMixin<LowerGuards> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
    if (!withdraw(module, TuningRequest))
      return PreservedAnalyses::all();
    if (withdraw(module, GuardRequest))
      lowerModule(module, functionAnalyses(module, analyses));
    for (Function &function : module)
      splitEdgesIntoDispatch(function);
    return PreservedAnalyses::none();
  }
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
  builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &passes, OptimizationLevel) { passes.addPass(MarkerStep(summarise)); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) { passes.addPass(LowerGuards()); });
}

} // namespace weavec
