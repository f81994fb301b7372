// The math library and the intrinsics on floats and integers. A fast intrinsic is as exact as its slow twin.

#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VALF INFINITY
#define HUGE_VAL (__builtin_inf())
#define MAXFLOAT FLT_MAX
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
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_INF HUGE_VAL
#define CUDART_NAN (__builtin_nan(""))
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_ZERO_F 0.0f
#define CUDART_ONE_F 1.0f
#define CUDART_PI M_PI
#define CUDART_PI_F float(M_PI)
#define CUDART_L2E_F float(M_LOG2E)
#define CUDART_LN2_F float(M_LN2)
#define CUDART_SQRT_TWO_F float(M_SQRT2)
#define CUDART_SQRT_HALF_F float(M_SQRT1_2)
#define CUDART_SQRT_2_OVER_PI_F float(M_2_SQRTPI * M_SQRT1_2)

#define GRITE_OVERLOAD1(R, name)                                                                    \
  GRITE_INLINE auto name(float x) { return name##f(x); }                                            \
  template <class T, class = decltype(T() % 1)> GRITE_INLINE R name(T x) { return name(double(x)); } \
  namespace std { using ::name, ::name##f; }
#define GRITE_LIBM1(name)                                                                 \
  extern "C" float name##f(float) noexcept;                                               \
  extern "C" double name(double) noexcept;                                                \
  GRITE_OVERLOAD1(double, name)
GRITE_LIBM1(exp) GRITE_LIBM1(exp2) GRITE_LIBM1(exp10) GRITE_LIBM1(expm1) GRITE_LIBM1(log) GRITE_LIBM1(log2)
GRITE_LIBM1(log10) GRITE_LIBM1(log1p) GRITE_LIBM1(logb) GRITE_LIBM1(sqrt) GRITE_LIBM1(cbrt) GRITE_LIBM1(sin)
GRITE_LIBM1(cos) GRITE_LIBM1(tan) GRITE_LIBM1(asin) GRITE_LIBM1(acos) GRITE_LIBM1(atan) GRITE_LIBM1(sinh)
GRITE_LIBM1(cosh) GRITE_LIBM1(tanh) GRITE_LIBM1(asinh) GRITE_LIBM1(acosh) GRITE_LIBM1(atanh) GRITE_LIBM1(erf)
GRITE_LIBM1(erfc) GRITE_LIBM1(tgamma) GRITE_LIBM1(lgamma) GRITE_LIBM1(fabs) GRITE_LIBM1(floor) GRITE_LIBM1(ceil)
GRITE_LIBM1(trunc) GRITE_LIBM1(round) GRITE_LIBM1(rint) GRITE_LIBM1(nearbyint)

#define GRITE_DERIVED(name, formula)                           \
  GRITE_INLINE double name(double x) { return formula; }       \
  GRITE_INLINE float name##f(float x) { return name(double(x)); } \
  GRITE_OVERLOAD1(double, name)
GRITE_DERIVED(rsqrt, 1 / sqrt(x))
GRITE_DERIVED(rcbrt, 1 / cbrt(x))
GRITE_DERIVED(sinpi, sin(M_PI * x))
GRITE_DERIVED(cospi, cos(M_PI * x))
GRITE_DERIVED(normcdf, erfc(-x * M_SQRT1_2) / 2)
GRITE_DERIVED(erfcinv, grite_inverse_erfc(x))
GRITE_DERIVED(erfinv, fabs(x) < 1e-6 ? x / M_2_SQRTPI : erfcinv(1 - x))
GRITE_DERIVED(normcdfinv, -M_SQRT2 * erfcinv(2 * x))
GRITE_DERIVED(erfcx, x < 26 ? exp(x * x) * erfc(x) : M_2_SQRTPI / (x + sqrt(x * x + 2)))

#define GRITE_TO_INTEGER(R, name)        \
  extern "C" R name##f(float) noexcept;  \
  extern "C" R name(double) noexcept;    \
  GRITE_OVERLOAD1(R, name)
GRITE_TO_INTEGER(long, lrint) GRITE_TO_INTEGER(long, lround) GRITE_TO_INTEGER(long long, llrint)
GRITE_TO_INTEGER(long long, llround) GRITE_TO_INTEGER(int, ilogb)

#define GRITE_LIBM2(name)                                                                                   \
  extern "C" float name##f(float, float) noexcept;                                                          \
  extern "C" double name(double, double) noexcept;                                                          \
  GRITE_INLINE float name(float x, float y) { return name##f(x, y); }                                       \
  template <class A, class B, typename grite_cuda::If<grite_cuda::is_number<A> && grite_cuda::is_number<B>>::Then = 0> \
  GRITE_INLINE double name(A x, B y) { return name(double(x), double(y)); }                                 \
  namespace std { using ::name, ::name##f; }
extern "C" float powf(float, float) noexcept;
GRITE_INLINE float pow(float x, int n) { return powf(x, n); }
GRITE_LIBM2(pow) GRITE_LIBM2(fmax) GRITE_LIBM2(fmin) GRITE_LIBM2(fmod) GRITE_LIBM2(remainder) GRITE_LIBM2(fdim)
GRITE_LIBM2(atan2) GRITE_LIBM2(hypot) GRITE_LIBM2(copysign) GRITE_LIBM2(nextafter)

#define GRITE_LIBM_WITH(name, FloatSecond, DoubleSecond)                   \
  extern "C" float name##f(float, FloatSecond) noexcept;                   \
  extern "C" double name(double, DoubleSecond) noexcept;                   \
  GRITE_INLINE float name(float x, FloatSecond y) { return name##f(x, y); } \
  namespace std { using ::name, ::name##f; }
GRITE_LIBM_WITH(ldexp, int, int) GRITE_LIBM_WITH(scalbn, int, int) GRITE_LIBM_WITH(frexp, int*, int*)
GRITE_LIBM_WITH(modf, float*, double*)

extern "C" float fmaf(float, float, float) noexcept;
extern "C" double fma(double, double, double) noexcept;
extern "C" float nanf(const char*) noexcept;
extern "C" double nan(const char*) noexcept;
GRITE_INLINE float fma(float x, float y, float z) { return fmaf(x, y, z); }
template <class T> inline void sincos(typename grite_cuda::Same<T>::Type x, T* sine, T* cosine) {
  *sine = sin(x), *cosine = cos(x);
}
inline void sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }
GRITE_INLINE float norm3df(float x, float y, float z) { return hypot(hypot(double(x), y), z); }
GRITE_INLINE float norm4df(float x, float y, float z, float w) { return hypotf(norm3df(x, y, z), w); }
GRITE_INLINE float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
GRITE_INLINE float rnorm4df(float x, float y, float z, float w) { return 1 / norm4df(x, y, z, w); }
GRITE_INLINE float rhypotf(float x, float y) { return 1 / hypotf(x, y); }

#define GRITE_CLASSIFY(name)                                       \
  GRITE_INLINE bool name(float x) { return __builtin_##name(x); }  \
  GRITE_INLINE bool name(double x) { return __builtin_##name(x); } \
  namespace std { using ::name; }
GRITE_CLASSIFY(isnan) GRITE_CLASSIFY(isinf) GRITE_CLASSIFY(isfinite) GRITE_CLASSIFY(signbit)
GRITE_INLINE int __isnanf(float x) { return isnan(x); }
GRITE_INLINE int __isinff(float x) { return isinf(x); }
GRITE_INLINE int __finitef(float x) { return isfinite(x); }

// Templates, so that they stand beside the functions of <cstdlib>.
template <class T> GRITE_INLINE auto abs(T x) -> decltype(+x) { return x <= 0 ? 0 - x : +x; }
template <class = void> GRITE_INLINE long labs(long x) { return abs(x); }
template <class = void> GRITE_INLINE long long llabs(long long x) { return abs(x); }
namespace std { using ::abs, ::fma, ::fmaf, ::nan, ::nanf; }

#define GRITE_ORDER(R, A, B)                                           \
  GRITE_INLINE R min(A a, B b) { return (R)b < (R)a ? (R)b : (R)a; } \
  GRITE_INLINE R max(A a, B b) { return (R)b > (R)a ? (R)b : (R)a; }
#define GRITE_ORDERS(T, prefix)                                                                        \
  GRITE_ORDER(T, T, T) GRITE_ORDER(unsigned T, unsigned T, unsigned T)                                 \
  GRITE_ORDER(unsigned T, T, unsigned T) GRITE_ORDER(unsigned T, unsigned T, T)                        \
  GRITE_INLINE unsigned T u##prefix##min(unsigned T a, unsigned T b) { return min(a, b); }             \
  GRITE_INLINE unsigned T u##prefix##max(unsigned T a, unsigned T b) { return max(a, b); }
GRITE_ORDERS(int, ) GRITE_ORDERS(long, l) GRITE_ORDERS(long long, ll)
GRITE_INLINE long long llmin(long long a, long long b) { return min(a, b); }
GRITE_INLINE long long llmax(long long a, long long b) { return max(a, b); }
#define GRITE_FLOAT_ORDER(R, A, B)                          \
  GRITE_INLINE R min(A a, B b) { return fmin(R(a), R(b)); } \
  GRITE_INLINE R max(A a, B b) { return fmax(R(a), R(b)); }
GRITE_FLOAT_ORDER(float, float, float) GRITE_FLOAT_ORDER(double, double, double)
GRITE_FLOAT_ORDER(double, float, double) GRITE_FLOAT_ORDER(double, double, float)

#define GRITE_FAST(name) GRITE_INLINE float __##name(float x) { return name(x); }
GRITE_FAST(expf) GRITE_FAST(exp10f) GRITE_FAST(logf) GRITE_FAST(log2f) GRITE_FAST(log10f) GRITE_FAST(sinf)
GRITE_FAST(cosf) GRITE_FAST(tanf) GRITE_FAST(tanhf)
GRITE_INLINE float __powf(float x, float y) { return exp2(y * log2(double(x))); }
inline void __sincosf(float x, float* sine, float* cosine) { sincos(x, sine, cosine); }
GRITE_INLINE float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }
GRITE_INLINE float fdividef(float x, float y) { return x / y; }
GRITE_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
GRITE_INLINE float __frsqrt_rn(float x) { return rsqrtf(x); }

namespace grite_cuda {
/// As a GPU converts: it saturates, and NaN gives 0.
template <class T> inline T to_integer(double x) {
  constexpr T least = T(-1) < 0 ? T(1ull << (8 * sizeof(T) - 1)) : 0, most = ~least;
  return x != x ? 0 : x <= double(least) ? least : x >= double(most) ? most : T(x);
}
}  // namespace grite_cuda

#define GRITE_INTEGERS(F, ...)                                                                     \
  F(short, short, __VA_ARGS__) F(ushort, unsigned short, __VA_ARGS__) F(int, int, __VA_ARGS__)     \
  F(uint, unsigned, __VA_ARGS__) F(ll, long long, __VA_ARGS__) F(ull, unsigned long long, __VA_ARGS__)
#define GRITE_ROUNDINGS(F) F(rn, rint) F(rz, trunc) F(rd, floor) F(ru, ceil)
#define GRITE_CONVERT(name, T, mode, whole)                                                       \
  GRITE_INLINE T __float2##name##_##mode(float x) { return grite_cuda::to_integer<T>(whole(x)); }  \
  GRITE_INLINE T __double2##name##_##mode(double x) { return grite_cuda::to_integer<T>(whole(x)); } \
  GRITE_INLINE float __##name##2float_##mode(T x) { return __double2float_##mode(x); }
#define GRITE_ROUNDED(mode, whole)                                                                          \
  GRITE_INLINE float __double2float_##mode(double x) { return grite_round(x, grite_cuda::Rounding::mode); } \
  GRITE_INLINE float __fadd_##mode(float x, float y) { return __double2float_##mode(double(x) + y); }       \
  GRITE_INLINE float __fsub_##mode(float x, float y) { return __double2float_##mode(double(x) - y); }       \
  GRITE_INLINE float __fmul_##mode(float x, float y) { return __double2float_##mode(double(x) * y); }       \
  GRITE_INLINE float __fdiv_##mode(float x, float y) { return __double2float_##mode(double(x) / y); }       \
  GRITE_INLINE float __frcp_##mode(float x) { return __double2float_##mode(1.0 / x); }                      \
  GRITE_INLINE float __fsqrt_##mode(float x) { return __double2float_##mode(sqrt(double(x))); }             \
  GRITE_INLINE float __fmaf_##mode(float x, float y, float z) { return __double2float_##mode(double(x) * y + z); } \
  GRITE_INTEGERS(GRITE_CONVERT, mode, whole)
GRITE_ROUNDINGS(GRITE_ROUNDED)
GRITE_INLINE float __fmaf_ieee_rn(float x, float y, float z) { return fmaf(x, y, z); }
GRITE_INLINE double __dadd_rn(double x, double y) { return x + y; }
GRITE_INLINE double __dsub_rn(double x, double y) { return x - y; }
GRITE_INLINE double __dmul_rn(double x, double y) { return x * y; }
GRITE_INLINE double __ddiv_rn(double x, double y) { return x / y; }
GRITE_INLINE double __drcp_rn(double x) { return 1 / x; }
GRITE_INLINE double __dsqrt_rn(double x) { return sqrt(x); }
GRITE_INLINE double __fma_rn(double x, double y, double z) { return fma(x, y, z); }
GRITE_INLINE double __int2double_rn(int x) { return x; }
GRITE_INLINE double __uint2double_rn(unsigned x) { return x; }
GRITE_INLINE double __ll2double_rn(long long x) { return x; }

#define GRITE_BITS(a, A, b, B)                                          \
  GRITE_INLINE B __##a##_as_##b(A x) { return grite_cuda::bits_as<B>(x); } \
  GRITE_INLINE A __##b##_as_##a(B x) { return grite_cuda::bits_as<A>(x); }
GRITE_BITS(float, float, int, int) GRITE_BITS(float, float, uint, unsigned)
GRITE_BITS(double, double, longlong, long long)
GRITE_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
GRITE_INLINE int __double2loint(double x) { return __double_as_longlong(x); }
GRITE_INLINE double __hiloint2double(int high, int low) { return __longlong_as_double(uint64_t(high) << 32 | uint32_t(low)); }

GRITE_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
GRITE_INLINE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
GRITE_INLINE int __ffs(int x) { return __builtin_ffs(x); }
GRITE_INLINE int __ffsll(long long x) { return __builtin_ffsll(x); }
GRITE_INLINE int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
GRITE_INLINE int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; ++bit) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
GRITE_INLINE unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
GRITE_INLINE int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
GRITE_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
GRITE_INLINE int __mulhi(int x, int y) { return int64_t(x) * y >> 32; }
GRITE_INLINE unsigned __umulhi(unsigned x, unsigned y) { return uint64_t(x) * y >> 32; }
GRITE_INLINE long long __mul64hi(long long x, long long y) { return __int128_t(x) * y >> 64; }
GRITE_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t(x) * y >> 64; }
GRITE_INLINE unsigned __sad(int x, int y, unsigned z) { return abs(int64_t(x) - y) + z; }
GRITE_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) { return abs(int64_t(x) - y) + z; }
GRITE_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) << by % 32 >> 32; }
GRITE_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return (uint64_t(high) << 32 | low) >> by % 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned bytes = 0;
  for (int i = 0; i < 4; ++i) bytes |= ((uint64_t(high) << 32 | low) >> 8 * (choice >> 4 * i & 7) & 0xff) << 8 * i;
  return bytes;
}
#define GRITE_DOT(T, Byte)                                                \
  inline T __dp4a(T x, T y, T sum) {                                      \
    for (int bit = 0; bit < 32; bit += 8) sum += Byte(x >> bit) * Byte(y >> bit); \
    return sum;                                                           \
  }
GRITE_DOT(int, int8_t) GRITE_DOT(unsigned, uint8_t)

