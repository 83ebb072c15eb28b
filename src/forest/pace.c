/* How workers keep out of each other's way. A GPU needs the host's cores to copy data in and trees
 * out, so a CPU that only repeats its work would slow it down. */
#include "forest/pace.h"

#include "core/context.h"

/* A GPU is overdue once it has been silent for so many of the waiting seat's rounds. */
#define PATIENCE 2.0

/* A GPU takes all that remains if that is so few trees, or seconds: one more round would cost
 * more than the CPU could save. */
enum { LAST_BATCH_TREES = 256 };
#define LAST_BATCH_SECONDS 0.2

/* In a job that is expected to take longer, the cost of an idle thread does not matter. */
#define BRIEF_SECONDS 0.3

/* While the CPU grows trees, each GPU has half of the threads, up to so many, to receive its own.
 * With four, an H100 can grow a batch sooner than the last one is copied into fresh memory. */
enum { MOST_HELPERS = 8 };

static bool is_live_gpu(const hr_seat *seat) { return seat->is_gpu && seat->failure == HR_OK; }

static int count_live_gpus(const hr_queue *q) {
    int n = 0;
    for (int i = 0; i < q->n_seats; i++) n += is_live_gpu(&q->seats[i]);
    return n;
}

static bool leads(const hr_seat *seat) { return hr_seat_index(seat) == seat->queue->lead; }

static int helper_threads(const hr_queue *q) {
    return (int)hr_max(1, hr_min(hr_threads(q->ctx) / 2, MOST_HELPERS));
}

int hr_pace_lead(const hr_context *ctx, const hr_crew *crew, hr_cost cost) {
    const bool cpu_faster = hr_cpu_seconds(ctx, cost) < cost.gpu_seconds;
    for (int i = 0; i < crew->n; i++)
        if (!crew->hands[i].standby && (crew->hands[i].device == HR_DEVICE_CPU) == cpu_faster)
            return i;
    return 0;
}

uint64_t hr_pace_trusted(const hr_seat *seat) {
    const hr_queue *q = seat->queue;
    if (!seat->is_gpu && leads(seat)) return 0;
    const double since = hr_now() - PATIENCE * seat->round_seconds;
    uint64_t bits = 0;
    for (const hr_seat *s = q->seats; s < q->seats + q->n_seats; s++)
        if (is_live_gpu(s) && s->heard_at > since) bits |= hr_seat_bit(s);
    return bits;
}

/* GPUs take equal parts. Beside the CPU they take half of that at a time, since nobody knows its
 * part in advance (guided self-scheduling). */
int64_t hr_pace_batch(const hr_seat *seat) {
    const hr_queue *q = seat->queue;
    if (!seat->is_gpu) return INT64_MAX;
    int64_t n_left = q->n_unheld;
    bool with_cpu = false;
    for (const hr_seat *s = q->seats; s < q->seats + q->n_seats; s++) {
        n_left += s->is_gpu ? s->n_held : 0;
        with_cpu |= !s->is_gpu && !s->standby && s->failure == HR_OK;
    }
    int64_t n = hr_max(1, hr_ceil_div(n_left, count_live_gpus(q)) - seat->n_held);
    const double seconds = q->gpu_seconds * (double)n / (double)q->grove->n_trees;
    if (with_cpu && n > LAST_BATCH_TREES && seconds > LAST_BATCH_SECONDS) n /= 2;
    return n < q->n_unheld ? n : INT64_MAX;
}

/* The CPU lets the GPUs copy the data first, with the help of all its cores. */
bool hr_pace_holds_back(const hr_seat *seat) {
    const hr_queue *q = seat->queue;
    if (seat->is_gpu) return false;
    const uint64_t trusted = hr_pace_trusted(seat);
    for (const hr_seat *s = q->seats; s < q->seats + q->n_seats; s++)
        if (trusted & hr_seat_bit(s) && !s->has_asked) return true;
    return false;
}

/* Only a thread of its own can notice a GPU that is overdue with its copy of the data. */
bool hr_pace_comes_early(const hr_seat *seat) {
    return !seat->standby && seat->queue->gpu_seconds > BRIEF_SECONDS;
}

int hr_pace_cpu_threads(const hr_seat *seat) {
    const hr_queue *q = seat->queue;
    const int n_helpers = leads(seat) ? 0 : helper_threads(q) * count_live_gpus(q);
    return (int)hr_max(1, hr_threads(q->ctx) - n_helpers);
}

static bool is_needed(const hr_seat *cpu) {
    const hr_queue *q = cpu->queue;
    const uint64_t trusted = hr_pace_trusted(cpu);
    if (!trusted || q->n_unheld > 0 || cpu->n_reserved > 0) return true;
    for (int64_t i = q->grove->n_trees - 1; i >= 0; i--)
        if (q->tickets[i].holders && !(q->tickets[i].holders & trusted)) return true;
    return false;
}

/* A CPU keeps the threads that it started with, so it must start again to use a failed GPU's. */
static bool lacks_threads(const hr_seat *cpu) {
    return hr_threads(cpu->worker.ctx) < hr_pace_cpu_threads(cpu);
}

void hr_pace_share_host(hr_queue *queue) {
    const hr_seat *end = queue->seats + queue->n_seats;
    int64_t n_threads = hr_threads(queue->ctx) / hr_max(1, count_live_gpus(queue));
    for (const hr_seat *s = queue->seats; s < end; s++) {
        if (s->is_gpu || !s->working) continue;
        if (is_needed(s) && !lacks_threads(s)) n_threads = helper_threads(queue);
        else hr_context_interrupt(s->worker.ctx);
    }
    for (const hr_seat *s = queue->seats; s < end; s++)
        if (s->is_gpu) hr_branch_set_threads(s->worker.ctx, (int)hr_max(1, n_threads));
}
