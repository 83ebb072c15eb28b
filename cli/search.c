/* The search that a command line of `cv`, `tune` or `compare` describes. */
#include "search.h"

#include <string.h>

hr_search *search_start(const session *s, bool out_of_fold) {
    const arguments *args = s->args;
    hr_options *settings = session_search_options(s);
    for (const setting *set = args->settings; set < args->settings + args->n_settings; set++)
        if (set->owner == OWNER_LEARNER && strcmp(set->option->name, "seed") == 0)
            check(s, hr_options_set(s->ctx, settings, "seed", set->value));
    if (out_of_fold) check(s, hr_options_set(s->ctx, settings, "out_of_fold", "true"));
    hr_search *search = NULL;
    check(s, hr_search_new(s->ctx, settings, &search));
    return search;
}
