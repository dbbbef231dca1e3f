#include "passes.h"

#include "audit.h"
#include "defined_values.h"
#include "expansions.h"
#include "zeroing.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace weavec {
namespace {

// Requests live in the module, because `-save-temps` optimises it in another job.
constexpr StringLiteral DefineRequest = "weavec.define", ZeroRequest = "weavec.zero",
                        AuditRequest = "weavec.audit";

// A large array could otherwise reach over the stack's guard page, and be zeroed on top of another mapping.
void probeDynamicAllocations(Function &function) {
  const Triple &target = function.getParent()->getTargetTriple();
  bool allocates = any_of(instructions(function), [](const Instruction &instruction) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    return local && !local->isStaticAlloca();
  });
  if (allocates && target.isOSLinux() && (target.isX86() || target.isAArch64()) &&
      !function.hasFnAttribute("probe-stack") && !function.hasFnAttribute("split-stack"))
    function.addFnAttr("probe-stack", "inline-asm");
}

struct CompleteEmittedCode : PassInfoMixin<CompleteEmittedCode> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    NamedMDNode *define = module.getNamedMetadata(DefineRequest);
    if (!define)
      return PreservedAnalyses::all();
    NamedMDNode *zero = module.getNamedMetadata(ZeroRequest), *audit = module.getNamedMetadata(AuditRequest);
    if (audit) {
      SmallVector<StringRef> exempt;
      for (const MDNode *name : audit->operands())
        exempt.push_back(cast<MDString>(name->getOperand(0))->getString());
      auditAccesses(module, exempt);
    }
    eraseAuditMarks(module);
    guardExpansions(module);
    for (Function &function : module) {
      if (function.isDeclaration())
        continue;
      defineValues(function, /*keepsLowestBit=*/define->getNumOperands() > 0);
      probeDynamicAllocations(function);
      if (zero)
        zeroRemainingLocals(function);
    }
    for (NamedMDNode *request : {define, zero, audit})
      if (request)
        module.eraseNamedMetadata(request);
    return PreservedAnalyses::none();
  }
};

} // namespace

void requestDefinedValues(Module &module, bool keepsLowestBit) {
  NamedMDNode *request = module.getOrInsertNamedMetadata(DefineRequest);
  if (keepsLowestBit)
    request->addOperand(MDNode::get(module.getContext(), {}));
}

void requestZeroedLocals(Module &module) { module.getOrInsertNamedMetadata(ZeroRequest); }

void requestAudit(Module &module, ArrayRef<StringRef> exempt) {
  NamedMDNode *request = module.getOrInsertNamedMetadata(AuditRequest);
  for (StringRef name : exempt)
    request->addOperand(MDNode::get(module.getContext(), MDString::get(module.getContext(), name)));
}

void registerEmittedPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(CompleteEmittedCode()); });
}

} // namespace weavec
