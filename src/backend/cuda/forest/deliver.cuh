/* Finished trees on their way to the queue. */
#pragma once

#include "backend/cuda/forest/batch.cuh"
#include "backend/cuda/transfer.cuh"

enum { HR_ARRAYS_PER_TREE = 5 };

/* The stored trees of a batch, which the queue has reserved. They outlast the batch in memory of
 * their own, so that they can be copied out while the next one grows. */
struct hr_parcel {
    hr_tree_queue *queue;
    int64_t *numbers; /* These two are the caller's, with room for a batch. */
    hr_part *parts;   /* HR_ARRAYS_PER_TREE for each tree. */

    int64_t n_trees; /* 0 if the parcel is empty. */
    hr_job own;
    char *bytes;
    int64_t n_bytes;
};

/* Fills an empty parcel. It needs no more memory than hr_batch_grow() has freed. */
hr_status hr_parcel_pack(hr_job *job, const hr_batch &batch, hr_batch_tree *trees,
                         hr_parcel *parcel);

/* Either empties it. Delivery does not wait for the job's stream. */
hr_status hr_parcel_deliver(hr_job *job, hr_parcel *parcel);
void hr_parcel_discard(hr_job *job, hr_parcel *parcel);
