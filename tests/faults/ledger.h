/* An account of allocations, which can refuse some of them. Valid as C17 and as CUDA. */
#pragma once

#include <pthread.h>

#include "core/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { LEDGER_CAPACITY = 1 << 16 };

typedef struct holding {
    int64_t n_blocks, n_bytes;
} holding;

typedef struct ledger_entry {
    const void *block;
    int64_t n_bytes;
} ledger_entry;

/* All zeros is empty, and refuses nothing. Any thread may call. */
typedef struct ledger {
    pthread_mutex_t lock;
    int64_t n_to_grant, n_to_refuse;
    const void *refused; /* The code that was refused first. */
    holding held;
    ledger_entry entries[LEDGER_CAPACITY];
} ledger;

/* Grants the next `n_granted` requests, and refuses the `n_refused` after them. */
void ledger_ration(ledger *book, int64_t n_granted, int64_t n_refused);

/* Ends the rationing. Returns the address of the code that was refused first, or NULL. */
const void *ledger_relent(ledger *book);

holding ledger_held(ledger *book);

/* For allocators. A NULL block is ignored, and so is the return of one that was never entered. */
bool ledger_grants(ledger *book, const void *caller);
void ledger_enter(ledger *book, const void *block, int64_t n_bytes);
void ledger_strike(ledger *book, const void *block);

#ifdef __cplusplus
}
#endif
