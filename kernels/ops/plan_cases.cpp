#include <algorithm>
#include <array>
#include <deque>

#include "kernels/ops/cases.h"
#include "kernels/ops/random.h"
#include "kernels/ops/shapes.h"

namespace grite::kernels {
namespace {

/// More elements than 1,024 blocks of 256 threads reach without a loop.
constexpr std::uint64_t kBulkWork = 300'000;
/// Past this the reference is slow, whatever the kernel costs.
constexpr std::uint64_t kMostWork = 2'500'000;
/// A verdict's ordinary case may cost more than this, and a screening's may not.
constexpr std::uint64_t kRoomyShare = 50'000;
constexpr std::int64_t kWarp = 32;
/// Around vectors, warps, tiles and blocks, the most telling first.
constexpr std::array<std::int64_t, 31> kEdgeSizes{33, 1,  2,  3,   130, 257, 1025, 32,   31,   64, 65,
                                                  4,  17, 16, 128, 129, 256, 255,  8,    1024, 7,  5,
                                                  63, 96, 9,  127, 513, 512, 15,   2049, 1023};
/// The kinds whose bounds are tight at any size.
constexpr std::array<std::string_view, 5> kSharpKinds{"normal", "integers", "normal", "onehot", "negative"};

/// Lays cases out in order of importance, so that a plan of any length has the ones that matter most. The
/// seed picks values and the sizes that do not matter; what is covered does not depend on it.
class Planner {
 public:
  Planner(const Op& op, const CasePlan& plan)
      : op_(op), plan_(plan), space_(op, plan), random_(plan.seed), last_(op.dims.size() - 1) {}

  std::vector<Case> cases() {
    for (std::size_t dim = last_ + 1; dim-- > 0;) add_limit(dim, "normal", plan_.dtypes.front());
    std::deque<Step> kinds = kind_steps();
    take(kinds, value_kinds().size());
    add_bulk();
    add_special(plan_.dtypes.front());
    for (const Element dtype : std::span(plan_.dtypes).subspan(1))
      kinds.emplace_back([=, this] { add_special(dtype); });
    std::deque<Step> edges = edge_steps();
    std::deque<Step> corners = corner_steps();
    while (!kinds.empty() || !edges.empty() || !corners.empty()) {
      take(kinds, 2);
      take(edges, 3);
      take(corners, 1);
    }
    while (!full()) add_random();
    std::ranges::stable_sort(planned_, {}, &std::pair<std::uint64_t, Case>::first);
    std::vector<Case> sorted;
    sorted.reserve(planned_.size());
    for (auto& [price, test] : planned_) sorted.push_back(std::move(test));
    return sorted;
  }

 private:
  using Step = std::function<void()>;

  bool full() const { return planned_.size() >= plan_.count; }

  void take(std::deque<Step>& steps, std::size_t count) const {
    for (; count > 0 && !steps.empty(); --count, steps.pop_front()) {
      if (!full()) steps.front()();
    }
  }

  Element dtype_at(std::size_t turn) const { return plan_.dtypes[turn % plan_.dtypes.size()]; }

  std::uint64_t work(const Shape& shape) const { return op_.work.evaluate(bind_dims(op_, shape)); }
  std::uint64_t cost(const Shape& shape) const { return plan_.cost ? plan_.cost(shape) : work(shape); }

  /// What one ordinary case may cost.
  std::uint64_t share() const { return plan_.budget / plan_.count; }

  std::int32_t within(std::size_t dim, std::int64_t size) const {
    return static_cast<std::int32_t>(std::clamp(size, op_.dims[dim].least, op_.dims[dim].most));
  }

  bool uses(const Expression& axis, std::size_t dim) const {
    return std::ranges::count(axis.names(), op_.dims[dim].name) > 0;
  }

  /// Whether some output lacks the dim.
  bool is_summed(std::size_t dim) const {
    return std::ranges::any_of(op_.tensors, [&](const Tensor& tensor) {
      return tensor.is_output &&
             std::ranges::none_of(tensor.shape, [&](const Expression& axis) { return uses(axis, dim); });
    });
  }

  /// Whether the dim is contiguous in some tensor, or summed over. Kernels tile and reduce along those.
  bool is_inner(std::size_t dim) const {
    return is_summed(dim) || std::ranges::any_of(op_.tensors, [&](const Tensor& tensor) {
             return uses(tensor.shape.back(), dim);
           });
  }

  /// Whether the dim is one of several that only count rows, as B and S do. Each row may cost a block.
  bool is_batch(std::size_t dim) const {
    if (is_inner(dim)) return false;
    for (std::size_t other = 0; other <= last_; ++other) {
      if (other != dim && !is_inner(other)) return true;
    }
    return false;
  }

  /// Its sizes all differ and none is 1, so that dims which are mixed up show. Where the budget allows, a sum
  /// runs past one warp, since a loop that turns once hides what it carries from turn to turn.
  Shape small_shape() {
    Shape shape;
    bool has_long_sum = false;
    for (std::size_t dim = 0; dim <= last_; ++dim) {
      std::int64_t size = is_batch(dim) ? random_.between(2, 3) : random_.between(5, 12);
      if (is_summed(dim) && share() >= kRoomyShare && !has_long_sum) {
        size += kWarp;
        has_long_sum = true;
      }
      while (std::ranges::count(shape, size) > 0) ++size;
      shape.push_back(within(dim, size));
    }
    return shape;
  }

  /// The allowed shape near `target`, after cutting its dims but `held`, largest first,
  /// until it costs at most `price`.
  Shape fit(Shape target, std::optional<std::size_t> held, std::uint64_t price) {
    const auto floor = [&](std::size_t dim) { return within(dim, is_batch(dim) ? 1 : 2); };
    for (;;) {
      Shape shape = space_.nearest(target, held.value_or(last_));
      if (cost(shape) <= price && work(shape) <= kMostWork) return shape;
      std::optional<std::size_t> largest;
      for (std::size_t dim = 0; dim <= last_; ++dim) {
        if (dim != held && target[dim] > floor(dim) && (!largest || target[dim] > target[*largest])) {
          largest = dim;
        }
      }
      if (!largest) return shape;
      target[*largest] = std::max(floor(*largest), target[*largest] * 2 / 3);
    }
  }

  void add(const Shape& shape, std::string_view kind, std::optional<Element> dtype = {}) {
    if (full()) return;
    const Element chosen = dtype.value_or(dtype_at(dtype_turn_));
    if (!dtype) ++dtype_turn_;
    planned_.emplace_back(cost(shape), Case{chosen, shape, std::string(kind), random_.next() % 1'000'000});
  }

  void add_limit(std::size_t dim, std::string_view kind, Element dtype, std::int64_t multiple = 1) {
    Shape target = small_shape();
    const std::int64_t most = op_.dims[dim].most;
    target[dim] = within(dim, most < multiple ? most : most - most % multiple);
    add(fit(target, dim, 2 * share()), kind, dtype);
  }

  void add_kind(std::string_view kind, Element dtype, bool aligned) {
    Shape target = small_shape();
    target[last_] = within(last_, aligned ? 8 * random_.between(3, 5) : 2 * random_.between(9, 22) + 1);
    add(space_.nearest(target, last_), kind, dtype);
  }

  /// It draws nothing from `random_`, so a seed's other cases are the same with it and without.
  void add_special(Element dtype) {
    if (full()) return;
    Shape target;
    for (std::size_t dim = 0; dim <= last_; ++dim)
      target.push_back(within(dim, dim == last_ ? 37 : is_batch(dim) ? 3 : 9));
    const Shape shape = space_.nearest(target, last_);
    planned_.emplace_back(cost(shape),
                          Case{dtype, shape, std::string(kSpecialValues), plan_.seed % 1'000'000});
  }

  /// A shape of about kBulkWork whose last dim is near `width`.
  Shape bulk_shape(std::int64_t width) {
    Shape target = small_shape();
    target[last_] = within(last_, width);
    target[last_] = space_.nearest(target, last_)[last_];
    for (Shape before; target != before && work(target) < kBulkWork;) {
      before = target;
      for (std::size_t dim = 0; dim < last_ && work(target) < kBulkWork; ++dim) {
        target[dim] = within(dim, target[dim] + target[dim] / 8 + 1);
      }
    }
    return space_.nearest(target, last_);
  }

  /// One case with many elements, and one that is as large in every dim as the budget allows.
  void add_bulk() {
    // Long rows spare a kernel that has a block a row. Short ones spare one whose every thread walks its row.
    const Shape wide = bulk_shape(op_.dims[last_].most - op_.dims[last_].most / 32);
    const Shape narrow = bulk_shape(67);
    add(work(narrow) >= kBulkWork && cost(narrow) <= cost(wide) + cost(wide) / 4 ? narrow : wide, "normal");
    Shape target(last_ + 1);
    for (std::size_t dim = 0; dim <= last_; ++dim) target[dim] = within(dim, random_.between(129, 135));
    add(fit(target, std::nullopt, plan_.budget / 4), "normal");
  }

  /// Every kind in every dtype, each kind once before any twice. Some widths suit a vector path.
  std::deque<Step> kind_steps() {
    std::deque<Step> steps;
    const std::vector<std::string> kinds = value_kinds();
    for (std::size_t round = 0; round < plan_.dtypes.size(); ++round) {
      for (std::size_t i = 0; i < kinds.size(); ++i) {
        steps.emplace_back([=, this, kind = kinds[i]] { add_kind(kind, dtype_at(i + round), i % 3 == 0); });
      }
    }
    // Few values near 1,000 fit in 16 bits, so whether a row shows cancellation is partly chance.
    for (const Element dtype : plan_.dtypes) {
      if (dtype != Element::f32)
        steps.insert(steps.end(), 2, [=, this] { add_kind("offset", dtype, false); });
    }
    return steps;
  }

  std::vector<std::int64_t> edge_sizes() const {
    std::vector<std::int64_t> sizes(kEdgeSizes.begin(), kEdgeSizes.begin() + 4);
    const auto note = [&](std::int64_t size) {
      if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
    };
    std::vector<std::int64_t> marks = plan_.landmarks;
    std::erase_if(marks, [](std::int64_t mark) { return mark < 2 || mark > INT32_MAX; });
    for (const std::int64_t mark : marks) note(mark + 1);
    for (const std::int64_t size : std::span(kEdgeSizes).first(8)) note(size);
    for (const std::int64_t mark : marks) {
      for (const std::int64_t size : {mark, mark - 1, 2 * mark, 2 * mark + 1}) note(size);
    }
    for (const std::int64_t size : kEdgeSizes) note(size);
    return sizes;
  }

  /// Each dim in turn at each edge size. A batch dim takes only the first few.
  std::deque<Step> edge_steps() {
    std::deque<Step> steps;
    steps.emplace_back([this] {
      Shape least;
      for (std::size_t dim = 0; dim <= last_; ++dim) least.push_back(within(dim, 1));
      add(space_.nearest(least, last_), "normal");
    });
    const std::vector<std::int64_t> sizes = edge_sizes();
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      for (std::size_t dim = last_ + 1; dim-- > 0;) {
        if (sizes[i] != within(dim, sizes[i]) ||
            (is_batch(dim) && (i >= 8 || sizes[i] == 2 || sizes[i] == 3)))
          continue;
        steps.emplace_back([this, dim, size = within(dim, sizes[i])] {
          Shape target = small_shape();
          target[dim] = size;
          const Shape shape = fit(target, dim, 2 * share());
          if (is_inner(dim) || cost(shape) <= plan_.budget / 32)
            add(shape, size < 4 ? "normal" : sharp_kind());
        });
      }
    }
    return steps;
  }

  /// Mostly random values, in which every element counts. The others are sharper in long sums.
  std::string_view sharp_kind() { return kSharpKinds[sharp_turn_++ % kSharpKinds.size()]; }

  /// Long sums in every dtype, where narrow accumulators, lost rescales and faults of a vector path show; and
  /// pairs of large dims.
  std::deque<Step> corner_steps() {
    constexpr std::array<std::string_view, 4> kKinds{"normal", "constant", "loud", "onehot"};
    std::deque<Step> steps;
    for (std::size_t round = 0; round < plan_.dtypes.size(); ++round) {
      for (std::size_t i = 0; i < kKinds.size(); ++i) {
        for (std::size_t dim = last_ + 1; dim-- > 0;) {
          if (!is_inner(dim)) continue;
          steps.emplace_back(
              [=, this, kind = kKinds[i]] { add_limit(dim, kind, dtype_at(i + round), i == 0 ? 32 : 1); });
        }
      }
    }
    for (std::size_t first = 0; first < last_; ++first) {
      for (std::size_t second = first + 1; second <= last_; ++second) {
        steps.emplace(steps.begin() + std::min<std::ptrdiff_t>(std::ssize(steps), 3), [=, this] {
          Shape target = small_shape();
          for (const std::size_t dim : {first, second}) target[dim] = within(dim, random_.between(131, 160));
          add(fit(target, std::nullopt, plan_.budget / 32), "normal");
        });
      }
    }
    return steps;
  }

  void add_random() {
    const std::vector<std::int64_t> sizes = edge_sizes();
    Shape target;
    for (std::size_t dim = 0; dim <= last_; ++dim) {
      const std::int64_t edge = sizes[random_.between(0, std::ssize(sizes) - 1)];
      const std::int64_t any =
          random_.between(1, std::int64_t{2} << random_.between(0, is_batch(dim) ? 4 : 11));
      target.push_back(within(dim, is_inner(dim) && random_.next() % 2 == 0 ? edge : any));
    }
    const std::vector<std::string> kinds = value_kinds();
    const Shape shape = fit(target, last_, share());
    const std::string& kind = kinds[random_.between(0, std::ssize(kinds) - 1)];
    add(cost(shape) <= 2 * share() ? shape : fit(target, std::nullopt, share()), kind);
  }

  const Op& op_;
  const CasePlan& plan_;
  ShapeSpace space_;
  Random random_;
  std::size_t last_;
  std::size_t dtype_turn_ = 0;
  std::size_t sharp_turn_ = 0;
  std::vector<std::pair<std::uint64_t, Case>> planned_;
};

}  // namespace

std::vector<Case> plan_cases(const Op& op, const CasePlan& plan) {
  if (plan.count == 0 || plan.dtypes.empty()) return {};
  return Planner(op, plan).cases();
}

}  // namespace grite::kernels
