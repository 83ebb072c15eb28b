/* Chooses the variables of a round. */
#pragma once

#include "backend/cpu/svm/active.h"
#include "backend/cpu/svm/smo.h"

typedef struct hr_working_set {
    int64_t n;
    int32_t variables[HR_MAX_WORKING_SET]; /* The latest to join come last. */
    uint32_t phase;  /* Of the sequence that scatters draws over the active variables. */
    bool *is_member; /* For each variable of the problem. */
} hr_working_set;

void hr_working_set_carve(hr_working_set *set, hr_arena *arena, int64_t n_variables);

/* Starts on a problem, with no members. */
void hr_working_set_start(hr_working_set *set, int64_t n_variables);

/* Replaces the set by up to `size` active variables, going by the last survey. It keeps some of
 * its free members, and always gets the pair that violates most. */
void hr_working_set_renew(hr_working_set *set, const hr_active *active, int64_t size);
