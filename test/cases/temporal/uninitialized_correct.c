// CLEAN
struct box { int size; char *data; };
void fill(struct box *box);
void ignore(int unused);

int on_some_paths(int c) {
  int x;
  if (c) x = 1;
  return c ? x : 0;
}
unsigned harmless(struct box *out) {
  int unused, copied;
  unsigned bits;
  (void)unused;
  ignore(unused);
  out->size = copied;
  bits &= 0;
  return bits | 1;
}
char filled(void) {
  struct box box;
  fill(&box);
  return box.data[0];
}
char copied_by_hand(const struct box *from) {
  struct box box;
  for (unsigned i = 0; i < sizeof box; i++) ((char *)&box)[i] = ((const char *)from)[i];
  return box.data[0];
}
