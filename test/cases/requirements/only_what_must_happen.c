// CLEAN
// FLAGS: -fno-weavec-runtime
#include <stdlib.h>
static void shifted(int *p, int n) { for (int i = 0; i < n; i++) p[i + 1] = 0; }
static void previous(int *p, size_t n) { for (size_t i = 1; i < n; i++) p[i - 1] = 0; }
static void until(int *p, int n) { for (int i = 0; i < n; i++) { if (p[i] == 9) break; } }
static void sometimes(int *p, int wanted) { if (wanted) *p = 1; }
static void leave_if(int done) { if (done) exit(0); }
static void after_leaving(char *p, int done) { leave_if(done); p[100] = 0; }
static void inclusive(char *p, int last) { for (int i = 0; i <= last; i++) p[i] = 0; }
volatile int none = 0;
int main(int argc, char **argv) {
  int two[2] = {0, 9};
  char one[1];
  shifted(NULL, none);
  previous(two, none);
  until(two, 100);
  previous(two, 3);
  sometimes(NULL, none);
  inclusive(NULL, none - 1);
  after_leaving(one, argc);
  return 1;
}
