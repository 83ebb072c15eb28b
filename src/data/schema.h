/* A table's schema: a data set without rows that has its columns' names and kinds, and knows how it
 * was read. A model keeps one, and the reader's option `schema` takes it to read new rows alike.
 * Its categorical columns list no categories. */
#pragma once

#include "core/arrays.h"
#include "data/data.h"

/* Adds the schema of a table to a model's arrays, as "transform/column_names" and
 * "transform/table/...". */
hr_status hr_schema_save(hr_context *ctx, const hr_data *table, hr_arrays *arrays);

/* Checks and makes the schema in a model's arrays, which the caller frees; NULL if they have none.
 */
hr_status hr_schema_load(hr_context *ctx, const hr_arrays *arrays, hr_data **schema);
