// CLEAN
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define container_of(p, T, f) ((T *)((char *)(p) - offsetof(T, f)))
struct link { struct link *next; };
struct task { long id; struct link link; };
struct text { char *bytes; int on_heap; };
int is_on_heap(const void *p);

static void free_task(struct link *l) { free(container_of(l, struct task, link)); }
void by_its_member(void) {
  struct task *t = malloc(sizeof *t);
  if (t) free_task(&t->link);
}
static char *with_header(size_t size) {
  size_t *block = malloc(sizeof *block + size);
  return block ? (char *)(block + 1) : NULL;
}
void header_before(void) {
  char *p = with_header(8);
  if (p) free(p - sizeof(size_t));
}
void small_buffer(size_t size) {
  char local[16], *p = size * 2 > sizeof local ? malloc(size * 2) : local;
  if (p != local) free(p);
}
void small_buffer_by_size(size_t size) {
  char local[16], *p = local;
  if (size * 2 > sizeof local) p = malloc(size * 2);
  if (size > 8) free(p);
}
static void release_text(struct text *t) {
  if (t->on_heap) free(t->bytes);
}
void flagged(void) {
  struct text t = {"fixed", 0};
  release_text(&t);
}
#define RELEASE(p) (is_on_heap(p) ? free(p) : (void)0)
void by_a_macro(void) {
  char local[4], *p = local;
  RELEASE(p);
}
void there_and_back(size_t n) {
  char *p = malloc(n + 1);
  if (!p) return;
  p += n;
  free(p - n);
}
static FILE *open_either(const char *name) { return name[0] == '|' ? popen(name + 1, "r") : fopen(name, "r"); }
void either_family(const char *name) {
  FILE *in = open_either(name);
  if (!in) return;
  if (name[0] == '|') pclose(in);
  else fclose(in);
}
char part_of_a_mapping(char *pages) {
  munmap(pages + 4096, 4096);
  return pages[0];
}

static char nothing[1];
struct builder { char *bytes; int capacity; };
static void append(struct builder *b, int times) {
  while (times-- > 0) b->capacity += 0;
}
static char *detach(struct builder *b) { return b->capacity == 0 ? calloc(1, 1) : b->bytes; }
static char *render(int times) {
  struct builder b = {nothing, 0};
  append(&b, times);
  return detach(&b);
}
void empty_sentinel(int times) { free(render(times)); }

static size_t header_size(const char *text) { return text[-1] == 1 ? 3 : 9; }
static void free_text(char *text) { free(text - header_size(text)); }
void header_of_either_size(char kind) {
  char *block = malloc(16);
  if (!block) return;
  block[8] = kind | 2;
  free_text(block + 9);
}
