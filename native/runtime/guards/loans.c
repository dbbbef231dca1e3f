// Finds out whether a pointer that is given to functions of other units is only borrowed.
#include "system.h"

// A longer chain is most likely recursion.
enum { DEEPEST_LOAN = 12 };

enum verdict { UNDECIDED, BORROWED, MAY_BE_KEPT };

struct loan {
  uint32_t verdict;
  uint32_t onward_count;
  // Null where the function may keep the pointer, or is not in this module.
  struct loan *onward[];
};

static enum verdict decide(struct loan *loan, unsigned depth) {
  if (!loan || depth > DEEPEST_LOAN)
    return MAY_BE_KEPT;
  uint32_t first = __atomic_load_n(&loan->verdict, __ATOMIC_RELAXED);
  if (first != UNDECIDED)
    return first;
  enum verdict verdict = BORROWED;
  for (uint32_t index = 0; index < loan->onward_count && verdict == BORROWED; index++)
    verdict = decide(loan->onward[index], depth + 1);
  // The answer must never change, and another thread may have come by a longer way.
  return __atomic_compare_exchange_n(&loan->verdict, &first, verdict, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED)
             ? verdict
             : first;
}

bool __weavec_is_borrowed(struct loan *loan) {
  return likely(__atomic_load_n(&loan->verdict, __ATOMIC_RELAXED) == BORROWED) || decide(loan, 0) == BORROWED;
}
