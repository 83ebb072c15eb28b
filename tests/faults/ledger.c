/* Nothing here may allocate. */
#include "faults/ledger.h"

#include <stdlib.h>

void ledger_ration(ledger *book, int64_t n_granted, int64_t n_refused) {
    pthread_mutex_lock(&book->lock);
    book->n_to_grant = n_granted;
    book->n_to_refuse = n_refused;
    book->refused = NULL;
    pthread_mutex_unlock(&book->lock);
}

const void *ledger_relent(ledger *book) {
    pthread_mutex_lock(&book->lock);
    const void *refused = book->refused;
    book->n_to_refuse = 0;
    pthread_mutex_unlock(&book->lock);
    return refused;
}

holding ledger_held(ledger *book) {
    pthread_mutex_lock(&book->lock);
    const holding held = book->held;
    pthread_mutex_unlock(&book->lock);
    return held;
}

bool ledger_grants(ledger *book, const void *caller) {
    pthread_mutex_lock(&book->lock);
    const bool refuses = book->n_to_grant-- <= 0 && book->n_to_refuse > 0;
    book->n_to_refuse -= refuses;
    if (refuses && !book->refused) book->refused = caller;
    pthread_mutex_unlock(&book->lock);
    return !refuses;
}

void ledger_enter(ledger *book, const void *block, int64_t n_bytes) {
    if (!block) return;
    pthread_mutex_lock(&book->lock);
    if (book->held.n_blocks == LEDGER_CAPACITY) abort();
    book->entries[book->held.n_blocks++] = (ledger_entry){block, n_bytes};
    book->held.n_bytes += n_bytes;
    pthread_mutex_unlock(&book->lock);
}

void ledger_strike(ledger *book, const void *block) {
    if (!block) return;
    pthread_mutex_lock(&book->lock);
    int64_t i = book->held.n_blocks - 1;
    while (i >= 0 && book->entries[i].block != block) i--;
    if (i >= 0) {
        book->held.n_bytes -= book->entries[i].n_bytes;
        book->entries[i] = book->entries[--book->held.n_blocks];
    }
    pthread_mutex_unlock(&book->lock);
}
