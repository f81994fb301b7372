#include "kernels/format/extract/libraries.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/format/tokens.h"

namespace grite::kernels::extract {
namespace {

using enum Library::Supply;

constexpr auto kLibraries = std::to_array<Library>({
    {"cooperative groups", everywhere, "cooperative_groups.h cooperative_groups/*", "", "cooperative_groups",
     "cooperative_groups.h cooperative_groups/reduce.h"},
    {"tensor cores", gpu_only, "mma.h", "wmma", "wmma nvcuda", "mma.h"},
    {"8-bit floats", gpu_only, "cuda_fp8.h", "", "__nv_fp8* __nv_cvt_fp8*", "cuda_fp8.h"},
    {"4- and 6-bit floats", gpu_only, "cuda_fp4.h cuda_fp6.h", "", "__nv_fp4* __nv_fp6*"},
    {"asynchronous copies", gpu_only, "cuda_pipeline.h cuda_pipeline_primitives.h cuda_awbarrier*", "",
     "__pipeline_* __mbarrier_*"},
    {"cuda::std", everywhere, "cuda/std/*"},
    {"libcu++", gpu_only,
     "cuda/atomic cuda/barrier cuda/pipeline cuda/functional cuda/ptx cuda/semaphore cuda/latch cuda/cmath "
     "cuda/annotated_ptr",
     "cuda"},
    {"CUB", gpu_only, "cub/*", "cub", "CUB_*",
     "cub/block/block_reduce.cuh cub/block/block_scan.cuh cub/block/block_load.cuh cub/block/block_store.cuh "
     "cub/warp/warp_reduce.cuh cub/warp/warp_scan.cuh",
     "cub/cub.cuh cub/device/* cub/util_allocator.cuh"},
    {"cuRAND", gpu_only, "curand.h curand_kernel.h", "", "curand* CURAND_*", "curand_kernel.h", "curand.h"},
    {"cuComplex", gpu_only, "cuComplex.h", "", "cuComplex cuFloatComplex cuDoubleComplex make_cu*"},
    {"Thrust", never, "thrust/*", "thrust", "THRUST_*"},
    {"PyTorch", never, "torch/* ATen/* c10/* THC/* caffe2/*", "torch at c10",
     "TORCH_* AT_* C10_* CUDA_KERNEL_*"},
    {"TensorFlow", never, "tensorflow/*", "tensorflow"},
    {"Python", never, "Python.h pybind11/* nanobind/* numpy/*", "pybind11 nanobind", "PYBIND11_* PyObject"},
    {"cuBLAS", never, "cublas.h cublas_v2.h cublas_api.h cublasLt.h cublasXt.h", "", "cublas* CUBLAS*"},
    {"cuDNN", never, "cudnn.h cudnn_frontend.h cudnn_backend.h", "cudnn_frontend", "cudnn* CUDNN_*"},
    {"cuFFT", never, "cufft.h cufftXt.h", "", "cufft* CUFFT_*"},
    {"cuSPARSE", never, "cusparse.h cusparse_v2.h cusparseLt.h", "", "cusparse* CUSPARSE_*"},
    {"cuSOLVER", never, "cusolverDn.h cusolverSp.h", "", "cusolver* CUSOLVER_*"},
    {"NCCL", never, "nccl.h", "", "nccl* NCCL_*"},
    {"NVSHMEM", never, "nvshmem.h nvshmemx.h", "", "nvshmem* NVSHMEM_*"},
    {"NVTX", never, "nvtx3/* nvToolsExt*", "nvtx3", "nvtx*"},
    {"OpenMP", never, "omp.h", "", "omp_*"},
    {"MPI", never, "mpi.h", "", "MPI_*"},
    {"OpenCV", never, "opencv2/*", "cv", "CV_*"},
    {"CUTLASS", on_request, "cutlass/* cute/*", "cutlass cute", "CUTLASS_* CUTE_*"},
    {"Eigen", on_request, "Eigen/* unsupported/Eigen/*", "Eigen", "EIGEN_*"},
    {"GLM", on_request, "glm/*", "glm", "GLM_*"},
    {"Boost", on_request, "boost/*", "boost", "BOOST_*"},
});

constexpr std::string_view kSystemHeaders =
    "assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h fenv.h float.h getopt.h glob.h inttypes.h "
    "limits.h locale.h malloc.h math.h memory.h pthread.h sched.h signal.h stdarg.h stdbool.h stddef.h "
    "stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h wchar.h windows.h immintrin.h sys/* bits/* "
    "arpa/* netinet/* builtin_types.h cuda.h cuda_bf16.h cuda_bf16.hpp cuda_fp16.h cuda_fp16.hpp "
    "cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h cuda_gl_interop.h cudaTypedefs.h "
    "device_atomic_functions.h device_functions.h device_launch_parameters.h driver_functions.h "
    "driver_types.h library_types.h math_constants.h math_functions.h nvml.h nvrtc.h vector_functions.h "
    "vector_types.h";

constexpr auto kStandardNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"limits", "numeric_limits"},
    {"type_traits",
     "is_* enable_if* conditional* remove_* decay* common_type* make_unsigned* make_signed* void_t "
     "integral_constant bool_constant true_type false_type"},
    {"algorithm", "min max clamp"},
    {"utility",
     "swap pair make_pair move forward declval integer_sequence index_sequence make_index_sequence"},
    {"array", "array"},
    {"tuple", "tuple make_tuple tie"},
});

}  // namespace

std::span<const Library> libraries() {
  return kLibraries;
}

const Library* library_of_header(std::string_view header) {
  const auto* found = std::ranges::find_if(
      kLibraries, [&](const Library& library) { return matches(header, library.headers); });
  return found == kLibraries.end() ? nullptr : found;
}

bool is_system_header(std::string_view header) {
  return header.find_first_of("./") == std::string_view::npos || matches(header, kSystemHeaders);
}

std::string_view standard_header_of(std::string_view name) {
  for (const auto& [header, names] : kStandardNames) {
    if (matches(name, names)) return header;
  }
  return {};
}

bool is_host_name(std::string_view name, bool is_standard) {
  const bool is_runtime = name.size() > 4 && name.starts_with("cuda") && name[4] >= 'A' && name[4] <= 'Z' &&
                          !matches(name, "cudaTextureObject_t cudaSurfaceObject_t cudaRound*");
  return is_runtime || matches(name, "FILE CUDA_R_* CUDA_C_* CUresult CUstream getenv atoi atof rand") ||
         (is_standard &&
          matches(name,
                  "string string_view vector map set list deque unordered_* function optional "
                  "unique_ptr shared_ptr mutex thread chrono cout cerr endl ostream istream "
                  "stringstream ostringstream ifstream ofstream runtime_error exception mt19937"));
}

}  // namespace grite::kernels::extract
