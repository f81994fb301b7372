#ifndef GRITE_KERNELS_OPS_FUNCTIONS_H
#define GRITE_KERNELS_OPS_FUNCTIONS_H

#ifndef GRITE_KERNELS_OPS_REAL_H
#include "kernels/ops/real.h"
#endif

// Each function's error covers the fastest usual way to write it, by the tables of the CUDA Programming
// Guide.

namespace grite::kernels::bounded {

/// Of the reference that this thread is running.
struct Evaluation {
  /// Rounding to `scalar_t`: its relative error, and its absolute error among subnormals.
  double scalar_rounding = 0;
  double scalar_floor = 0;
  /// It has taken a branch that a sound kernel may not take. Nothing that it writes from then on is judged.
  bool in_doubt = false;
};
inline thread_local Evaluation evaluation;

/// The outcome of a comparison, which errors may leave open.
struct Condition {
  bool holds = false;
  bool certain = true;

  operator bool() const {
    if (!certain) evaluation.in_doubt = true;
    return holds;
  }
  Condition operator!() const { return {!holds, certain}; }
};

inline Condition compared(bool holds, const Real& a, const Real& b) {
  // `!(a < b)` and `a >= b` are one test to a kernel's author, and differ on a NaN.
  if (__builtin_isnan(a.value()) || __builtin_isnan(b.value())) return {holds, false};
  const double error = a.error() + b.error();
  return {holds, error == 0 || magnitude(a.value() - b.value()) > error};
}
// clang-format off
inline Condition operator<(const Real& a, const Real& b) { return compared(a.value() < b.value(), a, b); }
inline Condition operator<=(const Real& a, const Real& b) { return compared(a.value() <= b.value(), a, b); }
inline Condition operator>(const Real& a, const Real& b) { return b < a; }
inline Condition operator>=(const Real& a, const Real& b) { return b <= a; }
inline Condition operator==(const Real& a, const Real& b) { return compared(a.value() == b.value(), a, b); }
inline Condition operator!=(const Real& a, const Real& b) { return !(a == b); }
// clang-format on

/// `condition ? yes : no`, with a bound that covers both where the condition is open.
inline Real select(Condition condition, const Real& yes, const Real& no) {
  const Real& taken = condition.holds ? yes : no;
  const Real& other = condition.holds ? no : yes;
  if (condition.certain) return taken;
  const double apart = magnitude(yes.value() - no.value()) + other.error();
  return {taken.value(), apart < kUnjudged ? greater(taken.error(), apart) : kUnjudged};
}

inline Real max(const Real& a, const Real& b) {
  // Kernels differ on whether a NaN wins.
  if (__builtin_isnan(a.value()) || __builtin_isnan(b.value())) return {__builtin_nan(""), kUnjudged};
  const Condition first = a >= b;
  if (first.certain) return first.holds ? a : b;
  return {greater(a.value(), b.value()), greater(a.error(), b.error())};
}

inline Real min(const Real& a, const Real& b) {
  return -max(-a, -b);
}

inline Real abs(const Real& x) {
  return {magnitude(x.value()), x.error()};
}

/// `x`, with room for that many more f32 roundings: for kernels that reach it by a longer way.
inline Real loosen(const Real& x, double roundings) {
  const double error = x.error();
  if (error == 0 && (x.value() == 0 || !__builtin_isfinite(x.value()))) return x;
  return Real::rounded(x.value(), error, roundings);
}

/// `x`, with room for that many f32 roundings of something as large as `scale`.
inline Real loosen(const Real& x, double roundings, const Real& scale) {
  return Real::rounded(x.value(), x.error() + roundings * kRounding * magnitude(scale.value()), 0);
}

/// `x`, which a kernel may hold as a `scalar_t` on the way.
inline Real stored(const Real& x) {
  const double error = x.error();
  const double rounding = evaluation.scalar_rounding * (magnitude(x.value()) + error);
  return Real::rounded(x.value(), error + greater(rounding, evaluation.scalar_floor), 0);
}

/// `f(x)` for a function that is monotonic, and defined for positive numbers alone.
template <class Function>
Real of_positive(const Real& x, Function f, double roundings) {
  const double value = f(x.value());
  const double error = x.error();
  if (error == 0) return __builtin_isfinite(value) ? Real::rounded(value, 0, roundings) : Real(value, 0);
  const double least = f(greater(x.value() - error, 0));
  const double most = f(x.value() + error);
  return Real::rounded(value, greater(magnitude(most - value), magnitude(least - value)), roundings);
}

/// Covers `x * rsqrtf(x)`.
inline Real sqrt(const Real& x) {
  return of_positive(
      x, [](double v) { return __builtin_sqrt(v); }, 6);
}

/// Covers `rsqrtf` (2 ulp), and dividing by a root.
inline Real rsqrt(const Real& x) {
  return of_positive(
      x, [](double v) { return 1 / __builtin_sqrt(v); }, 11);
}

/// `__logf`: 2^-21.41 between 0.5 and 2, and 3 ulp elsewhere.
inline Real log(const Real& x) {
  const Real result = of_positive(
      x, [](double v) { return __builtin_log(v); }, 7);
  return __builtin_isfinite(result.value()) ? loosen(result, 6.1, 1) : result;
}

/// `__expf`: 2 + 1.173 |x| ulp.
inline Real exp(const Real& x) {
  const double error = x.error();
  const double value = __builtin_exp(x.value());
  if (error == 0 && !__builtin_isfinite(x.value())) return {value, 0};
  const double inherited =
      error < 0x1p-10 ? value * error * (1 + error) : __builtin_exp(x.value() + error) - value;
  return Real::rounded(value, inherited, 5 + 2.346 * (magnitude(x.value()) + error));
}

/// The error is absolute, as that of `1 - 2 / (__expf(2 * x) + 1)` is. `tanhf` has 2 ulp.
inline Real tanh(const Real& x) {
  const double error = x.error();
  const double value = __builtin_tanh(x.value());
  const double slope = error < 0x1p-10 ? 1 - value * value + 2 * error : 1;
  const bool saturated = magnitude(x.value()) - error > 20;
  return loosen(Real(value, saturated ? 0 : slope * error), 16, 1);
}

/// The error is absolute, as that of `0.5f + 0.5f * tanhf(0.5f * x)` is.
inline Real sigmoid(const Real& x) {
  const double error = x.error();
  const double value = 1 / (1 + __builtin_exp(-x.value()));
  const double slope = error < 0x1p-10 ? value * (1 - value) + error : 0.25;
  const bool saturated = magnitude(x.value()) - error > 40;
  return loosen(Real(value, saturated ? 0 : slope * error), 12, 1);
}

/// `erff`: 2 ulp.
inline Real erf(const Real& x) {
  const double error = x.error();
  const double nearest = greater(magnitude(x.value()) - error, 0);
  return Real::rounded(__builtin_erf(x.value()), 1.1284 * __builtin_exp(-nearest * nearest) * error, 5);
}

/// `__sinf` and `__cosf`: at most 2^-21.19 from -pi to pi. Past that, reducing `x` rounds it.
inline Real periodic(double value, const Real& x) {
  return loosen(loosen(Real(value, x.error()), 8, 1), 4, x);
}

inline Real sin(const Real& x) {
  return periodic(__builtin_sin(x.value()), x);
}

inline Real cos(const Real& x) {
  return periodic(__builtin_cos(x.value()), x);
}

inline Real floor(const Real& x) {
  const double error = x.error();
  const double steps =
      error == 0 ? 0 : __builtin_floor(x.value() + error) - __builtin_floor(x.value() - error);
  return {__builtin_floor(x.value()), steps < kUnjudged ? steps : kUnjudged};
}

/// `__powf`, which is `exp2f(y * __log2f(x))`; or `powf` (4 ulp), which takes a negative `x` too.
inline Real pow(const Real& x, const Real& y) {
  const double value = __builtin_pow(x.value(), y.value());
  if (x.error() == 0 && y.error() == 0 && (x.value() == 0 || __builtin_isnan(value))) return {value, 0};
  if (x.value() < 0 && y.error() > 0) return {value, kUnjudged};
  return Real::rounded(value, exp(y * log(abs(x))).error(), 4);
}

/// `exp(x - top)`, for one of `count` weights that are then divided by their sum, `top` being the greatest
/// `x`. Any shift cancels, so the error of `top` does not count. Covers `exp2f(x * log2e - top * log2e)`, a
/// log-sum-exp, and an online softmax whose running maximum rises up to 64 times.
inline Real softmax_weight(const Real& x, const Real& top, long long count) {
  if (x.error() == 0 && x.value() == -kUnjudged) return 0;
  const double scaling = 3 * kRounding * (magnitude(x.value()) + magnitude(top.value()));
  const double rescales = count < 64 ? static_cast<double>(count) : 64;
  return loosen(exp(Real(x.value() - top.value(), x.error() + scaling)), 8 + 6 * rescales);
}

}  // namespace grite::kernels::bounded

#endif
