/* The options of linear models. */
#include <math.h>

#include "data/task_option.h"
#include "linear/linear.h"

static const hr_option rows[HR_LINEAR_N_OPTIONS] = {
    [HR_LINEAR_TASK] = HR_TASK_OPTION,
    [HR_LINEAR_LOSS] = {.info = {.name = "loss",
                                 .type = HR_OPT_WORD,
                                 .words =
                                     "auto|squared-hinge|hinge|huber-hinge|logistic|"
                                     "epsilon-insensitive|squared-epsilon-insensitive|one-class",
                                 .default_text = "auto",
                                 .help =
                                     "What training lowers. The first four learn classes, the next "
                                     "two a number, and one-class what normal rows look like. auto "
                                     "is squared-hinge, unless multi_class needs another, or in "
                                     "regression squared-epsilon-insensitive."}},
    [HR_LINEAR_PENALTY] =
        {.info = {.name = "penalty",
                  .type = HR_OPT_WORD,
                  .words = "l2|l1|elasticnet|none",
                  .default_text = "l2",
                  .help = "What keeps the weights small. l1 and elasticnet make many of them 0."}},
    [HR_LINEAR_L1_RATIO] = {.info = {.name = "l1_ratio",
                                     .type = HR_OPT_REAL,
                                     .default_text = "0.5",
                                     .help = "The share of l1 in the penalty elasticnet."},
                            .min = 0,
                            .max = 1},
    [HR_LINEAR_MULTI_CLASS] =
        {.info = {.name = "multi_class",
                  .type = HR_OPT_WORD,
                  .words = "ovr|ovo|crammer-singer|multinomial",
                  .default_text = "ovr",
                  .help = "Each class against the rest, each pair apart, or all at once: with the "
                          "loss hinge as crammer-singer, or logistic as multinomial."}},
    [HR_LINEAR_C] = {.info = {.name = "C",
                              .type = HR_OPT_REAL,
                              .default_text = "1",
                              .help = "The factor of the loss against the penalty. Larger fits the "
                                      "training rows more closely."},
                     .min = 0,
                     .min_open = true,
                     .max = INFINITY},
    [HR_LINEAR_EPSILON] = {.info = {.name = "epsilon",
                                    .type = HR_OPT_REAL,
                                    .default_text = "0",
                                    .help = "In regression, errors up to this size cost nothing."},
                           .min = 0,
                           .max = INFINITY},
    [HR_LINEAR_NU] = {.info = {.name = "nu",
                               .type = HR_OPT_REAL,
                               .default_text = "0.5",
                               .help = "For one-class: at most this share of rows are outliers."},
                      .min = 0,
                      .min_open = true,
                      .max = 1},
    [HR_LINEAR_HUBER_WIDTH] =
        {.info = {.name = "huber_width",
                  .type = HR_OPT_REAL,
                  .default_text = "0.5",
                  .help = "huber-hinge is a parabola for margins that are this near to 1."},
         .min = 0,
         .min_open = true,
         .max = INFINITY},
    [HR_LINEAR_FIT_INTERCEPT] = {.info = {.name = "fit_intercept",
                                          .type = HR_OPT_BOOL,
                                          .default_text = "true",
                                          .help = "Add a constant to each score."}},
    [HR_LINEAR_INTERCEPT_SCALING] = {.info = {.name = "intercept_scaling",
                                              .type = HR_OPT_REAL,
                                              .default_text = "1",
                                              .help =
                                                  "A penalised intercept is the weight of a column "
                                                  "of this value. Larger penalises it less."},
                                     .min = 0,
                                     .min_open = true,
                                     .max = INFINITY},
    [HR_LINEAR_PENALIZE_INTERCEPT] =
        {.info = {.name = "penalize_intercept",
                  .type = HR_OPT_BOOL,
                  .words = "auto",
                  .default_text = "auto",
                  .help = "Whether the penalty covers the intercept. auto is true, as in "
                          "LIBLINEAR, except for multinomial."}},
    [HR_LINEAR_CLASS_WEIGHT] = {.info = {.name = "class_weight",
                                         .type = HR_OPT_MAP,
                                         .words = "none|balanced",
                                         .default_text = "none",
                                         .help = "Factors of C by label, as cat:2,dog:1. Against "
                                                 "the rest, only the class itself has its factor."},
                                .min = 0,
                                .max = INFINITY},
    [HR_LINEAR_SCALE] = HR_SCALE_OPTION,
    [HR_LINEAR_STANDARDIZE] =
        {.info = {.name = "standardize",
                  .type = HR_OPT_BOOL,
                  .default_text = "false",
                  .help = "Give every column mean 0 and variance 1 on each problem's own rows. The "
                          "model takes rows as they are."}},
    [HR_LINEAR_ALPHAS] =
        {.info = {.name = "alphas",
                  .type = HR_OPT_ARRAY,
                  .words = "none|auto",
                  .default_text = "none",
                  .help = "In place of C: penalties on the mean loss, of which each class or pair "
                          "takes the best by cross-validation. auto is 50 from 2^-15 to 2^-10."},
         .min = 0,
         .min_open = true,
         .max = INFINITY},
    [HR_LINEAR_N_FOLDS] = {.info = {.name = "n_folds",
                                    .type = HR_OPT_INT,
                                    .default_text = "3",
                                    .help = "The folds that choose among alphas."},
                           .min = 2,
                           .max = 100},
    [HR_LINEAR_SEED] = {.info = {.name = "seed",
                                 .alias = "random_state",
                                 .type = HR_OPT_INT,
                                 .default_text = "0",
                                 .help = "Seeds those folds. Nothing else is random."},
                        .min = 0,
                        .max = 0x1p53},
    [HR_LINEAR_SOLVER] =
        {.info = {.name = "solver",
                  .type = HR_OPT_WORD,
                  .words = "auto|newton|bb|accelerated",
                  .default_text = "auto",
                  .help = "newton solves everything, and auto starts it with coordinate descent "
                          "where that pays. bb is Barzilai and Borwein's method on the dual, and "
                          "accelerated is Nesterov's."}},
    [HR_LINEAR_TOL] =
        {.info = {.name = "tol",
                  .type = HR_OPT_REAL,
                  .default_text = "0.0001",
                  .help = "Stop once the objective is within this share of the least, by the "
                          "duality gap. bb stops once no projected gradient is larger."},
         .min = 0,
         .min_open = true,
         .max = INFINITY},
    [HR_LINEAR_MAX_ITER] =
        {.info = {.name = "max_iter",
                  .type = HR_OPT_INT,
                  .default_text = "-1",
                  .help = "The most iterations. -1 is 1,000 of newton, or 100,000 of the others."},
         .min = -1,
         .max = 0x1p53},
    [HR_LINEAR_PRECISION] = {.info = {.name = "precision",
                                      .type = HR_OPT_WORD,
                                      .words = "auto|float|double",
                                      .default_text = "auto",
                                      .help =
                                          "What products are computed in. auto is the data's type, "
                                          "and goes on in double where float is not enough."}},
    [HR_LINEAR_LAYOUT] = {.info = {.name = "layout",
                                   .type = HR_OPT_WORD,
                                   .words = "auto|dense|csr|ellpack-r|ertilp|sertilp",
                                   .default_text = "auto",
                                   .help = "How rows and columns are held in training. It changes "
                                           "speed and memory, and the result only within tol."}},
    [HR_LINEAR_CLASS_ORDER] = HR_CLASS_ORDER_OPTION,
    [HR_LINEAR_DECISION_SHAPE] = {.info = {.name = "decision_function_shape",
                                           .type = HR_OPT_WORD,
                                           .words = "ovr|ovo",
                                           .default_text = "ovr",
                                           .flags = HR_OPTION_PREDICTION,
                                           .help =
                                               "Whether a model of pairs gives a decision value "
                                               "for each class (ovr) or each pair (ovo)."}},
    [HR_LINEAR_BREAK_TIES] = {.info = {.name = "break_ties",
                                       .type = HR_OPT_BOOL,
                                       .default_text = "false",
                                       .flags = HR_OPTION_PREDICTION,
                                       .help = "Whether the decision values settle tied votes of "
                                               "pairs, which else go to the earliest class."}},
};

const hr_option_table hr_linear_options = {"linear", rows, HR_LINEAR_N_OPTIONS};
