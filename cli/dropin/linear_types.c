/* LIBLINEAR's solver types. Two that share an objective are solved in the same way here. */
#include "linear_types.h"

#include <stddef.h>

static const linear_type types[] = {
    {0, HR_TASK_CLASSIFY, "L2R_LR", "logistic", .default_eps = 0.01},
    {1, HR_TASK_CLASSIFY, "L2R_L2LOSS_SVC_DUAL", "squared-hinge", .default_eps = 0.1, .dual = true,
     .support = SUPPORT_WITH_LOSS},
    {2, HR_TASK_CLASSIFY, "L2R_L2LOSS_SVC", "squared-hinge", .default_eps = 0.01},
    {3, HR_TASK_CLASSIFY, "L2R_L1LOSS_SVC_DUAL", "hinge", .default_eps = 0.1, .dual = true,
     .support = SUPPORT_TO_KINK},
    {4, HR_TASK_CLASSIFY, "MCSVM_CS", "hinge", .default_eps = 0.1, .dual = true,
     .all_classes_at_once = true, .support = SUPPORT_TO_KINK},
    {5, HR_TASK_CLASSIFY, "L1R_L2LOSS_SVC", "squared-hinge", .default_eps = 0.01, .l1 = true},
    {6, HR_TASK_CLASSIFY, "L1R_LR", "logistic", .default_eps = 0.01, .l1 = true},
    {7, HR_TASK_CLASSIFY, "L2R_LR_DUAL", "logistic", .default_eps = 0.1, .dual = true},
    {11, HR_TASK_REGRESS, "L2R_L2LOSS_SVR", "squared-epsilon-insensitive", .default_eps = 0.0001},
    {12, HR_TASK_REGRESS, "L2R_L2LOSS_SVR_DUAL", "squared-epsilon-insensitive", .default_eps = 0.1,
     .dual = true, .support = SUPPORT_WITH_LOSS},
    {13, HR_TASK_REGRESS, "L2R_L1LOSS_SVR_DUAL", "epsilon-insensitive", .default_eps = 0.1,
     .dual = true, .support = SUPPORT_TO_KINK},
    {21, HR_TASK_DETECT, "ONECLASS_SVM", "one-class", .default_eps = 0.01, .dual = true,
     .support = SUPPORT_TO_KINK},
};

const linear_type *linear_type_find(int number) {
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].number == number) return &types[i];
    return NULL;
}
