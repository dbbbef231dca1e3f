// Keeps the starts and ends of locals' scopes where Clang or the optimiser would lose them.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace weavec {

// Whether it is the zeroing of a local, not the program's own.
bool isAutomaticZeroing(const llvm::Instruction &instruction);

// Gives a local whose declaration a jump may bypass the lifetime markers of its block's witness.
void markBypassedScopes(llvm::Module &module);

// LLVM drops the markers of a scope that does nothing, and with them the end of a local that a guard may look
// up.
void keepEmptyScopes(llvm::Function &function);

} // namespace weavec
