#include "audit.h"

#include "accesses.h"
#include "expansions.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace weavec {
namespace {

// The address of an access, a subscript that has a bound, a `va_list`, and a pair around a call with a row.
constexpr StringLiteral AddressMark = "__weavec_audit_address", IndexMark = "__weavec_audit_index",
                        ListMark = "__weavec_audit_list", CallMark = "__weavec_audit_call",
                        CallEndMark = "__weavec_audit_call_end";

const Value *withoutCasts(const Value *value) {
  // An annotated field's address passes through an intrinsic.
  while ((isa<CastInst>(value) && !isa<IntToPtrInst>(value)) ||
         PatternMatch::match(value, PatternMatch::m_Intrinsic<Intrinsic::ptr_annotation>()))
    value = cast<User>(value)->getOperand(0);
  return value;
}

// How `__builtin_dynamic_object_size` ends for a `counted_by` member. A `?:` of the program's would branch.
bool isCountedSize(const Instruction &value) {
  using namespace PatternMatch;
  auto notNegative = m_SpecificICmp(ICmpInst::ICMP_SGT, m_Value(), m_AllOnes());
  return match(&value,
               m_Select(m_CombineOr(notNegative, m_And(notNegative, notNegative)), m_Value(), m_Zero()));
}

// `__builtin_constant_p(*p)` and its relatives load a value that the optimiser only looks at.
bool isOnlyInspected(const Instruction &value, unsigned depth = 0) {
  if (isCountedSize(value))
    return true;
  if (auto *call = dyn_cast<IntrinsicInst>(&value);
      call && is_contained({Intrinsic::is_constant, Intrinsic::objectsize, Intrinsic::assume},
                           call->getIntrinsicID()))
    return true;
  // The operand of such a builtin may also be computed and dropped.
  return depth < 16 && (!value.use_empty() || value.getType()->isPointerTy()) &&
         !value.mayHaveSideEffects() &&
         all_of(
             value.users(),
             [&](const User *user) { return isOnlyInspected(*cast<Instruction>(user), depth + 1); });
}

class FunctionAudit {
public:
  explicit FunctionAudit(Function &function) : function(function) {
    for (Instruction &instruction : instructions(function)) {
      StringRef name = calleeName(instruction);
      if (name == AddressMark || name == IndexMark)
        marked.insert(withoutCasts(instruction.getOperand(0)));
      else if (name == ListMark)
        lists.insert(instruction.getOperand(0));
      else if (name == CallMark)
        covered.insert_range(instructionsBetween(instruction, CallEndMark));
    }
  }

  void run() {
    for (Instruction &instruction : instructions(function))
      if (!covered.contains(&instruction) && !isAccountedFor(instruction) && !isOnlyInspected(instruction))
        return report(instruction);
  }

private:
  // `va_arg` reads the list, and then the caller's arguments through it.
  bool comesFromList(const Value *value, unsigned depth = 0) const {
    auto *step = dyn_cast<Instruction>(value);
    if (lists.contains(value))
      return true;
    return step && depth < 8 && isa<GetElementPtrInst, PHINode, LoadInst, IntrinsicInst>(step) &&
           comesFromList(step->getOperand(0), depth + 1);
  }

  // A row of a variable-length array is its subscript times the row's length.
  bool isBounded(const Value *index) const {
    index = withoutCasts(index);
    auto *product = dyn_cast<MulOperator>(index);
    return isa<ConstantInt>(index) || marked.contains(index) ||
           (product && isBounded(product->getOperand(0)));
  }

  static bool isVariable(const Value *start) {
    auto *parameter = dyn_cast<Argument>(start);
    auto *call = dyn_cast<IntrinsicInst>(start);
    return isa<AllocaInst, GlobalValue>(start) || (parameter && parameter->hasPointeeInMemoryValueAttr()) ||
           (call && call->getIntrinsicID() == Intrinsic::threadlocal_address);
  }

  // Steps by fields and by bounded subscripts lead from a marked address, or from a variable.
  bool belongsToSite(const Value *address, unsigned depth = 0) const {
    for (address = withoutCasts(address); !marked.contains(address) && !isVariable(address);) {
      // An initialiser fills the rest of an array in a loop, and `?:` chooses between two structs.
      if (auto *choice = dyn_cast<PHINode>(address))
        return depth < 4 && belongsToSite(choice->getIncomingValue(0), depth + 1);
      auto *step = dyn_cast<GEPOperator>(address);
      if (!step || !all_of(step->indices(), [&](const Value *index) { return isBounded(index); }))
        return false;
      address = withoutCasts(step->getPointerOperand());
    }
    return true;
  }

  bool isAccountedFor(Instruction &instruction) const {
    auto passes = [&](const Value *address) {
      // An offset into a segment has a site, but no address that could mark it.
      return !address->getType()->isPtrOrPtrVectorTy() || address->getType()->getPointerAddressSpace() != 0 ||
             belongsToSite(address) || comesFromList(address);
    };
    if (instruction.hasMetadata(LLVMContext::MD_nosanitize))
      return true;
    // CodeGen loads a byte for a discarded lvalue of type `void`, and no machine code is made for it.
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && load->isSimple() && load->use_empty() && load->getType()->isIntegerTy(8))
      return true;
    if (isAccessingIntrinsic(instruction))
      return all_of(cast<CallBase>(instruction).args(), passes);
    return all_of(plainAccessesOf(instruction),
                  [&](const PlainAccess &access) { return passes(access.address); });
  }

  void report(const Instruction &instruction) const {
    std::string text;
    raw_string_ostream(text) << instruction;
    function.getContext().diagnose(
        DiagnosticInfoUnsupported(function,
                                  "WeaveC internal error: an access in '" + function.getName() +
                                      "' belongs to no site: " + StringRef(text).trim(),
                                  instruction.getDebugLoc()));
  }

  Function &function;
  SmallPtrSet<const Value *, 32> marked, lists, covered;
};

// What only such a function calls is part of it.
SmallPtrSet<const Function *, 16> exemptFunctions(Module &module, ArrayRef<StringRef> names) {
  SmallVector<const Function *> pending;
  for (const Function &function : module) {
    // CodeGen adds a suffix for the inline version of a library function.
    StringRef name = function.getName().rsplit(".inline").first;
    if (name.starts_with("__weavec_") || name.starts_with("__os_log_helper") || is_contained(names, name))
      pending.push_back(&function);
  }
  SmallPtrSet<const Function *, 16> exempt(from_range, pending);
  while (!pending.empty())
    for (const Instruction &instruction : instructions(*pending.pop_back_val()))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        if (exempt.insert(call->getCalledFunction()).second)
          pending.push_back(call->getCalledFunction());
  return exempt;
}

} // namespace

void auditAccesses(Module &module, ArrayRef<StringRef> exempt) {
  auto skipped = exemptFunctions(module, exempt);
  for (Function &function : module)
    if (!skipped.contains(&function))
      FunctionAudit(function).run();
}

void eraseAuditMarks(Module &module) {
  eraseMarkers(module, {AddressMark, IndexMark, ListMark, CallMark, CallEndMark});
}

} // namespace weavec
