#include "lower/emit.h"

#include "lower/x86_64/assembly.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weavec {
namespace {

constexpr StringRef ColdPointer = "__weavec_cold_pointer", ColdExact = "__weavec_cold_exact",
                    ColdRange = "__weavec_cold_range", ColdRoot = "__weavec_cold_root",
                    ColdBias = "__weavec_cold_bias";

// A word of the runtime. Every granule from this one on has a shadow that can be read.
constexpr StringRef LowestGranule = "__weavec_lowest_granule";

// Beyond this the displacement would not fit in 31 bits.
constexpr int64_t MaxFoldedOffset = (INT32_MAX - WEAVEC_SHADOW_OFFSET) * WEAVEC_GRANULE;

Value *offsetIn(IRBuilderBase &builder, Value *start, Value *base, int64_t offset) {
  Value *sum = distanceFrom(builder, start, base);
  return offset ? builder.CreateAdd(sum, builder.getInt64(offset)) : sum;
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

// Leaves the granule's number in `into`, and returns the operand for its shadow byte.
std::string lookUp(Assembly &code, StringRef into, Value *base, int64_t offset) {
  // A move is free where `lea` is not, and whole granules fold into the displacement.
  bool folds = offset % WEAVEC_GRANULE == 0 && offset >= 0 && offset < MaxFoldedOffset &&
               !isa<GetElementPtrInst>(base) && !code.isCrowded(base);
  if (folds)
    code.line("movq {0}, {1}", code.input(base), into);
  else
    code.line("leaq {0}, {1}", code.address(base, offset), into);
  code.line("shrq $$3, {0}", into);
  return formatv("{0}({1})", WEAVEC_SHADOW_OFFSET + (folds ? offset / WEAVEC_GRANULE : 0), into);
}

// Loads the shadow byte into the scratch register. Adding the place in the granule makes the filter exact.
std::string loadShadow(Assembly &code, Value *base, int64_t offset, bool exact) {
  std::string kept = code.scratch(), word = Assembly::lowWord(kept);
  code.line("movzbl {0}, {1}", lookUp(code, kept, base, offset), word);
  if (exact)
    code.line("leal {0}, %r11d\nandl $$7, %r11d\naddl %r11d, {1}", code.address(base, offset), word);
  return kept;
}

// Leaves the number of the root's granule in r11.
void walkFromRoot(Assembly &code, Value *base, ArrayRef<int64_t> stones) {
  code.line("leaq {0}, %r11\nshrq $$3, %r11", code.address(base, stones.front()));
  for (auto [from, to] : zip(stones, stones.drop_front())) {
    code.line("cmpb $${0}, {1}(%r11)", unsigned(shadow_code(to - from)),
              WEAVEC_SHADOW_OFFSET + (from - stones.front()) / WEAVEC_GRANULE);
    code.coldIf("a");
  }
}

void testShadow(Assembly &code, const Group &group, Reading reading) {
  int64_t anchor = group.anchor.value_or(group.filterBegin());
  uint64_t needed = group.filterEnd() - anchor;
  // Assuming the worst place in the granule keeps this to one compare. The trampoline tries the real place.
  if (!reading.exact)
    needed += group.alignment().plus(anchor - group.begin).maxInGranule();
  std::string kept, shadow;
  if (reading.value)
    kept = code.input(reading.value);
  else if (reading.exact || group.anchor)
    kept = loadShadow(code, group.base, anchor, reading.exact);
  SmallVector<int64_t, 4> stones = group.steppingStones();
  if (!stones.empty() && !reading.value) {
    walkFromRoot(code, group.base, stones);
    if (anchor == stones.back())
      shadow = formatv("{0}(%r11)", WEAVEC_SHADOW_OFFSET + (anchor - stones.front()) / WEAVEC_GRANULE);
  }
  if (group.isBelowRoots(anchor)) {
    // A zero vouches for nothing there. In an exact reading it has become the place in the granule.
    unsigned zeroes = reading.exact ? WEAVEC_GRANULE : 1;
    if (kept.empty())
      code.line("movzbl {0}, %r11d", lookUp(code, "%r11", group.base, anchor));
    code.line("leal -{0}({1}), %r11d", zeroes, kept.empty() ? "%r11" : kept);
    code.line("cmpl $${0}, %r11d", WEAVEC_SHADOW_DEAD - needed - zeroes);
  } else if (reading.exact)
    code.line("cmpl $${0}, {1}", WEAVEC_SHADOW_DEAD - needed, Assembly::lowWord(kept));
  else
    code.line("cmpb $${0}, {1}", WEAVEC_SHADOW_DEAD - needed,
              !kept.empty()     ? Assembly::lowByte(kept)
              : !shadow.empty() ? shadow
                                : lookUp(code, "%r11", group.base, anchor));
  code.coldIf("a");
  code.callCold(stones.empty() ? ColdPointer : ColdExact, code.address(group.base, group.filterBegin()));
}

void testBounds(Assembly &code, const Group &group, KnownObject object) {
  std::string offset = code.input(offsetIn(code.builder, object.start, group.base, group.begin));
  testExtent(code, offset, group.end - group.begin, object.size);
  code.callCold(ColdRange, code.object(object.start), {"$$0", offset});
}

void testRange(Assembly &code, Value *base, int64_t begin, Value *length, std::optional<KnownObject> object) {
  if (object) {
    std::string offset = code.input(offsetIn(code.builder, object->start, base, begin)),
                size = code.input(length);
    code.line("movq $${0}, %r11\nsubq {1}, %r11", object->size, offset);
    code.coldIf("b");
    code.line("cmpq %r11, {0}", size);
    code.coldIf("a");
    return code.callCold(ColdRange, code.object(object->start), {size, offset});
  }
  std::string needed = code.scratch(), first = code.address(base, begin), size = code.input(length);
  // An empty range goes to the cold path as well: its pointer may be one that has no shadow.
  code.line("leaq -1({0}), %r11\ncmpq $${1}, %r11", size, MaxFilteredBytes);
  code.coldIf("ae");
  code.line("leaq {0}, %r11\nmovq %r11, {1}\nshrq $$3, %r11\nandq $$7, {1}\naddq {2}, {1}", first, needed,
            size);
  code.line("addb {0}(%r11), {1}", WEAVEC_SHADOW_OFFSET, code.lowByte(needed));
  code.coldIf("c");
  code.callCold(ColdRange, first, {size, "$$0"});
}

// r11 holds the granule of the lower of two pointers. Where that is the one in doubt, a zero does not vouch
// for it: it may have left its object for untracked memory.
void testReach(Assembly &code, StringRef length, bool backward) {
  code.line("movzbl {0}(%r11), %r11d", WEAVEC_SHADOW_OFFSET);
  if (backward) {
    code.line("testl %r11d, %r11d");
    code.coldIf("z");
  }
  code.line("cmpq {0}(,%r11,8), {1}", WEAVEC_REACH_TABLE, length);
  code.coldIf("a");
}

// Leaves in r11 the granule of a pointer that the program may never use. Those below the heap go to the cold
// path, since some of them have no shadow.
void lookUpAny(Assembly &code, StringRef pointer) {
  code.line("leaq {0}, %r11\nshlq $$17, %r11\nshrq $$20, %r11\ncmpq {1}(%rip), %r11", pointer, LowestGranule);
  code.coldIf("b");
}

// A shadow byte counts from the start of its granule.
Value *reachToFirstByte(IRBuilderBase &builder, Value *root, Value *offset) {
  Value *inGranule = builder.CreateAnd(builder.CreatePtrToInt(root, offset->getType()), WEAVEC_GRANULE - 1);
  return builder.CreateAdd(builder.CreateAdd(offset, inGranule), builder.getInt64(1));
}

Group withoutRoot(Group group) {
  group.root.reset();
  return group;
}

Group alone(Marker marker) { return {marker.address(), {{marker, 0, 0}}, 0, 0}; }

} // namespace

Value *rejoinReading(const Group &group, Reading reading) {
  PHINode *joined = PHINode::Create(reading.value->getType(), 2, "shadow", group.join->begin());
  for (BasicBlock *path : predecessors(group.join)) {
    Value *value = reading.value;
    if (joined->getBasicBlockIndex(path) >= 0) {
      value = joined->getIncomingValueForBlock(path);
    } else if (is_contained(group.stale, path)) {
      Assembly code(path->getTerminator());
      loadShadow(code, group.base, *group.anchor, reading.exact);
      value = code.insert();
    }
    joined->addIncoming(value, path);
  }
  return joined;
}

Value *emitGroup(const Group &group, std::optional<KnownObject> object, Reading reading) {
  Marker first = group.accesses.front().marker;
  Assembly code(first.call);
  if (first.kind == Marker::Guard) {
    if (object) {
      testBounds(code, group, *object);
      return code.finish(WEAVEC_COLD_FIELDS, withoutRoot(group), object);
    }
    testShadow(code, group, reading);
    return code.finish(WEAVEC_COLD_FIELDS, group, object);
  }
  Value *length = code.builder.CreateAdd(first.distance(), code.builder.getInt64(group.end - group.begin));
  testRange(code, group.base, group.begin, length, object);
  code.finish(WEAVEC_COLD_SWEEP, group, object);
  return nullptr;
}

void emitRange(Marker marker, std::optional<KnownObject> object) {
  Assembly code(marker.call);
  testRange(code, marker.address(), 0, marker.size(), object);
  code.finish(WEAVEC_COLD_RANGE, alone(marker), object);
}

bool looksBackward(Marker marker) {
  using namespace PatternMatch;
  if (std::optional<int64_t> offset = marker.offsetFromRoot())
    return *offset < 0;
  bool subtracts = false;
  Value *from = marker.address();
  for (; from != marker.root() && isa<GEPOperator>(from);
       from = cast<GEPOperator>(from)->getPointerOperand()) {
    for (Value *index : cast<GEPOperator>(from)->indices()) {
      auto negated =
          m_CombineOr(m_Neg(m_Value()), m_CombineOr(m_Not(m_Value()), m_Mul(m_Value(), m_Negative())));
      if (match(index, m_SExtOrSelf(negated)))
        subtracts = true;
      else if (!isa<Constant>(index))
        return false;
    }
  }
  return subtracts && from == marker.root();
}

// The guard of the bytes does the rest, so this only has to keep the address short of the next object.
void emitRoot(Marker marker) {
  Assembly code(marker.call);
  IRBuilder<> &builder = code.builder;
  bool backward = looksBackward(marker);
  Value *offset = distanceFrom(builder, marker.root(), marker.address());
  if (!isa<ConstantInt>(marker.size()))
    offset = builder.CreateSelect(builder.CreateIsNull(marker.size()), builder.getInt64(0), offset);
  std::string root = code.input(marker.root()),
              length = code.input(backward ? builder.CreateNeg(offset) : offset);
  std::string from = backward ? code.address(marker.address(), 0) : "(" + root + ")";
  if (marker.kind != Marker::Guard || !isa<ConstantInt>(marker.size())) {
    lookUpAny(code, from);
  } else if (backward) {
    code.line("leaq {0}, %r11\nshrq $$3, %r11", from);
  } else {
    // What lies less than 2 GiB below a valid address has a shadow, once it is cut to 47 bits.
    if (computeKnownBits(offset, marker.call->getDataLayout()).countMaxActiveBits() > 31) {
      code.line("cmpq $${0}, {1}", INT32_MAX, length);
      code.coldIf("a");
    }
    code.line("imulq $$0x20000, {0}, %r11\nshrq $$20, %r11", root);
  }
  // A vector that starts at the object's end, or in a gap, would pass the guard of its bytes by reaching the
  // next. So it goes straight to the exact test, with its size.
  bool isVector = marker.vouchesForNothing();
  testReach(code,
            isVector && !backward ? code.input(reachToFirstByte(builder, marker.root(), offset)) : length,
            backward);
  std::string address = backward ? from : formatv("({0},{1})", root, length).str();
  Group described = alone(marker);
  if (isVector) {
    code.callCold(ColdRange, address, {"$$0", root});
    described.end = *marker.constantSize();
  } else {
    code.callCold(ColdRoot, address, {root});
  }
  code.finish(WEAVEC_COLD_ROOT, described, std::nullopt);
}

Value *emitReach(Instruction *before, Value *pointer) {
  Assembly code(before);
  std::string reach = code.scratch();
  code.line("imulq $$0x20000, {0}, {1}\nshrq $$20, {1}", code.input(pointer), reach);
  code.line("cmpq {0}(%rip), {1}", LowestGranule, reach);
  code.coldIf("b");
  code.beginCold();
  // Between the lowest addresses and the heap there is no shadow. That of a null pointer stands in for it.
  code.line("cmpq $${0}, {1}", WEAVEC_REGION_TABLE / WEAVEC_GRANULE, reach);
  code.resumeIf("b");
  code.line("xorl {0}, {0}", Assembly::lowWord(reach));
  code.resumeIf("mp");
  code.endCold();
  code.line("movzbl {0}({1}), {2}", WEAVEC_SHADOW_OFFSET, reach, Assembly::lowWord(reach));
  code.line("movq {0}(,{1},8), {1}", WEAVEC_REACH_TABLE, reach);
  return code.insert();
}

void emitBias(Marker marker) {
  Assembly code(marker.call);
  IRBuilder<> &builder = code.builder;
  Value *offset = distanceFrom(builder, marker.root(), marker.address());
  std::string origin = code.input(marker.root()), pointer;
  if (auto *constant = dyn_cast<ConstantInt>(offset);
      constant && constant->isNegative() && constant->getSExtValue() > -WEAVEC_EXACT_BYTES) {
    pointer = formatv("{0}({1})", constant->getSExtValue(), origin);
    lookUpAny(code, pointer);
    code.line("movzbl {0}(%r11), %r11d\ndecl %r11d\ncmpl $${1}, %r11d", WEAVEC_SHADOW_OFFSET,
              WEAVEC_SHADOW_DEAD + constant->getSExtValue());
    code.coldIf("ae");
  } else if (looksBackward(marker)) {
    pointer = "(" + code.input(marker.address()) + ")";
    lookUpAny(code, pointer);
    testReach(code, code.input(builder.CreateNeg(offset)), true);
  } else {
    std::string length = code.input(offset);
    pointer = formatv("({0},{1})", origin, length);
    if (marker.mayPassEnd()) {
      lookUpAny(code, "(" + origin + ")");
      testReach(code, length, false);
    } else {
      code.line("testq {0}, {0}", length);
      code.coldIf("s");
    }
  }
  code.callCold(ColdBias, pointer, {origin});
  code.finishWithoutDescriptor();
}

ArrayRef<StringRef> runtimeSymbols() {
  static constexpr StringRef names[] = {ColdPointer, ColdExact, ColdRange, ColdRoot, ColdBias, LowestGranule};
  return names;
}

} // namespace weavec
