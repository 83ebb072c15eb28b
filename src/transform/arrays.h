/* The names of a transform's arrays. */
#pragma once

#define HR_ARRAY_N_COLS "transform/n_cols"
#define HR_ARRAY_INDEX_BASE "transform/index_base"
#define HR_ARRAY_OPEN_ENDED "transform/open_ended"
#define HR_ARRAY_COLUMN_NAMES "transform/column_names"
#define HR_ARRAY_CATEGORICAL "transform/categorical"
#define HR_ARRAY_CATEGORIES "transform/categories"

/* Only a transform with a list of features has the rest. */
#define HR_ARRAY_POOLED "transform/n_pooled"
#define HR_ARRAY_SCALING "transform/scaling"
#define HR_ARRAY_TARGET_SHIFT "transform/target/shift"
#define HR_ARRAY_TARGET_SCALE "transform/target/scale"

#define HR_ARRAY_FEATURES "transform/features/"
#define HR_ARRAY_NAME HR_ARRAY_FEATURES "name"
#define HR_ARRAY_COLUMN HR_ARRAY_FEATURES "column"
#define HR_ARRAY_PART HR_ARRAY_FEATURES "part"
#define HR_ARRAY_LEVEL HR_ARRAY_FEATURES "level"
#define HR_ARRAY_FILL HR_ARRAY_FEATURES "fill"
#define HR_ARRAY_SHIFT HR_ARRAY_FEATURES "shift"
#define HR_ARRAY_SCALE HR_ARRAY_FEATURES "scale"
