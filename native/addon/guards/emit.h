// Turns markers into machine code.
#pragma once

#include "groups.h"
#include "objects.h"

namespace weavec {

// Each of these puts a test before the marker, or the group's first one, and leaves the markers in place.
// Given an object, the test is against its extent and not the shadow.

void emitGroup(const Group &group, std::optional<KnownObject> object);
void emitRange(Marker marker, std::optional<KnownObject> object);
void emitFar(Marker marker);
void emitRelease(Marker marker);

} // namespace weavec
