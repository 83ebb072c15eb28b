/* The options of the group "reader". */
#pragma once

#include "core/options.h"

extern const hr_option_table hr_reader_options;
