#include "markers.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weavec {
namespace {

// By kind.
constexpr StringLiteral MarkerNames[] = {
    "", "weavec.guard", "weavec.sweep", "weavec.root", "weavec.bias", "weavec.witness", "__weavec_release"};
// What a failed check calls. Each has a twin that is also given the object.
constexpr StringLiteral StopName = "__weavec_stop", StopInName = "__weavec_stop_in";
constexpr StringLiteral FailureNames[] = {StopName, StopInName, "__weavec_report", "__weavec_report_in"};
constexpr unsigned ObjectParameter = 4;
// An attribute of the trap that a check calls in their place, which the program's own traps lack.
constexpr StringLiteral CheckTrap = "weavec-check";

Marker::Kind kindOf(const Function &function) {
  // The attribute is far cheaper to look up than the name, and rules out nearly every other function.
  if (!function.hasFnAttribute(Attribute::NoMerge))
    return Marker::None;
  auto *found = find(MarkerNames, function.getName());
  return found == std::end(MarkerNames) ? Marker::None : Marker::Kind(found - MarkerNames);
}

void describeMarker(Function &marker) {
  LLVMContext &context = marker.getContext();
  AttrBuilder attributes(context);
  // Without `willreturn`, so that a marker survives on a path to undefined behaviour. With `nomerge`, so
  // that its site stays a constant.
  for (auto kind : {Attribute::NoUnwind, Attribute::NoFree, Attribute::NoSync, Attribute::NoCallback,
                    Attribute::NoRecurse, Attribute::NoMerge})
    attributes.addAttribute(kind);
  attributes.addMemoryAttr(MemoryEffects::inaccessibleMemOnly());
  marker.setAttributes(AttributeList::get(context, AttributeList::FunctionIndex, attributes));
  hideFromInliner(marker);
  // The address matters, so LLVM may not put a local's original or its copy in its place.
  for (Argument &parameter : marker.args())
    if (parameter.getType()->isPointerTy())
      parameter.addAttr(Attribute::getWithCaptureInfo(context, CaptureInfo(CaptureComponents::Address)));
}

} // namespace

uint64_t certainBytes(const CallInst &call) {
  if (!call.getCalledFunction() || call.getCalledFunction()->getName() != GuardCall)
    return 0;
  auto *size = dyn_cast<ConstantInt>(call.getArgOperand(1));
  return size
             ? bytesVouchedFor(size->getZExtValue(), cast<ConstantInt>(call.getArgOperand(3))->getZExtValue())
             : 0;
}

Marker Marker::of(const Value *value) {
  auto *call = dyn_cast<CallInst>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee ? Marker{kindOf(*callee), const_cast<CallInst *>(call)} : Marker{};
}

std::optional<uint64_t> Marker::constantSize() const {
  if (testsBytes() && isa<ConstantInt>(size()))
    return constant(size());
  return std::nullopt;
}

std::optional<int64_t> Marker::offsetFromRoot() const {
  return address()->getPointerOffsetFrom(root(), call->getDataLayout());
}

bool Marker::isNearRoot() const {
  std::optional<int64_t> offset = offsetFromRoot();
  return offset && cannotJumpGap(*offset);
}

void Marker::setRoot(Value *value) const {
  Value *old = root();
  call->setArgOperand(4, value);
  RecursivelyDeleteTriviallyDeadInstructions(old);
}

Congruence Marker::alignment() const {
  Congruence aligned{1u << (site() >> WEAVEC_SITE_ALIGNMENT_SHIFT & 3)};
  return aligned.plus(site() >> WEAVEC_SITE_RESIDUE_SHIFT & 7);
}

void Marker::erase() const {
  SmallVector<WeakTrackingVH, 2> operands;
  for (Value *operand : call->args())
    if (isa<Instruction>(operand))
      operands.push_back(operand);
  call->eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(operands);
}

SmallVector<Marker> markersIn(Function &function) {
  SmallVector<Marker> markers;
  for (Instruction &instruction : instructions(function))
    if (Marker marker = Marker::of(&instruction))
      markers.push_back(marker);
  return markers;
}

void describeMarkers(Module &module) {
  for (StringRef name : {GuardCall, WithinCall, MarkerNames[Marker::Release]}) {
    Function *marker = module.getFunction(name);
    if (!marker)
      continue;
    describeMarker(*marker);
    for (User *user : make_early_inc_range(marker->users())) {
      auto *call = cast<CallBase>(user);
      // `noundef` would make a marker with an uninitialised pointer undefined behaviour itself.
      call->setAttributes({});
      if (auto *invoke = dyn_cast<InvokeInst>(call))
        changeToCall(invoke);
    }
  }
  // The guards of library calls read the program's memory, but neither change it nor release any.
  for (Function &guard : module)
    if (guard.isDeclaration() && guard.getName().starts_with("__weavec_guard_")) {
      guard.setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
      for (auto kind : {Attribute::NoFree, Attribute::NoSync, Attribute::NoCallback})
        guard.addFnAttr(kind);
    }
  for (StringRef name : FailureNames) {
    if (Function *failure = module.getFunction(name)) {
      for (auto kind : {Attribute::NoFree, Attribute::NoSync, Attribute::NoCallback})
        failure->addFnAttr(kind);
      hideFromInliner(*failure);
      // A report only looks the address up, so alias analysis need not take the object to have escaped.
      if (failure->arg_size() > ObjectParameter) {
        failure->addParamAttr(ObjectParameter, Attribute::ReadNone);
        failure->addParamAttr(
            ObjectParameter,
            Attribute::getWithCaptureInfo(module.getContext(), CaptureInfo(CaptureComponents::Address)));
      }
    }
  }
}

void eraseMarkerDeclarations(Module &module) {
  for (StringRef name : drop_begin(MarkerNames))
    if (Function *marker = module.getFunction(name))
      marker->eraseFromParent();
}

void hideFromInliner(Function &function) { function.addFnAttr("call-inline-cost", "0"); }

void describeQuery(Function &query) {
  describeMarker(query);
  if (query.getReturnType()->isIntegerTy(1))
    query.addRetAttr(Attribute::ZExt);
}

Marker createMarker(IRBuilderBase &builder, Marker::Kind kind, ArrayRef<Value *> operands) {
  CallInst *call = callRuntime(builder, MarkerNames[kind], builder.getVoidTy(), operands);
  if (!Marker::of(call))
    describeMarker(*call->getCalledFunction());
  return {kind, call};
}

void createBias(IRBuilderBase &builder, Value *pointer, Value *origin, bool mayPassEnd) {
  createMarker(builder, Marker::Bias,
               {pointer, builder.getInt64(mayPassEnd), Constant::getNullValue(builder.getPtrTy()),
                builder.getInt64(0), origin});
}

void tagCheckTraps(Function &helper) {
  for (Instruction &instruction : instructions(helper))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::trap)
      call->addFnAttr(Attribute::get(helper.getContext(), CheckTrap));
}

bool isFailureBlock(const BasicBlock &block) {
  auto *end = dyn_cast<UnreachableInst>(block.getTerminator());
  auto *call = end ? dyn_cast_or_null<CallInst>(end->getPrevNode()) : nullptr;
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee ||
      (callee->getName() != StopName && callee->getName() != StopInName && !call->hasFnAttr(CheckTrap)))
    return false;
  return none_of(make_range(block.begin(), call->getIterator()), [](const Instruction &instruction) {
    return instruction.mayHaveSideEffects() && !instruction.isLifetimeStartOrEnd();
  });
}

void promoteVariables(Function &function) {
  SmallVector<AllocaInst *> variables;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable))
      variables.push_back(variable);
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

CallInst *hideValue(IRBuilderBase &builder, Value *value) {
  Type *type = value->getType();
  CallInst *hidden =
      builder.CreateCall(InlineAsm::get(FunctionType::get(type, type, false), "", "=r,0", false), value);
  hidden->setDoesNotAccessMemory();
  for (auto kind : {Attribute::NoUnwind, Attribute::NoFree, Attribute::NoSync, Attribute::WillReturn})
    hidden->addFnAttr(kind);
  return hidden;
}

Function *runtimeFunction(Module &module, StringRef name, Type *result, ArrayRef<Type *> parameters) {
  auto *function = cast<Function>(
      module.getOrInsertFunction(name, FunctionType::get(result, parameters, false)).getCallee());
  function->setVisibility(GlobalValue::HiddenVisibility);
  function->setDoesNotThrow();
  return function;
}

CallInst *callRuntime(IRBuilderBase &builder, StringRef name, Type *result, ArrayRef<Value *> arguments) {
  SmallVector<Type *> parameters;
  for (Value *argument : arguments)
    parameters.push_back(argument->getType());
  return builder.CreateCall(runtimeFunction(*builder.GetInsertBlock()->getModule(), name, result, parameters),
                            arguments);
}

} // namespace weavec
