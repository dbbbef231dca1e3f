#pragma once

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace weavec {

// Named metadata: guards will be copied as they are into a file of assembly in Intel's syntax.
constexpr const char *IntelText = "weavec.intel";

// The passes leave alone any module that has had neither request.

// Marks a module as built for the runtime.
void requestGuards(llvm::Module &module);

// Marks a module that has checks but no runtime, for the passes that keep checks cheap.
void requestCheckTuning(llvm::Module &module);

// Adds the passes that simplify and lower markers and that track stack objects and globals.
void registerGuardPasses(llvm::PassBuilder &builder);

} // namespace weavec
