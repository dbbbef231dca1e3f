#include "dispatch.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weavec {

bool splitEdgesIntoDispatch(Function &function) {
  SmallVector<std::pair<BranchInst *, unsigned>> edges;
  for (BasicBlock &block : function)
    if (auto *branch = dyn_cast<BranchInst>(block.getTerminator()); branch && branch->isConditional())
      for (unsigned index : {0, 1})
        if (isa<IndirectBrInst>(branch->getSuccessor(index)->getTerminator()))
          edges.push_back({branch, index});
  for (auto [branch, index] : edges)
    SplitCriticalEdge(branch, index);
  return !edges.empty();
}

} // namespace weavec
