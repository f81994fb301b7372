#include "kernels/oracle/pace.h"

#include <algorithm>

namespace grite::kernels {
namespace {

constexpr double kSlowSeconds = 2;
constexpr double kLightSeconds = 0.5;
/// The time of a smaller case is mostly overhead.
constexpr std::uint64_t kLeastTellingWork = 2'000'000;

}  // namespace

void Pace::record(const Case& test, std::chrono::duration<double> took) {
  const std::uint64_t work = harness_.naive_work(test.sizes);
  if (work < kLeastTellingWork) return;
  const double pace = took.count() / static_cast<double>(work);
  const std::scoped_lock lock(mutex_);
  best_ = std::min(best_.value_or(pace), pace);
}

std::optional<Case> Pace::lighter(const Case& test) const {
  const std::scoped_lock lock(mutex_);
  const auto seconds = [&](const Case& of) {
    return best_.value_or(0) * static_cast<double>(harness_.naive_work(of.sizes));
  };
  if (seconds(test) <= kSlowSeconds) return std::nullopt;
  const auto longest = static_cast<std::size_t>(std::ranges::max_element(test.sizes) - test.sizes.begin());
  Case light = test;
  for (std::size_t dim = 0; dim < test.sizes.size(); ++dim) {
    for (Case trial = light; dim != longest && trial.sizes[dim] > harness_.op().dims[dim].least &&
                             seconds(light) > kLightSeconds;) {
      --trial.sizes[dim];
      if (harness_.allows(trial.sizes)) light = trial;
    }
  }
  return light.sizes == test.sizes ? std::nullopt : std::optional(light);
}

}  // namespace grite::kernels
