// FLAGS: -fweavec-require=guarded
#include <weavec.h>
int guarded(char *p) { return p[1000]; }
WEAVEC_REQUIRE_SAFE int held_higher(char *p) { return p[1000]; } // BUG: unresolved-operation definite
int segment(int __seg_gs *p, int i) { return p[i]; } // BUG: unresolved-operation definite
