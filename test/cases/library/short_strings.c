// `strlen`, `strcmp` and `strncmp` give the C library's results at every length and alignment, also at the end of a page
// and in a block without a terminator that the call does not reach the end of.
// CLEAN
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static unsigned long digest;

static void note(long result) { digest = digest * 31 + (result > 0) - (result < 0); }

__attribute__((noinline)) static void compare(const char *first, const char *second) {
  digest += strlen(first);
  note(strcmp(first, second));
  note(strcmp(second, first));
  for (size_t limit = 0; limit < 40; limit++)
    note(strncmp(first, second, limit));
}

__attribute__((noinline)) static void compare_prefix(const char *bytes, const char *string, size_t limit) {
  note(strncmp(bytes, string, limit));
}

int main(void) {
  char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || munmap(pages + 4096, 4096) != 0)
    return 1;
  for (size_t length = 1; length < 40; length++)
    for (size_t offset = 0; offset < 9; offset++) {
      char *block = calloc(offset + length + 1, 1), *bare = malloc(length), *last = pages + 4095 - length - offset;
      if (!block || !bare)
        abort();
      memset(block + offset, 'a', length);
      memset(bare, 'a', length);
      memcpy(last, block + offset, length + 1);
      compare_prefix(bare, last, length);
      compare(last, block + offset);
      for (size_t index = length; index-- > 0;) {
        last[index] = index % 3 ? '\xe9' : 0;
        compare(block + offset, last);
        compare_prefix(bare, last, 100);
      }
      free(block);
      free(bare);
    }
  printf("%lu\n", digest);
}
