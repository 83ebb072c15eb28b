/* The tests of test_smo.c, on the routines in double. */
#define HR_WIDE
#include "backend/cpu/test_smo.c" /* NOLINT(bugprone-suspicious-include) */
