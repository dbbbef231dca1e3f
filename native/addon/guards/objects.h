// Locals and globals whose extent the module knows.
#pragma once

#include "markers.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/StackLifetime.h>

namespace weavec {

struct KnownObject {
  llvm::Value *start;
  uint64_t size;
  // Otherwise the address may have been rebased from it.
  bool holdsRoot = false;
};

// Finds the object that a marker's address was computed from, if it is certainly alive at the marker.
class KnownObjects {
public:
  explicit KnownObjects(llvm::Function &function);

  std::optional<KnownObject> find(Marker marker);

private:
  std::optional<uint64_t> sizeOf(const llvm::Value *object) const;
  bool inScope(const llvm::AllocaInst *local, const llvm::Instruction *at);

  llvm::Function &function;
  bool hasPools;
  llvm::SetVector<const llvm::AllocaInst *> locals;
  std::optional<llvm::StackLifetime> lifetimes;
};

// The bytes from `start` to `address`. It sums the steps, where there are any, so a test need not wait for
// `start`.
llvm::Value *distanceFrom(llvm::IRBuilderBase &builder, llvm::Value *start, llvm::Value *address);

// Whether a guard, here or in other code, may look the object up in the shadow. The markers in `bounded` will
// test the object's extent instead.
bool isExposed(const llvm::Value *object, const llvm::SmallPtrSetImpl<const llvm::Value *> &bounded);

// Whether the place of the variable is the program's to choose, so that no gap may be put beside it, and no
// compare with its size stand in for one. Instrumentation adds such variables too, which have no declaration.
bool hasFixedLayout(const llvm::GlobalVariable &global);

} // namespace weavec
