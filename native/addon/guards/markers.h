// Typed views of the calls that stand for guards until they are lowered.
#pragma once

#include "shadow_codes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace weavec {

// The most bytes that one shadow byte vouches for, wherever in its granule they start.
constexpr uint64_t MaxFilteredBytes = WEAVEC_EXACT_BYTES - WEAVEC_GRANULE;

// An address is `residue` modulo `modulus`, a power of two up to the granule.
struct Congruence {
  unsigned modulus = 1;
  unsigned residue = 0;

  Congruence plus(int64_t offset) const { return {modulus, unsigned(residue + offset) & (modulus - 1)}; }
  // The furthest that such an address can be from the start of its granule.
  unsigned maxInGranule() const { return WEAVEC_GRANULE - modulus + residue; }
};

// What Sema inserts, until `bindGuardsToRoots` makes markers of it.
constexpr llvm::StringLiteral GuardCall = "__weavec_guard", WithinCall = "__weavec_within";

// How many bytes it shows to be live, if it is such a call of a guard for a constant number of them.
uint64_t certainBytes(const llvm::CallInst &call);

// A dead granule lies on each side of an object, so a pointer that moves this little from a live byte is in
// the same object or in none.
inline bool cannotJumpGap(int64_t step) { return step >= -WEAVEC_GRANULE && step <= WEAVEC_GRANULE; }

// A tolerated load vouches for its first byte only, and a vector not even for that.
inline uint64_t bytesVouchedFor(uint64_t size, uint64_t site) {
  if (!(site & WEAVEC_SITE_TOLERATED))
    return size;
  return size <= WEAVEC_GRANULE ? 1 : 0;
}

struct Marker {
  // But for a release, the operands start with (address, size, file, site, root).
  enum Kind {
    None,
    // The bytes are live, and in the root's object.
    Guard,
    // (..., distance, stride): a guard at each stride from the address up to `distance` on, all in one
    // object. The stride is negative for a loop that comes down to the address.
    Sweep,
    // Unless the size is 0, the address is in no object but the root's.
    Root,
    // The address was computed from the root, and is kept. It has no site, and its size says if it may be
    // past the end.
    Bias,
    // In `verify` mode, a copy of a guard that nothing moves or deletes.
    Witness,
    // (block, file, site)
    Release,
  };

  Kind kind = None;
  llvm::CallInst *call = nullptr;

  static Marker of(const llvm::Value *value);
  explicit operator bool() const { return kind != None; }

  bool testsBytes() const { return kind == Guard || kind == Sweep; }
  llvm::Value *address() const { return call->getArgOperand(0); }
  llvm::Value *size() const { return call->getArgOperand(1); }
  llvm::Value *file() const { return call->getArgOperand(kind == Release ? 1 : 2); }
  llvm::Value *siteOperand() const { return call->getArgOperand(kind == Release ? 2 : 3); }
  uint64_t site() const { return constant(siteOperand()); }
  llvm::Value *root() const { return call->getArgOperand(4); }
  llvm::Value *distance() const { return kind == Sweep ? call->getArgOperand(5) : nullptr; }
  int64_t stride() const { return kind == Sweep ? constant(call->getArgOperand(6)) : 0; }
  bool mayPassEnd() const { return constant(size()); }

  // The address less the root, if that is a constant.
  std::optional<int64_t> offsetFromRoot() const;
  // Whether the address is so near the root that the guard of its own bytes is enough.
  bool isNearRoot() const;
  void setRoot(llvm::Value *root) const;

  std::optional<uint64_t> constantSize() const;
  Congruence alignment() const;
  bool tolerated() const { return site() & WEAVEC_SITE_TOLERATED; }
  // An aligned vector load, any part of which may lie outside its object, even in another.
  bool vouchesForNothing() const {
    return constantSize() > 0u && bytesVouchedFor(*constantSize(), site()) == 0;
  }
  // Each such site reports for itself, so it is neither moved nor covered by another.
  bool continues() const { return site() & WEAVEC_SITE_CONTINUE; }

  // Its proof may rest on any test before it, so it must not overtake one.
  bool proven() const { return site() & WEAVEC_SITE_PROVEN; }

  // Deletes the call, and whatever was computed only for it.
  void erase() const;

private:
  static uint64_t constant(llvm::Value *value) {
    return llvm::cast<llvm::ConstantInt>(value)->getZExtValue();
  }
};

llvm::SmallVector<Marker> markersIn(llvm::Function &function);

// Gives what Sema inserted the attributes that let the optimiser work around it without deleting it.
void describeMarkers(llvm::Module &module);

void eraseMarkerDeclarations(llvm::Module &module);

// Calls of the function then add nothing to a caller's size, so that what Clang would inline still is.
void hideFromInliner(llvm::Function &function);

// Gives a marker's attributes to a function of the runtime that only reads the shadow.
void describeQuery(llvm::Function &query);

Marker createMarker(llvm::IRBuilderBase &builder, Marker::Kind kind, llvm::ArrayRef<llvm::Value *> operands);
void createBias(llvm::IRBuilderBase &builder, llvm::Value *pointer, llvm::Value *origin, bool mayPassEnd);

// A function of the prelude or the runtime.
inline bool isHelper(const llvm::Function &function) { return function.getName().starts_with("__weavec_"); }

// For a function of the prelude, before it is inlined.
void tagCheckTraps(llvm::Function &helper);

// Whether the block does nothing but end the program after a failed check.
bool isFailureBlock(const llvm::BasicBlock &block);

// Turns into values the locals that are only loaded and stored.
void promoteVariables(llvm::Function &function);

// A copy of a word, of which the optimiser knows nothing.
llvm::CallInst *hideValue(llvm::IRBuilderBase &builder, llvm::Value *value);

// Declares a function that every executable and shared library has its own copy of.
llvm::Function *runtimeFunction(llvm::Module &module, llvm::StringRef name, llvm::Type *result,
                                llvm::ArrayRef<llvm::Type *> parameters);
llvm::CallInst *callRuntime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments);

} // namespace weavec
