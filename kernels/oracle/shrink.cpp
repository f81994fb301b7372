#include "kernels/oracle/shrink.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "grite/base/error.h"

namespace grite::kernels {
namespace {

constexpr std::chrono::seconds kShrinkTime{3};
constexpr std::size_t kMostShrinkAttempts = 300;
/// A dim is widened to about this, to show a pattern.
constexpr std::int32_t kRoomForAPattern = 4;
constexpr auto kPlainestValues = std::to_array<std::string_view>({"normal", "constant"});

/// Kernels break at powers of two and just past them; the steps down from `size` keep its remainders.
std::set<std::int32_t> sizes_below(std::int32_t size, std::int64_t least) {
  std::set<std::int32_t> sizes{static_cast<std::int32_t>(least)};
  for (std::int32_t power = 1; power < size && power < (1 << 30); power *= 2) {
    sizes.insert({power, power + 1, size % power, size - power});
  }
  std::erase_if(sizes, [&](std::int32_t other) { return other < least || other >= size; });
  return sizes;
}

class Shrinker {
 public:
  Shrinker(const Harness& harness, Case test, Failure failure, const Attempt& attempt)
      : harness_(harness), attempt_(attempt), test_(std::move(test)), failure_(std::move(failure)) {}

  Failure run() {
    tried_.insert(failure_.test);
    for (bool shrank = true; shrank;) {
      shrank = false;
      for (std::size_t dim = 0; dim < test_.sizes.size(); ++dim) shrank |= shrink_dim(dim);
    }
    simplify_values();
    if (failure_.element) find_pattern(failure_.element->total);
    return failure_;
  }

 private:
  std::optional<Failure> same_fault(const Case& test) {
    if (met_hang_ || tried_.size() > kMostShrinkAttempts || std::chrono::steady_clock::now() > deadline_ ||
        !harness_.allows(test.sizes) || !tried_.insert(format_case(harness_.op(), test)).second) {
      return std::nullopt;
    }
    try {
      std::optional<Failure> failure = attempt_(test);
      met_hang_ = failure && failure->fault == Fault::hang;
      return failure && failure->fault == failure_.fault ? failure : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;  // The header cannot run this shape, which is not the fault in hand.
    }
  }

  bool adopt(const Case& test) {
    std::optional<Failure> failure = same_fault(test);
    if (!failure) return false;
    test_ = test;
    failure_ = std::move(*failure);
    return true;
  }

  bool shrink_dim(std::size_t dim) {
    Case smaller = test_;
    for (const std::int32_t size : sizes_below(test_.sizes[dim], harness_.op().dims[dim].least)) {
      smaller.sizes[dim] = size;
      if (adopt(smaller)) return true;
    }
    return false;
  }

  void simplify_values() {
    Case plainer = test_;
    for (const std::string_view values : kPlainestValues) {
      plainer.values = values;
      if (values == test_.values || adopt(plainer)) return;
    }
  }

  void find_pattern(std::size_t elements) {
    if (!failure_.pattern.empty() && elements >= 16) return;
    Case wider = test_;
    for (std::size_t dim = 0; dim < wider.sizes.size(); ++dim) {
      const std::int32_t size = wider.sizes[dim];
      if (size >= kRoomForAPattern || harness_.op().dims[dim].most < kRoomForAPattern) continue;
      wider.sizes[dim] = kRoomForAPattern;
      if (!harness_.allows(wider.sizes)) wider.sizes[dim] = size;
    }
    const std::optional<Failure> failure = same_fault(wider);
    if (!failure) return;
    failure_.pattern = failure->pattern;
    if (!failure->pattern.empty())
      failure_.pattern += fmt::format(" (at {})", harness_.describe(wider.sizes));
  }

  const Harness& harness_;
  const Attempt& attempt_;
  Case test_;
  Failure failure_;
  std::set<std::string> tried_;
  bool met_hang_ = false;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kShrinkTime;
};

}  // namespace

Failure shrink(const Harness& harness, const Case& test, const Failure& failure, const Attempt& attempt) {
  // Cases run cheapest first, so the first hang is already a small one.
  if (failure.fault == Fault::hang) return failure;
  return Shrinker(harness, test, failure, attempt).run();
}

}  // namespace grite::kernels
