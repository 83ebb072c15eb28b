/* The options of the group "reader". */
#pragma once

#include "core/options.h"

/* Positions in the table. */
enum {
    HR_READER_FORMAT,
    HR_READER_TARGET, /* From here to HR_READER_TOTALS they are for tables alone. */
    HR_READER_WEIGHT,
    HR_READER_GROUP,
    HR_READER_IGNORE,
    HR_READER_CATEGORICAL,
    HR_READER_KEEP,
    HR_READER_HEADER,
    HR_READER_DELIMITER,
    HR_READER_QUOTING,
    HR_READER_DECIMAL,
    HR_READER_THOUSANDS,
    HR_READER_DATE_ORDER,
    HR_READER_NA_VALUES,
    HR_READER_TOTALS,
    HR_READER_LABELS,
    HR_READER_WEIGHTS,
    HR_READER_GROUPS,
    HR_READER_INDEX_BASE,
    HR_READER_ENCODING,
    HR_READER_CHUNK_SIZE,
    HR_READER_BYTE_START,
    HR_READER_BYTE_END,
    HR_READER_SCHEMA,
};

extern const hr_option_table hr_reader_options;
