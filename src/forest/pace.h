/* How workers keep out of each other's way. These rules decide speed alone: the queue is correct
 * whatever they answer. All but the first are called with the queue's lock held. */
#pragma once

#include "forest/queue.h"

/* The first GPU, unless the CPU is to work as well and would be faster alone. */
int hr_pace_lead(const hr_context *ctx, const hr_crew *crew, hr_cost cost);

/* The seats whose trees this one leaves alone for now: the GPUs that are not overdue. */
uint64_t hr_pace_trusted(const hr_seat *seat);

/* The most trees that the seat should take at once. */
int64_t hr_pace_batch(const hr_seat *seat);

/* Whether the seat should wait, though there are trees for it. */
bool hr_pace_holds_back(const hr_seat *seat);

/* Whether the seat should have a thread before there are trees for it. */
bool hr_pace_comes_early(const hr_seat *seat);

/* The threads of a CPU that is about to start. */
int hr_pace_cpu_threads(const hr_seat *seat);

/* Interrupts the CPU if trusted GPUs hold every tree, or if it could start again with more threads.
 * Gives the GPUs the threads that it leaves. */
void hr_pace_share_host(hr_queue *queue);
