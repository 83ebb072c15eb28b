/* The queue from which workers take trees.
 *
 * Any worker grows a given tree to the same bytes, so a tree is never anyone's alone. Once none is
 * left unheld, an idle worker regrows what others still hold; whoever is first to reserve a tree
 * delivers it, and the rest are told to stop. So neither a slow worker nor a failed one holds up
 * the end. forest/pace.h decides when that is worth it.
 *
 * Among several ranks, a tree enters the queue of the one that claims it, when its workers run out.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/tasks.h"
#include "forest/backend.h"
#include "forest/grow.h"

typedef struct hr_queue hr_queue;

/* A tree's place in the queue. */
typedef struct hr_ticket {
    atomic_int state;
    int seat;         /* That reserved it. */
    uint64_t holders; /* Until then, the hr_seat_bit() of each that has taken it. */
    struct hr_ticket *next_filled;
} hr_ticket;

/* A worker's place at the queue. */
typedef struct hr_seat {
    hr_tree_queue end; /* First, so that the seat can be found from it. */
    hr_queue *queue;
    hr_worker worker; /* With a branch of the context, which holds the message of a failure. */
    bool is_gpu, standby;

    hr_status failure;
    bool working, has_asked, delivering;
    int64_t n_held, n_reserved; /* Trees that it has taken, and reserved, but not finished. */

    /* With pruning, a reserved tree has memory of its own until its pruned copy is in the grove. */
    int64_t n_unfilled; /* Of a GPU's batch. */
    hr_ticket *filled;  /* A list of the others, which wait for those. */
    hr_status trim_failure;

    /* A GPU is heard from when it takes a batch, and when it starts to deliver that. */
    double taken_at, heard_at;
    double round_seconds; /* A GPU's time for its last batch; else the estimate for all trees. */
} hr_seat;

/* Starts a thread that awaits the seat's turns. A failure has its message in the seat's context. */
typedef struct hr_usher {
    hr_status (*start)(void *state, hr_seat *seat);
    void *state;
} hr_usher;

struct hr_queue {
    hr_context *ctx;
    pthread_t caller;
    hr_grove *grove;
    const hr_forest_setup *trimming;
    hr_journal *journal;
    int64_t first; /* The number of the grove's first tree. */
    double deadline, gpu_seconds;

    int n_seats;
    int lead; /* The seat that is expected to be fastest. */
    hr_seat seats[HR_MAX_WORKERS];

    /* These are the calling thread's alone. It has the lead, and sets `usher` before it awaits. */
    hr_usher usher;
    uint64_t vacant;  /* The hr_seat_bit() of each seat that has no thread yet. */
    double looked_at; /* When it last looked whether one of those is needed. */

    pthread_mutex_t lock; /* For the seats' changing fields and all below. */
    pthread_cond_t changed;
    hr_ticket *tickets;
    hr_tasks tasks; /* One for each tree. */
    int64_t n_claimed, n_unheld, n_open, n_done;
    int64_t next_unheld; /* None before this is unheld. */
    hr_status hopeless;  /* A failure that no other worker would be spared. */
};

static inline int hr_seat_index(const hr_seat *seat) { return (int)(seat - seat->queue->seats); }
static inline uint64_t hr_seat_bit(const hr_seat *seat) {
    return UINT64_C(1) << (unsigned)hr_seat_index(seat);
}

/* A queue for the trees of `grove`. The caller clears it, also on failure. */
hr_status hr_queue_new(hr_context *ctx, const hr_crew *crew, const hr_growth *growth,
                       hr_grove *grove, hr_queue *queue);
void hr_queue_clear(hr_queue *queue);

/* Waits until the seat's worker should grow trees, or returns false once all work is over. On the
 * calling thread it runs the callbacks meanwhile. The worker's outcome goes to hr_queue_leave(). */
bool hr_queue_await(hr_seat *seat);
void hr_queue_leave(hr_seat *seat, hr_status status);

/* After all have left: marks the trees that are done, and takes the unfinished out of the grove. */
void hr_queue_harvest(const hr_queue *queue, bool *is_done);

/* How many of the first `n_trees` each seat has done. */
void hr_queue_count(const hr_queue *queue, int64_t n_trees, int64_t *per_seat);
