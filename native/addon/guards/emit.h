// Turns markers into machine code.
#pragma once

#include "groups.h"
#include "objects.h"

namespace weavec {

// Each of these puts a test before the marker, or the group's first one, and leaves the markers in place.
// Given an object, the test is against its extent and not the shadow.

// Takes the shadow byte of the group's leader, if it read one. Returns the byte, if the group leads others.
llvm::Value *emitGroup(const Group &group, std::optional<KnownObject> object, llvm::Value *shadowByte);
void emitRange(Marker marker, std::optional<KnownObject> object);
void emitFar(Marker marker);
void emitRelease(Marker marker);

} // namespace weavec
