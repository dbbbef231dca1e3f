/* The two macros that the tests inside sds.c expect. They are used without a semicolon. */
static int failures;
#define test_cond(description, condition)                                                                    \
  if (!(condition)) {                                                                                        \
    printf("failed: %s\n", description);                                                                     \
    failures++;                                                                                              \
  }
#define test_report()                                                                                        \
  if (failures)                                                                                              \
    return 1;
