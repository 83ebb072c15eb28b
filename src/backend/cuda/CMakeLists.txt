set(HEDGEROW_CUDA_ARCHITECTURES "" CACHE STRING
    "GPUs to compile for, as CMAKE_CUDA_ARCHITECTURES; empty is sm_75 and up, with PTX")
enable_language(CUDA)

set(architectures ${HEDGEROW_CUDA_ARCHITECTURES})
if(NOT architectures)
  # Machine code runs on the later cards of its own generation, and PTX on all later ones.
  set(architectures 75-real 80-real 90)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
# Trees are the same bits on every device, so no product may be fused with a sum.
file(GLOB tree_sources CONFIGURE_DEPENDS boost/*.cu forest/*.cu tree/*.cu)
set_source_files_properties(${tree_sources} PROPERTIES COMPILE_OPTIONS --fmad=false)
add_library(hedgerow_cuda MODULE ${sources})
set_target_properties(hedgerow_cuda PROPERTIES CUDA_ARCHITECTURES "${architectures}"
                      CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static CUDA_VISIBILITY_PRESET hidden)
target_include_directories(hedgerow_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(hedgerow_cuda PRIVATE HR_VERSION="${PROJECT_VERSION}")
target_compile_options(hedgerow_cuda PRIVATE -lineinfo
                       -Xcompiler=${OpenMP_C_FLAGS},-Wall,-Wextra,-Wshadow,-fno-exceptions
                       $<$<BOOL:${HEDGEROW_WERROR}>:-Werror=all-warnings>)
target_link_libraries(hedgerow_cuda PRIVATE ${OpenMP_C_LIBRARIES} ${CMAKE_DL_LIBS})
target_link_options(hedgerow_cuda PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL
                    LINKER:--no-undefined)
