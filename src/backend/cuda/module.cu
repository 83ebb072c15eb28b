/* The one symbol that the module exports. */
#include "backend/cuda/boost/boost.cuh"
#include "backend/cuda/forest/forest.cuh"
#include "backend/cuda/linear/linear.cuh"
#include "backend/cuda/matrix.cuh"
#include "backend/cuda/svm/svm.cuh"
#include "backend/cuda/tree/tree.cuh"

static const hr_svm_backend svm = {hr_cuda_svm_solve,
                                   hr_cuda_svm_predict,
                                   hr_cuda_svm_predict_shelved,
                                   1 << 17,
                                   {0.02, 0.15, HR_SPARSE_CSR, 512}};
static const hr_matrix_backend matrix = {hr_cuda_matrix_take, hr_cuda_matrix_moments,
                                         hr_cuda_matrix_deliver};
static const hr_tree_backend tree = {hr_cuda_tree_predict, hr_cuda_tree_shap};
static const hr_forest_backend forest = {hr_cuda_forest_grow};

extern "C" HR_API const hr_module hr_cuda_module = {
    {HR_MODULE_ABI, HR_VERSION},
    {&svm, &matrix, &tree, &forest, &hr_cuda_boost, &hr_cuda_linear},
    hr_gpu_describe,
    hr_gpu_open,
    hr_gpu_close,
};
