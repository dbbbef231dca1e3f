// The quarantine. A freed slot waits until a sweep has found no pointer into it.
#include "heap.h"

#include "residency.h"
#include "roots.h"
#include "shadow.h"

// A sweep is due when the bytes freed reach what it has to read, and this minimum. A large heap cannot afford
// that, and gets this share of it and this much more.
enum { COST_SHARE = 4 };
#define QUARANTINE_MIN (2 * MIB)
#define QUARANTINE_EXTRA (6 * MIB)
// A few large blocks get there too soon. While a sweep would read more than this for each block allocated,
// the quarantine may grow by this much more.
enum { COST_PER_BLOCK = 512 };
#define WIDE_EXTRA (10 * MIB)
// A program that only frees needs no addresses. It gets a sweep to give memory back, once most is dead.
enum { SHRINK_FACTOR = 3 };
#define SHRINK_MIN (16 * MIB)
#define GRACE_BYTES (8 * MIB)
#define REFAULTED_MAX (24 * MIB)
// Where nothing tells which pages are in use, a huge sparse mapping makes scans rare. Sweeps then go on at
// this interval without one, and only give memory back.
#define BLIND_INTERVAL (32 * MIB)
enum { BLIND_COST_SHARE = 8 };
// `malloc_trim` sweeps only once the bytes freed reach this share, since some programs call it all the time.
enum { TRIM_COST_SHARE = 32 };

// What walking over one unit costs a sweep, as bytes scanned.
enum { UNIT_COST = 32 };

struct request {
  // The most free memory to keep, or SIZE_MAX for as much as is likely to be needed.
  size_t idle_bytes;
  bool is_shrinking, is_forced;
};

static size_t load(const size_t *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }

static size_t expected_cost(size_t freed) {
  size_t cost = load(&the_heap->sweep.cost) + load(&the_heap->sweep.taken);
  return cost - smaller(cost, freed);
}

static size_t quarantine_for(size_t cost) {
  return larger(smaller(cost, cost / COST_SHARE + QUARANTINE_EXTRA), QUARANTINE_MIN);
}

static size_t wide_quarantine_for(size_t cost) { return cost / COST_SHARE + WIDE_EXTRA; }

static bool is_due(bool is_shrinking) {
  size_t freed = load(&the_heap->sweep.freed), cost = expected_cost(freed);
  if (is_shrinking)
    return freed >= larger(cost * SHRINK_FACTOR, SHRINK_MIN);
  return freed >= (load(&the_heap->sweep.blocks) * COST_PER_BLOCK >= cost ? quarantine_for(cost)
                                                                          : wide_quarantine_for(cost));
}

// Slots that other threads free from here on wait for the next sweep.
static void condemn(struct span *span, bool will_scan) {
  for (size_t slot = 0; slot < span->slot_count; slot += GROUP) {
    struct group *group = &groups_of(span)[slot / GROUP];
    group->condemned = arch_match_halfwords(states_of(span) + slot, SLOT_LIVE | SLOT_WAITING, SLOT_WAITING);
    ASSERT(!(group->condemned & group->available));
    if (group->condemned)
      __builtin_memset_inline(marks_of(span) + slot, !will_scan, GROUP);
  }
}

static void end_waits(uint16_t *states, uint64_t slots) {
  for (; slots; slots &= slots - 1)
    states[__builtin_ctzl(slots)] &= ~SLOT_WAITING;
}

// Makes the condemned slots without a mark available. Their states are left to the caller.
static void release_unmarked(struct span *span) {
  for (size_t slot = 0; slot < span->slot_count; slot += GROUP) {
    struct group *group = &groups_of(span)[slot / GROUP];
    uint64_t released = group->condemned ? group->condemned & arch_match_bytes(marks_of(span) + slot, 0) : 0;
    if (!released)
      continue;
    group->available |= released;
    span->available_count += __builtin_popcountl(released);
    span->is_zeroed = false;
  }
  ASSERT(span->available_count <= span->slot_count);
}

// Returns where the class's list of partial spans goes on.
static struct span **settle_small(struct span *span, struct span **partial, bool is_shrinking) {
  for (size_t slot = 0; slot < span->slot_count; slot += GROUP) {
    const struct group *group = &groups_of(span)[slot / GROUP];
    end_waits(states_of(span) + slot, group->condemned & group->available);
  }
  if (!span->is_in_demand || is_shrinking)
    __weavec_purge_span(span);
  span->is_in_demand = false;
  if (!span->available_count)
    return partial;
  *partial = span;
  return &span->next;
}

// A pointer that lingers in a register or an old frame should not cost a busy buffer its pages. So a few
// blocks keep them through the first sweep that finds one.
static void settle_large(struct span *span, size_t *grace) {
  if (span->is_in_demand && span->unit_count * UNIT <= *grace)
    *grace -= span->unit_count * UNIT;
  else
    __weavec_retire_units(span);
  span->is_in_demand = false;
}

static void settle_spans(bool is_shrinking) {
  struct span **partial[SMALL_CLASSES];
  size_t grace = is_shrinking ? 0 : GRACE_BYTES;
  for (size_t class = 0; class < SMALL_CLASSES; class++)
    partial[class] = &the_heap->partial[class];
  for (struct span *span = NULL; (span = __weavec_next_span(span));) {
    release_unmarked(span);
    if (span->available_count == span->slot_count)
      __weavec_close_span(span);
    else if (span->class != LARGE_CLASS)
      partial[span->class] = settle_small(span, partial[span->class], is_shrinking);
    else if (groups_of(span)->condemned)
      settle_large(span, &grace);
  }
  for (size_t class = 0; class < SMALL_CLASSES; class++)
    *partial[class] = NULL;
}

// The bytes that a scan would read if it could not ask which pages are in use, in small spans and elsewhere.
struct extent {
  size_t dense, sparse;
};

static struct extent extent_of_scan(void) {
  struct extent extent = {0, __weavec_mapped_bytes() + __weavec_stack_bytes()};
  for (const struct span *span = NULL; (span = __weavec_next_span(span));)
    if (span->class != LARGE_CLASS)
      extent.dense += span->unit_count * UNIT;
    else if (*states_of(span) & SLOT_LIVE)
      extent.sparse += span->slot_size;
  return extent;
}

static void sweep(void *argument) {
  const struct request *request = argument;
  the_heap->sweep.unscanned += __atomic_exchange_n(&the_heap->sweep.freed, 0, __ATOMIC_RELAXED);
  struct extent blind = __weavec_knows_residency() ? (struct extent){0, 0} : extent_of_scan();
  bool is_sparse = blind.sparse > BLIND_INTERVAL * COST_SHARE;
  bool will_scan =
      __weavec_knows_mappings() &&
      (!is_sparse || the_heap->sweep.unscanned >= (blind.dense + blind.sparse) / BLIND_COST_SHARE);

  size_t cost = 0;
  for (struct span *span = NULL; (span = __weavec_next_span(span));) {
    condemn(span, will_scan);
    cost += span->capacity * sizeof(uint16_t) + span->unit_count * UNIT_COST;
  }
  if (will_scan) {
    cost += __weavec_mark_slots();
    the_heap->sweep.unscanned = 0;
  }
  __weavec_end_residency_queries();
  if (is_sparse)
    cost = BLIND_INTERVAL * COST_SHARE;
  __atomic_store_n(&the_heap->sweep.cost, cost, __ATOMIC_RELAXED);
  __atomic_store_n(&the_heap->sweep.taken, 0, __ATOMIC_RELAXED);
  __atomic_store_n(&the_heap->sweep.blocks, 0, __ATOMIC_RELAXED);

  settle_spans(request->is_shrinking);
  size_t needed = wide_quarantine_for(cost) + smaller(the_heap->refaulted_bytes, REFAULTED_MAX);
  __weavec_trim_units(smaller(needed, request->idle_bytes));
}

static void try_to_sweep(struct request request) {
  // Before the program starts the roots are not known, and a preloaded `mmap` may allocate.
  if (!weavec_process->has_heap || __weavec_holds_roots())
    return;
  bool was_inside = enter_allocator();
  // This thread may hold the loader's lock, which another's sweep is waiting for.
  if (lock_acquire_within(&the_heap->sweep.lock, PATIENCE_NANOSECONDS)) {
    if (request.is_forced || is_due(request.is_shrinking))
      __weavec_with_roots(sweep, &request);
    lock_release(&the_heap->sweep.lock);
  }
  leave_allocator(was_inside);
}

static void sweep_if_due(bool is_shrinking) {
  if (unlikely(is_due(is_shrinking)))
    try_to_sweep((struct request){SIZE_MAX, is_shrinking, false});
}

void __weavec_sweep_if_due(void) { sweep_if_due(false); }

void __weavec_count_freed(size_t bytes) {
  __atomic_add_fetch(&the_heap->sweep.freed, bytes, __ATOMIC_RELAXED);
  sweep_if_due(true);
}

void __weavec_sweep_now(void) { try_to_sweep((struct request){0, true, true}); }

void __weavec_trim(size_t idle_bytes) {
  size_t freed = load(&the_heap->sweep.freed);
  if (freed >= expected_cost(freed) / TRIM_COST_SHARE)
    return try_to_sweep((struct request){idle_bytes, true, true});
  bool was_inside = enter_allocator();
  lock_acquire(&the_heap->lock);
  __weavec_trim_units(idle_bytes);
  lock_release(&the_heap->lock);
  leave_allocator(was_inside);
}
