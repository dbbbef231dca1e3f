#pragma once

#include <napi.h>

namespace weavec {

class ExportedUnit;

// The unit as JavaScript sees it. Its methods work only while `unit` lives.
Napi::Object bindUnit(Napi::Env env, ExportedUnit &unit);

} // namespace weavec
