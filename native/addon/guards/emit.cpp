// A guard becomes one piece of inline assembly whose cold part lies after the section's code. Since it splits
// no block and its cold call keeps every register, the back end treats the function much as it would
// unguarded.
#include "emit.h"

#include "guards/lowered.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/LEB128.h>

using namespace llvm;

namespace weavec {
namespace {

// Numeric labels, so that the back end may duplicate the code.
constexpr StringLiteral Cold = "7701", Resume = "7702";

class Assembly {
public:
  explicit Assembly(Marker at) : builder(at.call) {}

  IRBuilder<> builder;

  template <typename... Values> void line(const char *format, Values &&...values) {
    flushData();
    text += formatv(format, std::forward<Values>(values)...).str() + "\n";
  }

  // A second scratch register, beside r11. It must be asked for before any input.
  std::string scratch() {
    hasScratch = true;
    constraints += "=&r,";
    return "$0";
  }

  std::string input(Value *value, StringRef constraint = "r") { return "$" + inputNumber(value, constraint); }

  // An operand for `lea`. Folding the index keeps the address out of a register, as the access itself does.
  std::string address(Value *base, int64_t offset) {
    SmallMapVector<Value *, APInt, 4> indexes;
    APInt constant(64, 0);
    auto *element = dyn_cast<GetElementPtrInst>(base);
    if (element && element->collectOffset(element->getDataLayout(), 64, indexes, constant) &&
        indexes.size() == 1 && constant.isSignedIntN(30)) {
      auto [index, scale] = indexes.front();
      if (index->getType()->isIntegerTy(64) && scale.isPowerOf2() && scale.ule(8)) {
        std::string start = input(element->getPointerOperand());
        return formatv("{0}({1},{2},{3})", offset + constant.getSExtValue(), start, input(index),
                       scale.getZExtValue());
      }
    }
    return formatv("{0}({1})", offset, input(base));
  }

  void coldIf(StringRef condition) { line("j{0} {1}f", condition, Cold); }

  // `pointer` is an operand for `lea`. The offset and the length come together or not at all.
  void callCold(StringRef pointer, StringRef offset = "", StringRef length = "") {
    line("{0}:\n.subsection 1\n{1}:\nleaq {2}, %r11\naddq $$-128, %rsp", Resume, Cold, pointer);
    if (!offset.empty())
      line("pushq {0}\npushq {1}", length, offset);
    StringRef trampoline = offset.empty() ? "__weavec_cold_pointer" : "__weavec_cold_range";
    line("call {0}\n.byte 0xe9\n.long {1}b-.-4", trampoline, Resume);
  }

  void describeKind(weavec_cold_kind kind, uint64_t span, std::optional<KnownObject> object) {
    data << char(kind | (object ? WEAVEC_COLD_BOUNDED : 0)) << char(span);
    if (object)
      encodeULEB128(object->size, data);
  }

  void describeStride(int64_t stride) { encodeULEB128(stride, data); }

  void describeAccess(Marker marker, uint64_t offset, uint64_t size, bool last) {
    uint64_t site = marker.site();
    bool newFile = std::exchange(file, marker.file()) != marker.file();
    data << char((site & WEAVEC_ACCESS_SITE_BITS) | (newFile ? WEAVEC_ACCESS_NEW_FILE : 0) |
                 (last ? WEAVEC_ACCESS_LAST : 0));
    if (newFile)
      line(".long {0}-.", "${" + inputNumber(file, "i") + ":c}");
    for (uint64_t number : {offset, size, site >> 32, site >> 16 & 0xffff})
      encodeULEB128(number, data);
  }

  void finish() {
    line(".subsection 0");
    SmallVector<Type *> types;
    for (Value *value : inputs)
      types.push_back(value->getType());
    auto *type = FunctionType::get(hasScratch ? builder.getInt64Ty() : builder.getVoidTy(), types, false);
    CallInst *call =
        builder.CreateCall(InlineAsm::get(type, text, constraints + "~{r11},~{flags}", true), inputs);
    // The link-time optimiser must treat it as it would the marker.
    call->setDoesNotThrow();
    call->setOnlyAccessesInaccessibleMemory();
    call->addFnAttr(Attribute::NoMerge);
    if (memoryInput)
      call->addParamAttr(*memoryInput,
                         Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt8Ty()));
  }

  // Names a local or a global without taking a register. `lea` would ignore the segment of a thread's own.
  std::string object(Value *start) {
    if (!isa<AllocaInst, GlobalVariable>(start))
      return address(start, 0);
    memoryInput = inputs.size();
    return input(start, "*m");
  }

private:
  std::string inputNumber(Value *value, StringRef constraint) {
    inputs.push_back(value);
    constraints += constraint.str() + ",";
    return std::to_string(inputs.size() - 1 + hasScratch);
  }

  void flushData() {
    if (bytes.empty())
      return;
    text += ".ascii \"";
    for (uint8_t byte : bytes)
      text += {'\\', char('0' + (byte >> 6)), char('0' + (byte >> 3 & 7)), char('0' + (byte & 7))};
    text += "\"\n";
    bytes.clear();
  }

  std::string text, constraints, bytes;
  raw_string_ostream data{bytes};
  SmallVector<Value *> inputs;
  std::optional<unsigned> memoryInput;
  bool hasScratch = false;
  Value *file = nullptr;
};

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

} // namespace

void emitGroup(const Group &group, std::optional<KnownObject> object) {
  Marker first = group.accesses.front().marker;
  Assembly code(first);
  uint64_t span = group.end - group.begin;
  if (first.kind == Marker::Sweep) {
    testRange(code, group.base, group.begin,
              code.builder.CreateAdd(first.distance(), code.builder.getInt64(span)), object);
    code.describeKind(WEAVEC_COLD_SWEEP, span, object);
    code.describeStride(first.stride());
  } else {
    testFields(code, group, object);
    code.describeKind(WEAVEC_COLD_FIELDS, span, object);
  }
  for (const Access &access : group.accesses)
    code.describeAccess(access.marker, access.offset - group.begin, access.size,
                        &access == &group.accesses.back());
  code.finish();
}

void emitRange(Marker marker, std::optional<KnownObject> object) {
  Assembly code(marker);
  testRange(code, marker.address(), 0, marker.size(), object);
  code.describeKind(WEAVEC_COLD_RANGE, 0, object);
  code.describeAccess(marker, 0, 0, true);
  code.finish();
}

void emitFar(Marker marker) {
  Assembly code(marker);
  std::string base = code.input(marker.base());
  std::string offset = code.input(distance(code.builder, marker.base(), marker.address()));
  code.line("movq {0}, %r11\nshrq $${1}, %r11\nmovq {2}(,%r11,8), %r11\nnotq %r11\ncmpq %r11, {3}", base,
            WEAVEC_REGION_SHIFT, WEAVEC_REGION_TABLE, offset);
  code.coldIf("ae");
  code.callCold("(" + base + ")", offset, "$$0");
  code.describeKind(WEAVEC_COLD_FAR, 0, std::nullopt);
  code.describeAccess(marker, 0, 0, true);
  code.finish();
}

void emitRelease(Marker marker) {
  IRBuilder<> builder(marker.call);
  callRuntime(builder, "__weavec_check_release", builder.getVoidTy(),
              {marker.address(), marker.file(), marker.siteOperand()});
}

} // namespace weavec
