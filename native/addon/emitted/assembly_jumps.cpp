#include "assembly_jumps.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weavec {
namespace {

bool startsScope(const Instruction &instruction) {
  auto *marker = dyn_cast<LifetimeIntrinsic>(&instruction);
  return marker && marker->getIntrinsicID() == Intrinsic::lifetime_start;
}

// Whether a path from one of `pending` comes to a use of the local, or to its end, before its start.
bool reachesUse(SmallVector<Instruction *> pending, AllocaInst &local) {
  SmallPtrSet<BasicBlock *, 16> seen;
  while (!pending.empty()) {
    Instruction *at = pending.pop_back_val();
    BasicBlock *block = at->getParent();
    while (at && !is_contained(at->operands(), &local))
      at = at->getNextNode();
    if (at && !startsScope(*at))
      return true;
    if (!at)
      for (BasicBlock *next : successors(block))
        if (seen.insert(next).second)
          pending.push_back(&next->front());
  }
  return false;
}

} // namespace

void unmarkBypassedLocals(Function &function) {
  if (none_of(function, [](const BasicBlock &block) { return isa<CallBrInst>(block.getTerminator()); }))
    return;
  SmallVector<Instruction *> unwanted;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *local = dyn_cast<AllocaInst>(&instruction);
    if (!local)
      continue;
    SmallVector<Instruction *> markers, outOfScope{local->getNextNode()};
    for (User *user : local->users())
      if (auto *marker = dyn_cast<LifetimeIntrinsic>(user)) {
        markers.push_back(marker);
        if (!startsScope(*marker))
          outOfScope.push_back(marker->getNextNode());
      }
    if (!markers.empty() && reachesUse(outOfScope, *local))
      unwanted.append(markers);
  }
  for (Instruction *marker : unwanted)
    marker->eraseFromParent();
}

} // namespace weavec
