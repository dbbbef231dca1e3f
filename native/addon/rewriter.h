#pragma once

#include <napi.h>

namespace clang {
class Sema;
}

namespace weavec {

class ExportedUnit;

// Builds the expressions of an encoded plan (lib/clang/rewrites.ts) and puts them in the AST. A rewrite that
// cannot be built is a compile error.
void applyRewrites(clang::Sema &sema, ExportedUnit &unit, Napi::Object plan);

} // namespace weavec
