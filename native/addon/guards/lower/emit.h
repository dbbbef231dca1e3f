// Turns markers into machine code. This is all that the passes know of the CPU: a folder beside this file
// implements it for each.
#pragma once

#include "objects.h"
#include "optimise/groups.h"

namespace weavec {

// How a group learns what is left of its object.
struct Reading {
  // The place in the granule is added to the shadow byte, where types say too little about it.
  bool exact = false;
  // What the group's leader read. Without it the group reads for itself.
  llvm::Value *value = nullptr;
};

// The leader's value at the join of a group that has one.
llvm::Value *rejoinReading(const Group &group, Reading reading);

// Each of these puts a test before the marker, or the group's first one, and leaves the markers in place.
// Given an object, the test is against its extent and not the shadow.

// Returns the value that it read, for the groups that it leads.
llvm::Value *emitGroup(const Group &group, std::optional<KnownObject> object, Reading reading);
void emitRange(Marker marker, std::optional<KnownObject> object);
void emitRoot(Marker marker);
void emitBias(Marker marker);

// Looks up how many bytes, from the start of the pointer's granule, its shadow byte vouches for. The pointer
// may have any value.
llvm::Value *emitReach(llvm::Instruction *before, llvm::Value *pointer);

// Whether the address is probably below the root. The test is right either way, but quick for only one.
bool looksBackward(Marker marker);

// The symbols of the runtime that the code uses without LLVM's knowledge.
llvm::ArrayRef<llvm::StringRef> runtimeSymbols();

} // namespace weavec
