/* Starts the GPU and does nothing more: the floor under the time of any process that uses it. */
#include <cuda_runtime.h>

int main(void) { return cudaFree(NULL) == cudaSuccess ? 0 : 1; }
