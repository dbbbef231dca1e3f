// Passes over the IR exactly as CodeGen emitted it, ahead of the guard passes and of any optimisation.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace weavec {

// `keepsLowestBit` says that the unit has code which looks like the load of a `bool`, but needs that one bit.
void requestDefinedValues(llvm::Module &module, bool keepsLowestBit);
void requestZeroedLocals(llvm::Module &module);
// The `exempt` functions have no sites on purpose.
void requestAudit(llvm::Module &module, llvm::ArrayRef<llvm::StringRef> exempt);

void registerEmittedPasses(llvm::PassBuilder &builder);

} // namespace weavec
