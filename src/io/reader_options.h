/* The options of the group "reader". */
#pragma once

#include "core/options.h"

/* Positions in the table. */
enum {
    HR_READER_FORMAT,
    HR_READER_LABELS,
    HR_READER_WEIGHTS,
    HR_READER_INDEX_BASE,
    HR_READER_ENCODING,
    HR_READER_CHUNK_SIZE,
    HR_READER_BYTE_START,
    HR_READER_BYTE_END,
    HR_READER_SCHEMA,
};

extern const hr_option_table hr_reader_options;
