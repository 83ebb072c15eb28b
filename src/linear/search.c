/* All tasks and folds are one batch, which goes down the list of penalties with warm starts. Where
 * rows would have few cells, several stretches of the list go side by side. */
#include "linear/search.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/random.h"
#include "core/ranks.h"
#include "linear/solve.h"

enum { N_USUAL_ALPHAS = 50, FIRST_EXPONENT = -15, LAST_EXPONENT = -10, GOOD_WIDTH = 32 };

/* Error rates need less exact weights than a model does, and no more for being low. Below some
 * alpha the gap overstates more and more, so the tolerance follows it for a decade: by default,
 * that is a gradient of 0.001 in the mean loss. */
static const double LOOSER = 10.0, SMALL_ALPHA = 2.5e-4;

/* Errors that differ by less are tied. */
static const double TIED = 1e-12;

hr_status hr_alpha_search_new(const hr_linear_setup *setup, hr_alpha_search *search) {
    const hr_option_value *option = &setup->values[HR_LINEAR_ALPHAS];
    *search = (hr_alpha_search){0};
    if (option->word == HR_LINEAR_NONE) return HR_OK;
    const int64_t n = search->n_alphas =
        option->word == HR_NO_WORD ? option->n_numbers : N_USUAL_ALPHAS;
    HR_CHECK(HR_ALLOC(setup->ctx, &search->alphas, n));
    HR_CHECK(HR_ALLOC(setup->ctx, &search->errors, n * setup->n_tasks));
    HR_CHECK(HR_ALLOC(setup->ctx, &search->best, setup->n_tasks));
    for (int64_t i = 0; i < n; i++)
        search->alphas[i] =
            option->word == HR_NO_WORD
                ? option->numbers[i]
                : exp2(FIRST_EXPONENT +
                       (double)(i * (LAST_EXPONENT - FIRST_EXPONENT)) / (double)(n - 1));
    for (int64_t i = 0; i < n * setup->n_tasks; i++) search->errors[i] = NAN;
    double largest = 0.0;
    for (int64_t i = 0; i < n; i++) largest = fmax(largest, search->alphas[i]);
    for (int64_t t = 0; t < setup->n_tasks; t++) search->best[t] = largest;
    return HR_OK;
}

void hr_alpha_search_clear(hr_context *ctx, hr_alpha_search *search) {
    hr_free(ctx, search->alphas);
    hr_free(ctx, search->errors);
    hr_free(ctx, search->best);
    *search = (hr_alpha_search){0};
}

/* One run along the list. */
typedef struct path {
    hr_alpha_search *search;
    hr_linear_batch batch;
    int64_t n_rounds;
    int64_t *order; /* Of the alphas, falling. */
    uint8_t *folds;
    double *scores;  /* rows x width. */
    double *tallies; /* For each problem, the costs of its held-out rows, and of those missed. */
} path;

typedef struct deck {
    int64_t n_left;
    uint8_t cards[UINT8_MAX];
} deck;

/* Each run of n_folds rows of a class is spread over the folds in a random order, so every fold has
 * its share of every class. Rows in groups go by their group instead. */
static void deal_own(const hr_linear_setup *setup, int64_t n_folds, deck *decks, uint8_t *folds) {
    const hr_data *data = setup->training->data;
    const uint64_t seed = (uint64_t)setup->values[HR_LINEAR_SEED].number;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const hr_example example = hr_example_at(setup, row);
        const uint64_t lot =
            hr_random(seed, data->groups ? data->groups[example.number]
                                         : setup->training->first_row + example.number);
        deck *own = &decks[example.class];
        folds[row] = (uint8_t)hr_random_below(lot, n_folds);
        if (data->groups || example.weight == 0.0) continue;
        if (own->n_left == 0)
            for (; own->n_left < n_folds; own->n_left++)
                own->cards[own->n_left] = (uint8_t)own->n_left;
        uint8_t *card = &own->cards[hr_random_below(lot, own->n_left)];
        folds[row] = *card;
        *card = own->cards[--own->n_left];
    }
}

/* The ranks deal in turn, and pass the decks on. */
static hr_status deal_folds(const hr_linear_setup *setup, int64_t n_folds, uint8_t *folds) {
    hr_context *ctx = setup->ctx;
    hr_status status = HR_OK;
    deck *decks = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &decks, setup->n_classes));
    for (int rank = 0; rank < hr_n_ranks(ctx) && status == HR_OK; rank++) {
        if (rank == hr_own_rank(ctx)) deal_own(setup, n_folds, decks, folds);
        status = hr_ranks_follow(ctx, rank, decks, setup->n_classes * (int64_t)sizeof *decks);
    }
    hr_free(ctx, decks);
    return status;
}

static hr_status tally_errors(path *p) {
    hr_linear_batch *batch = &p->batch;
    const hr_problems *problems = &batch->problems;
    const hr_linear_plan *plan = &batch->plan;
    const int64_t n_cells = plan->width / problems->n_copies;
    HR_CHECK(hr_batch_read(batch, HR_SCORES, p->scores));
    memset(p->tallies, 0, 2 * batch->n_problems * sizeof *p->tallies);
    for (int64_t row = 0; row < plan->design->matrix.n_rows; row++) {
        const hr_example example = hr_example_at(batch->setup, row);
        for (int64_t copy = p->folds[row]; copy < problems->n_copies; copy += problems->n_folds) {
            for (int64_t cell = 0; cell < n_cells; cell++) {
                const double cost = example.weight * hr_class_cost(problems, example.class, cell);
                const int64_t at = copy * n_cells + cell;
                double *tally = p->tallies + 2 * hr_lane_at(plan, example.class, at);
                tally[0] += fabs(cost);
                tally[1] +=
                    (p->scores[row * plan->width + at] > 0.0) != (cost > 0.0) ? fabs(cost) : 0.0;
            }
        }
    }
    return hr_ranks_sum(batch->ctx, p->tallies, 2 * batch->n_problems);
}

/* The alpha of a problem in a round. The last stretch may end early, and then stays there. */
static int64_t alpha_at(const path *p, int64_t problem, int64_t round) {
    const hr_problems *problems = &p->batch.problems;
    const int64_t stretch = problem / (problems->n_tasks * problems->n_folds);
    return p->order[hr_min(stretch * p->n_rounds + round, p->search->n_alphas - 1)];
}

/* The first problem has the round's largest alpha. */
static hr_demand demand_of(const path *p, int64_t round) {
    const double factor =
        hr_clip(SMALL_ALPHA / p->search->alphas[alpha_at(p, 0, round)], 1.0, 10.0);
    return (hr_demand){LOOSER * p->batch.setup->values[HR_LINEAR_TOL].number * factor, true};
}

static void note_errors(const path *p, int64_t round) {
    const hr_problems *problems = &p->batch.problems;
    for (int64_t copy = 0; copy < problems->n_copies; copy += problems->n_folds) {
        for (int64_t task = 0; task < problems->n_tasks; task++) {
            const int64_t first = copy * problems->n_tasks + task;
            double sum = 0.0;
            double n_held = 0.0;
            for (int64_t fold = 0; fold < problems->n_folds; fold++) {
                const double *tally = p->tallies + 2 * (first + fold * problems->n_tasks);
                sum += hr_over(tally[1], tally[0]);
                n_held += tally[0] > 0.0;
            }
            p->search->errors[alpha_at(p, first, round) * problems->setup->n_tasks +
                              problems->first_task + task] = hr_over(sum, n_held);
        }
    }
}

/* Under a time limit the search has half of what is left. */
static hr_status follow(path *p) {
    hr_linear_batch *batch = &p->batch;
    hr_alpha_search *search = p->search;
    const double deadline = 0.5 * (hr_now() + hr_deadline(batch->ctx));
    bool is_late = false;
    int64_t round = 0;
    for (; round < p->n_rounds && !is_late; round++) {
        const double share = 1.0 / (double)(p->n_rounds + 1);
        hr_set_progress_part(batch->ctx, (double)round * share, (double)(round + 1) * share);
        for (int64_t i = 0; i < batch->n_problems; i++)
            batch->each[i].rho =
                hr_rho_of(search->alphas[alpha_at(p, i, round)], batch->each[i].mass);
        HR_CHECK(hr_batch_solve(batch, demand_of(p, round)));
        for (int64_t i = 0; i < batch->n_problems; i++)
            search->ending = (hr_ending)hr_max(search->ending, batch->each[i].ending);
        HR_CHECK(tally_errors(p));
        note_errors(p, round);
        HR_CHECK(hr_ranks_are_late(batch->ctx, deadline, &is_late));
    }
    if (round < p->n_rounds) search->ending = HR_ENDED_TIME_LIMIT;
    hr_set_progress_part(batch->ctx, (double)p->n_rounds / (double)(p->n_rounds + 1), 1.0);
    search->n_passes += batch->n_passes;
    return HR_OK;
}

/* The geometric mean of the alphas with the least error. */
static double best_of(const hr_alpha_search *search, const double *errors, int64_t stride) {
    double least = INFINITY;
    double sum = 0.0;
    double n_tied = 0.0;
    double last = 0.0;
    for (int64_t i = 0; i < search->n_alphas; i++) least = fmin(least, errors[i * stride]);
    for (int64_t i = 0; i < search->n_alphas; i++) {
        if (!(errors[i * stride] <= least + TIED)) continue;
        sum += log(last = search->alphas[i]);
        n_tied++;
    }
    return n_tied > 1 ? exp(sum / n_tied) : last;
}

static int by_falling_alpha(const void *a, const void *b, void *alphas) {
    const double x = ((const double *)alphas)[*(const int64_t *)a];
    const double y = ((const double *)alphas)[*(const int64_t *)b];
    return (x < y) - (x > y);
}

hr_status hr_alpha_search_run(const hr_worker *worker, hr_problems tasks, hr_alpha_search *search) {
    hr_context *ctx = worker->ctx;
    bool is_late = false;
    HR_CHECK(hr_ranks_are_late(ctx, hr_deadline(ctx), &is_late));
    if (is_late) {
        search->ending = HR_ENDED_TIME_LIMIT;
        return HR_OK;
    }
    const hr_linear_setup *setup = tasks.setup;
    const int64_t n_rows = setup->design.matrix.n_rows;
    const int64_t n_cells = setup->scheme == HR_OVO ? setup->n_classes - 1 : tasks.n_tasks;
    tasks.n_folds = (int64_t)setup->values[HR_LINEAR_N_FOLDS].number;
    path p = {.search = search,
              .n_rounds =
                  hr_ceil_div(search->n_alphas, hr_max(1, GOOD_WIDTH / (n_cells * tasks.n_folds)))};
    tasks.n_copies = hr_ceil_div(search->n_alphas, p.n_rounds) * tasks.n_folds;
    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC(ctx, &p.order, search->n_alphas));
    HR_TRY(HR_ALLOC(ctx, &p.folds, n_rows));
    HR_TRY(HR_ALLOC(ctx, &p.scores, n_rows * n_cells * tasks.n_copies));
    HR_TRY(HR_ALLOC(ctx, &p.tallies, 2 * tasks.n_tasks * tasks.n_copies));
    for (int64_t i = 0; i < search->n_alphas; i++) p.order[i] = i;
    qsort_r(p.order, search->n_alphas, sizeof *p.order, by_falling_alpha, search->alphas);
    HR_TRY(deal_folds(setup, tasks.n_folds, p.folds));
    tasks.folds = p.folds;
    HR_TRY(hr_batch_start(worker, &tasks, &p.batch));
    HR_TRY(follow(&p));
    for (int64_t t = tasks.first_task; t < tasks.first_task + tasks.n_tasks; t++)
        search->best[t] = best_of(search, search->errors + t, setup->n_tasks);
done:
    hr_batch_close(&p.batch);
    void *arrays[] = {p.order, p.folds, p.scores, p.tallies};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    return status;
}
