// A thread's own slots. Taking and freeing one needs no lock and no atomic instruction.
#ifndef WEAVEC_CACHE_H
#define WEAVEC_CACHE_H

#include "heap.h"

// A ring of one class's free slots, which is both its cache and its quarantine. The cursors only grow, but
// for `head` on a refill:
//
//   head ... ready for use ... ripe ... waiting, oldest first ... tail
struct bin {
  uint32_t head, ripe, tail;
  // When the tail gets here, slots ripen and the surplus goes back to the pool.
  uint32_t tend_at;
  uint32_t mask;
  // The frees since this bin last sent a slot to be retained.
  uint32_t unsampled;
  uint32_t *ring;
};

struct cache {
  struct bin bins[SMALL_CLASSES];
  struct cache *next;
  size_t shard;
  uint32_t rings[];
};

// Null until the thread has allocated a few times, and again once it is exiting.
extern __thread struct cache *__weavec_cache __attribute__((tls_model("local-exec")));

// These work with or without a cache. Taking gives 0 when memory is exhausted.
uint32_t __weavec_take_slot(size_t class);
void __weavec_give_slot(size_t class, uint32_t slot);

void __weavec_tend_bin(struct bin *bin, size_t class);
void __weavec_lock_small(void);
void __weavec_unlock_small(void);

static inline bool bin_has_ready(const struct bin *bin) { return bin->head != bin->ripe; }
static inline uint32_t bin_take(struct bin *bin) { return bin->ring[bin->head++ & bin->mask]; }

static inline void bin_give(struct bin *bin, size_t class, uint32_t slot) {
  uint32_t tail = bin->tail;
  bin->ring[tail & bin->mask] = slot;
  bin->tail = ++tail;
  if (unlikely(tail == bin->tend_at))
    __weavec_tend_bin(bin, class);
}

#endif
