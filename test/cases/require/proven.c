// FLAGS: -fweavec-require=proven
int constant(void) { int a[4] = {0}; return a[3]; }
int variable(int i) { int a[4] = {0}; return a[i]; } // BUG: unchecked-operation definite
