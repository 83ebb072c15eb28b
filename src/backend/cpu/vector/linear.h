/* The routines of linear/routines.h. */
#pragma once

#include "backend/cpu/vector/gather.h"
#include "backend/cpu/vector/outer.h"
#include "backend/cpu/vector/products.h"
#include "backend/cpu/vector/sweep.h"

static const hr_linear_routines linear_routines = {.sweep = sweep_lines,
                                                   .gemm = gemm,
                                                   .dot_listed = dot_listed,
                                                   .add_listed = add_listed,
                                                   .bend_listed = bend_listed,
                                                   .add_outer = add_outer,
                                                   .gather = gather,
                                                   .descend = visit_row};
