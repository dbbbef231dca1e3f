// A call that is given the pointer and decides the branch may be its null test.
// CLEAN
int is_open(const int *handle);

int unopened(void) {
  int *handle = 0;
  return is_open(handle) ? *handle : -1; // CHECKED: null
}

int after_failure(int *handle) {
  if (handle) return 0;
  int open = is_open(handle);
  if (open != 1) return -1;
  return *handle; // CHECKED: null
}
