#ifndef GRITE_KERNELS_OPS_REAL_H
#define GRITE_KERNELS_OPS_REAL_H

// The number type of references. Users' ops are compiled against the text of this header and the two that
// build on it, so they include no library, and have guards in place of `#pragma once`.

namespace grite::kernels::bounded {

/// The relative error of one f32 rounding. "Within k ulp of the rounded result" is 2k + 1 of these.
constexpr double kRounding = 0x1p-24;
/// A result below this may be flushed to zero.
constexpr double kLeastNormal = 0x1p-126;
constexpr double kGreatest = 0x1.fffffep127;
constexpr double kUnjudged = __builtin_inf();

constexpr double magnitude(double x) {
  return __builtin_fabs(x);
}

constexpr double greater(double a, double b) {
  return a > b ? a : b;
}

/// With no branch, since signs cannot be predicted.
constexpr double positive_part(double x) {
  const auto bits = __builtin_bit_cast(long long, x);
  return __builtin_bit_cast(double, bits & ~(bits >> 63));
}

/// An fp64 value, and how far from it sound f32 code can be that computes the same thing.
///
/// A chain of additions and subtractions is remembered as one sum, whose error holds for any order and
/// grouping of its terms.
class Real {
 public:
  Real() = default;
  /// A constant, which a kernel has as the nearest f32. It may be infinite.
  Real(double constant)
      : Real(constant, fits(constant) ? 0 : kRounding * magnitude(constant) + kLeastNormal) {}
  Real(double value, double error)
      : value_(value),
        carried_(error),
        above_(positive_part(value + error)),
        below_(positive_part(error - value)),
        grain_(error == 0 ? lowest_bit(value) : 0) {}

  /// The result of an operation that rounds `roundings` times, on top of the error that its operands bring.
  static Real rounded(double value, double inherited, double roundings) {
    const double error = inherited + roundings * kRounding * (magnitude(value) + inherited) + kLeastNormal;
    return {value, magnitude(value) + error <= kGreatest ? error : kUnjudged};
  }

  double value() const { return value_; }

  /// Zero if every sound kernel has just `value()`. Infinite where f32 may overflow.
  double error() const {
    if (additions_ == 0 && negligible_ == 0) return carried_;
    if (!__builtin_isfinite(value_)) return carried_ < kUnjudged ? 0 : kUnjudged;
    const double peak = greater(above_, below_);
    if (!(peak <= kGreatest / 2)) return kUnjudged;
    if (peak <= grain_ / kRounding) return 0;
    const double share = additions_ * kRounding;
    return carried_ + share * (1 + 2 * share) * peak + 2 * negligible_ + (additions_ + 1) * kLeastNormal;
  }

  friend Real operator-(Real x) {
    const double above = x.above_;
    x.value_ = -x.value_;
    x.above_ = x.below_;
    x.below_ = above;
    return x;
  }

  // No partial sum leaves [-below, above], so no addition errs by more than a rounding of that. Nor does one
  // err by more than its smaller operand, which is the better bound for a term too small to register.
  friend Real operator+(const Real& a, const Real& b) {
    Real sum;
    sum.value_ = a.value_ + b.value_;
    sum.carried_ = a.carried_ + b.carried_;
    sum.above_ = a.above_ + b.above_;
    sum.below_ = a.below_ + b.below_;
    sum.grain_ = a.grain_ < b.grain_ ? a.grain_ : b.grain_;
    if (b.mass() <= kRounding / 4 * a.mass() && a.mass() < kUnjudged) {
      sum.additions_ = a.additions_;
      sum.negligible_ = a.negligible_ + b.mass();
    } else if (a.mass() <= kRounding / 4 * b.mass() && b.mass() < kUnjudged) {
      sum.additions_ = b.additions_;
      sum.negligible_ = b.negligible_ + a.mass();
    } else {
      sum.additions_ = a.additions_ + b.additions_ + 1;
      sum.negligible_ = a.negligible_ + b.negligible_;
    }
    return sum;
  }

  /// A kernel may fuse the product into a sum, which only spares it this rounding.
  friend Real operator*(const Real& a, const Real& b) {
    const double value = a.value_ * b.value_;
    const double ea = a.error();
    const double eb = b.error();
    const bool exact = ea == 0 && eb == 0 && fits(value);
    const double inherited = magnitude(a.value_) * eb + magnitude(b.value_) * ea + ea * eb;
    return exact || (value == 0 && inherited == 0) ? Real(value, 0) : rounded(value, inherited, 1);
  }

  /// Covers `__fdividef` (2 ulp, and zero for a divisor past 2^126) and multiplying by a reciprocal.
  friend Real operator/(const Real& a, const Real& b) {
    const double value = a.value_ / b.value_;
    const double ea = a.error();
    const double eb = b.error();
    if (ea == 0 && eb == 0 && (value == 0 || !__builtin_isfinite(value))) return {value, 0};
    const double least = magnitude(b.value_) - eb;
    if (!(least >= kLeastNormal)) return {value, kUnjudged};
    const double lost = magnitude(b.value_) + eb > 1 / kLeastNormal ? magnitude(value) : 0;
    return rounded(value, (ea + magnitude(value) * eb) / least + lost, 5);
  }

  friend Real operator-(const Real& a, const Real& b) { return a + -b; }
  Real& operator+=(const Real& other) { return *this = *this + other; }
  Real& operator-=(const Real& other) { return *this = *this - other; }
  Real& operator*=(const Real& other) { return *this = *this * other; }
  Real& operator/=(const Real& other) { return *this = *this / other; }

 private:
  /// Whether an f32 holds `x` even where subnormals are flushed.
  static bool fits(double x) {
    if (magnitude(x) >= kLeastNormal && magnitude(x) <= kGreatest) return static_cast<float>(x) == x;
    return x == 0 || !__builtin_isfinite(x);
  }

  static double lowest_bit(double x) {
    if (x == 0) return kUnjudged;
    const auto bits = __builtin_bit_cast(unsigned long long, magnitude(x));
    return bits << 12 == 0 ? magnitude(x) : magnitude(x) - __builtin_bit_cast(double, bits&(bits - 1));
  }

  double mass() const { return above_ + below_; }

  double value_ = 0;
  // Of the terms: their own errors; the most that the positive and the negative ones come to; a power of two
  // that divides them all, or 0 if one is inexact; the total of the negligible ones; the additions of the
  // rest.
  double carried_ = 0;
  double above_ = 0;
  double below_ = 0;
  double grain_ = kUnjudged;
  double negligible_ = 0;
  double additions_ = 0;
};

}  // namespace grite::kernels::bounded

#endif
