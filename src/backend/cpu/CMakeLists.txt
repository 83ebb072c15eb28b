file(GLOB cpu_sources CONFIGURE_DEPENDS *.c svm/*.c)
add_library(hedgerow_cpu OBJECT ${cpu_sources} vector/baseline.c)
target_link_libraries(hedgerow_cpu PRIVATE hedgerow_internal)
# Norms and dot products must round alike, so only the source says where to fuse a multiply-add.
target_compile_options(hedgerow_cpu PRIVATE -ffp-contract=off)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_sources(hedgerow_cpu PRIVATE vector/avx2.c vector/avx512.c)
  set_source_files_properties(vector/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(vector/avx512.c PROPERTIES
                              COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mavx512vl;-mfma")
endif()
