file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT HEDGEROW_FUZZERS)
  # Never built. It tells clang-tidy how these files are compiled.
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(fuzz_sources PRIVATE test_support)
  return()
endif()

# Adds compiler flags to the library's sources that match some patterns.
function(compile_with flags)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  file(GLOB_RECURSE matches ${ARGN})
  set_property(SOURCE ${matches} TARGET_DIRECTORY hedgerow_static hedgerow_cpu
               APPEND PROPERTY COMPILE_OPTIONS ${flags})
endfunction()

# Coverage slows code down, so it guides libFuzzer only through what reads input, or is steered by a
# loaded model. Traced comparisons cost most, and are no help with numbers that are written as text.
compile_with(-fsanitize=fuzzer-no-link
             core/number.cc core/option*.c core/arrays.c core/string_list.c core/device_list.c
             io/*.c model/*.c transform/*.c
             data/labels.c data/schema.c data/csr.c data/outputs.c data/class_order.c
             tree/check.c tree/checkpoint.c tree/ensemble.c tree/grove.c tree/shap_plan.c
             svm/model.c svm/predict.c svm/precomputed.c linear/linear.c linear/predict.c
             forest/forest.c forest/parcels.c boost/boost.c boost/model.c boost/predict.c
             boost/record.c boost/stock.c boost/constraints.c
             backend/cpu/tree/sieve_plan.c backend/cpu/one_row/*.c)
compile_with(-fno-sanitize-coverage=trace-cmp io/*.c core/number.cc model/file_*.c)

# UBSan's checks of pointers would make the vector kernels take six times as long to compile.
# AddressSanitizer still checks their every access.
compile_with(-fno-sanitize=pointer-overflow,null,alignment,object-size backend/cpu/vector/*.c)

# See src/backend/cpu/arena.h.
target_compile_definitions(hedgerow_cpu PRIVATE HR_GUARD_ARENAS)
target_compile_definitions(hedgerow_cpu_wide PRIVATE HR_GUARD_ARENAS)

list(FILTER sources EXCLUDE REGEX "/fuzz_[^/]*$")
add_library(fuzz_support STATIC ${sources})
target_link_libraries(fuzz_support PUBLIC test_support)

add_custom_target(fuzzers)

# fuzz_NAME.c becomes the program fuzz_NAME, and a run of so many inputs the CTest entry fuzz/NAME.
function(add_fuzzer name n_runs)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz/${name} COMMAND fuzz_${name} -seed=1 -runs=${n_runs})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_fuzzer(libsvm 6000)
add_fuzzer(table 3000)
add_fuzzer(npy 8000)
add_fuzzer(options 12000)
add_fuzzer(model 4000)
add_fuzzer(exchange 8000)
add_fuzzer(checkpoint 2000)

add_fuzzer(dropin 8000)
set(tool_sources ${PROJECT_SOURCE_DIR}/cli/dropin/lines.c ${PROJECT_SOURCE_DIR}/cli/dropin/ranges.c)
set_source_files_properties(${tool_sources} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
target_sources(fuzz_dropin PRIVATE ${tool_sources})
