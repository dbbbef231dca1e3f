// Carries the plan for locals through CodeGen, as annotations that the guard passes take out again.
#pragma once

#include "exported_unit.h"

#include <napi.h>

namespace weavec {

// It comes before the rewrites, which copy the statements that it replaces.
void annotateLocals(ExportedUnit &unit, Napi::Object plan);

// For locals that only a jump past their declarations reaches. It comes after the rewrites, which add locals.
void keepUnreachableAnnotations(llvm::ArrayRef<clang::Decl *> topLevel);

// For the variable that a rewrite gives a compound literal to live in.
void annotateHouse(clang::VarDecl &house, int32_t literal, Napi::Object plan);

} // namespace weavec
