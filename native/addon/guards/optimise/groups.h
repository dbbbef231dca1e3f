// Finds the guards that one test can serve, and those that an earlier one already has.
#pragma once

#include "markers.h"

#include <llvm/IR/Dominators.h>

namespace weavec {

struct Access {
  Marker marker;
  int64_t offset;
  int64_t size;
  // The offset of its root, if that is constant and far enough to matter.
  std::optional<int64_t> root = std::nullopt;
};

// Accesses at constant offsets from one pointer. Once the first runs, all the others are certain to.
// They are all guards, or all sweeps of one stride and distance.
struct Group {
  llvm::Value *base;
  llvm::SmallVector<Access, 2> accesses;
  // The offsets of the first byte accessed, and of the one after the last.
  int64_t begin;
  int64_t end;
  // The offset of a root in whose object all of them must lie.
  std::optional<int64_t> root = std::nullopt;
  // An earlier group of the same pointer whose shadow byte reaches this one's bytes.
  std::optional<unsigned> leader = std::nullopt;
  // That byte is still good here, unless control came into `join` from a stale block, which must read it
  // again.
  llvm::BasicBlock *join = nullptr;
  llvm::SmallVector<llvm::BasicBlock *, 0> stale = {};
  // The offset whose shadow byte is read, if that serves more than one group.
  std::optional<int64_t> anchor = std::nullopt;

  // The best that any member's type promises about the first byte.
  Congruence alignment() const;
  // The bytes that the filter vouches for, which reach to the root if they can.
  int64_t filterBegin() const;
  int64_t filterEnd() const { return std::max(end, root.value_or(end)); }
  // Where the root is further back than one shadow byte reaches, the offsets that lead from it to the filter.
  llvm::SmallVector<int64_t, 4> steppingStones() const;
  // Whether a gap may lie between the offset and every root, so that it may be in untracked memory.
  bool isBelowRoots(int64_t offset) const;
};

struct Grouping {
  std::vector<Group> groups;
  // Markers that cannot fail once those before them have passed.
  llvm::SmallVector<Marker> redundant;
  // Guards whose group does not hold them to their root.
  llvm::SmallVector<Marker> farFromRoot;
};

// Only guards of a constant size up to `MaxFilteredBytes` join groups, and without `merge` each has its own.
Grouping groupGuards(llvm::Function &function, llvm::DominatorTree &dominators, bool merge);

} // namespace weavec
