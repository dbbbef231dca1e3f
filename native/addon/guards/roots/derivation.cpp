#include "roots/derivation.h"

#include "abi.h"
#include "markers.h"
#include "optimise/effects.h"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weavec {
namespace {

// These keep the work linear. A longer chain has its root where the walk stops.
constexpr unsigned MostSteps = 64;
constexpr unsigned IndexDepth = 6;

// lib/plan/rebases.ts calls this with the index of each step that may move a pointer to another object.
constexpr StringLiteral RebaseCall = "__weavec_rebase";

// A plug-in may read the program's annotations, so they stay.
bool isPromotableButForAnnotations(AllocaInst &variable) {
  auto annotations = to_vector(make_filter_range(make_pointer_range(variable.uses()), [](Use *use) {
    return match(use->getUser(), m_Intrinsic<Intrinsic::var_annotation>());
  }));
  for (Use *use : annotations)
    use->set(PoisonValue::get(variable.getType()));
  bool isPromotable = !annotations.empty() && isAllocaPromotable(&variable);
  for (Use *use : annotations)
    use->set(&variable);
  return isPromotable;
}

} // namespace

void Derivations::takeRebases(Function &function) {
  const Function *marker = function.getParent()->getFunction(RebaseCall);
  if (!marker)
    return;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->getCalledFunction() != marker)
      continue;
    // An index that is wider than a pointer is cut once for the marker and again for the step.
    Value *whole = nullptr;
    match(call->getArgOperand(0), m_TruncOrSelf(m_Value(whole)));
    // Between the index and its step, CodeGen may also negate it or multiply it by the size of a row.
    for (SmallVector<Value *> pending{whole}; !pending.empty();) {
      Value *index = pending.pop_back_val();
      if (!index->hasUseList())
        continue;
      for (User *user : index->users())
        if (isa<GEPOperator>(user))
          rebases[user] |= !match(call->getArgOperand(1), m_Zero());
        else if (user->getType()->isIntegerTy(64) && isa<TruncInst>(user))
          pending.push_back(user);
        else if (match(user, m_CombineOr(m_Neg(m_Value()), m_Mul(m_Value(), m_Value()))))
          pending.push_back(user);
    }
    call->eraseFromParent();
  }
}

void hideRebasedPointers(Function &function, const Derivations &derivations) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *step = dyn_cast<GetElementPtrInst>(&instruction);
    if (!step || !step->getType()->isPointerTy() || !derivations.leadsToNewBlock(step))
      continue;
    step->setNoWrapFlags(GEPNoWrapFlags::none());
    IRBuilder<> builder(step->getNextNode());
    CallInst *hidden = hideValue(builder, step);
    step->replaceUsesWithIf(hidden, [&](Use &use) { return use.getUser() != hidden; });
  }
}

Derivations::Derivations(Function &function, DominatorTree &dominators) : layout(function.getDataLayout()) {
  takeRebases(function);
  SmallVector<AllocaInst *> promoted, mirrored;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (!local || local->isArrayAllocation() ||
        !(local->getAllocatedType()->isPointerTy() || local->getAllocatedType()->isIntegerTy(64)))
      continue;
    if (isAllocaPromotable(local))
      (function.hasOptNone() ? mirrored : promoted).push_back(local);
    else if (isPromotableButForAnnotations(*local))
      mirrored.push_back(local);
  }
  PromoteMemToReg(promoted, dominators);
  // After a `longjmp` a variable has its latest value, which its copy would not.
  if (!mirrored.empty() && !mayBeReentered(function))
    mirror(mirrored, dominators);
}

void Derivations::mirror(ArrayRef<AllocaInst *> originals, DominatorTree &dominators) {
  SmallVector<AllocaInst *> copies;
  for (AllocaInst *original : originals) {
    AllocaInst *copy = IRBuilder<>(original).CreateAlloca(original->getAllocatedType());
    for (User *user : original->users()) {
      IRBuilder<> builder(cast<Instruction>(user));
      if (auto *store = dyn_cast<StoreInst>(user))
        builder.CreateStore(store->getValueOperand(), copy);
      else if (isa<LoadInst>(user))
        readings[user] = cast<Instruction>(builder.CreateFreeze(builder.CreateLoad(user->getType(), copy)));
    }
    variables.insert(original);
    copies.push_back(copy);
  }
  PromoteMemToReg(copies, dominators);
}

Derivations::~Derivations() {
  SmallSetVector<PHINode *, 16> joins;
  for (auto [load, reading] : readings) {
    if (auto *join = dyn_cast<PHINode>(reading->getOperand(0)))
      joins.insert(join);
    reading->eraseFromParent();
  }
  for (size_t index = 0; index < joins.size(); index++)
    for (Value *incoming : joins[index]->incoming_values())
      if (auto *join = dyn_cast<PHINode>(incoming))
        joins.insert(join);
  // Joins feed each other in cycles, so those that are needed are found first.
  SmallSetVector<PHINode *, 16> needed;
  for (PHINode *join : joins)
    if (any_of(join->users(), [&](User *user) { return !joins.contains(dyn_cast<PHINode>(user)); }))
      needed.insert(join);
  for (size_t index = 0; index < needed.size(); index++)
    for (Value *incoming : needed[index]->incoming_values())
      if (auto *join = dyn_cast<PHINode>(incoming))
        needed.insert(join);
  for (PHINode *join : joins) {
    if (!needed.contains(join)) {
      join->replaceAllUsesWith(PoisonValue::get(join->getType()));
      join->eraseFromParent();
    }
  }
}

Value *Derivations::definitionOf(Value *value) const {
  for (unsigned steps = 0; steps < MostSteps; steps++) {
    Instruction *reading = readings.lookup(value);
    if (!reading || isa<UndefValue>(reading->getOperand(0)))
      break;
    value = reading->getOperand(0);
  }
  return value;
}

bool Derivations::isNegation(Value *index) const {
  Value *inner;
  for (unsigned depth = 0; depth < IndexDepth; depth++, index = inner) {
    index = definitionOf(index);
    if (match(index, m_Neg(m_Value())) || match(index, m_Mul(m_Value(), m_Negative())))
      return true;
    if (!match(index, m_CombineOr(m_CombineOr(m_SExt(m_Value(inner)), m_Freeze(m_Value(inner))),
                                  m_Mul(m_Value(inner), m_Value()))))
      break;
  }
  return false;
}

Derivation Derivations::of(Value *pointer, Until until) const {
  Derivation result{definitionOf(pointer), pointer};
  auto isSum = [&](Value *index) { return match(index, m_ZExtOrSExtOrSelf(m_Add(m_Value(), m_Value()))); };
  for (unsigned steps = 0; steps < MostSteps; steps++) {
    Value *from;
    if (isa<FreezeInst>(result.base) || match(result.base, m_Intrinsic<Intrinsic::ptr_annotation>())) {
      from = cast<User>(result.base)->getOperand(0);
    } else if (const APInt *mask;
               until != Until::Computed &&
               match(result.base, m_Intrinsic<Intrinsic::ptrmask>(m_Value(from), m_APInt(mask))) &&
               mask->isNegative() && mask->sge(-WEAVEC_GRANULE)) {
      // Objects start at a granule, so this stays in one.
      result.adds = true;
    } else if (auto *step = dyn_cast<GEPOperator>(result.base)) {
      APInt constant(64, 0);
      if (step->accumulateConstantOffset(layout, constant))
        result.offset = uint64_t(result.offset) + constant.getZExtValue();
      else if (until == Until::Computed || (until == Until::Rebasing && rebases.contains(step)))
        break;
      else if (any_of(step->indices(), [&](Value *index) { return isNegation(index); }))
        result.subtracts = true;
      else
        result.addsSeveral |= std::exchange(result.adds, true) || any_of(step->indices(), isSum);
      from = step->getPointerOperand();
    } else {
      break;
    }
    result.nearBase = from;
    result.base = definitionOf(from);
  }
  return result;
}

} // namespace weavec
