#include "roots/biases.h"

#include "markers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weavec {
namespace {

// Straight after the globals have been marked.
constexpr int ConstructorPriority = 1;
constexpr int64_t WidestVector = 64;

bool isPlainPointer(const Value *value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == 0;
}

// A scan by vectors may start in the object before.
bool alignsToVector(const Value *mask) {
  auto *bits = dyn_cast<ConstantInt>(mask);
  return bits && bits->getValue().slt(-WEAVEC_GRANULE) && bits->getValue().sge(-WidestVector);
}

bool isIntrinsicOrHelper(const Function *callee) {
  return callee && (callee->isIntrinsic() || isHelper(*callee));
}

class BiasFinder {
public:
  explicit BiasFinder(const Derivations &derivations) : derivations(derivations) {}

  void run(Function &function) {
    SmallVector<IntToPtrInst *> conversions;
    SmallVector<Instruction *> bases, alignments;
    for (Instruction &instruction : instructions(function)) {
      if (auto *conversion = dyn_cast<IntToPtrInst>(&instruction); conversion && isPlainPointer(conversion))
        conversions.push_back(conversion);
      if (isBaseKeptAsNumber(instruction))
        bases.push_back(&instruction);
      if (auto *call = dyn_cast<CallBase>(&instruction)) {
        noteCall(*call);
        if (call->getIntrinsicID() == Intrinsic::ptrmask && isPlainPointer(call))
          alignments.push_back(call);
      }
      for (Use &operand : instruction.operands())
        if (isPlainPointer(operand) && keeps(instruction, operand))
          pending.push_back({operand, &instruction});
    }
    while (!pending.empty()) {
      auto [pointer, use] = pending.pop_back_val();
      follow(pointer, use);
    }
    for (Instruction *aligned : alignments)
      mark(aligned->getNextNode(), aligned,
           derivations.of(aligned->getOperand(0), Derivations::Until::Base).nearBase, true);
    for (Instruction *base : bases)
      conversions.push_back(new IntToPtrInst(base, PointerType::getUnqual(base->getContext()), "",
                                             std::next(base->getIterator())));
    for (IntToPtrInst *conversion : conversions)
      markArithmetic(*conversion);
  }

private:
  // Calls come in the order of their blocks. One of the program's may never return to a later guard.
  void noteCall(CallBase &call) {
    if (auto *guard = dyn_cast<CallInst>(&call); guard && certainBytes(*guard) > 0) {
      auto *step = dyn_cast<Instruction>(derivations.definitionOf(guard->getArgOperand(0)));
      if (step && step->getParent() == guard->getParent() &&
          !(lastCall && lastCall->getParent() == step->getParent() && step->comesBefore(lastCall)))
        accessed.insert(step);
    } else if (!isIntrinsicOrHelper(call.getCalledFunction())) {
      lastCall = &call;
    }
  }

  // `(uintptr_t)block - first * size`. An amount that is neither scaled nor widened may be an address.
  bool isBaseKeptAsNumber(Instruction &instruction) const {
    if (!isa<SubOperator>(instruction) ||
        none_of(instruction.users(), IsaPred<StoreInst, CallBase, ReturnInst, PHINode, SelectInst>))
      return false;
    auto *address = dyn_cast<PtrToIntOperator>(derivations.definitionOf(instruction.getOperand(0)));
    return address && isPlainPointer(address->getPointerOperand()) &&
           instruction.getType()->isIntegerTy(64) &&
           isa<MulOperator, ShlOperator, SExtInst, ZExtInst, ConstantInt>(
               derivations.definitionOf(instruction.getOperand(1)));
  }

  // Whether other code, or a later load, may take the operand for a root.
  bool keeps(const Instruction &instruction, const Use &operand) const {
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      return operand.getOperandNo() == 0 && !derivations.isVariable(store->getPointerOperand());
    if (auto *call = dyn_cast<CallBase>(&instruction)) {
      const Function *callee = call->getCalledFunction();
      if (!call->isArgOperand(&operand) || call->isByValArgument(operand.getOperandNo()))
        return false;
      if (call->getIntrinsicID() == Intrinsic::ptrmask)
        return true;
      // What only the declaration says, unlike `noescape`, comes from LLVM's list of the C library, which
      // indexes from 0.
      return !callee || !(isIntrinsicOrHelper(callee) ||
                          (callee->isDeclaration() &&
                           !call->getAttributes().hasParamAttr(operand.getOperandNo(), Attribute::Captures) &&
                           callee->hasParamAttribute(operand.getOperandNo(), Attribute::Captures)));
    }
    if (isa<PtrToIntInst>(instruction))
      return any_of(instruction.users(), [](const User *user) {
        bool isDistance = isa<SubOperator>(user) && all_of(user->operands(), IsaPred<PtrToIntOperator>);
        return !isDistance && !isa<ICmpInst>(user);
      });
    return isa<ReturnInst, InsertValueInst, AddrSpaceCastInst>(instruction) ||
           (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && operand.getOperandNo() > 0);
  }

  void follow(Value *pointer, Instruction *use) {
    Value *value = derivations.definitionOf(pointer);
    auto *step = dyn_cast<Instruction>(value);
    if (step && !followed.insert(step).second)
      return;
    Derivation derivation = derivations.of(value, Derivations::Until::Base);
    // One that is accessed on the spot is in its object.
    bool isAccessed = accessed.contains(step);
    bool mayPassEnd = derivation.subtracts || derivation.addsSeveral ||
                      (derivation.adds && derivation.offset > WEAVEC_GRANULE);
    if (!isAccessed && (!derivation.isConstant() || derivation.offset < 0))
      mark(step ? step->getNextNode() : use, value, derivation.nearBase, mayPassEnd);
    if (auto *join = dyn_cast<PHINode>(derivation.base);
        join && (join == step || followed.insert(join).second))
      for (auto [incoming, block] : zip(join->incoming_values(), join->blocks()))
        pending.push_back({incoming, block->getTerminator()});
    if (auto *choice = dyn_cast<SelectInst>(derivation.base))
      pending.append({{choice->getTrueValue(), choice}, {choice->getFalseValue(), choice}});
  }

  // `(char *)((uintptr_t)block - first)` is its own root, whether or not it is kept.
  void markArithmetic(IntToPtrInst &conversion) {
    Value *origin = derivations.definitionOf(conversion.getOperand(0));
    bool moves = false, subtracts = false;
    while (auto *step = dyn_cast<BinaryOperator>(origin)) {
      Value *left = derivations.definitionOf(step->getOperand(0));
      Value *right = derivations.definitionOf(step->getOperand(1));
      if (step->isBitwiseLogicOp() && isa<ConstantInt>(left))
        std::swap(left, right);
      // A tag or an alignment.
      if (step->isBitwiseLogicOp() && isa<ConstantInt>(right)) {
        moves |= step->getOpcode() == Instruction::And && alignsToVector(right);
        origin = left;
        continue;
      }
      if (step->getOpcode() != Instruction::Add && step->getOpcode() != Instruction::Sub)
        break;
      if (step->getOpcode() == Instruction::Add && isa<PtrToIntOperator>(right))
        std::swap(left, right);
      auto *constant = dyn_cast<ConstantInt>(right);
      bool isSmall = constant && constant->getBitWidth() <= 64 && cannotJumpGap(constant->getSExtValue());
      moves |= !isSmall;
      subtracts |= !isSmall && step->getOpcode() == Instruction::Sub;
      origin = left;
    }
    if (moves) {
      IRBuilder<> builder(conversion.getNextNode());
      auto *address = dyn_cast<PtrToIntOperator>(origin);
      Value *pointer = address && isPlainPointer(address->getPointerOperand())
                           ? address->getPointerOperand()
                           : builder.CreateIntToPtr(origin, conversion.getType());
      mark(&*builder.GetInsertPoint(), &conversion, pointer, subtracts);
    }
  }

  static void mark(Instruction *before, Value *pointer, Value *origin, bool mayPassEnd) {
    IRBuilder<> builder(before);
    createBias(builder, pointer, origin, mayPassEnd);
  }

  const Derivations &derivations;
  SmallVector<std::pair<Value *, Instruction *>> pending;
  SmallPtrSet<const Value *, 32> followed;
  SmallPtrSet<const Value *, 32> accessed;
  const Instruction *lastCall = nullptr;
};

} // namespace

void markBiasedPointers(Function &function, const Derivations &derivations) {
  BiasFinder(derivations).run(function);
}

void noteBiasedInitialisers(Module &module) {
  const DataLayout &layout = module.getDataLayout();
  SmallVector<std::pair<Constant *, GlobalValue *>> biased;
  for (GlobalValue &global : concat<GlobalValue>(module.globals(), module.aliases())) {
    for (User *user : global.users()) {
      auto *pointer = dyn_cast<ConstantExpr>(user);
      std::optional<int64_t> offset =
          pointer && isPlainPointer(pointer) ? pointer->getPointerOffsetFrom(&global, layout) : std::nullopt;
      if (!offset || none_of(pointer->users(), IsaPred<Constant>))
        continue;
      if (*offset < 0 || (!global.isDeclaration() && global.getValueType()->isSized() &&
                          uint64_t(*offset) > layout.getTypeAllocSize(global.getValueType())))
        biased.push_back({pointer, &global});
    }
  }
  if (biased.empty())
    return;
  LLVMContext &context = module.getContext();
  Function *constructor =
      Function::createWithDefaultAttr(FunctionType::get(Type::getVoidTy(context), false),
                                      GlobalValue::InternalLinkage, 0, "weavec.biases", &module);
  IRBuilder<> builder(BasicBlock::Create(context, "", constructor));
  for (auto [pointer, origin] : biased)
    callRuntime(builder, "__weavec_record_bias", builder.getVoidTy(), {pointer, origin});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, constructor, ConstructorPriority);
}

} // namespace weavec
