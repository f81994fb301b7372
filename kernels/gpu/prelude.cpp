#include "kernels/gpu/prelude.h"

namespace grite::kernels::gpu {
namespace {

// The integer types are spelt as libcu++ spells them under NVRTC, since it declares them again.
constexpr const char* kPrelude = R"cuda(
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t, ushort;
typedef unsigned int uint32_t, uint;
typedef unsigned long long uint64_t;
typedef unsigned long ulong;
typedef long ssize_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-SHRT_MAX - 1)
#define SHRT_MAX 0x7fff
#define USHRT_MAX 0xffff
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 0x7fffffff
#define UINT_MAX 0xffffffffU
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 0x7fffffffffffffffL
#define ULONG_MAX 0xffffffffffffffffUL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 0x7fffffffffffffffLL
#define ULLONG_MAX 0xffffffffffffffffULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX

#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_TRUE_MIN 0x1p-149f
#define FLT_EPSILON 0x1p-23f
#define FLT_MANT_DIG 24
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INFINITY (__builtin_bit_cast(float, 0x7f800000))
#define NAN (__builtin_bit_cast(float, 0x7fc00000))
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#if __has_include(<math_constants.h>)
#include <math_constants.h>
#endif

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::memcpy, ::memset, ::printf;
using ::abs, ::fabs, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::sqrt, ::cbrt, ::hypot;
using ::sin, ::cos, ::tan, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc, ::fma, ::fmax, ::fmin, ::fmod;
using ::floor, ::ceil, ::round, ::rint, ::trunc, ::copysign, ::ldexp, ::frexp, ::isnan, ::isinf, ::isfinite, ::signbit;
using ::fabsf, ::expf, ::exp2f, ::expm1f, ::logf, ::sqrtf, ::powf, ::tanhf, ::erff, ::fmaf, ::fmaxf, ::fminf;
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr const T& clamp(const T& x, const T& low, const T& high) { return min(max(x, low), high); }
template <class T> constexpr void swap(T& a, T& b) { T kept = a; a = b; b = kept; }
}

// Launches run one after another, so there is nothing to wait for. As templates, these yield to CUDA's own.
template <class = void> __device__ void cudaGridDependencySynchronize() {}
template <class = void> __device__ void cudaTriggerProgrammaticLaunchCompletion() {}
__device__ inline void exit(int) { __trap(); }
__device__ inline void abort() { __trap(); }
)cuda";

constexpr const char* kLimits = R"cuda(#pragma once
#include <cuda/std/limits>
namespace std { using cuda::std::numeric_limits; }
)cuda";

constexpr const char* kTypeTraits = R"cuda(#pragma once
#include <cuda/std/type_traits>
namespace std {
using cuda::std::is_same, cuda::std::is_same_v, cuda::std::conditional, cuda::std::conditional_t;
using cuda::std::enable_if, cuda::std::enable_if_t, cuda::std::decay_t, cuda::std::common_type_t;
using cuda::std::remove_cv_t, cuda::std::remove_const_t, cuda::std::remove_pointer_t, cuda::std::remove_reference_t;
using cuda::std::is_floating_point, cuda::std::is_floating_point_v, cuda::std::is_integral, cuda::std::is_integral_v;
using cuda::std::is_arithmetic_v, cuda::std::is_signed_v, cuda::std::is_unsigned_v, cuda::std::make_unsigned_t;
using cuda::std::is_convertible_v, cuda::std::is_pointer_v, cuda::std::make_signed_t, cuda::std::void_t;
using cuda::std::integral_constant, cuda::std::bool_constant, cuda::std::true_type, cuda::std::false_type;
}
)cuda";

constexpr const char* kUtility = R"cuda(#pragma once
namespace std {
template <class T, T... I> struct integer_sequence { static constexpr size_t size() { return sizeof...(I); } };
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <size_t N, size_t... I> struct grite_count : grite_count<N - 1, N - 1, I...> {};
template <size_t... I> struct grite_count<0, I...> { using type = index_sequence<I...>; };
template <size_t N> using make_index_sequence = typename grite_count<N>::type;
template <class T> struct grite_bare { using type = T; };
template <class T> struct grite_bare<T&> { using type = T; };
template <class T> constexpr typename grite_bare<T>::type&& move(T&& x) { return (typename grite_bare<T>::type&&)x; }
template <class T> constexpr T&& forward(typename grite_bare<T>::type& x) { return (T&&)x; }
template <class T> T&& declval();
template <class A, class B> struct pair { A first; B second; };
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }
}
)cuda";

constexpr const char* kArray = R"cuda(#pragma once
#include <cuda/std/array>
namespace std { using cuda::std::array; }
)cuda";

constexpr const char* kTuple = R"cuda(#pragma once
#include <cuda/std/tuple>
namespace std { using cuda::std::tuple, cuda::std::make_tuple, cuda::std::tie, cuda::std::get; }
)cuda";

}  // namespace

const char* prelude() {
  return kPrelude;
}

std::vector<StubHeader> stub_headers() {
  std::vector<StubHeader> stubs{{"limits", kLimits},
                                {"type_traits", kTypeTraits},
                                {"utility", kUtility},
                                {"array", kArray},
                                {"tuple", kTuple}};
  for (const char* name : {"cuda.h",
                           "cuda_runtime.h",
                           "cuda_runtime_api.h",
                           "device_launch_parameters.h",
                           "device_functions.h",
                           "math_functions.h",
                           "assert.h",
                           "cassert",
                           "float.h",
                           "cfloat",
                           "inttypes.h",
                           "cinttypes",
                           "limits.h",
                           "climits",
                           "math.h",
                           "cmath",
                           "stdbool.h",
                           "stddef.h",
                           "cstddef",
                           "stdint.h",
                           "cstdint",
                           "stdio.h",
                           "cstdio",
                           "stdlib.h",
                           "cstdlib",
                           "string.h",
                           "cstring",
                           "algorithm",
                           "iostream",
                           "vector"})
    stubs.push_back({name, ""});
  return stubs;
}

}  // namespace grite::kernels::gpu
