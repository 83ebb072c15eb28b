file(GLOB real_sources CONFIGURE_DEPENDS svm/*.c linear/*.c)
list(FILTER real_sources EXCLUDE REGEX linear/predict.c)
list(APPEND real_sources isa.c vector/baseline.c)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND real_sources vector/avx2.c vector/avx512.c)
  set_source_files_properties(vector/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(vector/avx512.c PROPERTIES
                              COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mavx512vl;-mfma")
endif()

file(GLOB tree_sources CONFIGURE_DEPENDS tree/*.c forest/*.c boost/*.c)
file(GLOB row_sources CONFIGURE_DEPENDS one_row/*.c)

# The same sources make the code in float and in double: see precision.h.
add_library(hedgerow_cpu OBJECT backend.c team.c linear/predict.c ${row_sources} ${real_sources}
            ${tree_sources})
add_library(hedgerow_cpu_wide OBJECT ${real_sources})
target_compile_definitions(hedgerow_cpu_wide PRIVATE HR_WIDE)

foreach(target hedgerow_cpu hedgerow_cpu_wide)
  target_link_libraries(${target} PRIVATE hedgerow_internal)
  # Norms and dot products must round alike, so only the source says where to fuse a multiply-add.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  # Nothing reads the exception flags, and loops with a choice in them only vectorise without.
  target_compile_options(${target} PRIVATE -fno-trapping-math)
  # `omp simd` is a wish. Clang warns where it cannot grant it, as under a sanitizer.
  target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
endforeach()
