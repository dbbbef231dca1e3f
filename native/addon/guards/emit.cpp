#include "emit.h"

#include "assembly.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weavec {
namespace {

// Sums the steps from `start` to `address`, where there are any, so that the test need not wait for `start`.
Value *distance(IRBuilderBase &builder, Value *start, Value *address) {
  SmallVector<GEPOperator *> steps;
  Value *from = address;
  for (; from != start && isa<GEPOperator>(from); from = steps.back()->getPointerOperand())
    steps.push_back(cast<GEPOperator>(from));
  if (from != start)
    return builder.CreatePtrDiff(builder.getInt8Ty(), address, start);
  Value *sum = nullptr;
  for (GEPOperator *step : steps) {
    Value *offset = emitGEPOffset(&builder, builder.GetInsertBlock()->getDataLayout(), step, true);
    sum = sum ? builder.CreateAdd(sum, offset) : offset;
  }
  return sum ? sum : builder.getInt64(0);
}

Value *offsetIn(IRBuilderBase &builder, Value *start, Value *base, int64_t offset) {
  Value *sum = distance(builder, start, base);
  return offset ? builder.CreateAdd(sum, builder.getInt64(offset)) : sum;
}

// The best that any member's type promises about the group's first byte.
Congruence alignmentOf(const Group &group) {
  Congruence best;
  for (const Access &access : group.accesses)
    if (Congruence promised = access.marker.alignment(); promised.modulus > best.modulus)
      best = promised.plus(group.begin - access.offset);
  return best;
}

void testExtent(Assembly &code, StringRef offset, uint64_t size, uint64_t extent) {
  if (size > extent)
    return code.coldIf("mp");
  if (isInt<32>(extent - size))
    code.line("cmpq $${0}, {1}", extent - size, offset);
  else
    code.line("movabsq $${0}, %r11\ncmpq %r11, {1}", extent - size, offset);
  code.coldIf("a");
}

void testFields(Assembly &code, const Group &group, std::optional<KnownObject> object) {
  uint64_t span = group.end - group.begin;
  if (object) {
    std::string offset = code.input(offsetIn(code.builder, object->start, group.base, group.begin));
    testExtent(code, offset, span, object->size);
    return code.callCold(code.object(object->start), offset, "$$0");
  }
  // Assuming the worst place in the granule keeps this to one compare. The trampoline tries the real place.
  std::string first = code.address(group.base, group.begin);
  uint64_t needed = alignmentOf(group).maxInGranule() + span;
  code.line("leaq {0}, %r11\nshrq $$3, %r11\ncmpb $${1}, {2}(%r11)", first, WEAVEC_SHADOW_DEAD - needed,
            WEAVEC_SHADOW_OFFSET);
  code.coldIf("a");
  code.callCold(first);
}

void testRange(Assembly &code, Value *base, int64_t begin, Value *length, std::optional<KnownObject> object) {
  if (object) {
    std::string offset = code.input(offsetIn(code.builder, object->start, base, begin)),
                size = code.input(length);
    code.line("movq $${0}, %r11\nsubq {1}, %r11", object->size, offset);
    code.coldIf("b");
    code.line("cmpq %r11, {0}", size);
    code.coldIf("a");
    return code.callCold(code.object(object->start), offset, size);
  }
  std::string needed = code.scratch(), first = code.address(base, begin), size = code.input(length);
  // An empty range goes to the cold path as well: its pointer may be one that has no shadow.
  code.line("leaq -1({0}), %r11\ncmpq $${1}, %r11", size, MaxFilteredBytes);
  code.coldIf("ae");
  code.line("leaq {0}, %r11\nmovq %r11, {1}\nshrq $$3, %r11\nandq $$7, {1}\naddq {2}, {1}", first, needed,
            size);
  code.line("addb {0}(%r11), {1}", WEAVEC_SHADOW_OFFSET, "${0:b}");
  code.coldIf("c");
  code.callCold(first, "$$0", size);
}

Group alone(Marker marker) { return {marker.address(), {{marker, 0, 0}}, 0, 0}; }

} // namespace

void emitGroup(const Group &group, std::optional<KnownObject> object) {
  Marker first = group.accesses.front().marker;
  Assembly code(first);
  if (first.kind == Marker::Guard) {
    testFields(code, group, object);
    return code.finish(WEAVEC_COLD_FIELDS, group, object);
  }
  Value *length = code.builder.CreateAdd(first.distance(), code.builder.getInt64(group.end - group.begin));
  testRange(code, group.base, group.begin, length, object);
  code.finish(WEAVEC_COLD_SWEEP, group, object);
}

void emitRange(Marker marker, std::optional<KnownObject> object) {
  Assembly code(marker);
  testRange(code, marker.address(), 0, marker.size(), object);
  code.finish(WEAVEC_COLD_RANGE, alone(marker), object);
}

void emitFar(Marker marker) {
  Assembly code(marker);
  std::string base = code.input(marker.base());
  std::string offset = code.input(distance(code.builder, marker.base(), marker.address()));
  code.line("movq {0}, %r11\nshrq $${1}, %r11\nmovq {2}(,%r11,8), %r11\nnotq %r11\ncmpq %r11, {3}", base,
            WEAVEC_REGION_SHIFT, WEAVEC_REGION_TABLE, offset);
  code.coldIf("ae");
  code.callCold("(" + base + ")", offset, "$$0");
  code.finish(WEAVEC_COLD_FAR, alone(marker), std::nullopt);
}

void emitRelease(Marker marker) {
  IRBuilder<> builder(marker.call);
  callRuntime(builder, "__weavec_check_release", builder.getVoidTy(),
              {marker.address(), marker.file(), marker.siteOperand()});
}

} // namespace weavec
