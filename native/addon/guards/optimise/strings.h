#pragma once

#include <llvm/IR/PassManager.h>

namespace weavec {

// For a short string, a guard and the call after it each cost more than reading the string does. This
// replaces both with one call of the runtime, wherever LLVM itself may assume what the library's function
// does.
void fuseStringCalls(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace weavec
