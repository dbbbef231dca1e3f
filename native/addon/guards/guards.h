#pragma once

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace weavec {

// Named metadata: guards will be copied as they are into a file of assembly in Intel's syntax.
constexpr const char *IntelText = "weavec.intel";
// Named metadata: an access may go from one object to another.
constexpr const char *NoObjectBounds = "weavec.no-object-bounds";
// Named metadata: each guard is also tested where it was written, whatever the passes make of it.
constexpr const char *Witnesses = "weavec.witnesses";
// Named metadata: the output is LLVM's own code, which the linker or another tool may optimise again.
constexpr const char *OptimisedAgain = "weavec.optimised-again";

// Named metadata: thread-local variables are emulated.
constexpr const char *EmulatedThreadLocals = "weavec.emulated-tls";

// The annotation of a local that is to live in the heap. Symbols of loans may follow, which can spare it
// that.
constexpr const char *MovedLocal = "weavec.moved";
// These, followed by one number, annotate a local that lacks lifetime markers and a variable that has them
// for it.
constexpr const char *InScope = "weavec.in-scope.", *ScopeWitness = "weavec.witness.";
// The same for a variable-length array, whose scope shows where the stack is saved and restored.
constexpr const char *DynamicWitness = "weavec.dynamic-witness.";
// Named metadata: the program may scan or copy its stack, so locals stay there; and this unit's move even so.
constexpr const char *HoldsStack = "weavec.holds-stack", *MovesAlways = "weavec.moves-always";

// The passes leave alone any module that has had neither request.

// Marks a module as built for the runtime.
void requestGuards(llvm::Module &module);

// Marks a module that has checks but no runtime, for the passes that keep checks cheap.
void requestCheckTuning(llvm::Module &module);

// Adds the passes that simplify and lower markers and that track stack objects and globals.
void registerGuardPasses(llvm::PassBuilder &builder);

} // namespace weavec
