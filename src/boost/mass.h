/* How much evidence weighted rows amount to (Kish's effective sample size). */
#pragma once

typedef struct hr_mass {
    double sum, squares;
} hr_mass;

static inline void hr_mass_add(hr_mass *mass, double weight) {
    mass->sum += weight;
    mass->squares += weight * weight;
}

/* The expected weight of a row that is drawn by weight. */
static inline double hr_mass_typical(hr_mass mass) { return mass.squares / mass.sum; }

/* The rows of equal weight that would say as much. */
static inline double hr_mass_rows(hr_mass mass) {
    return mass.squares > 0.0 ? mass.sum / hr_mass_typical(mass) : 0.0;
}
