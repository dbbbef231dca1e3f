// A plain queue forgets everything older than its length. Holding back the first small slots to leave the
// quarantine, and a sample of the later ones, keeps some stale pointers of every age dead.
#include "heap.h"

enum { ROOM_MIN = 4, ROOM_MAX = 1024 };

#define ROOM_BYTES (64 * KIB)

static uint32_t slots[SMALL_CLASSES][ROOM_MAX];
static size_t turns[SMALL_CLASSES];

static size_t room_of(size_t class) {
  return larger(ROOM_MIN, smaller(ROOM_BYTES / slot_size_of(class), ROOM_MAX));
}

bool __weavec_retains_more(size_t class) {
  return __atomic_load_n(&turns[class], __ATOMIC_RELAXED) < room_of(class);
}

uint32_t __weavec_retain_slot(size_t class, uint32_t slot) {
  size_t room = room_of(class);
  size_t turn = __atomic_fetch_add(&turns[class], 1, __ATOMIC_RELAXED);
  // The room fills from its far end, so that the earliest frees are the last to be replaced.
  return __atomic_exchange_n(&slots[class][turn < room ? room - 1 - turn : turn % room], slot,
                             __ATOMIC_ACQ_REL);
}
