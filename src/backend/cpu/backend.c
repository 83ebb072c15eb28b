/* The tables through which learners reach the CPU. */
#include "backend/cpu/boost/boost.h"
#include "backend/cpu/forest/forest.h"
#include "backend/cpu/isa.h"
#include "backend/cpu/linear/linear.h"
#include "backend/cpu/svm/svm.h"
#include "backend/cpu/tree/tree.h"

static hr_status solve(const hr_worker *worker, hr_dual_batch *batch) {
    const bool wide = batch->n_sources > 0 && batch->sources[0].wide;
    return wide ? hr_cpu_svm_solve_wide(worker, batch) : hr_cpu_svm_solve(worker, batch);
}

static hr_status predict(const hr_worker *worker, const hr_svm_machine *machine,
                         const hr_svm_query *query) {
    return machine->vectors.wide ? hr_cpu_svm_predict_wide(worker, machine, query)
                                 : hr_cpu_svm_predict(worker, machine, query);
}

/* Rows never have both parts: the frequent columns of a sparse panel are dense already. */
static const hr_svm_backend svm = {.solve = solve,
                                   .predict = predict,
                                   .layout_rule = {.dense_above = 0.02,
                                                   .frequent_above = INFINITY,
                                                   .layout = HR_SPARSE_CSR,
                                                   .widest = INT64_MAX}};

static const hr_tree_backend tree = {.predict = hr_cpu_tree_predict, .shap = hr_cpu_tree_shap};
static const hr_forest_backend forest = {.grow = hr_cpu_forest_grow};
static const hr_linear_backend linear = {{&hr_cpu_rooms, &hr_cpu_rooms_wide},
                                         hr_cpu_linear_predict};

const hr_backend hr_cpu_backend = {
    .svm = &svm, .tree = &tree, .forest = &forest, .boost = &hr_cpu_boost, .linear = &linear};

const char *hr_cpu_vector_name(void) {
    const hr_isa *isa = hr_isa_requested();
    return isa ? isa->name : "invalid HEDGEROW_CPU";
}
