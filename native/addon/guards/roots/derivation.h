// How a function computes its pointers, read from the code as Clang emitted it.
#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Operator.h>

namespace weavec {

// A pointer as some steps of arithmetic from a base: a parameter, a load, a call, a variable's address, or a
// join of several pointers.
struct Derivation {
  llvm::Value *base;
  // The same value as the base, from as near the steps as possible, which spares an unoptimised frame a slot.
  llvm::Value *nearBase;
  // The sum of the constant steps.
  int64_t offset = 0;
  // Some step is by an amount that is computed.
  bool adds = false;
  bool subtracts = false;
  // More than one amount is added, as for the end of a matrix's column, which may lie past the matrix.
  bool addsSeveral = false;

  bool isConstant() const { return !adds && !subtracts; }
};

class Derivations {
public:
  // Puts the function's variables into SSA form. Those that are annotated or unoptimised stay, beside a copy
  // that is.
  Derivations(llvm::Function &function, llvm::DominatorTree &dominators);
  ~Derivations();

  // Looks through loads of variables.
  llvm::Value *definitionOf(llvm::Value *value) const;
  bool isVariable(const llvm::Value *address) const { return variables.contains(address); }
  bool leadsToNewBlock(const llvm::Value *step) const { return rebases.lookup(step); }

  // Which step ends the way back from a pointer.
  enum class Until { Base, Rebasing, Computed };
  Derivation of(llvm::Value *pointer, Until until = Until::Rebasing) const;

private:
  void takeRebases(llvm::Function &function);
  void mirror(llvm::ArrayRef<llvm::AllocaInst *> originals, llvm::DominatorTree &dominators);
  bool isNegation(llvm::Value *index) const;

  const llvm::DataLayout &layout;
  llvm::SmallPtrSet<const llvm::Value *, 16> variables;
  // The steps that the plan has marked as rebases, and whether each may lead to a new block.
  llvm::DenseMap<const llvm::Value *, bool> rebases;
  // For each load of a variable, an instruction whose operand is the value that it reads.
  llvm::DenseMap<const llvm::Value *, llvm::Instruction *> readings;
};

// LLVM takes a pointer that was rebased to a new block for one into the old block, and may reorder its
// accesses with the new block's. This hides where it came from.
void hideRebasedPointers(llvm::Function &function, const Derivations &derivations);

} // namespace weavec
