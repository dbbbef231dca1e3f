// CLEAN
// FLAGS: -fno-weavec-zero-init
int maybe(int set, int *given) {
  int *p;
  if (set) p = given;
  return *p; // UNRESOLVED: null:no-zero-init
}
