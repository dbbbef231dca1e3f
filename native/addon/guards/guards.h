#pragma once

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace weavec {

// Marks a module as built for the runtime. The guard passes leave every other module alone.
void requestGuards(llvm::Module &module);

// Adds the passes that simplify and lower markers and that track stack objects and globals.
void registerGuardPasses(llvm::PassBuilder &builder);

} // namespace weavec
