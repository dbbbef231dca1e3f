// What an instruction touches.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace weavec {

struct PlainAccess {
  llvm::Value *address;
  llvm::Value *size;
  bool writes;
};

// Of a load, a store, an atomic operation, a memory intrinsic, or a call that copies its arguments or result.
llvm::SmallVector<PlainAccess, 2> plainAccessesOf(llvm::Instruction &instruction);

// Whether it lies at a constant place inside a variable, and so needs no test.
bool isInsideVariable(const PlainAccess &access, const llvm::DataLayout &layout);

// An access of the lanes of a vector that a mask selects.
struct LaneAccess {
  // A pointer, or a vector of one pointer for each lane.
  llvm::Value *base;
  // A vector whose lanes' sign bits select, or an integer whose bits do.
  llvm::Value *mask;
  unsigned lanes;
  unsigned laneSize;
  bool writes;
  // Each lane lies `scale` times its index from the base.
  llvm::Value *indexes = nullptr;
  uint64_t scale = 0;
  // The selected lanes lie side by side.
  bool compressed = false;

  static LaneAccess of(llvm::Value *data, llvm::Value *base, llvm::Value *mask, bool writes);
};

std::optional<LaneAccess> laneAccessOf(llvm::CallBase &call);

// The same for the intrinsics that only one processor has.
std::optional<LaneAccess> processorLaneAccessOf(llvm::CallBase &call);

// Whether it is an intrinsic that may read or write the program's memory through an argument.
bool isAccessingIntrinsic(const llvm::Instruction &instruction);

} // namespace weavec
