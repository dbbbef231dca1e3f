#include "optimise/groups.h"

#include "optimise/certainty.h"
#include "optimise/effects.h"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weavec {
namespace {

// These limits keep the work linear in the size of the function.
constexpr unsigned MaxGroupsSearched = 8;
constexpr unsigned MaxAccessesInGroup = 64;
constexpr unsigned MaxPathsJoined = 8;
// Each stale path adds the code that the join saves.
constexpr unsigned MaxStalePaths = 2;
constexpr int64_t MaxOffset = 1 << 30;

// Between two points with one `epoch`, the first dominating the second, no lifetime ends. If they also have
// one `run`, the second is certain to follow the first, and its guards may move there.
struct Position {
  unsigned epoch;
  unsigned run;
  // The block where paths of different epochs met, if that is where this run began.
  BasicBlock *join = nullptr;
};

struct Tested {
  const DomTreeNode *block;
  Position position;
  unsigned group;
};

// Where a group starts, and the groups of the same pointer that dominate it.
struct Origin {
  Position position;
  SmallVector<unsigned, 2> earlier;
};

bool standsAlone(Marker marker) { return marker.continues() || marker.vouchesForNothing(); }

int64_t certainEnd(const Access &access) {
  return access.offset + bytesVouchedFor(access.size, access.marker.site());
}

// Whether the group's test shows that the offset is in the object of its accesses.
bool spans(const Group &group, int64_t offset) {
  return offset >= std::min(group.begin, group.root.value_or(group.begin)) && offset <= group.filterEnd();
}

// The group with one more access, if one filter serves both.
std::optional<Group> widened(const Group &group, const Access &access) {
  Group wide{group.base,
             {},
             std::min(group.begin, access.offset),
             std::max(group.end, access.offset + access.size),
             group.root ? group.root : access.root};
  if (uint64_t(wide.filterEnd() - wide.begin) > MaxFilteredBytes ||
      (access.root && !spans(wide, *access.root)))
    return std::nullopt;
  return wide;
}

bool covers(const Group &group, const Access &access) {
  int64_t end = access.offset + access.size;
  if (access.offset < group.begin || end > group.end || (access.root && !spans(group, *access.root)))
    return false;
  return any_of(group.accesses, [&](const Access &earlier) {
    return certainEnd(earlier) >= end ||
           (access.marker.tolerated() && earlier.offset == access.offset && earlier.size == access.size);
  });
}

class Grouper {
public:
  Grouper(Function &function, DominatorTree &dominators, bool merge)
      : function(function), dominators(dominators), merge(merge) {}

  Grouping run() {
    dominators.updateDFSNumbers();
    handsOver = any_of(instructions(function), [](const Instruction &each) {
      return each.isAtomic() && each.mayWriteToMemory() && !isa<LoadInst>(each);
    });
    findEpochJoins();
    if (merge) {
      certainty.emplace(function);
      for (Marker marker : markersIn(function))
        if (marker.kind == Marker::Bias)
          biased.insert(marker.address());
    }
    SmallVector<std::pair<const DomTreeNode *, Position>> pending{
        {dominators.getRootNode(), {fresh(), fresh()}}};
    while (!pending.empty()) {
      auto [node, position] = pending.pop_back_val();
      visit(node, position);
      epochAtEnd[node->getBlock()] = position.epoch;
      const BasicBlock *certain = merge ? certainty->successorOf(node->getBlock()) : nullptr;
      size_t first = pending.size();
      for (const DomTreeNode *child : node->children()) {
        if (joinsEpochs.contains(child->getBlock()))
          pending.push_back({child, {fresh(), fresh(), child->getBlock()}});
        else
          pending.push_back(
              {child, child->getBlock() == certain ? position : Position{position.epoch, fresh()}});
      }
      // The run goes on first, so that the branches beside it find its groups at their widest.
      std::partition(pending.begin() + first, pending.end(),
                     [&](const auto &entry) { return entry.first->getBlock() != certain; });
    }
    if (merge)
      shareShadowBytes();
    return std::move(result);
  }

private:
  unsigned fresh() { return nextNumber++; }

  // Once an object is handed over, its new owner may free it during any call that takes a while.
  bool endsEpoch(const Instruction &instruction) const {
    return mayEndLifetimes(instruction) || (handsOver && isa<CallBase>(instruction) &&
                                            !isa<IntrinsicInst>(instruction) && !Marker::of(&instruction));
  }

  void findEpochJoins() {
    SmallPtrSet<BasicBlock *, 32> endingLifetimes;
    for (BasicBlock &block : function)
      if (dominators.isReachableFromEntry(&block) &&
          any_of(block, [&](const Instruction &each) { return endsEpoch(each); }))
        endingLifetimes.insert(&block);
    ForwardIDFCalculator frontier(dominators);
    frontier.setDefiningBlocks(endingLifetimes);
    SmallVector<BasicBlock *> joins;
    frontier.calculate(joins);
    joinsEpochs.insert_range(joins);
  }

  void visit(const DomTreeNode *node, Position &position) {
    for (Instruction &instruction : *node->getBlock()) {
      if (Marker marker = Marker::of(&instruction)) {
        std::optional<uint64_t> size = marker.constantSize();
        if (size && *size > 0 && *size <= MaxFilteredBytes)
          place(marker, *size, node, position);
        // A root's test is never spared: it passes where there is no object, and one may come.
        else if (!marker.continues() && is_contained({Marker::Guard, Marker::Bias}, marker.kind))
          dropIfRepeated(marker, node, position);
      } else if (endsEpoch(instruction)) {
        position = {fresh(), fresh()};
      } else if (!canGuardAhead(instruction)) {
        position = {position.epoch, fresh()};
      }
    }
  }

  // Blocks come in depth-first order, so a test that does not dominate this block dominates no later one.
  void forgetOtherBranches(SmallVectorImpl<Tested> &tests, const DomTreeNode *node) const {
    while (!tests.empty() && !dominators.dominates(tests.back().block, node))
      tests.pop_back();
  }

  void dropIfRepeated(Marker marker, const DomTreeNode *node, Position position) {
    auto &tests = testsOfOperands[{marker.address(), marker.size(), marker.root(), marker.kind}];
    forgetOtherBranches(tests, node);
    if (!tests.empty() && (!marker.testsBytes() || tests.back().position.epoch == position.epoch))
      result.redundant.push_back(marker);
    else if (!marker.testsBytes() || !marker.tolerated())
      tests.push_back({node, position, 0});
  }

  void place(Marker marker, int64_t size, const DomTreeNode *node, Position position) {
    APInt stripped(64, 0);
    Value *base =
        marker.address()->stripAndAccumulateConstantOffsets(function.getDataLayout(), stripped, true);
    Access access{marker, stripped.getSExtValue(), size};
    if (access.offset < -MaxOffset || access.offset > MaxOffset ||
        base->getType() != marker.address()->getType()) {
      base = marker.address();
      access.offset = 0;
    }
    bool isFar = !findRoot(access, base, node);
    if (isFar)
      result.farFromRoot.push_back(marker);
    SmallVector<unsigned, 2> earlier;
    if (!standsAlone(marker)) {
      auto &tests = testsOfBase[{base, marker.distance(), marker.stride()}];
      forgetOtherBranches(tests, node);
      if (!isFar && joinEarlier(access, ArrayRef(tests).take_back(MaxGroupsSearched), position))
        return;
      if (marker.kind == Marker::Guard)
        for (const Tested &test : ArrayRef(tests).take_back(MaxGroupsSearched))
          earlier.push_back(test.group);
      tests.push_back({node, position, unsigned(result.groups.size())});
    }
    origins.push_back({position, std::move(earlier)});
    result.groups.push_back({base, {access}, access.offset, access.offset + size, access.root});
  }

  // Returns whether the filter can hold the access to its root. Once one field of `p[i]` is known to be in
  // the object of `p`, it serves as the root of the others.
  bool findRoot(Access &access, Value *base, const DomTreeNode *node) {
    Marker marker = access.marker;
    auto filterReaches = [](std::optional<int64_t> offset) {
      return offset && *offset >= -int64_t(MaxFilteredBytes) && *offset <= int64_t(WEAVEC_DEEP_BYTES);
    };
    if (!filterReaches(marker.offsetFromRoot()) && !standsAlone(marker)) {
      auto &tests = testsOfRoot[{marker.root(), base}];
      while (!tests.empty() && !dominators.dominates(tests.back().first, node))
        tests.pop_back();
      if (tests.empty())
        tests.push_back({node, marker});
      else
        marker.setRoot(tests.back().second.address());
    }
    std::optional<int64_t> offset = marker.offsetFromRoot();
    if (!filterReaches(offset))
      return false;
    if (!cannotJumpGap(*offset))
      access.root = access.offset - *offset;
    return true;
  }

  bool joinEarlier(const Access &access, ArrayRef<Tested> tests, Position position) {
    for (const Tested &test : tests) {
      if (test.position.epoch == position.epoch && covers(result.groups[test.group], access)) {
        result.redundant.push_back(access.marker);
        return true;
      }
    }
    for (const Tested &test : tests) {
      Group &group = result.groups[test.group];
      if (!merge || access.marker.proven() || test.position.run != position.run ||
          group.accesses.size() >= MaxAccessesInGroup)
        continue;
      // The runtime may not yet have been told of the bias where the group is tested.
      if (access.root && !group.root && biased.contains(access.marker.root()))
        continue;
      if (std::optional<Group> wide = widened(group, access)) {
        group.accesses.push_back(access);
        group.begin = wide->begin;
        group.end = wide->end;
        group.root = wide->root;
        return true;
      }
    }
    return false;
  }

  // The paths into `join` on which a lifetime may have ended since `epoch`. A rare call is the usual cause,
  // so reading the shadow again there is cheaper than reading it on every path.
  std::optional<SmallVector<BasicBlock *, 0>> stalePaths(BasicBlock *join, unsigned epoch) const {
    if (!join || join->hasNPredecessorsOrMore(MaxPathsJoined + 1))
      return std::nullopt;
    SmallVector<BasicBlock *, 0> stale;
    for (BasicBlock *path : predecessors(join)) {
      if (dominators.dominates(join, path))
        return std::nullopt;
      if (epochAtEnd.lookup(path) != epoch && !isa<BranchInst>(path->getTerminator()))
        return std::nullopt;
      if (epochAtEnd.lookup(path) != epoch)
        stale.push_back(path);
    }
    if (stale.size() > MaxStalePaths || stale.size() == pred_size(join))
      return std::nullopt;
    return stale;
  }

  void shareShadowBytes() {
    std::vector<Group> &groups = result.groups;
    // For each group, the first of those that share its byte. For that one, the bytes that it must reach.
    std::vector<unsigned> first;
    std::vector<std::pair<int64_t, int64_t>> reach;
    for (auto [group, origin] : zip(groups, origins)) {
      first.push_back(first.size());
      reach.push_back({group.filterBegin(), group.filterEnd()});
      bool isFar = !group.steppingStones().empty();
      for (unsigned candidate : reverse(origin.earlier)) {
        unsigned head = first[candidate], epoch = origins[candidate].position.epoch;
        int64_t begin = std::min(reach[head].first, group.filterBegin()),
                end = std::max(reach[head].second, group.filterEnd());
        // Only the first of them walks from the root.
        if (isFar && groups[head].root != group.root)
          continue;
        // Below a null pointer there is no shadow, and the first may be the access that should report it.
        if (uint64_t(end - begin) > MaxFilteredBytes ||
            begin < std::min<int64_t>(groups[head].filterBegin(), 0))
          continue;
        if (epoch != origin.position.epoch) {
          auto stale = stalePaths(origin.position.join, epoch);
          if (!stale)
            continue;
          group.join = origin.position.join;
          group.stale = std::move(*stale);
        }
        reach[head] = {begin, end};
        groups[head].anchor = begin;
        group.leader = candidate;
        first.back() = head;
        break;
      }
    }
    for (auto [group, head] : zip(groups, first))
      group.anchor = groups[head].anchor;
  }

  Function &function;
  DominatorTree &dominators;
  bool merge;
  bool handsOver = false;
  unsigned nextNumber = 0;
  std::optional<Certainty> certainty;
  SmallPtrSet<const BasicBlock *, 32> joinsEpochs;
  SmallPtrSet<const Value *, 8> biased;
  DenseMap<std::tuple<Value *, Value *, int64_t>, SmallVector<Tested, 1>> testsOfBase;
  DenseMap<std::tuple<Value *, Value *, Value *, unsigned>, SmallVector<Tested, 1>> testsOfOperands;
  // By root and base, the guards that have tested a root at a distance that is not constant.
  DenseMap<std::pair<Value *, Value *>, SmallVector<std::pair<const DomTreeNode *, Marker>, 1>> testsOfRoot;
  DenseMap<const BasicBlock *, unsigned> epochAtEnd;
  std::vector<Origin> origins;
  Grouping result;
};

} // namespace

Congruence Group::alignment() const {
  Congruence best;
  for (const Access &access : accesses)
    if (Congruence promised = access.marker.alignment(); promised.modulus > best.modulus)
      best = promised.plus(begin - access.offset);
  return best;
}

SmallVector<int64_t, 4> Group::steppingStones() const {
  SmallVector<int64_t, 4> stones;
  // Each step is one that a code stands for exactly, so an object that is large enough always passes.
  for (int64_t at = root.value_or(begin); uint64_t(filterEnd() - std::min(at, begin)) > MaxFilteredBytes;) {
    if (stones.empty())
      stones.push_back(at);
    int64_t step =
        shadow_reach(shadow_code(std::min<size_t>(begin - at, WEAVEC_DEEP_BYTES))) & -WEAVEC_GRANULE;
    if (step == 0)
      break;
    stones.push_back(at += step);
  }
  return stones;
}

int64_t Group::filterBegin() const {
  SmallVector<int64_t, 4> stones = steppingStones();
  int64_t from = stones.empty() ? std::min(begin, root.value_or(begin)) : stones.back();
  return uint64_t(filterEnd() - from) > MaxFilteredBytes ? begin : from;
}

bool Group::isBelowRoots(int64_t offset) const {
  return all_of(accesses, [&](const Access &access) {
    int64_t own = access.root.value_or(access.offset);
    return offset < own && !cannotJumpGap(own - offset);
  });
}

Grouping groupGuards(Function &function, DominatorTree &dominators, bool merge) {
  return Grouper(function, dominators, merge).run();
}

} // namespace weavec
