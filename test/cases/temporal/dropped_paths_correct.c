// A callee with too many paths releases its argument in one state. Ruling out the other known paths proves nothing.
// CLEAN
#include <stdlib.h>

struct slot {
  struct slot *next, *previous;
  struct page *page;
};
struct page {
  struct page *next, *previous;
  struct slot *spare;
  int spares;
};
static struct {
  struct page *open;
  int pages, slots;
} pool;

static void open_page(struct page *page) {
  page->next = pool.open;
  page->previous = NULL;
  if (pool.open)
    pool.open->previous = page;
  pool.open = page;
  pool.pages++;
}

static void close_page(struct page *page) {
  pool.pages--;
  if (page->previous)
    page->previous->next = page->next;
  if (page->next)
    page->next->previous = page->previous;
  if (pool.open == page)
    pool.open = page->next;
}

static void give_back(struct slot *slot) {
  struct page *page = slot->page;
  slot->next = page->spare;
  slot->previous = NULL;
  if (page->spare)
    page->spare->previous = slot;
  page->spare = slot;
  page->spares++;
  if (page->spares == 1)
    open_page(page);
  if (page->spares == pool.slots && pool.pages > 1) {
    close_page(page);
    free(page);
  }
}

void set_slots(int slots) { pool.slots = slots; }

void grow(struct slot *slots) {
  if (pool.pages > 0)
    return;
  struct page *page = malloc(sizeof *page);
  if (!page)
    return;
  page->spare = NULL;
  page->spares = 0;
  for (int i = 0; i < pool.slots; i++) {
    slots[i].page = page;
    give_back(&slots[i]);
  }
}
