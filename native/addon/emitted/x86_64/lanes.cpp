// The masked and gathered accesses of SSE2, AVX, AVX2 and AVX-512.
#include "../accesses.h"

using namespace llvm;

namespace weavec {

// `pmovs.qw.mem.256` narrows each lane to a word.
static unsigned narrowedSize(StringRef name) {
  char letter = name[name.find(".mem.") - 1];
  return letter == 'b' ? 1 : letter == 'w' ? 2 : 4;
}

std::optional<LaneAccess> processorLaneAccessOf(CallBase &call) {
  StringRef name = call.getCalledFunction()->getName();
  if (!name.consume_front("llvm.x86."))
    return std::nullopt;
  auto operand = [&](unsigned index) { return call.getArgOperand(index); };
  auto indexed = [&](LaneAccess access) {
    access.indexes = operand(2);
    access.scale = cast<ConstantInt>(operand(4))->getZExtValue();
    access.lanes = std::min(access.lanes, cast<FixedVectorType>(access.indexes->getType())->getNumElements());
    return access;
  };
  if (name.contains(".maskload."))
    return LaneAccess::of(&call, operand(0), operand(1), false);
  if (name.contains(".maskstore."))
    return LaneAccess::of(operand(2), operand(0), operand(1), true);
  if (name == "sse2.maskmov.dqu")
    return LaneAccess::of(operand(0), operand(2), operand(1), true);
  if (name.starts_with("avx2.gather") || name.starts_with("avx512.mask.gather"))
    return indexed(LaneAccess::of(&call, operand(1), operand(3), false));
  if (name.starts_with("avx512.mask.scatter"))
    return indexed(LaneAccess::of(operand(3), operand(0), operand(1), true));
  if (!name.starts_with("avx512.mask.pmov") || !name.contains(".mem."))
    return std::nullopt;
  LaneAccess access = LaneAccess::of(operand(1), operand(0), operand(2), true);
  access.laneSize = narrowedSize(name);
  return access;
}

} // namespace weavec
