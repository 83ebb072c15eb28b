/* From a row's kernel sums to its one-vs-one result. Valid as C17 and as CUDA.
 *
 * With k classes each support vector has k - 1 coefficients, one for each other class. A row's
 * sums are S[c][r] = sum over the vectors v of class c of coef[r][v] K(row, v), and the value of
 * the pair (i, j), i < j, is S[i][j - 1] + S[j][i] + intercept. A positive value favours i, except
 * that a model of two classes is stored negated, so that it favours class 1. A model without
 * classes counts as two, and its one value is not negated. */
#pragma once

#include "data/pairs.h"
#include "svm/probability.h"

typedef enum hr_vote_output {
    HR_VOTE_WINNER,     /* The class with most votes; the earliest, on a tie. */
    HR_VOTE_BEST_SCORE, /* The class with the highest score. */
    HR_VOTE_SCORES,     /* Per class: its votes, plus under 1/3 for its summed pair values. */
    HR_VOTE_PAIR_VALUES,
    HR_VOTE_PROBABILITIES, /* Per class. The calibration is every pair's a, then every pair's b. */
    HR_VOTE_SIGN,          /* One-class: +1 for a value above 0, else -1. */
    HR_VOTE_NORMALITY      /* One-class: the chances of outlier and normal, by the marks. */
} hr_vote_output;

typedef struct hr_ballot {
    int64_t n_classes;
    const double *intercept; /* One for each pair. */
    double *sums; /* S[c][r] is at (c * (n_classes - 1) + r) * stride. Voting may overwrite it. */
    int64_t stride;
    const double *calibration; /* What turns values into probabilities, or NULL. */
    const int64_t *order; /* The classes from earliest to latest, for ties; NULL if ascending. */
} hr_ballot;

HR_HD int64_t hr_vote_width(hr_vote_output output, int64_t n_classes) {
    if (output == HR_VOTE_PAIR_VALUES) return hr_pair_count(n_classes);
    if (output == HR_VOTE_PROBABILITIES || output == HR_VOTE_NORMALITY) return n_classes;
    return output == HR_VOTE_SCORES && n_classes > 2 ? n_classes : 1;
}

HR_HD double hr_pair_value(const hr_ballot *ballot, int64_t i, int64_t j) {
    const int64_t k = ballot->n_classes;
    const double sum = ballot->sums[(i * (k - 1) + j - 1) * ballot->stride] +
                       ballot->sums[(j * (k - 1) + i) * ballot->stride];
    return sum + ballot->intercept[hr_pair_index(k, i, j)];
}

/* Of two classes the later wins their pair, if its value is 0. */
HR_HD bool hr_wins_tie(const hr_ballot *ballot, int64_t c, int64_t other) {
    if (!ballot->order) return c > other;
    const int64_t *first = ballot->order;
    while (*first != c && *first != other) first++;
    return *first == other;
}

/* The votes for class c, and in `margin` the sum of the pair values, signed in its favour. */
HR_HD int64_t hr_class_votes(const hr_ballot *ballot, int64_t c, double *margin) {
    int64_t votes = 0;
    *margin = 0.0;
    for (int64_t other = 0; other < ballot->n_classes; other++) {
        if (other == c) continue;
        const double value = hr_pair_value(ballot, hr_min(c, other), hr_max(c, other));
        votes += value == 0.0 ? hr_wins_tie(ballot, c, other) : (value > 0.0) == (c < other);
        *margin += c < other ? value : -value;
    }
    return votes;
}

HR_HD bool hr_vote_by_class(const hr_ballot *ballot, hr_vote_output output, double *out) {
    bool finite = true;
    double best = -1.0;
    for (int64_t place = 0; place < ballot->n_classes; place++) {
        const int64_t c = ballot->order ? ballot->order[place] : place;
        double margin = 0.0;
        double score = (double)hr_class_votes(ballot, c, &margin);
        finite = finite && isfinite(margin);
        if (output != HR_VOTE_WINNER) score += hr_tie_breaker(margin);
        if (output == HR_VOTE_SCORES) {
            out[c] = score;
        } else if (score > best) {
            best = score;
            *out = (double)c;
        }
    }
    return finite;
}

/* Gives the pair values, or couples their probabilities, each of which replaces its own sums. */
HR_HD bool hr_vote_by_pair(const hr_ballot *ballot, hr_vote_output output, double *out) {
    const int64_t k = ballot->n_classes;
    const hr_duels duels = {k, ballot->sums, ballot->stride};
    bool finite = true;
    for (int64_t i = 0, pair = 0; i < k; i++) {
        for (int64_t j = i + 1; j < k; j++, pair++) {
            const double value = hr_pair_value(ballot, i, j);
            finite = finite && isfinite(value);
            if (output == HR_VOTE_PAIR_VALUES) {
                out[pair] = value;
                continue;
            }
            const double *a = ballot->calibration + pair;
            *hr_duel(duels, i, j) = hr_pair_probability(*a, a[hr_pair_count(k)], value);
            *hr_duel(duels, j, i) = 1.0 - *hr_duel(duels, i, j);
        }
    }
    if (output == HR_VOTE_PROBABILITIES && finite) hr_couple(duels, ballot->order, out);
    return finite;
}

HR_HD bool hr_vote_on_one_value(const hr_ballot *ballot, hr_vote_output output, double *out) {
    const double value = hr_pair_value(ballot, 0, 1);
    switch (output) {
    case HR_VOTE_WINNER:
    case HR_VOTE_BEST_SCORE:
        *out = (double)(value == 0.0 ? hr_wins_tie(ballot, 1, 0) : value > 0.0);
        break;
    case HR_VOTE_SIGN: *out = value > 0.0 ? 1.0 : -1.0; break;
    case HR_VOTE_PROBABILITIES:
        out[0] = hr_pair_probability(ballot->calibration[0], ballot->calibration[1], -value);
        out[1] = 1.0 - out[0];
        break;
    case HR_VOTE_NORMALITY:
        out[1] = hr_normal_probability(ballot->calibration, value);
        out[0] = 1.0 - out[1];
        break;
    default: *out = value;
    }
    return isfinite(value);
}

/* Writes the row's hr_vote_width() results. False if a pair value is not finite. */
HR_HD bool hr_vote(const hr_ballot *ballot, hr_vote_output output, double *out) {
    if (ballot->n_classes == 2) return hr_vote_on_one_value(ballot, output, out);
    if (output == HR_VOTE_PAIR_VALUES || output == HR_VOTE_PROBABILITIES)
        return hr_vote_by_pair(ballot, output, out);
    return hr_vote_by_class(ballot, output, out);
}
