// CUDA's qualifiers, built-in variables and vector types. Every header here is parsed for each candidate, so
// none includes the C++ library.

#pragma GCC system_header

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDA_ARCH__ 800
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(...) ((void)0)
#define __assume(...) ((void)0)
// It is rewritten after preprocessing.
#define __shared__ __shared__

#ifdef GRITE_CALLS
#define GRITE_INLINE inline
#else
#define GRITE_INLINE inline __attribute__((always_inline, no_sanitize("alignment")))
#endif
#define GRITE_EXPORT __attribute__((visibility("default"), externally_visible))

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intptr_t, ::ptrdiff_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
}  // namespace std
namespace nvcuda {}

namespace grite_cuda {
using namespace grite::kernels::cpu;

template <bool> struct If {};
template <> struct If<true> { typedef int Then; };
template <class T> struct Same { typedef T Type; };
template <class T> constexpr bool is_number = !__is_class(T) && !__is_union(T);

template <class To, class From> GRITE_INLINE To bits_as(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}
}  // namespace grite_cuda

/// A pointer whose target the compiler cannot tell.
struct grite_opaque {
  void* volatile address;
  template <class T> GRITE_INLINE grite_opaque(T pointer) : address((void*)pointer) {}
  template <class T> GRITE_INLINE operator T*() const { return (T*)address; }
};
template <class Pointer> GRITE_INLINE Pointer grite_opaque_cast(grite_opaque pointer) { return pointer; }

#define GRITE_VECTORS(name, T)                                                            \
  struct name##1 { T x; };                                                                \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                    \
  struct name##3 { T x, y, z; };                                                          \
  struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; };         \
  GRITE_INLINE name##1 make_##name##1(T x) { return {x}; }                                \
  GRITE_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; }                        \
  GRITE_INLINE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                \
  GRITE_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GRITE_VECTORS(char, signed char)
GRITE_VECTORS(uchar, unsigned char)
GRITE_VECTORS(short, short)
GRITE_VECTORS(ushort, unsigned short)
GRITE_VECTORS(int, int)
GRITE_VECTORS(uint, unsigned)
GRITE_VECTORS(long, long)
GRITE_VECTORS(ulong, unsigned long)
GRITE_VECTORS(longlong, long long)
GRITE_VECTORS(ulonglong, unsigned long long)
GRITE_VECTORS(float, float)
GRITE_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 index) : x(index.x), y(index.y), z(index.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

// The worker changes these at each switch, so to one thread they are constant, and reading them is not traced.
extern "C" const uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;
extern "C" char grite_dynamic_shared[];

extern "C" {
int printf(const char*, ...);
void* memcpy(void*, const void*, size_t) noexcept;
void* memset(void*, int, size_t) noexcept;
void* malloc(size_t) noexcept;
void free(void*) noexcept;
void exit(int) noexcept __attribute__((noreturn));
void abort() noexcept __attribute__((noreturn));
}

#define assert(...) ((__VA_ARGS__) ? (void)0 : grite_stop("failed assert(" #__VA_ARGS__ ")"))
GRITE_INLINE void __trap() { grite_stop("called __trap()"); }
GRITE_INLINE void __brkpt() { grite_stop("called __brkpt()"); }
GRITE_INLINE void __nanosleep(unsigned) {}
// Launches run one after another, so there is nothing to wait for.
GRITE_INLINE void cudaGridDependencySynchronize() {}
GRITE_INLINE void cudaTriggerProgrammaticLaunchCompletion() {}
GRITE_INLINE long long clock64() { grite_needs_gpu("clock64()"); }

#define GRITE_LOAD(name) template <class T> inline T name(const T* from) { return *from; }
GRITE_LOAD(__ldg) GRITE_LOAD(__ldca) GRITE_LOAD(__ldcg) GRITE_LOAD(__ldcs) GRITE_LOAD(__ldlu) GRITE_LOAD(__ldcv)
#define GRITE_STORE(name) \
  template <class T> inline void name(T* to, typename grite_cuda::Same<T>::Type value) { *to = value; }
GRITE_STORE(__stwb) GRITE_STORE(__stcg) GRITE_STORE(__stcs) GRITE_STORE(__stwt)

