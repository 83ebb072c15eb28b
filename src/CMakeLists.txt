find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(BZip2 REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET zlib liblzma libzstd)

# What all of the library's sources compile and link with.
add_library(hedgerow_internal INTERFACE)
target_include_directories(hedgerow_internal INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(hedgerow_internal INTERFACE HR_VERSION="${PROJECT_VERSION}")
# Trees are the same on every processor only if no compiler fuses a product with a sum.
target_compile_options(hedgerow_internal INTERFACE -ffp-contract=off)
target_link_libraries(hedgerow_internal INTERFACE OpenMP::OpenMP_C Threads::Threads
                      PkgConfig::CODECS BZip2::BZip2 ${CMAKE_DL_LIBS} m)

# Tests link this archive, to reach what the shared library hides.
file(GLOB sources CONFIGURE_DEPENDS
     core/*.c core/*.cc data/*.c io/*.c io/table/*.c transform/*.c model/*.c model/exchange/*.c
     select/*.c explain/*.c svm/*.c tree/*.c forest/*.c boost/*.c linear/*.c)
add_library(hedgerow_static STATIC ${sources})
target_link_libraries(hedgerow_static PUBLIC hedgerow_internal)
add_subdirectory(backend/cpu)

set(cpu_objects $<TARGET_OBJECTS:hedgerow_cpu> $<TARGET_OBJECTS:hedgerow_cpu_wide>)
add_library(hedgerow SHARED $<TARGET_OBJECTS:hedgerow_static> ${cpu_objects})
target_sources(hedgerow_static PRIVATE ${cpu_objects})
target_link_libraries(hedgerow PRIVATE hedgerow_internal)
target_include_directories(hedgerow PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# The C++ runtime serves one file, so it is linked in and hidden instead of required of users.
target_link_options(hedgerow PRIVATE -static-libstdc++
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
# Symbols are bound on loading, so that no call of hr_row_predict() enters the dynamic linker.
target_link_options(hedgerow PRIVATE LINKER:-z,now)
# No release breaks the ABI, so the soname stays, whatever the major version.
set_target_properties(hedgerow PROPERTIES LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
                      SOVERSION 0)

if(HEDGEROW_MPI STREQUAL "AUTO")
  find_package(MPI COMPONENTS C)
elseif(HEDGEROW_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
endif()
if(HEDGEROW_MPI AND MPI_C_FOUND)
  add_subdirectory(mpi)
endif()

if(HEDGEROW_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "nvcc was not found: building without the CUDA module")
    return()
  endif()
endif()
if(HEDGEROW_CUDA)
  add_subdirectory(backend/cuda)
endif()
