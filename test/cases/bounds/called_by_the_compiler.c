// A builtin or an operator may become a call of the unit's own function of that name.
static double powers[4] = {1, 2, 4, 8};

static double ldexp(double number, int power) {
  return number * powers[power]; // NOT-PROVEN: spatial
}

static double __powidf2(double number, int power) {
  return number * powers[power]; // NOT-PROVEN: spatial
}


double scaled(int power) { return ldexp(1, 2) + __builtin_ldexp(1, power) + __powidf2(1, 2) + __builtin_powi(2, power); }
