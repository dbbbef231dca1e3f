#include "roots/roots.h"

#include "markers.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weavec {
namespace {

// This keeps the work linear in the size of the function.
constexpr unsigned MostGuardsSearched = 8;

bool isJoin(const Value *value) { return isa<PHINode, SelectInst>(value); }

// A pointer that reaches a join, and the last point before it does.
struct Arm {
  Value *pointer;
  Instruction *end;
};

SmallVector<Arm, 2> armsOf(Instruction *join) {
  if (auto *choice = dyn_cast<SelectInst>(join))
    return {{choice->getTrueValue(), choice}, {choice->getFalseValue(), choice}};
  SmallVector<Arm, 2> arms;
  for (auto [pointer, block] : zip(cast<PHINode>(join)->incoming_values(), cast<PHINode>(join)->blocks()))
    arms.push_back({pointer, block->getTerminator()});
  return arms;
}

// What a guard shows of a pointer near its bytes.
enum class Place { Unknown, ObjectOrGap, ObjectOrEnd };

// A cursor is a join of pointers. It can be its own root if each of them is a root, or too near a guarded
// byte to have jumped a gap. Otherwise it is stray, and its root is the join of their roots, which takes a
// register. A root in a gap has no object, so a cursor that may lie in one serves only for its own bytes.
class Roots {
public:
  Roots(const Derivations &derivations, DominatorTree &dominators, ArrayRef<CallInst *> guards)
      : derivations(derivations), dominators(dominators) {
    for (CallInst *guard : guards) {
      Derivation address = derivations.of(guard->getArgOperand(0), Derivations::Until::Computed);
      if (uint64_t size = certainBytes(*guard))
        guardsOf[address.base].push_back({guard, address.offset, size});
      noteJoin(derivations.of(address.base).base);
    }
    findStrayJoins();
  }

  Value *of(Value *pointer, Instruction *at, bool isAccessed) {
    Derivation derivation = derivations.of(pointer);
    // A number that is kept in memory may be a biased base, whose making no marker saw.
    if (auto *number = dyn_cast<IntToPtrInst>(derivation.base);
        number && !derivation.isConstant() &&
        isa<LoadInst, Argument, CallBase>(derivations.definitionOf(number->getOperand(0))))
      return pointer;
    auto *join = dyn_cast<Instruction>(derivation.base);
    if (!mayBeOutside.contains(join))
      return derivation.nearBase;
    if (!stray.contains(join) && ((isAccessed && derivation.isConstant() && derivation.offset == 0) ||
                                  placeOf({join, at}) == Place::ObjectOrEnd))
      return derivation.nearBase;
    if (std::optional<int64_t> offset = commonOffset(join))
      return IRBuilder<>(at).CreateConstGEP1_64(Type::getInt8Ty(at->getContext()), derivation.nearBase,
                                                -*offset);
    Instruction *&root = rootOfJoin[join];
    if (!root) {
      root = join->clone();
      root->insertBefore(join->getIterator());
      unfinished.push_back(join);
    }
    return root;
  }

  // Not by recursion, since joins may be thousands deep.
  void finishJoins() {
    while (!unfinished.empty()) {
      Instruction *join = unfinished.pop_back_val();
      SmallDenseMap<std::pair<Value *, Instruction *>, Value *> found;
      for (auto [index, arm] : enumerate(armsOf(join))) {
        // A block that comes twice must give one value.
        Value *&root = found[{arm.pointer, arm.end}];
        root = root ? root : of(arm.pointer, isa<PHINode>(join) ? arm.end : rootOfJoin[join], false);
        rootOfJoin[join]->setOperand(index + isa<SelectInst>(join), root);
      }
    }
  }

private:
  struct Guard {
    CallInst *call;
    int64_t offset;
    uint64_t size;
  };

  void noteJoin(Value *value) {
    if (isJoin(value))
      joins.insert(cast<Instruction>(value));
  }

  Place placeOf(Arm arm) const {
    Derivation pointer = derivations.of(arm.pointer, Derivations::Until::Computed);
    auto found = guardsOf.find(pointer.base);
    if (found == guardsOf.end())
      return Place::Unknown;
    ArrayRef<Guard> guards = found->second;
    Place best = Place::Unknown;
    for (ArrayRef<Guard> searched :
         {guards.take_front(MostGuardsSearched), guards.take_back(MostGuardsSearched)})
      for (Guard guard : searched)
        if (int64_t step = pointer.offset - guard.offset;
            cannotJumpGap(step) && dominators.dominates(guard.call, arm.end))
          best = std::max(best, uint64_t(step) <= guard.size ? Place::ObjectOrEnd : Place::ObjectOrGap);
    return best;
  }

  void findStrayJoins() {
    // By pointer, the joins that take it unchanged: all of them, and those for which no guard vouches.
    DenseMap<Value *, SmallVector<Instruction *, 2>> copiesOf, unguardedCopiesOf;
    for (size_t index = 0; index < joins.size(); index++) {
      Instruction *join = joins[index];
      for (Arm arm : armsOf(join)) {
        Derivation pointer = derivations.of(arm.pointer);
        noteJoin(pointer.base);
        if (!dominators.isReachableFromEntry(arm.end->getParent()))
          continue;
        Place place = placeOf(arm);
        if (place == Place::ObjectOrEnd)
          continue;
        if (pointer.isConstant() && pointer.offset == 0) {
          copiesOf[pointer.base].push_back(join);
          if (place == Place::Unknown)
            unguardedCopiesOf[pointer.base].push_back(join);
          continue;
        }
        mayBeOutside.insert(join);
        // Small steps add up, but not from a root.
        if (place == Place::Unknown &&
            (!pointer.isConstant() || isJoin(pointer.base) || !cannotJumpGap(pointer.offset)))
          stray.insert(join);
      }
    }
    for (size_t index = 0; index < stray.size(); index++)
      stray.insert_range(unguardedCopiesOf.lookup(stray[index]));
    for (size_t index = 0; index < mayBeOutside.size(); index++)
      mayBeOutside.insert_range(copiesOf.lookup(mayBeOutside[index]));
  }

  // `container_of` on each way into a loop leaves the cursor at one distance from its root.
  std::optional<int64_t> commonOffset(Instruction *join) {
    auto [entry, isNew] = commonOffsets.try_emplace(join);
    if (!isNew)
      return entry->second;
    std::optional<int64_t> common;
    for (Arm arm : armsOf(join)) {
      if (isa<ConstantPointerNull, UndefValue>(derivations.definitionOf(arm.pointer)))
        continue;
      Derivation pointer = derivations.of(arm.pointer);
      if (!pointer.isConstant() || pointer.offset > 0 ||
          mayBeOutside.contains(dyn_cast<Instruction>(pointer.base)) ||
          common.value_or(pointer.offset) != pointer.offset)
        return std::nullopt;
      common = pointer.offset;
    }
    return entry->second = common;
  }

  const Derivations &derivations;
  DominatorTree &dominators;
  DenseMap<Value *, SmallVector<Guard, 2>> guardsOf;
  SmallSetVector<Instruction *, 16> joins, mayBeOutside, stray;
  DenseMap<Instruction *, std::optional<int64_t>> commonOffsets;
  DenseMap<Instruction *, Instruction *> rootOfJoin;
  SmallVector<Instruction *> unfinished;
};

} // namespace

void bindGuardsToRoots(Function &function, DominatorTree &dominators, const Derivations *derivations,
                       bool withWitnesses) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (callee && (callee->getName() == GuardCall || callee->getName() == WithinCall))
      calls.push_back(call);
  }
  std::optional<Roots> roots;
  if (derivations)
    roots.emplace(*derivations, dominators, calls);
  for (CallInst *call : calls) {
    Value *address = call->getArgOperand(0), *root = roots ? roots->of(address, call, true) : address;
    auto create = [&](Marker::Kind kind, Value *site) {
      IRBuilder<> builder(call);
      return createMarker(builder, kind,
                          {address, call->getArgOperand(1), call->getArgOperand(2), site, root});
    };
    if (call->getCalledFunction()->getName() == WithinCall) {
      create(Marker::Root, call->getArgOperand(3));
      continue;
    }
    Marker guard = create(Marker::Guard, call->getArgOperand(3));
    if (withWitnesses && !guard.proven())
      create(Marker::Witness,
             ConstantInt::get(guard.siteOperand()->getType(), guard.site() | WEAVEC_SITE_PROVEN));
  }
  if (roots)
    roots->finishJoins();
  for (CallInst *call : calls)
    call->eraseFromParent();
}

} // namespace weavec
