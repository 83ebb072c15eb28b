/* The ledgers of the host and of the GPU, as a test sees them. */
#pragma once

#include "faults/ledger.h"

/* The second stays empty unless a GPU is under test. */
extern ledger *host_ledger, *device_ledger;

/* main() calls this first. If a GPU is under test, the library then loads the copy of its module
 * that keeps a ledger, from beside this program. */
void accounts_open(void);

typedef struct balance {
    holding host, device;
} balance;

balance accounts_balance(void);

/* Fails the test, naming the `occasion`, unless just as much is held now as `before`. */
void assert_balance(balance before, const char *occasion);
