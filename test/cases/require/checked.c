// FLAGS: -fweavec-require=checked
int inside(int i) { int a[4] = {0}; return a[i]; }
int unknown(char *p) { return p[1000]; } // BUG: unresolved-operation definite
