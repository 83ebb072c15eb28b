/* The tests of test_tile.c, on the routines in double. */
#define HR_WIDE
#include "backend/cpu/test_tile.c" /* NOLINT(bugprone-suspicious-include) */
