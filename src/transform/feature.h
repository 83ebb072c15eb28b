/* A feature: one of the learner's columns, as a formula of one of the user's. */
#pragma once

#include <math.h>

#include "core/base.h"

/* What is taken from a cell. Models store these numbers. Calendar parts are those of UTC. */
typedef enum hr_part {
    HR_PART_VALUE = 0,   /* The number, the category's code, or the date's seconds. */
    HR_PART_GAP = 1,     /* 1 for a gap, else 0. */
    HR_PART_MONTH = 2,   /* 1 to 12. */
    HR_PART_DAY = 3,     /* Of the month, 1 to 31. */
    HR_PART_WEEKDAY = 4, /* 1 for Monday to 7. */
    HR_PART_HOUR = 5,    /* 0 to 23. */
    HR_N_PARTS
} hr_part;

enum { HR_NOT_ONE_HOT = -1, HR_SECONDS_PER_DAY = 86400 };

typedef struct hr_feature_formula {
    int32_t column;
    int32_t part;        /* An hr_part. */
    int32_t level;       /* The feature is 1 if the part equals this, else 0; or HR_NOT_ONE_HOT. */
    double fill;         /* Otherwise a gap becomes this, which may be NaN, */
    double shift, scale; /* and the feature is (part - shift) / scale. */
} hr_feature_formula;

/* A calendar part of a date, or NaN. It takes no lock, as gmtime_r() would. */
double hr_calendar_part(double seconds, hr_part part);

static inline double hr_part_of(double cell, hr_part part) {
    if (part == HR_PART_VALUE) return cell;
    return part == HR_PART_GAP ? (double)(isnan(cell) != 0) : hr_calendar_part(cell, part);
}

static inline double hr_feature_of(const hr_feature_formula *feature, double part) {
    if (feature->level != HR_NOT_ONE_HOT) return part == feature->level;
    return ((isnan(part) ? feature->fill : part) - feature->shift) / feature->scale;
}
