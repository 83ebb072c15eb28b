# Read by find_package(hedgerow). It defines the target hedgerow::hedgerow.
include(${CMAKE_CURRENT_LIST_DIR}/hedgerow-targets.cmake)
