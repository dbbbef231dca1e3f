// CLEAN
// FLAGS: -fno-weavec-runtime
// A field that keeps only the low byte of a block's size does not count it.
#include <stdlib.h>
struct tagged {
  char *bytes;
  unsigned char tag;
};
void make(struct tagged *made, int size) {
  made->bytes = calloc(size, 1);
  made->tag = size;
}
int at(struct tagged *from, int index) { return from->bytes[index]; }
int main(int argc, char **argv) {
  struct tagged block;
  make(&block, argc + 299);
  return at(&block, 299);
}
