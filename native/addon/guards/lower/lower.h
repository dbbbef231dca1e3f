#pragma once

#include <llvm/IR/PassManager.h>

namespace weavec {

// An attribute of a function whose stack pointer never moves for a variable-length array or `alloca`.
constexpr llvm::StringLiteral FixedFrame = "weavec-fixed-frame";

// Replaces every marker with code, and gives gaps to the locals and globals that guards may look up.
void lowerModule(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

} // namespace weavec
