// Huge blocks rotate through the address space. A freed one's memory goes back at once, and its shadow
// becomes views of one shared run of dead marks, so it stays dead for gigabytes of later frees at no cost in
// memory.
#include "large.h"

#include "shadow.h"

// The dead marks cover this much of the heap, which is also the smallest huge slot.
#define VIEW_COVERS (8 * MIB)
#define VIEW_SIZE (VIEW_COVERS / WEAVEC_GRANULE)
#define DENSITY_SAMPLE (2 * MIB)

// Each view is a mapping, of which a process has few and a fork copies all.
enum { VIEWS_MAX = 512 };
enum { DENSE_MAX = 16 };

struct pool {
  struct large_queue free;
  size_t slot_count;
  // How many of the latest blocks freed were written throughout. As many new ones get huge pages.
  size_t dense_count;
};

static struct lock lock;
static struct pool pools[LARGE_CLASSES];
static struct large_queue waiting;
static size_t view_count;
static uintptr_t dead_marks;

static size_t slot_size(const struct large_slot *slot) { return large_slot_size(class_of(slot)); }

static bool map_slot(struct large_slot *slot) {
  return system_replace(start_of(slot), slot_size(slot), READ_WRITE, MAP_NORESERVE);
}

static size_t views_for(const struct large_slot *slot) {
  return smaller(round_up(extent_of(slot), VIEW_COVERS) / VIEW_COVERS, VIEWS_MAX);
}

static void end_oldest_wait(void) {
  struct large_slot *slot = queue_pop(&waiting);
  view_count -= views_for(slot);
  system_replace(start_of(slot), slot_size(slot), PROT_NONE, MAP_NORESERVE);
  __weavec_shadow_renew(start_of(slot), slot_size(slot));
  slot->marked = false;
  queue_push(&pools[class_of(slot)].free, slot);
}

struct large_slot *__weavec_take_huge(size_t class) {
  struct pool *pool = &pools[class];
  lock_acquire(&lock);
  struct large_slot *slot = unused_slot(class, pool->slot_count);
  while (!slot && !pool->free.length && waiting.length)
    end_oldest_wait();
  if (pool->free.length)
    slot = queue_pop(&pool->free);
  else if (slot)
    pool->slot_count++;
  if (slot && !map_slot(slot)) {
    queue_push(&pool->free, slot);
    slot = NULL;
  }
  if (slot && pool->dense_count) {
    pool->dense_count--;
    system_advise(start_of(slot), slot_size(slot), MADV_HUGEPAGE);
  }
  lock_release(&lock);
  return slot;
}

static uintptr_t create_dead_marks(void) {
  long start = system_map(0, VIEW_SIZE, READ_WRITE, MAP_SHARED);
  if (start < 0)
    return 0;
  __builtin_memset((void *)start, WEAVEC_SHADOW_DEAD, VIEW_SIZE);
  system_call(SYS_mprotect, start, VIEW_SIZE, PROT_READ, 0, 0, 0);
  system_advise(start, VIEW_SIZE, MADV_DONTDUMP);
  return start;
}

static void mark_dead(uintptr_t start) {
  // Remapping no bytes of a shared mapping makes a second view of it.
  if (!dead_marks || system_call(SYS_mremap, dead_marks, 0, VIEW_SIZE, MREMAP_MAYMOVE | MREMAP_FIXED,
                                 (long)shadow_of(start), 0) < 0) {
    __weavec_shadow_renew(start, VIEW_COVERS);
    shadow_mark_dead(start, VIEW_COVERS);
  }
}

// Looks at the middle of the block: sparse users touch its start or, as a stack, its end.
static bool is_dense(const struct large_slot *slot) {
  size_t half = round_down(extent_of(slot) / 2, PAGE);
  size_t size = smaller(DENSITY_SAMPLE, half);
  return __weavec_resident_prefix(start_of(slot) + half, size) == size;
}

void __weavec_give_huge(struct large_slot *slot) {
  bool moved = slot->dirty == 0;
  bool dense = moved || is_dense(slot);
  __weavec_count_usage(-slot->dirty, 0);
  slot->dirty = 0;
  // Still accessible, so that a program in report mode can go on after a stale access.
  map_slot(slot);

  lock_acquire(&lock);
  struct pool *pool = &pools[class_of(slot)];
  pool->dense_count = dense ? smaller(pool->dense_count + 1, DENSE_MAX) : 0;
  if (!dead_marks)
    dead_marks = create_dead_marks();
  size_t views = views_for(slot);
  while (view_count + views > VIEWS_MAX)
    end_oldest_wait();
  for (size_t view = 0; view < views; view++)
    mark_dead(start_of(slot) + view * VIEW_COVERS);
  view_count += views;
  queue_push(&waiting, slot);
  lock_release(&lock);
}

bool __weavec_move_huge(struct large_slot *from, struct large_slot *to) {
  if (system_call(SYS_mremap, start_of(from), slot_size(from), slot_size(to), MREMAP_MAYMOVE | MREMAP_FIXED,
                  start_of(to), 0) < 0)
    return false;
  // A block that grows is being filled.
  system_advise(start_of(to), slot_size(to), MADV_HUGEPAGE);
  return true;
}

void __weavec_each_huge_lock(lock_action *action) { action(&lock); }
