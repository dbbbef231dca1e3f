// Guards as plain calls of the runtime. Unoptimised, the back end takes ten times as long over inline
// assembly.
#pragma once

#include "objects.h"

namespace weavec {

// Makes the marker's call the test. Given an object, that is against its extent and not the shadow.
void callInstead(Marker marker, std::optional<KnownObject> object);

// Keeps the frame of an unoptimised function with such calls small, and its compilation linear.
void fitAroundCalls(llvm::Function &function);

} // namespace weavec
