// What ends the reach of a guard.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weavec {

// The function of the runtime that ends a local which has moved to the heap.
constexpr llvm::StringLiteral LeaveLocal = "__weavec_leave_local";

// Whether bytes that were live before the instruction may be dead after it, here or through another thread.
bool mayEndLifetimes(const llvm::Instruction &instruction);

// Whether a guard from after the instruction may run before it: the instruction always falls through, and
// nothing outside the program sees it. Another guard qualifies, since either failure is a real one.
bool canGuardAhead(const llvm::Instruction &instruction);

// Notes on a definition that no call of it that returns ends a lifetime. Callees must come first.
void inferKeepsObjects(llvm::Function &function);

// For a function of the runtime that ends no lifetime but one that is about to end anyway.
void declareKeepsObjects(llvm::Function &function);

// Whether a jump may come back into the function, by a path that its graph does not show.
bool mayBeReentered(const llvm::Function &function);

// Clang says that a `pure` or `const` function always returns, but its checks may stop it. LLVM would drop a
// caller's check because of the callee's, and then the call. That takes sight of the body, so other units'
// functions matter only to a link-time optimiser.
void forgetPromisedReturns(llvm::Module &module, bool ofOtherUnits);

} // namespace weavec
