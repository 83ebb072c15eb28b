/* hedgerow: classical machine learning on GPUs and CPUs. This is the whole public API.
 *
 * Every fallible call returns an hr_status, after which hr_context_message() explains a failure.
 * The library never prints, exits or aborts. A context serves one thread at a time; data sets,
 * options and models belong to no context, and threads may share them while none changes them.
 * Every *_free accepts NULL. Text is UTF-8. Structs that the library hands out by pointer may
 * gain fields at their end, and enumerations may gain values. */
#ifndef HEDGEROW_H
#define HEDGEROW_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HR_VERSION_MAJOR 0
#define HR_VERSION_MINOR 1
#define HR_VERSION_PATCH 0

#define HR_API __attribute__((visibility("default")))

typedef struct hr_context hr_context;
typedef struct hr_options hr_options;
typedef struct hr_arrays hr_arrays;
typedef struct hr_data hr_data;
typedef struct hr_reader hr_reader;
typedef struct hr_model hr_model;
typedef struct hr_row_predictor hr_row_predictor;
typedef struct hr_search hr_search;

typedef enum hr_status {
    HR_OK = 0,
    HR_ERR_ARGUMENT = 1, /**< The call itself is wrong: a NULL, a negative size, a wrong type. */
    HR_ERR_OPTION = 2,   /**< An unknown option, or a value outside its range. */
    HR_ERR_DATA = 3,     /**< Malformed or unusable rows, labels or weights. */
    HR_ERR_SHAPE = 4,    /**< Counts or names of rows or columns do not match. */
    HR_ERR_IO = 5,       /**< A file cannot be opened, read or written. */
    HR_ERR_MODEL = 6,    /**< Not a model, a damaged one, or one of a later format. */
    HR_ERR_MEMORY = 7,   /**< The work does not fit in `max_memory`, or in the machine. */
    HR_ERR_DEVICE = 8,   /**< The GPU cannot be had, or failed. */
    HR_ERR_NUMERIC = 9,  /**< The arithmetic overflowed. */
    HR_ERR_UNSUPPORTED = 10, /**< This learner or build cannot do what was asked. */
    HR_INTERRUPTED = 11,     /**< Cancelled by the progress callback or hr_context_interrupt(). */
    HR_ERR_RANKS = 12        /**< MPI cannot be had or failed, or its ranks disagree. */
} hr_status;

typedef enum hr_dtype {
    HR_F32 = 0,
    HR_F64 = 1,
    HR_I32 = 2,
    HR_I64 = 3,
    HR_U8 = 4,
    HR_STRING = 5 /**< `const char *` elements; for input only. */
} hr_dtype;

/** The version of the library that is running, such as "0.1.0". */
HR_API const char *hr_version(void);

/* ---- Contexts: where work runs, and how it reports ---- */

typedef struct hr_progress {
    const char *stage; /**< "reading", "training", "predicting" or "explaining". */
    double fraction;   /**< An estimate in [0, 1], or negative when unknown. */
} hr_progress;

typedef enum hr_warning {
    HR_WARN_CONVERGENCE = 0, /**< Training stopped before it met its tolerance. */
    HR_WARN_DATA = 1,        /**< The data or the options look like a mistake. */
    HR_WARN_DEVICE = 2       /**< A GPU is present but could not be used. */
} hr_warning;

/** Called about ten times a second once a call has run that long. Non-zero cancels the call. */
typedef int (*hr_progress_fn)(void *user, const hr_progress *progress);
typedef void (*hr_warning_fn)(void *user, hr_warning kind, const char *message);

typedef struct hr_device {
    const char *name;        /**< What the `device` setting takes: "cpu", "cuda:0". */
    const char *description; /**< The hardware, and the code that runs on it. */
    int64_t memory_bytes;
    int64_t n_cores; /**< Usable CPU threads, or a GPU's multiprocessors. */
} hr_device;

/** Makes a context. Cheap: no thread is started and no GPU is touched until work needs one. */
HR_API hr_status hr_context_new(hr_context **ctx);
HR_API void hr_context_free(hr_context *ctx);

/** Why the last failed call on `ctx` failed. Valid until the next call on it. */
HR_API const char *hr_context_message(const hr_context *ctx);

/** Changes a run setting: one of the options of the group "context" (`device`, `threads`,
 *  `max_memory`, `time_limit`). Run settings are never stored in a model. */
HR_API hr_status hr_context_set(hr_context *ctx, const char *name, const char *value);

/** Callbacks run on the thread that made the call, and must not use `ctx`. NULL removes one. */
HR_API void hr_context_on_progress(hr_context *ctx, hr_progress_fn callback, void *user);
HR_API void hr_context_on_warning(hr_context *ctx, hr_warning_fn callback, void *user);

/** Makes the running call on `ctx`, or else its next long one, return HR_INTERRUPTED.
 *  Safe from any thread and from a signal handler. */
HR_API void hr_context_interrupt(hr_context *ctx);

/** The device of the last training or prediction on `ctx` ("" before any), and why that one.
 *  Several that shared the work are listed: "cpu,cuda:0". */
HR_API const char *hr_context_device(const hr_context *ctx);
HR_API const char *hr_context_device_reason(const hr_context *ctx);

/** Describes a device: 0 is the CPU, and 1 + N is "cuda:N", which starts the GPU driver.
 *  @param device  Valid until the next call on `ctx`.
 *  @return HR_ERR_DEVICE past the last one; for index 1 the message says why there is no GPU. */
HR_API hr_status hr_context_describe(hr_context *ctx, int64_t index, const hr_device **device);

/* ---- Ranks: several processes at one job ----
 * Once their contexts have joined, all ranks must make the calls that docs/ranks.md lists as joint,
 * in the same order and with the same options. Those end alike on all: with the same result, or
 * with the status and the message of the first rank that failed. */

/** Joins the processes of an MPI communicator, all of which must call this.
 *  @param communicator  Its handle, from MPI_Comm_c2f(), under at least MPI_THREAD_SERIALIZED. NULL
 *                       is MPI_COMM_WORLD; MPI is then initialized if need be, and in that case
 *                       finalized on leaving. */
HR_API hr_status hr_context_join(hr_context *ctx, const int32_t *communicator);

/** Works alone again. All ranks must call this, or else hr_context_free(), before MPI ends. */
HR_API void hr_context_leave(hr_context *ctx);

/** 0 and 1 for a context that has joined no ranks. */
HR_API int32_t hr_context_rank(const hr_context *ctx);
HR_API int32_t hr_context_n_ranks(const hr_context *ctx);

/** A joint call that does nothing, unless a rank gives up, for the reason `failure`. It then stands
 *  in for whichever joint call the others make. That is safe after any failure, joint or not.
 *  @return HR_ERR_RANKS if any rank has given up. After that status, from any call, every joint
 *          call returns it at once, until hr_context_leave(). */
HR_API hr_status hr_context_agree(hr_context *ctx, const char *failure);

/* ---- Options: named settings, in groups ---- */

typedef enum hr_option_type {
    HR_OPT_BOOL = 0, /**< "true" or "false". */
    HR_OPT_INT = 1,
    HR_OPT_REAL = 2,
    HR_OPT_WORD = 3, /**< Only one of `words`. */
    HR_OPT_TEXT = 4,
    HR_OPT_BYTES = 5,    /**< A size, with an optional K, M, G or T (powers of 1024). */
    HR_OPT_ARRAY = 6,    /**< Numbers: "1,0,-1". */
    HR_OPT_MAP = 7,      /**< Numbers keyed by label: "cat:2,dog:1". A backslash quotes. */
    HR_OPT_CALLBACK = 8, /**< Set by hr_options_set_callback() alone. */
    HR_OPT_MODEL = 9,    /**< Set by hr_options_set_model() alone. */
    HR_OPT_AMOUNT = 10,  /**< A count, "1", or with a point or an exponent a share, "1.0". */
    HR_OPT_DATA = 11     /**< Set by hr_options_set_data() alone. */
} hr_option_type;

enum {
    HR_OPTION_UNSAVED = 1,    /**< Does not change the result, so a model does not keep it. */
    HR_OPTION_PREDICTION = 2, /**< Acts at prediction, so it may be changed after training. */
    HR_OPTION_LIST = 4 /**< Text that lists names, with commas between. A backslash quotes. */
};

typedef struct hr_option_info {
    const char *name;
    const char *alias; /**< Another accepted name, or NULL. */
    const char *words; /**< Words accepted beside the type's values, as "scale|auto", or NULL. */
    const char *default_text;
    const char *help;
    hr_option_type type;
    uint32_t flags;
} hr_option_info;

/** The name of a learner ("svm", "linear", "forest", "boost"), or NULL past the last. */
HR_API const char *hr_learner_name(int64_t index);

/** Describes an option of a group: a learner, "reader", "search", "explain" or "context". NULL
 *  past the last. */
HR_API const hr_option_info *hr_option_describe(const char *group, int64_t index);

/** Makes the default options of a learner, of "reader", of "search" or of "explain". */
HR_API hr_status hr_options_new(hr_context *ctx, const char *group, hr_options **options);
HR_API void hr_options_free(hr_options *options);

/** Sets an option from text, which is read the same way in every locale.
 *  @return HR_ERR_OPTION for an unknown name or a bad value, and the option is unchanged. */
HR_API hr_status hr_options_set(hr_context *ctx, hr_options *options, const char *name,
                                const char *value);

/** Set an HR_OPT_ARRAY or an HR_OPT_MAP; everything is copied. A key names a numeric label by
 *  its value, so "1", "+1" and "1.0" are the same. */
HR_API hr_status hr_options_set_array(hr_context *ctx, hr_options *options, const char *name,
                                      const double *values, int64_t n_values);
HR_API hr_status hr_options_set_map(hr_context *ctx, hr_options *options, const char *name,
                                    const char *const *labels, const double *values,
                                    int64_t n_values);

/** Set an HR_OPT_CALLBACK, cast from the type that the option documents, an HR_OPT_MODEL or an
 *  HR_OPT_DATA. Each is borrowed for as long as `options` is used, and none is saved. */
typedef void (*hr_callback)(void);
HR_API hr_status hr_options_set_callback(hr_context *ctx, hr_options *options, const char *name,
                                         hr_callback callback, void *user);
HR_API hr_status hr_options_set_model(hr_context *ctx, hr_options *options, const char *name,
                                      const hr_model *model);
HR_API hr_status hr_options_set_data(hr_context *ctx, hr_options *options, const char *name,
                                     const hr_data *data);

/** The type of boosting's `custom_loss`. Writes each row's loss, with its first and second
 *  derivative by the score, all unweighted. The arrays hold `n_rows` values of one output; two
 *  classes are the targets 0 and 1. Non-zero cancels the fit, with HR_INTERRUPTED. */
typedef int (*hr_loss_fn)(void *user, int64_t n_rows, const double *targets, const double *scores,
                          double *loss, double *gradient, double *hessian);

/** An option's value as text that hr_options_set() accepts, or NULL for an unknown name. */
HR_API const char *hr_options_get(const hr_options *options, const char *name);

/* ---- Arrays: results, read by name ---- */

enum { HR_MAX_DIMS = 4 };

/** A row-major array in host memory, owned by its hr_arrays. Text is an HR_U8 array in which a
 *  zero byte ends each string. */
typedef struct hr_array {
    const char *name;
    const void *values;
    int64_t n_values; /**< The product of `shape`; 1 when `n_dims` is 0. */
    int64_t shape[HR_MAX_DIMS];
    int32_t n_dims;
    hr_dtype dtype;
} hr_array;

/** The array of that name, or at that position; NULL if there is none. */
HR_API const hr_array *hr_arrays_find(const hr_arrays *arrays, const char *name);
HR_API const hr_array *hr_arrays_at(const hr_arrays *arrays, int64_t index);
HR_API void hr_arrays_free(hr_arrays *arrays);

/* ---- Data sets ----
 * Feature values are HR_F32 or HR_F64. They are borrowed, never changed, and must outlive the
 * data set; everything else is copied. Strides count elements and may be zero or negative.
 * NaN means missing, which a learner may refuse. */

typedef struct hr_column {
    const void *values;
    int64_t stride;
    hr_dtype dtype;
} hr_column;

HR_API hr_status hr_data_from_dense(hr_context *ctx, const void *values, hr_dtype dtype,
                                    int64_t n_rows, int64_t n_cols, int64_t row_stride,
                                    int64_t col_stride, hr_data **data);

HR_API hr_status hr_data_from_columns(hr_context *ctx, const hr_column *columns, int64_t n_rows,
                                      int64_t n_cols, hr_data **data);

/** Compressed sparse rows, in which an absent entry is 0. Checks the structure in O(entries).
 *  Rows with unsorted indices are sorted in a copy; a repeated index is HR_ERR_DATA.
 *  @param index_dtype  HR_I32 or HR_I64, of both `indices` and the n_rows + 1 `row_starts`. */
HR_API hr_status hr_data_from_csr(hr_context *ctx, const void *values, hr_dtype dtype,
                                  const void *indices, const void *row_starts, hr_dtype index_dtype,
                                  int64_t n_rows, int64_t n_cols, hr_data **data);

/** A dense array in the memory of GPU number `gpu`, where all work on it then runs.
 *  @param stream  The cudaStream_t that produces the values. Each call that reads them first
 *                 waits for the work queued on it, and has finished with them when it returns. */
HR_API hr_status hr_data_from_cuda(hr_context *ctx, const void *values, hr_dtype dtype,
                                   int64_t n_rows, int64_t n_cols, int64_t row_stride,
                                   int64_t col_stride, int32_t gpu, void *stream, hr_data **data);

/** Some rows of `data`, such as a fold, in any order and with repeats. The features are not
 *  copied, so `data` must outlive the view. */
HR_API hr_status hr_data_view(hr_context *ctx, const hr_data *data, const int64_t *rows,
                              int64_t n_rows, hr_data **view);

HR_API void hr_data_free(hr_data *data);

/** Sets what is to be learned: a row-major n_rows x n_targets host array of any hr_dtype. */
HR_API hr_status hr_data_set_target(hr_context *ctx, hr_data *data, const void *values,
                                    hr_dtype dtype, int64_t n_rows, int64_t n_targets);

/** Sets row weights: finite, not negative, not all zero. A weight of 0 removes its row. */
HR_API hr_status hr_data_set_weights(hr_context *ctx, hr_data *data, const double *weights,
                                     int64_t n_rows);

/** Rows of one group, such as a query or a customer, are kept together by whatever splits rows. */
HR_API hr_status hr_data_set_groups(hr_context *ctx, hr_data *data, const int64_t *groups,
                                    int64_t n_rows);

/** Names the columns. A model keeps the names, and refuses data that is named otherwise; one of a
 *  table finds its columns by them. */
HR_API hr_status hr_data_set_names(hr_context *ctx, hr_data *data, const char *const *names,
                                   int64_t n_cols);

/** Makes a column of host data categorical: its values are positions in `categories`, or NaN.
 *  A model matches categories by name, and takes one that it has not seen as missing. */
HR_API hr_status hr_data_set_categories(hr_context *ctx, hr_data *data, int64_t column,
                                        const char *const *categories, int64_t n_categories);

typedef enum hr_column_kind {
    HR_COLUMN_NUMBER = 0,
    HR_COLUMN_CATEGORY = 1,
    HR_COLUMN_DATE = 2 /**< Seconds since 1970-01-01 00:00 UTC. */
} hr_column_kind;

/** Marks host data that is not sparse as a table, as the reader marks a CSV file: a model then
 *  prepares its columns as its learner needs. Name the columns first.
 *  @param targets  The names of the target's columns, by which a model finds it in a file. */
HR_API hr_status hr_data_set_table(hr_context *ctx, hr_data *data, const char *const *targets,
                                   int64_t n_targets);

/** Makes a column of a table one of dates. Its values are HR_F64. */
HR_API hr_status hr_data_set_date(hr_context *ctx, hr_data *data, int64_t column);

/** For one chunk of a larger set: the number, from 0, that messages give its first row. */
HR_API hr_status hr_data_set_first_row(hr_context *ctx, hr_data *data, int64_t first_row);

/** Marks the rows as this rank's own. The whole is then the parts of all ranks, in their order; a
 *  part may lack a class or a table's category. Without the mark, every rank must have the same
 *  rows. Call it before hr_data_set_weights(), since a part's weights may all be zero. */
HR_API hr_status hr_data_set_part(hr_context *ctx, hr_data *data);

HR_API int64_t hr_data_n_rows(const hr_data *data);
HR_API int64_t hr_data_n_cols(const hr_data *data);
HR_API int hr_data_is_table(const hr_data *data);

/** What is known of a column. Text is owned by the data set, and is NULL if the column has no name
 *  or past the last of its kind. */
HR_API const char *hr_data_column_name(const hr_data *data, int64_t column);
HR_API hr_column_kind hr_data_column_kind(const hr_data *data, int64_t column);
HR_API int64_t hr_data_n_categories(const hr_data *data, int64_t column);
HR_API const char *hr_data_category(const hr_data *data, int64_t column, int64_t index);

/** The name of a column of a table's target; NULL past the last. */
HR_API const char *hr_data_target_name(const hr_data *data, int64_t index);

/** The columns that the reader's option `keep` names, and their cells as the file spells them.
 *  NULL past the last column or row. */
HR_API const char *hr_data_kept_name(const hr_data *data, int64_t index);
HR_API const char *hr_data_kept_text(const hr_data *data, int64_t row, int64_t index);

/* ---- Readers: CSV, TSV, LIBSVM text and .npy ----
 * `path` "-" is standard input. `options` is of the group "reader", or NULL for its defaults. */

/** Reads a whole file, on all cores, into a data set that owns its values. */
HR_API hr_status hr_data_read(hr_context *ctx, const char *path, const hr_options *options,
                              hr_data **data);

/** A joint call that reads what this rank needs in order to train with `learner_options`: its part,
 *  marked as by hr_data_set_part(), for boosting and linear models, and otherwise all rows. In the
 *  name of a part, "{rank}" stands for the rank's number, and that file is then read whole. */
HR_API hr_status hr_data_read_part(hr_context *ctx, const char *path, const hr_options *options,
                                   const hr_options *learner_options, hr_data **data);

HR_API hr_status hr_reader_open(hr_context *ctx, const char *path, const hr_options *options,
                                hr_reader **reader);

/** Reads the next rows, about `chunk_size` bytes of input, into a data set that the caller
 *  frees. At the end of the input `*chunk` is NULL. */
HR_API hr_status hr_reader_next(hr_context *ctx, hr_reader *reader, hr_data **chunk);
HR_API void hr_reader_free(hr_reader *reader);

/** Reads a file as hr_data_read() does, but goes on past the faults of a table's rows and cells.
 *  `report`, which the caller frees, holds the counts "n_rows", "n_cols" and "n_problems", and the
 *  text "problems", which lists the first few of each column and of whole rows. For each feature,
 *  target, weight and group it holds the text "names", "roles" and "kinds" and the HR_F64 "n_gaps",
 *  "n_categories", "min" and "max", which are NaN where they do not apply. */
HR_API hr_status hr_data_inspect(hr_context *ctx, const char *path, const hr_options *options,
                                 hr_arrays **report);

/* ---- Models ---- */

/** Trains the learner that `options` belongs to. The model refers to nothing passed in.
 *  A limit on time or iterations gives HR_OK, a usable model and an HR_WARN_CONVERGENCE;
 *  the array "report/stop_reason" says how training ended. */
HR_API hr_status hr_train(hr_context *ctx, const hr_options *options, const hr_data *data,
                          hr_model **model);
HR_API void hr_model_free(hr_model *model);

typedef enum hr_task_kind {
    HR_TASK_CLASSIFY = 0, /**< A prediction is the index of a class. */
    HR_TASK_REGRESS = 1,  /**< It is a value. */
    HR_TASK_DETECT = 2,   /**< It is +1 for a normal row and -1 for an outlier. */
    HR_TASK_RANK = 3      /**< It is a score, higher for the more relevant rows of a group. */
} hr_task_kind;

HR_API const char *hr_model_learner(const hr_model *model);
HR_API hr_task_kind hr_model_task(const hr_model *model);
HR_API int64_t hr_model_n_cols(const hr_model *model);

/** A table without rows that has the names and kinds of the model's columns, or no columns if they
 *  have no names. As the reader's option `schema`, it reads a file as this model needs it.
 *  Owned by the model. */
HR_API const hr_data *hr_model_schema(const hr_model *model);

/** Classes are in ascending order: of value if the labels are numbers, else of their bytes.
 *  A name is the label as first spelt in training; NULL past the last class. */
HR_API int64_t hr_model_n_classes(const hr_model *model);
HR_API const char *hr_model_class_name(const hr_model *model, int64_t index);

/** The columns of the target that the model learned; 1 if it had none. */
HR_API int64_t hr_model_n_outputs(const hr_model *model);

/** Each output has classes of its own, and they are numbered one output after another. This is
 *  the index of an output's first, or hr_model_n_classes() past the last output. */
HR_API int64_t hr_model_first_class(const hr_model *model, int64_t output);

/** What was learned ("learner/", "calibration/"), how columns and labels are read ("transform/")
 *  and how the fit went ("report/"). A model fresh from hr_train() may also say who did the work
 *  ("run/"), which is not saved. docs/model-file.md lists the names. Owned by the model. */
HR_API const hr_arrays *hr_model_arrays(const hr_model *model);

/** Works out an array that is too large to store, as the only member of a set that the caller
 *  frees: "coef", the weights of a linear model or of an SVM with a linear kernel, with a row for
 *  each class or pair; or "feature_importances", each column's share of the impurity that a forest
 *  removes or of the gain of boosted trees. Those also have "cover_importances" and
 *  "count_importances". Where columns were one-hot coded or scaled, "coef" is of the result, which
 *  "transform/features/name" names.
 *  @return HR_ERR_UNSUPPORTED if this model has no such array. */
HR_API hr_status hr_model_derive(hr_context *ctx, const hr_model *model, const char *name,
                                 hr_arrays **arrays);

/** The options that the model was trained with. Owned by the model. */
HR_API const hr_options *hr_model_options(const hr_model *model);

/** Changes an option flagged HR_OPTION_PREDICTION. No other thread may be using the model. */
HR_API hr_status hr_model_set_option(hr_context *ctx, hr_model *model, const char *name,
                                     const char *value);

/** A hash of the "learner/" arrays alone, as they are stored. Reports and run settings do not
 *  affect it; the form of the training data (sparse or dense, float or double) may. */
HR_API uint64_t hr_model_fingerprint(const hr_model *model);

/** Predicts every row of `data`; a classifier gives the index of a class.
 *  @param out  Caller's array of rows x hr_model_n_outputs(); unspecified on failure. In host
 *              memory or, if `data` is on a GPU, in either the host's or that GPU's.
 *  @return HR_ERR_SHAPE if the columns differ from training's, HR_ERR_DATA for a value that the
 *          learner refuses. LIBSVM text has no width: its absent columns are 0. A model of a table
 *          finds named columns in any order and letter case, and ignores others.
 *  Cost for a kernel SVM: O(rows x support vectors x columns). */
HR_API hr_status hr_model_predict(hr_context *ctx, const hr_model *model, const hr_data *data,
                                  double *out);

/** As hr_model_predict(), but gives rows x hr_model_n_decisions() decision values, row-major.
 *  Two classes have one value, positive for class 1. More have one for each class or, with
 *  `decision_function_shape` "ovo", for each pair (0,1), (0,2) ... positive for the earlier.
 *  A linear model has pairs only if its `multi_class` is "ovo".
 *  A boosted classifier gives its scores before calibration, one output after another. Other
 *  models of trees count 0 of them, and the call is HR_ERR_UNSUPPORTED. */
HR_API hr_status hr_model_decide(hr_context *ctx, const hr_model *model, const hr_data *data,
                                 double *out);
HR_API int64_t hr_model_n_decisions(const hr_model *model);

/** As hr_model_predict(), but gives rows x hr_model_n_probabilities() probabilities, row-major:
 *  one for each class or, from a one-class model, of "outlier" and then of "normal". A model that
 *  has none counts 0 of them, and the call is HR_ERR_UNSUPPORTED. */
HR_API hr_status hr_model_predict_proba(hr_context *ctx, const hr_model *model, const hr_data *data,
                                        double *out);
HR_API int64_t hr_model_n_probabilities(const hr_model *model);

/** As hr_model_predict(), but gives rows x hr_model_n_outputs() x 2 values: the low and the high
 *  end of an interval that holds a new row's target with the probability `coverage`, in (0, 1).
 *  @return HR_ERR_UNSUPPORTED unless the model is a boosted regression that held out enough rows
 *          for this coverage; the message gives the cause. */
HR_API hr_status hr_model_predict_interval(hr_context *ctx, const hr_model *model,
                                           const hr_data *data, double coverage, double *out);

/** As hr_model_predict(), but gives rows x hr_model_n_trees() node numbers, row-major: the leaf of
 *  each tree that a row ends in. A model without trees counts 0, and gives HR_ERR_UNSUPPORTED. */
HR_API hr_status hr_model_apply(hr_context *ctx, const hr_model *model, const hr_data *data,
                                int64_t *out);
HR_API int64_t hr_model_n_trees(const hr_model *model);

/** Scores predictions against the target of `data`, by row weight. For a classifier `scores`
 *  holds "accuracy"; "classes" (text: the model's, then those that only `data` has); per class
 *  "precision", "recall", "f1" and "support"; and, up to 2,048 classes, "confusion", true class by
 *  predicted class.
 *  For regression it holds "rmse", "mae" and "r2"; of a constant target "r2" is 1 if every
 *  prediction is exact, else 0. For a one-class model it holds "outlier_fraction", which needs no
 *  target, and if the labels are all -1 or 1 also the scores of a classifier of those classes.
 *  A boosted or linear classifier with probabilities adds "log_loss". For ranking it holds "ndcg"
 *  and "ndcg_at_10", as means over the groups. With several outputs it holds the mean over them of
 *  each single number. The numbers are HR_F64. The caller frees `scores`. */
HR_API hr_status hr_model_evaluate(hr_context *ctx, const hr_model *model, const hr_data *data,
                                   hr_arrays **scores);

/** What plots of those scores need, in a size that does not grow with the rows: a classifier's ROC
 *  and calibration curves, or a regression's residuals. docs/reports.md lists the arrays, of which
 *  other models, and those of several outputs, have none. The caller frees `curves`. */
HR_API hr_status hr_model_diagnose(hr_context *ctx, const hr_model *model, const hr_data *data,
                                   hr_arrays **curves);

/** Writes the model under a temporary name and renames it, so that a failure leaves an older
 *  file whole. An output that is not a regular file, such as a pipe, is written in place. */
HR_API hr_status hr_model_save(hr_context *ctx, const hr_model *model, const char *path);

/** Writes the bytes of the file to `buffer`, and their count to `size`. With a NULL buffer it
 *  only counts; otherwise `*size` holds the buffer's capacity on entry. */
HR_API hr_status hr_model_save_buffer(hr_context *ctx, const hr_model *model, void *buffer,
                                      int64_t *size);

/** Load a model, with or without a GPU. Nothing refers to `buffer` afterwards. The model files of
 *  LIBSVM, ThunderSVM and LIBLINEAR load too.
 *  @return HR_ERR_MODEL for anything but a whole, consistent model of a known format version. */
HR_API hr_status hr_model_load(hr_context *ctx, const char *path, hr_model **model);
HR_API hr_status hr_model_load_buffer(hr_context *ctx, const void *buffer, int64_t size,
                                      hr_model **model);

/** Writes the model for another library, as safely as hr_model_save().
 *  @param format  "libsvm" for a kernel SVM, or "liblinear" for a linear model; "liblinear:7"
 *                 names one of the types of -s that fit it. docs/exchange.md has the details.
 *                 "xgboost" or "xgboost:codes" for a model of trees: see docs/deploy.md.
 *  @return HR_ERR_OPTION for an unknown format; HR_ERR_UNSUPPORTED, with the cause, if that
 *          format cannot hold this model. */
HR_API hr_status hr_model_export(hr_context *ctx, const hr_model *model, const char *format,
                                 const char *path);

/* ---- One row at a time, for services ----
 * A row predictor holds all the memory that a row needs. It serves one thread at a time, and any
 * number of them may share a model, which must outlive them. docs/deploy.md has an example. */

typedef enum hr_answer {
    HR_ANSWER_PREDICTION = 0,   /**< What hr_model_predict() gives for a row. */
    HR_ANSWER_DECISIONS = 1,    /**< What hr_model_decide() gives. */
    HR_ANSWER_PROBABILITIES = 2 /**< What hr_model_predict_proba() gives. */
} hr_answer;

/** Make a predictor of one kind of answer, or of what hr_model_predict_interval() gives, under the
 *  options that the model has now.
 *  @return HR_ERR_UNSUPPORTED if the model has no such answers. */
HR_API hr_status hr_row_predictor_new(hr_context *ctx, const hr_model *model, hr_answer answer,
                                      hr_row_predictor **predictor);
HR_API hr_status hr_row_predictor_new_interval(hr_context *ctx, const hr_model *model,
                                               double coverage, hr_row_predictor **predictor);
HR_API void hr_row_predictor_free(hr_row_predictor *predictor);
HR_API int64_t hr_row_predictor_n_answers(const hr_row_predictor *predictor);

/** Predicts one row, on the calling thread. Even in failing, it never allocates, locks, makes a
 *  system call or uses a GPU. `numbers` and `texts` have an element for each of hr_model_n_cols()
 *  columns, in the model's order; either may be NULL if no column needs it.
 *  @param numbers  Of numbers and of dates, as seconds since 1970 in UTC; NaN is a gap. The
 *                  elements of categorical columns are not read.
 *  @param texts    Of categories, by name; NULL or "" is a gap. Other columns must have NULL.
 *  @param out      Caller's array of hr_row_predictor_n_answers(); unspecified on failure.
 *  @return HR_ERR_DATA for a value that the model refuses, or HR_ERR_NUMERIC for an overflow.
 *          hr_row_predictor_message() explains a failure, until the next one. */
HR_API hr_status hr_row_predict(hr_row_predictor *predictor, const double *numbers,
                                const char *const *texts, double *out);
HR_API const char *hr_row_predictor_message(const hr_row_predictor *predictor);

/* ---- Explanations ----
 * All go by the model's own columns, however it codes them. docs/explain.md has the definitions. */

/** Explains a model on some rows of `data`, by permutation importance, partial dependence, SHAP
 *  values and weights: those that `options` asks for, by default all that apply. `options` is of
 *  the group "explain", or NULL. The caller frees `results`, whose arrays docs/explain.md lists. */
HR_API hr_status hr_model_explain(hr_context *ctx, const hr_model *model, const hr_options *options,
                                  const hr_data *data, hr_arrays **results);

/** Gives the exact SHAP values of a forest or of boosted trees, for every row of `data`.
 *  @param out  Caller's host array of rows x hr_model_n_shap_outputs() x (hr_model_n_cols() + 1),
 *              row-major. The last of each run is the base value, and the run adds up to a forest's
 *              probability or prediction, or to a boosted model's score. Two classes have one
 *              output, for class 1. A model without trees counts 0, and gives HR_ERR_UNSUPPORTED.
 *  Cost: O(rows x nodes x distinct columns on a path). */
HR_API hr_status hr_model_shap(hr_context *ctx, const hr_model *model, const hr_data *data,
                               double *out);
HR_API int64_t hr_model_n_shap_outputs(const hr_model *model);

/* ---- Cross-validation and search ----
 * A candidate is a learner's options. Each is trained on the training rows of every split and
 * scored on its test rows. docs/search.md lists the arrays of `results`. */

/** Makes a search. `settings` is of the group "search", or NULL for its defaults; it is copied. */
HR_API hr_status hr_search_new(hr_context *ctx, const hr_options *settings, hr_search **search);
HR_API void hr_search_free(hr_search *search);

/** Adds an axis to the grid: each of these values of a learner's option is tried with each value of
 *  the other axes. An axis of one value only keeps that option out of the default search. */
HR_API hr_status hr_search_vary(hr_context *ctx, hr_search *search, const char *name,
                                const char *const *values, int64_t n_values);

/** Adds a candidate, which is copied, for a search that is no grid. It cannot also have axes. */
HR_API hr_status hr_search_add_candidate(hr_context *ctx, hr_search *search,
                                         const hr_options *candidate);

/** Adds a split, as row numbers, which are copied. Given splits replace those of the settings. */
HR_API hr_status hr_search_add_split(hr_context *ctx, hr_search *search, const int64_t *train,
                                     int64_t n_train, const int64_t *test, int64_t n_test);

/** Scores `options` by the metrics of `scoring`, by default every one that suits the task, on the
 *  splits of `search`, or with NULL on the default folds. The caller frees `results`. */
HR_API hr_status hr_cross_validate(hr_context *ctx, const hr_search *search,
                                   const hr_options *options, const hr_data *data,
                                   hr_arrays **results);

/** Finds the best candidate: of those added, or of the grid laid over `options`, or else of the
 *  learner's default search. `search` may be NULL. At `time_limit` it takes the best so far.
 *  The caller frees `results`.
 *  @param best  Unless NULL, receives that candidate trained on all of `data`. */
HR_API hr_status hr_tune(hr_context *ctx, const hr_search *search, const hr_options *options,
                         const hr_data *data, hr_arrays **results, hr_model **best);

/** Cross-validates every learner with its default options, and a constant baseline, on the splits
 *  of `search`, which may be NULL and has neither axes nor candidates. A learner that is too slow
 *  for `time_limit` trains on a sample, and so without a limit does a kernel SVM above 50,000 rows.
 *  The caller frees `results`.
 *  @param task  "classify" or "regress"; with NULL or "auto" the target decides.
 *  @param best  Unless NULL, receives the best learner trained on all of `data` or, with a warning,
 *               on as large a sample as the time left allows.
 *  @return HR_ERR_OPTION also if `time_limit` is too short to score any learner. */
HR_API hr_status hr_compare(hr_context *ctx, const hr_search *search, const char *task,
                            const hr_data *data, hr_arrays **results, hr_model **best);

#ifdef __cplusplus
}
#endif

#endif
