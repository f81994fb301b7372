// __half, __nv_bfloat16 and their pairs. Each operation is done in a wider type and rounded once. The operators
// and intrinsics are friends, so that their arguments convert and only those in use are compiled.

template <grite_cuda::Format> struct grite_raw { unsigned short x; };
template <grite_cuda::Format> struct __align__(4) grite_raw2 { unsigned short x, y; };

#define GRITE_ARITHMETIC(F) F(+, add) F(-, sub) F(*, mul) F(/, div)
#define GRITE_COMPARISONS(F) F(==, eq) F(!=, ne) F(<, lt) F(<=, le) F(>, gt) F(>=, ge)
#define GRITE_FUNCTIONS(F) \
  F(exp) F(exp2) F(exp10) F(log) F(log2) F(log10) F(sqrt) F(rsqrt) F(sin) F(cos) F(tanh) F(ceil) F(floor) F(trunc) F(rint)
#define GRITE_FRIEND friend GRITE_INLINE

template <grite_cuda::Format kFormat> struct grite_half {
  typedef grite_half H;
  unsigned short __x;

  grite_half() = default;
  GRITE_INLINE grite_half(double value) : __x(grite_narrow(kFormat, value, grite_cuda::Rounding::rn)) {}
  constexpr grite_half(grite_raw<kFormat> raw) : __x(raw.x) {}
  template <grite_cuda::Format kOther, typename grite_cuda::If<kOther != kFormat>::Then = 0>
  GRITE_INLINE explicit grite_half(grite_half<kOther> other) : grite_half(float(other)) {}
  // Templates, so that the type stays trivial.
  template <class = void> GRITE_INLINE grite_half(const volatile H& other) : __x(other.__x) {}
  template <class = void> GRITE_INLINE void operator=(H other) volatile { __x = other.__x; }

  GRITE_INLINE operator float() const { return grite_widen(kFormat, __x); }
  GRITE_INLINE operator float() const volatile { return grite_widen(kFormat, __x); }
  GRITE_INLINE operator grite_raw<kFormat>() const { return {__x}; }

#define GRITE_EACH(op, name)                                                          \
  GRITE_FRIEND H operator op(H a, H b) { return double(a) op double(b); }             \
  GRITE_FRIEND H& operator op##=(H& a, H b) { return a = a op b; }                    \
  GRITE_FRIEND void operator op##=(volatile H& a, H b) { a = H(a) op b; }             \
  GRITE_FRIEND H __h##name(H a, H b) { return a op b; }                               \
  GRITE_FRIEND H __h##name##_rn(H a, H b) { return a op b; }                          \
  GRITE_FRIEND H __h##name##_sat(H a, H b) { return __saturatef(a op b); }
  GRITE_ARITHMETIC(GRITE_EACH)
#undef GRITE_EACH
#define GRITE_EACH(op, name)                                                          \
  GRITE_FRIEND bool operator op(H a, H b) { return float(a) op float(b); }            \
  GRITE_FRIEND bool __h##name(H a, H b) { return a == a && b == b && a op b; }        \
  GRITE_FRIEND bool __h##name##u(H a, H b) { return a != a || b != b || a op b; }
  GRITE_COMPARISONS(GRITE_EACH)
#undef GRITE_EACH
#define GRITE_EACH(name) GRITE_FRIEND H h##name(H a) { return name##f(a); }
  GRITE_FUNCTIONS(GRITE_EACH)
#undef GRITE_EACH

  GRITE_FRIEND H operator+(H a) { return a; }
  GRITE_FRIEND H operator-(H a) { return -float(a); }
  GRITE_FRIEND H& operator++(H& a) { return a += H(1); }
  GRITE_FRIEND H& operator--(H& a) { return a -= H(1); }
  GRITE_FRIEND H operator++(H& a, int) { const H old = a; return ++a, old; }
  GRITE_FRIEND H operator--(H& a, int) { const H old = a; return --a, old; }
  GRITE_FRIEND H hrcp(H a) { return 1.0 / float(a); }
  GRITE_FRIEND H htanh_approx(H a) { return htanh(a); }
  GRITE_FRIEND H __hneg(H a) { return -a; }
  GRITE_FRIEND H __habs(H a) { return fabsf(a); }
  GRITE_FRIEND H __hfma(H a, H b, H c) { return double(a) * double(b) + double(c); }
  GRITE_FRIEND H __hfma_sat(H a, H b, H c) { return __saturatef(__hfma(a, b, c)); }
  GRITE_FRIEND H __hfma_relu(H a, H b, H c) { return __hmax_nan(__hfma(a, b, c), H(0)); }
  GRITE_FRIEND H __hmax(H a, H b) { return fmaxf(a, b); }
  GRITE_FRIEND H __hmin(H a, H b) { return fminf(a, b); }
  GRITE_FRIEND H __hmax_nan(H a, H b) { return a != a || a > b ? a : b; }
  GRITE_FRIEND H __hmin_nan(H a, H b) { return a != a || a < b ? a : b; }
  GRITE_FRIEND bool __hisnan(H a) { return a != a; }
  GRITE_FRIEND int __hisinf(H a) { return __builtin_isinf_sign(float(a)); }
};

template <grite_cuda::Format kFormat> struct __align__(4) grite_half2 {
  typedef grite_half<kFormat> H;
  typedef grite_half2 P;
  H x, y;

  grite_half2() = default;
  constexpr grite_half2(H x, H y) : x(x), y(y) {}
  constexpr grite_half2(grite_raw2<kFormat> raw) : x(grite_raw<kFormat>{raw.x}), y(grite_raw<kFormat>{raw.y}) {}
  GRITE_INLINE operator grite_raw2<kFormat>() const { return {x.__x, y.__x}; }

#define GRITE_PAIR1(name, one) GRITE_FRIEND P name(P a) { return {H(one(a.x)), H(one(a.y))}; }
#define GRITE_PAIR2(name, one) GRITE_FRIEND P name(P a, P b) { return {H(one(a.x, b.x)), H(one(a.y, b.y))}; }
#define GRITE_PAIR3(name, one) GRITE_FRIEND P name(P a, P b, P c) { return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)}; }
#define GRITE_EACH(op, name)                                                                    \
  GRITE_PAIR2(operator op, __h##name) GRITE_PAIR2(__h##name##2, __h##name)                      \
  GRITE_PAIR2(__h##name##2_rn, __h##name) GRITE_PAIR2(__h##name##2_sat, __h##name##_sat)        \
  GRITE_FRIEND P& operator op##=(P& a, P b) { return a = a op b; }
  GRITE_ARITHMETIC(GRITE_EACH)
#undef GRITE_EACH
#define GRITE_EACH(op, name)                                                                    \
  GRITE_PAIR2(__h##name##2, __h##name) GRITE_PAIR2(__h##name##u2, __h##name##u)                 \
  GRITE_FRIEND bool operator op(P a, P b) { return a.x op b.x && a.y op b.y; }                  \
  GRITE_FRIEND bool __hb##name##2(P a, P b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  GRITE_FRIEND unsigned __h##name##2_mask(P a, P b) { return 0xffffu * __h##name(a.x, b.x) | 0xffff0000 * __h##name(a.y, b.y); }
  GRITE_COMPARISONS(GRITE_EACH)
#undef GRITE_EACH
#define GRITE_EACH(name) GRITE_PAIR1(h2##name, h##name)
  GRITE_FUNCTIONS(GRITE_EACH) GRITE_EACH(rcp) GRITE_EACH(tanh_approx)
#undef GRITE_EACH
  GRITE_PAIR1(operator+, +) GRITE_PAIR1(operator-, -) GRITE_PAIR1(__hneg2, -) GRITE_PAIR1(__habs2, __habs)
  GRITE_PAIR1(__hisnan2, __hisnan) GRITE_PAIR2(__h2div, __hdiv) GRITE_PAIR2(__hmax2, __hmax)
  GRITE_PAIR2(__hmin2, __hmin) GRITE_PAIR2(__hmax2_nan, __hmax_nan) GRITE_PAIR2(__hmin2_nan, __hmin_nan)
  GRITE_PAIR3(__hfma2, __hfma) GRITE_PAIR3(__hfma2_sat, __hfma_sat) GRITE_PAIR3(__hfma2_relu, __hfma_relu)

  GRITE_FRIEND float __low2float(P a) { return a.x; }
  GRITE_FRIEND float __high2float(P a) { return a.y; }
  GRITE_FRIEND P __lowhigh2highlow(P a) { return {a.y, a.x}; }
};

// Templates, so that a type that a kernel does not use is never instantiated. `H` and `P` are their parameters.
#define GRITE_LAZY(format) \
  template <grite_cuda::Format kFormat = grite_cuda::Format::format, class H = grite_half<kFormat>, class P = grite_half2<kFormat>> GRITE_INLINE
#define GRITE_HALF_ARGUMENT(T) typename grite_cuda::Same<T>::Type
#define GRITE_HALF_CONVERT(integer, T, name, format, mode, whole)                                    \
  GRITE_LAZY(format) T __##name##2##integer##_##mode(GRITE_HALF_ARGUMENT(H) a) { return grite_cuda::to_integer<T>(whole(float(a))); } \
  GRITE_LAZY(format) H __##integer##2##name##_##mode(T a) { return grite_raw<kFormat>{grite_narrow(kFormat, a, grite_cuda::Rounding::mode)}; }
#define GRITE_HALF_ROUNDED(name, format, mode, whole)                                                \
  GRITE_LAZY(format) H __float2##name##_##mode(float a) { return grite_raw<kFormat>{grite_narrow(kFormat, a, grite_cuda::Rounding::mode)}; } \
  GRITE_INTEGERS(GRITE_HALF_CONVERT, name, format, mode, whole)
#define GRITE_HALVES(name, format)                                                                   \
  GRITE_LAZY(format) H __float2##name(float a) { return a; }                                         \
  GRITE_LAZY(format) H __double2##name(double a) { return a; }                                       \
  GRITE_LAZY(format) float __##name##2float(GRITE_HALF_ARGUMENT(H) a) { return a; }                  \
  GRITE_LAZY(format) P make_##name##2(GRITE_HALF_ARGUMENT(H) x, GRITE_HALF_ARGUMENT(H) y) { return {x, y}; } \
  GRITE_LAZY(format) P __halves2##name##2(GRITE_HALF_ARGUMENT(H) x, GRITE_HALF_ARGUMENT(H) y) { return {x, y}; } \
  GRITE_LAZY(format) P __##name##2##name##2(GRITE_HALF_ARGUMENT(H) a) { return {a, a}; }             \
  GRITE_LAZY(format) P __float2##name##2_rn(float a) { return {H(a), H(a)}; }                        \
  GRITE_LAZY(format) P __floats2##name##2_rn(float x, float y) { return {H(x), H(y)}; }              \
  GRITE_LAZY(format) P __float22##name##2_rn(float2 a) { return {H(a.x), H(a.y)}; }                  \
  GRITE_LAZY(format) float2 __##name##22float2(GRITE_HALF_ARGUMENT(P) a) { return {a.x, a.y}; }      \
  GRITE_LAZY(format) H __low2##name(GRITE_HALF_ARGUMENT(P) a) { return a.x; }                        \
  GRITE_LAZY(format) H __high2##name(GRITE_HALF_ARGUMENT(P) a) { return a.y; }                       \
  GRITE_LAZY(format) P __low2##name##2(GRITE_HALF_ARGUMENT(P) a) { return {a.x, a.x}; }              \
  GRITE_LAZY(format) P __high2##name##2(GRITE_HALF_ARGUMENT(P) a) { return {a.y, a.y}; }             \
  GRITE_LAZY(format) P __lows2##name##2(GRITE_HALF_ARGUMENT(P) a, GRITE_HALF_ARGUMENT(P) b) { return {a.x, b.x}; } \
  GRITE_LAZY(format) P __highs2##name##2(GRITE_HALF_ARGUMENT(P) a, GRITE_HALF_ARGUMENT(P) b) { return {a.y, b.y}; } \
  GRITE_LAZY(format) short __##name##_as_short(GRITE_HALF_ARGUMENT(H) a) { return a.__x; }           \
  GRITE_LAZY(format) unsigned short __##name##_as_ushort(GRITE_HALF_ARGUMENT(H) a) { return a.__x; } \
  GRITE_LAZY(format) H __short_as_##name(unsigned short bits) { return grite_raw<kFormat>{bits}; }   \
  GRITE_LAZY(format) H __ushort_as_##name(unsigned short bits) { return grite_raw<kFormat>{bits}; }  \
  GRITE_HALF_ROUNDED(name, format, rn, rint) GRITE_HALF_ROUNDED(name, format, rz, trunc)             \
  GRITE_HALF_ROUNDED(name, format, rd, floor) GRITE_HALF_ROUNDED(name, format, ru, ceil)
GRITE_HALVES(half, f16)
GRITE_HALVES(bfloat16, bf16)

typedef grite_half<grite_cuda::Format::f16> __half, half, __nv_half, nv_half;
typedef grite_half2<grite_cuda::Format::f16> __half2, half2, __nv_half2, nv_half2;
typedef grite_raw<grite_cuda::Format::f16> __half_raw;
typedef grite_raw2<grite_cuda::Format::f16> __half2_raw;
typedef grite_half<grite_cuda::Format::bf16> __nv_bfloat16, nv_bfloat16;
typedef grite_half2<grite_cuda::Format::bf16> __nv_bfloat162, nv_bfloat162;
typedef grite_raw<grite_cuda::Format::bf16> __nv_bfloat16_raw;
typedef grite_raw2<grite_cuda::Format::bf16> __nv_bfloat162_raw;

#define CUDART_ZERO_FP16 __half(0)
#define CUDART_ONE_FP16 __half(1)
#define CUDART_INF_FP16 __half(INFINITY)
#define CUDART_NAN_FP16 __half(NAN)
#define CUDART_MAX_NORMAL_FP16 __half(65504)
#define CUDART_ZERO_BF16 __nv_bfloat16(0)
#define CUDART_ONE_BF16 __nv_bfloat16(1)
#define CUDART_INF_BF16 __nv_bfloat16(INFINITY)
#define CUDART_NAN_BF16 __nv_bfloat16(NAN)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)

