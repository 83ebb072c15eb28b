# These tests stand between the library and the system, so they link what the others must not have.

# With a list of symbols, makes the calls of NAME in a target go to __wrap_NAME.
function(wrap_calls target)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(${target} PRIVATE ${ARGN})
endfunction()

add_library(fault_jobs OBJECT job.c eager_teams.c)
add_library(fault_ledger OBJECT ledger.c)
add_library(fault_accounts OBJECT accounts.c heap.c)
set_source_files_properties(heap.c ledger.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
foreach(objects fault_jobs fault_ledger fault_accounts)
  target_link_libraries(${objects} PRIVATE test_support)
endforeach()

foreach(name allocations rounds threads writes)
  target_link_libraries(test_faults_${name} PRIVATE fault_jobs fault_ledger)
  wrap_calls(test_faults_${name} hr_team_size)
endforeach()
target_link_libraries(test_faults_allocations PRIVATE fault_accounts)
target_link_libraries(test_faults_rounds PRIVATE fault_accounts)
target_compile_definitions(test_faults_allocations PRIVATE $<$<CONFIG:Sanitize>:SANITIZED>)
wrap_calls(test_faults_writes write fsync close rename)

# The CUDA module's own objects, linked again with a ledger in front of the runtime.
if(TARGET hedgerow_cuda)
  enable_language(CUDA)
  add_library(hedgerow_cuda_faults MODULE gpu_calls.cu $<TARGET_OBJECTS:hedgerow_cuda>
              $<TARGET_OBJECTS:fault_ledger>)
  foreach(property CUDA_ARCHITECTURES CUDA_STANDARD CUDA_RUNTIME_LIBRARY CUDA_VISIBILITY_PRESET
                   INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
    get_target_property(value hedgerow_cuda ${property})
    set_target_properties(hedgerow_cuda_faults PROPERTIES ${property} "${value}")
  endforeach()
  target_include_directories(hedgerow_cuda_faults PRIVATE ..)
  wrap_calls(hedgerow_cuda_faults cudaGetLastError cudaMallocFromPoolAsync cudaMallocHost
             cudaHostAlloc cudaMemPoolCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority
             cudaEventCreateWithFlags cudaFreeAsync cudaFree cudaFreeHost cudaMemPoolDestroy
             cudaStreamDestroy cudaEventDestroy)
endif()
