// Decides when free memory goes back to the system. Classes share no address space, so memory that one has
// freed serves another only by this route. No clock is involved: a run repeats exactly.
#include "heap.h"

#define ALWAYS_KEPT (2 * MIB)
#define LEARNED_MAX (64 * MIB)
// Purging overshoots by this much, so that it happens in few calls.
#define PURGE_STEP (512 * KIB)

// The counters are approximate between threads, which only moves a purge a little.
static struct heap_usage usage;
static size_t peak_used;
// Grows when purged memory is needed again, so that a program that works in rounds stops paying for it.
static size_t learned;

static size_t load(const size_t *counter) { return __atomic_load_n(counter, __ATOMIC_RELAXED); }

struct heap_usage __weavec_usage(void) { return (struct heap_usage){load(&usage.used), load(&usage.idle)}; }

void __weavec_count_usage(ptrdiff_t used, ptrdiff_t idle) {
  if (idle)
    __atomic_add_fetch(&usage.idle, idle, __ATOMIC_RELAXED);
  size_t now = used ? __atomic_add_fetch(&usage.used, used, __ATOMIC_RELAXED) : 0;
  if (now > load(&peak_used))
    __atomic_store_n(&peak_used, now, __ATOMIC_RELAXED);
}

void __weavec_count_refault(size_t bytes) {
  __atomic_store_n(&learned, smaller(load(&learned) + bytes, LEARNED_MAX), __ATOMIC_RELAXED);
}

static size_t idle_in(size_t class) {
  return class < SMALL_CLASSES ? __weavec_small_idle(class) : __weavec_large_idle(class - SMALL_CLASSES);
}

void __weavec_purge_down_to(size_t target) {
  // Bounded, since other threads may go on freeing.
  for (size_t round = 0, idle; round < SMALL_CLASSES + LARGE_CLASSES && (idle = load(&usage.idle)) > target;
       round++) {
    size_t fullest = 0;
    for (size_t class = 1; class < SMALL_CLASSES + LARGE_CLASSES; class++)
      if (idle_in(class) > idle_in(fullest))
        fullest = class;
    if (fullest < SMALL_CLASSES)
      __weavec_purge_small(fullest, idle - target);
    else
      __weavec_purge_large(fullest - SMALL_CLASSES, idle - target);
  }
}

void __weavec_balance_usage(void) {
  struct heap_usage now = __weavec_usage();
  size_t peak = larger(load(&peak_used), now.used);
  // Idle memory may not raise the peak by much, nor dwarf what is in use.
  size_t headroom = peak / 16 + load(&learned) / 8;
  size_t budget = ALWAYS_KEPT + smaller(peak + headroom - now.used, now.used + load(&learned));
  if (now.idle > budget)
    __weavec_purge_down_to(budget - PURGE_STEP);
}
