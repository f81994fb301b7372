#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/format/element.h"
#include "kernels/ops/random.h"

namespace grite::kernels::test {

/// CUDA's intrinsics, each as far off as its documentation allows.
class Intrinsics {
 public:
  /// `lean` is 1 or -1 for errors that all go one way, and 0 for either way at random.
  Intrinsics(Element dtype, int lean) : dtype_(dtype), lean_(lean) {}

  float exp(float x);
  float exp2(float x);
  float log(float x);
  float tanh(float x);
  float rsqrt(float x);
  float divide(float x, float y);
  float to_scalar(float x) const;

 private:
  float off_by(double exact, double ulps);

  Element dtype_;
  int lean_;
  Random random_{1};
};

float to_half(float x);

using Floats = std::vector<float>;

/// One way to write an op, in plain f32.
struct Form {
  std::string op;
  std::string name;
  std::function<Floats(std::span<const std::int32_t> sizes, const std::vector<Floats>& inputs, Intrinsics&)>
      run;
};

std::vector<Form> sound_forms();
std::vector<Form> wrong_forms();

}  // namespace grite::kernels::test
