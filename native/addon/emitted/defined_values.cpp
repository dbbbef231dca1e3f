#include "defined_values.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weavec {
namespace {

void replace(Instruction &old, Value *value) {
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

void freeze(Instruction &instruction) {
  auto *frozen = new FreezeInst(&instruction, "", std::next(instruction.getIterator()));
  instruction.replaceUsesWithIf(frozen, [&](Use &use) { return use.getUser() != frozen; });
}

// The processor reduces a count in the same way, so the mask costs nothing. A freeze would hide the result's
// range from the optimiser.
void defineShift(Instruction &shift) {
  unsigned bits = shift.getType()->getScalarSizeInBits();
  const APInt *count;
  if (match(shift.getOperand(1), m_APInt(count)) && count->ult(bits))
    return;
  if (shift.getType()->isVectorTy() || !isPowerOf2_32(bits))
    return freeze(shift);
  shift.setOperand(1, IRBuilder<>(&shift).CreateAnd(shift.getOperand(1), bits - 1));
}

// Two pointers need not be a whole number of elements apart.
void defineDistance(Instruction &quotient) {
  const APInt *size;
  quotient.setIsExact(false);
  if (match(quotient.getOperand(1), m_Power2(size)))
    replace(quotient, IRBuilder<>(&quotient).CreateAShr(quotient.getOperand(0), size->logBase2()));
}

void dropHints(LoadInst &load) {
  // The back end crashes on a bit of a non-temporal scalar, for which there is no instruction anyway.
  if (!load.getType()->isVectorTy())
    load.setMetadata(LLVMContext::MD_nontemporal, nullptr);
  load.setMetadata(LLVMContext::MD_range, nullptr);
}

// A `bool` is the byte that it holds, and is true unless that is zero. Optimised code has always read it so.
void defineBool(TruncInst &truth, LoadInst &byte) {
  IRBuilder<> builder(&truth);
  for (User *user : make_early_inc_range(truth.users()))
    if (auto *number = dyn_cast<ZExtInst>(user))
      replace(*number, builder.CreateZExtOrTrunc(&byte, number->getType()));
  replace(truth, builder.CreateIsNotNull(&byte));
}

void defineIntrinsic(IntrinsicInst &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
  case Intrinsic::abs:
    return call.setArgOperand(1, ConstantInt::getFalse(call.getContext()));
  case Intrinsic::assume:
    // A promise of alignment is in a bundle, and stays.
    return call.setArgOperand(0, ConstantInt::getTrue(call.getContext()));
  default:
    return;
  }
}

// CodeGen folds `1 << 40` and `(int)1e30` as it goes.
void replacePoisonOperands(Instruction &instruction) {
  for (Use &operand : instruction.operands())
    if (isa<PoisonValue>(operand) && operand->getType()->isIntegerTy())
      operand.set(Constant::getNullValue(operand->getType()));
}

} // namespace

void defineValues(Function &function, bool keepsLowestBit) {
  SmallVector<WeakVH> all;
  for (Instruction &instruction : instructions(function))
    all.emplace_back(&instruction);
  for (Value *value : all) {
    auto *instruction = cast_or_null<Instruction>(value);
    if (!instruction)
      continue;
    replacePoisonOperands(*instruction);
    if (instruction->isShift())
      defineShift(*instruction);
    else if (instruction->getOpcode() == Instruction::SDiv && instruction->isExact())
      defineDistance(*instruction);
    else if (isa<FPToSIInst, FPToUIInst>(instruction))
      freeze(*instruction);
    else if (auto *load = dyn_cast<LoadInst>(instruction))
      dropHints(*load);
    else if (auto *call = dyn_cast<IntrinsicInst>(instruction))
      defineIntrinsic(*call);
    else if (auto *truth = dyn_cast<TruncInst>(instruction);
             truth && truth->getType()->isIntegerTy(1) && !keepsLowestBit)
      if (auto *byte = dyn_cast<LoadInst>(truth->getOperand(0)); byte && byte->getType()->isIntegerTy(8))
        defineBool(*truth, *byte);
  }
}

} // namespace weavec
