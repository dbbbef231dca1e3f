// RUN-INPUT: 0
// RUN-INPUT: 1
// RUN-INPUT: 2
// RUN-INPUT: 3
// RUN-INPUT: 4
// RUN-INPUT: 5
// RUN-INPUT: 6
// RUN-INPUT: 7
// RUN-INPUT: 8
// RUN-INPUT: 9
#include <stdlib.h>
#include <weavec.h>
struct buffer { char *WEAVEC_COUNTED_BY(capacity) data; int capacity; };
struct packet { int size; char body[] __attribute__((counted_by(size))); };
struct range { char *WEAVEC_ENDED_BY(end) start; char *end; };
volatile int four = 4;
int at(const char *WEAVEC_COUNTED_BY(n) p, size_t n, size_t i) { n = 100; return p[i]; } // TRAP: index
int get(struct buffer *b, int i) { return b->data[i]; } // TRAP: index
int after_rebinding(struct buffer *b, struct buffer *other, size_t i) {
  char *data = b->data;
  b = other;
  return data[i]; // TRAP: index
}
int in_body(struct packet *p, int i) { return p->body[i]; } // TRAP: index
int in_range(struct range *r, int i) { return r->start[i]; } // TRAP: index
int up_to(const char *WEAVEC_ENDED_BY(end) p, const char *end) { return end[four - 4]; } // TRAP: span
void fill(char *WEAVEC_SIZED_BY(n) p, size_t n) {}
void needs(int *WEAVEC_NONNULL p) {}
void named(const char *WEAVEC_STRING name) {}
int main(int argc, char **argv) {
  char room[16] = "0123456789abcdef";
  struct buffer small = {room, four}, large = {room, 16}, negative = {room, -four};
  struct packet *packet = calloc(1, 64);
  struct range range = {room, room + 4};
  switch (atoi(argv[1])) {
  case 0: return at(room, 4, four);
  case 1: return get(&negative, 0);
  case 2: return after_rebinding(&small, &large, four);
  case 3: return packet ? in_body(packet, four) : 0;
  case 4: return in_range(&range, four);
  case 5: return up_to(room, room + 4);
  case 6: fill(room, 13 + four); break; // TRAP: len
  case 7: needs(four ? 0 : &argc); break; // TRAP: nonnull
  case 8: named(room); break; // TRAP: len
  case 9: small.data = room; small.capacity = 13 + four; break; // TRAP: len
  }
  return 0;
}
