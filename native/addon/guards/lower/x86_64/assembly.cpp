#include "lower/x86_64/assembly.h"

#include "guards.h"
#include "lower/lower.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/LEB128.h>

using namespace llvm;

namespace weavec {

// Numeric labels, so that the back end may duplicate the code.
constexpr StringLiteral Cold = "7701", Resume = "7702";
constexpr unsigned MostCopies = 500;

static cl::opt<bool> FailFilters("weavec-fail-filters", cl::Hidden,
                                 cl::desc("Send every guard down its cold path, to test those"));

std::string Assembly::scratch() {
  hasScratch = true;
  constraints += "=&r,";
  return "$0";
}

std::string Assembly::inputNumber(Value *value, StringRef constraint) {
  size_t index = 0;
  while (index < inputs.size() && (inputs[index] != value || inputConstraints[index] != constraint))
    index++;
  if (index == inputs.size()) {
    inputs.push_back(value);
    inputConstraints.push_back(constraint);
    constraints += constraint.str() + ",";
  }
  return std::to_string(index + hasScratch);
}

// The back end copies each operand that is a register, and takes time in the square of one value's copies.
// It may fold a segment into the address of anything but these, which `lea` would ignore, and a later
// optimisation may replace these too.
bool Assembly::isCrowded(const Value *base) const {
  auto *load = dyn_cast<LoadInst>(base);
  return (isa<Argument>(base) || (load && load->getPointerAddressSpace() == 0)) &&
         base->hasNUsesOrMore(MostCopies) &&
         !builder.GetInsertBlock()->getModule()->getNamedMetadata(OptimisedAgain);
}

std::string Assembly::memory(Value *address) { return "$" + inputNumber(address, "*m"); }

// Folding the index keeps the address out of a register, as the access itself does.
std::string Assembly::address(Value *base, int64_t offset) {
  if (isCrowded(base))
    return memory(builder.CreatePtrAdd(base, builder.getInt64(offset)));
  SmallMapVector<Value *, APInt, 4> indexes;
  APInt constant(64, 0);
  auto *element = dyn_cast<GetElementPtrInst>(base);
  if (element && element->collectOffset(element->getDataLayout(), 64, indexes, constant) &&
      indexes.size() == 1 && constant.isSignedIntN(30)) {
    auto [index, scale] = indexes.front();
    if (index->getType()->isIntegerTy(64) && scale.isPowerOf2() && scale.ule(8)) {
      std::string start = input(element->getPointerOperand());
      return formatv("{0}({1},{2},{3})", offset + constant.getSExtValue(), start, input(index),
                     scale.getZExtValue());
    }
  }
  return formatv("{0}({1})", offset, input(base));
}

// A memory operand would not do for a thread's own global: `lea` ignores the segment.
std::string Assembly::object(Value *start) {
  return isa<AllocaInst, GlobalVariable>(start) ? memory(start) : address(start, 0);
}

void Assembly::coldIf(StringRef condition) { line("j{0} {1}f", FailFilters ? "mp" : condition, Cold); }

void Assembly::beginCold() { line("{0}:\n.subsection 1\n{1}:", Resume, Cold); }

void Assembly::resumeIf(StringRef condition) { line("j{0} {1}b", condition, Resume); }

void Assembly::endCold() { line(".subsection 0"); }

void Assembly::callCold(StringRef trampoline, StringRef pointer, ArrayRef<StringRef> pushed) {
  calls = true;
  beginCold();
  line("leaq {0}, %r11", pointer);
  for (StringRef operand : pushed)
    line("pushq {0}", operand);
  this->trampoline = trampoline;
}

void Assembly::callAndResume(StringRef callee) {
  // Written as data, since the assembler would shorten a near jump.
  line("call {0}\n.byte 0xe9\n.long {1}b-.-4", callee, Resume);
}

// The stubs of one file share a jump to each trampoline, which spares each of them the file's address.
// The function starts with the file's distance, and is called just after it. That is not LLVM's prefix data,
// on which a link-time optimiser that splits the program crashes.
static Function *gateway(Module &module, StringRef trampoline, Constant *file) {
  std::string name = (trampoline + "." + file->getName()).str();
  if (Function *known = module.getFunction(name))
    return known;
  IRBuilder<> builder(module.getContext());
  auto *type = FunctionType::get(builder.getVoidTy(), false);
  Function *gate = Function::Create(type, GlobalValue::PrivateLinkage, name, module);
  // Without `nocf_check`, `-fcf-protection` would put an instruction first.
  for (auto kind : {Attribute::Naked, Attribute::NoCfCheck, Attribute::NoInline, Attribute::NoUnwind,
                    Attribute::OptimizeForSize})
    gate->addFnAttr(kind);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", gate));
  // This reads the same in both dialects.
  std::string text = (".long ${0:c}-.-4\njmp " + trampoline).str();
  auto *takesFile = FunctionType::get(builder.getVoidTy(), file->getType(), false);
  builder.CreateCall(InlineAsm::get(takesFile, text, "i", true), file);
  builder.CreateUnreachable();
  return gate;
}

void Assembly::addBytes(std::string &bytes) {
  text += ".ascii \"";
  for (uint8_t byte : bytes)
    text += {'\\', char('0' + (byte >> 6)), char('0' + (byte >> 3 & 7)), char('0' + (byte & 7))};
  text += "\"\n";
  bytes.clear();
}

void Assembly::describe(weavec_cold_kind kind, const Group &group, std::optional<KnownObject> object) {
  std::string bytes;
  raw_string_ostream data(bytes);
  Marker first = group.accesses.front().marker;
  bool asksShadow = !object && (kind == WEAVEC_COLD_RANGE || kind == WEAVEC_COLD_SWEEP);
  int64_t begin = group.filterBegin();
  bool single = group.accesses.size() == 1 && !group.root;
  bool oneObject = object ? object->holdsRoot : !first.call->getModule()->getNamedMetadata(NoObjectBounds);
  data << char(kind | (asksShadow ? WEAVEC_COLD_ASKS_SHADOW : 0) | (object ? WEAVEC_COLD_BOUNDED : 0) |
               (first.continues() ? WEAVEC_COLD_CONTINUE : 0) | (single ? WEAVEC_COLD_SINGLE : 0) |
               (group.root ? WEAVEC_COLD_ROOTED : 0) | (oneObject ? WEAVEC_COLD_ONE_OBJECT : 0))
       << char(group.filterEnd() - begin);
  if (group.root)
    encodeSLEB128(*group.root - begin, data);
  if (object)
    encodeULEB128(object->size, data);
  if (kind == WEAVEC_COLD_SWEEP)
    encodeSLEB128(first.stride(), data);

  Value *file = first.file();
  uint64_t place = 0;
  for (const Access &access : group.accesses) {
    uint64_t site = access.marker.site();
    bool newFile = std::exchange(file, access.marker.file()) != access.marker.file();
    bool newLine = site >> 32 != place >> 32, newColumn = uint16_t(site >> 16) != uint16_t(place >> 16);
    // Wraps in 32 bits, since a later access may be on an earlier line.
    int32_t lines = (site >> 32) - (std::exchange(place, site) >> 32);
    data << char((site & WEAVEC_ACCESS_SITE_BITS) | (newFile ? WEAVEC_ACCESS_NEW_FILE : 0) |
                 (newLine ? WEAVEC_ACCESS_NEW_LINE : 0) | (newColumn ? WEAVEC_ACCESS_NEW_COLUMN : 0) |
                 (access.size == WEAVEC_GRANULE ? WEAVEC_ACCESS_WORD : 0) |
                 (&access == &group.accesses.back() ? WEAVEC_ACCESS_LAST : 0));
    if (!single)
      data << char(access.offset - begin);
    if (!single && access.size != WEAVEC_GRANULE)
      data << char(access.size);
    if (newFile) {
      addBytes(bytes);
      line(".long {0}-.", "${" + inputNumber(file, "i") + ":c}");
    }
    if (newLine)
      encodeSLEB128(lines, data);
    if (newColumn)
      encodeULEB128(uint16_t(site >> 16), data);
  }
  addBytes(bytes);
}

Value *Assembly::finish(weavec_cold_kind kind, const Group &group, std::optional<KnownObject> object) {
  Marker first = group.accesses.front().marker;
  Function *gate = gateway(*first.call->getModule(), trampoline, cast<Constant>(first.file()));
  callAndResume("${" + inputNumber(gate, "i") + ":c}+4");
  describe(kind, group, object);
  return close();
}

Value *Assembly::finishWithoutDescriptor() {
  callAndResume(trampoline);
  return close();
}

Value *Assembly::close() {
  endCold();
  if (!builder.GetInsertBlock()->getParent()->hasFnAttribute(FixedFrame))
    useStack();
  return insert();
}

// The cold call writes below the stack pointer, so no variable-length array may have been given back early.
// The input keeps a stack restore after the guard, and the clobber keeps earlier loads before it.
void Assembly::useStack() {
  LLVMContext &context = builder.getContext();
  Value *name = MetadataAsValue::get(context, MDNode::get(context, MDString::get(context, "rsp")));
  inputNumber(builder.CreateIntrinsic(Intrinsic::read_volatile_register, {builder.getInt64Ty()}, {name}),
              "{rsp}");
  constraints += "~{memory},";
}

Value *Assembly::insert() {
  SmallVector<Type *> types;
  for (Value *value : inputs)
    types.push_back(value->getType());
  if (builder.GetInsertBlock()->getModule()->getNamedMetadata(IntelText))
    text = ".att_syntax\n" + text + ".intel_syntax noprefix\n";
  auto *type = FunctionType::get(hasScratch ? builder.getInt64Ty() : builder.getVoidTy(), types, false);
  // The cold call would overwrite the red zone. Asking for an aligned stack is the other way to rule it out.
  bool alignStack = calls && !builder.GetInsertBlock()->getParent()->hasFnAttribute(Attribute::NoRedZone);
  constraints += StringRef(text).contains("%r11") ? "~{r11},~{flags}" : "~{flags}";
  CallInst *call = builder.CreateCall(InlineAsm::get(type, text, constraints, true, alignStack), inputs);
  // The link-time optimiser must treat it as it would the marker.
  call->setDoesNotThrow();
  call->setOnlyAccessesInaccessibleMemory();
  for (auto kind : {Attribute::NoMerge, Attribute::NoFree, Attribute::NoSync})
    call->addFnAttr(kind);
  for (auto [index, constraint] : enumerate(inputConstraints))
    if (constraint == "*m")
      call->addParamAttr(index,
                         Attribute::get(builder.getContext(), Attribute::ElementType, builder.getInt8Ty()));
  return hasScratch ? call : nullptr;
}

} // namespace weavec
