// Every store is volatile: to the link-time optimiser, nothing reads the shadow.
#include "track/frame_shadow.h"

#include "guards/lowered.h"
#include "markers.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weavec {
namespace {

constexpr uint64_t LargestMarkedInline = 512;
// A larger local stays live after its scope, since rewriting all its shadow each time would cost too much.
constexpr uint64_t LargestRewritten = 16 << 10;

uint64_t granules(uint64_t size) { return divideCeil(size, WEAVEC_GRANULE); }

// Never by a call of `memset`: the program may have its own, whose guards would refuse the shadow.
void fill(IRBuilderBase &builder, Value *shadow, Value *code, uint64_t count) {
  constexpr uint64_t MostFilledInline = 256;
  if (count <= MostFilledInline)
    builder.CreateMemSetInline(shadow, Align(1), code, builder.getInt64(count), true);
  else
    callRuntime(builder, "__weavec_shadow_fill", builder.getVoidTy(), {shadow, code, builder.getInt64(count)})
        ->addParamAttr(1, Attribute::ZExt);
}

} // namespace

Value *FrameShadow::createMask(Instruction *at) {
  IRBuilder<> builder(at);
  Type *word = builder.getInt64Ty();
  Value *position = builder.CreatePtrToInt(builder.CreateStackSave(), word);
  Value *mainStack = builder.CreateLoad(
      word, builder.CreateIntToPtr(builder.getInt64(WEAVEC_MAIN_STACK_WORD), builder.getPtrTy()));
  Value *elsewhere = builder.CreateICmpUGE(builder.CreateNot(position), mainStack);
  BasicBlock *head = at->getParent();
  Instruction *asking = SplitBlockAndInsertIfThen(elsewhere, at, false,
                                                  MDBuilder(at->getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(asking);
  Value *answer = callRuntime(builder, "__weavec_frame_mask", word, {position});
  builder.SetInsertPoint(at);
  PHINode *mask = builder.CreatePHI(word, 2);
  mask->addIncoming(Constant::getAllOnesValue(word), head);
  mask->addIncoming(answer, asking->getParent());
  return mask;
}

Value *FrameShadow::shadowAt(IRBuilderBase &builder, uint64_t offset) {
  Value *granule =
      builder.CreateLShr(builder.CreatePtrToInt(frame, builder.getInt64Ty()), Log2_64(WEAVEC_GRANULE));
  return builder.CreateConstGEP1_64(builder.getInt8Ty(), builder.CreateIntToPtr(granule, builder.getPtrTy()),
                                    WEAVEC_SHADOW_OFFSET + offset / WEAVEC_GRANULE);
}

// The last store overlaps the one before it, where that saves a store.
void FrameShadow::store(IRBuilderBase &builder, uint64_t offset, ArrayRef<uint8_t> bytes) {
  Value *shadow = shadowAt(builder, offset);
  size_t width = std::min<size_t>(bit_floor(bytes.size()), sizeof(uint64_t));
  for (size_t next = 0; next < bytes.size(); next += width) {
    size_t start = std::min(next, bytes.size() - width);
    uint64_t pattern = 0;
    for (uint8_t byte : reverse(bytes.slice(start, width)))
      pattern = pattern << 8 | byte;
    Value *value = builder.CreateTrunc(builder.CreateAnd(mask, pattern), builder.getIntNTy(8 * width));
    builder.CreateAlignedStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), shadow, start),
                               Align(1), true);
  }
}

void FrameShadow::markLive(Instruction *at, uint64_t offset, uint64_t size, uint64_t gapBefore,
                           uint64_t gapAfter) {
  IRBuilder<> builder(at);
  SmallVector<uint8_t, 64> bytes(granules(gapBefore), WEAVEC_SHADOW_DEAD);
  uint64_t start = offset - gapBefore;
  if (size > LargestMarkedInline) {
    store(builder, start, bytes);
    bytes.clear();
    callRuntime(
        builder, "__weavec_shadow_mark_live", builder.getVoidTy(),
        {builder.CreateConstGEP1_64(builder.getInt8Ty(), frame, offset), builder.CreateAnd(mask, size)});
    start = offset + alignTo(size, WEAVEC_GRANULE);
  } else {
    for (uint64_t done = 0; done < size; done += WEAVEC_GRANULE)
      bytes.push_back(shadow_code(size - done));
  }
  bytes.append(granules(gapAfter), WEAVEC_SHADOW_DEAD);
  store(builder, start, bytes);
}

void FrameShadow::markDead(Instruction *at, uint64_t offset, uint64_t size) {
  if (size == 0 || size > LargestRewritten)
    return;
  IRBuilder<> builder(at);
  if (size <= LargestMarkedInline / 2)
    return store(builder, offset, SmallVector<uint8_t, 32>(granules(size), WEAVEC_SHADOW_DEAD));
  fill(builder, shadowAt(builder, offset), builder.CreateTrunc(mask, builder.getInt8Ty()), granules(size));
}

// The whole frame, since a pool allocator may have left marks inside an array.
void FrameShadow::clear(Instruction *at, uint64_t size) {
  IRBuilder<> builder(at);
  fill(builder, shadowAt(builder, 0), builder.getInt8(0), granules(size));
}

} // namespace weavec
