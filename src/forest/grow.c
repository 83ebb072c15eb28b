/* A thread for each worker that the queue calls on. The lead has the caller's, whose pool of
 * threads is already running. */
#include "forest/grow.h"

#include "core/joint.h"
#include "core/memory.h"
#include "forest/parcels.h"
#include "forest/queue.h"

typedef struct shift {
    hr_seat *seat;
    const hr_forest_plan *plan;
    pthread_t thread;
    bool has_thread;
} shift;

static void *work(void *argument) {
    const shift *s = argument;
    const hr_worker *worker = &s->seat->worker;
    while (hr_queue_await(s->seat))
        hr_queue_leave(s->seat, worker->backend->forest->grow(worker, s->plan, &s->seat->end));
    return NULL;
}

static hr_status start_thread(void *shifts, hr_seat *seat) {
    shift *s = (shift *)shifts + hr_seat_index(seat);
    s->has_thread = pthread_create(&s->thread, NULL, work, s) == 0;
    if (s->has_thread) return HR_OK;
    return hr_fail(seat->worker.ctx, HR_ERR_MEMORY, "the system refused a thread");
}

static void run_shifts(hr_queue *queue, const hr_forest_plan *plan) {
    shift shifts[HR_MAX_WORKERS] = {0};
    for (int i = 0; i < queue->n_seats; i++)
        shifts[i] = (shift){.seat = &queue->seats[i], .plan = plan};
    queue->usher = (hr_usher){start_thread, shifts};
    work(&(shift){.seat = &queue->seats[queue->lead], .plan = plan});
    for (int i = 0; i < queue->n_seats; i++)
        if (shifts[i].has_thread) pthread_join(shifts[i].thread, NULL);
    queue->usher = (hr_usher){0};
}

static hr_status report_failures(hr_context *ctx, const hr_crew *crew, const hr_queue *queue,
                                 bool finished) {
    hr_status status = HR_OK;
    for (int i = 0; i < queue->n_seats; i++) {
        const hr_seat *seat = &queue->seats[i];
        if (seat->failure == HR_OK) continue;
        const char *message = hr_context_message(seat->worker.ctx);
        char name[HR_DEVICE_NAME_BYTES];
        hr_name_device(name, crew->hands[i].device);
        if (!finished) status = hr_fail(ctx, seat->failure, "%s", message);
        else
            hr_warn(ctx, HR_WARN_DEVICE, "%s failed, and other workers finished its trees: %s",
                    name, message);
    }
    return status;
}

static hr_status collect(hr_context *ctx, const hr_queue *queue, hr_growth *growth) {
    hr_grove *grove = queue->grove;
    bool *is_own = NULL;
    HR_CHECK(HR_ALLOC(ctx, &is_own, grove->n_trees));
    hr_queue_harvest(queue, is_own);
    const hr_sharing former = hr_confer(ctx);
    const hr_status status = hr_parcels_exchange(ctx, is_own, grove);
    hr_share(ctx, former);
    hr_free(ctx, is_own);
    growth->n_grown = 0;
    while (growth->n_grown < grove->n_trees && hr_grove_has(grove, growth->n_grown))
        growth->n_grown++;
    hr_queue_count(queue, growth->n_grown, growth->per_worker);
    return status;
}

hr_status hr_forest_grow(hr_context *ctx, const hr_crew *crew, hr_growth *growth, hr_grove *grove) {
    hr_status status = HR_OK;
    hr_queue queue;
    HR_TRY(hr_queue_new(ctx, crew, growth, grove, &queue));
    hr_set_progress(ctx, "training", 0.0);
    run_shifts(&queue, growth->plan);
    HR_TRY(hr_poll(ctx));
    HR_TRY(queue.hopeless);
    bool anyone = false;
    for (int i = 0; i < crew->n; i++) anyone |= queue.seats[i].failure == HR_OK;
    HR_TRY(report_failures(ctx, crew, &queue, anyone));
    status = collect(ctx, &queue, growth);
done:
    hr_queue_clear(&queue);
    return status;
}

hr_cost hr_forest_cost(const hr_forest_plan *plan, int64_t n_trees) {
    /* Seconds for a row in one column of one node, and to read a value; a GPU's gain over one
     * thread, and its time for the levels of the smallest forest. */
    const double visit = 15e-9, read = 15e-9, copy = 2e-10, gpu_gain = 250.0, gpu_least = 1.5e-3;
    const double serial = 1e-3;
    const double n_rows = (double)plan->matrix->n_rows;
    const double n_used = plan->n_draws ? -n_rows * expm1(-(double)plan->n_draws / n_rows) : n_rows;
    const double depth = fmin((double)plan->max_depth, log2(n_used + 1));
    const double growing = (double)n_trees * n_used * depth * (double)plan->max_features * visit;
    const double n_values = n_rows * (double)plan->matrix->n_cols;
    return (hr_cost){n_values * read + growing, gpu_least + n_values * copy + growing / gpu_gain,
                     serial};
}
