pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC hedgerow_static PkgConfig::CMOCKA)

function(add_test_on device name program)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT HEDGEROW_TEST_DEVICE=${device}
                       LABELS ${device} SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# tests/svm/test_labels.c becomes the program test_svm_labels, beside the CUDA module, and the
# CTest entry svm/labels. The RUN_ macro that it calls decides whether svm/labels@cuda is added.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${sources})
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${source})
  string(REPLACE "/" "_" program test_${name})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)

  file(STRINGS ${source} runner REGEX "RUN_(DEVICE|GPU)_TESTS")
  if(NOT runner MATCHES GPU)
    add_test_on(cpu ${name} ${program})
  endif()
  if(runner)
    add_test_on(cuda ${name}@cuda ${program})
  endif()
endforeach()

# The archive, so that the programs also run on a GPU machine that lacks LIBSVM.
find_library(LIBSVM_LIBRARY NAMES libsvm.a svm REQUIRED)
target_link_libraries(test_support PUBLIC ${LIBSVM_LIBRARY})

add_subdirectory(faults)
add_subdirectory(fuzz)

target_link_libraries(test_compat_models PRIVATE PkgConfig::JSON_C)
set_tests_properties(compat/models compat/models@cuda PROPERTIES
                     WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
