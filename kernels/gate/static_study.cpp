#include "kernels/gate/static_study.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "kernels/format/source_text.h"
#include "kernels/oracle/sweep.h"
#include "kernels/timing/bench.h"
#include "kernels/timing/large_shape.h"

namespace grite::kernels::gate {
namespace {

/// At this much work, even a naive kernel takes milliseconds.
constexpr std::int64_t kMostTimedWork = std::int64_t{1} << 28;
constexpr TimingEffort kStudyEffort{kLeastSamples + 3, 31, 10'000, std::size_t{1} << 14};

Element shared_dtype(const Pair& pair) {
  const auto found = std::ranges::find_first_of(pair.before->dtypes, pair.after->dtypes);
  if (found != pair.before->dtypes.end()) return *found;
  throw error_at(pair.after->name, 0, "it shares no dtype with " + pair.before->name);
}

Resources whole_of(const Profile& profile) {
  Resources whole;
  for (const KernelProfile& kernel : profile.kernels) {
    for (const Figure& figure : kFigures) {
      const bool adds = figure.member == &Resources::instructions || figure.member == &Resources::spill_bytes;
      std::int64_t& total = whole.*figure.member;
      total =
          adds ? total + kernel.resources.*figure.member : std::max(total, kernel.resources.*figure.member);
    }
  }
  return whole;
}

void compare_profiles(StudiedPair& studied, const Profile& before, const Profile& after) {
  const std::vector<Difference> all = differences({&before, 1}, {&after, 1});
  studied.change = greatest_change(all);
  studied.before = whole_of(before);
  studied.after = whole_of(after);
  for (const Figure& figure : kFigures) {
    const Allowance usual = Allowance::parse(figure.usual).value_or(Allowance());
    for (const Difference& one : all)
      studied.regressed = studied.regressed || has_regressed(one, figure, usual);
  }
}

Shape timed_shape(const Harness& harness) {
  const std::vector<Shape> shapes = large_shapes(harness, row_dims(harness.op()));
  const auto light = std::ranges::find_if(shapes, [&](const Shape& shape) {
    return harness.op().work.evaluate(bind_dims(harness.op(), shape)) <= kMostTimedWork;
  });
  return light != shapes.end() ? *light : shapes.empty() ? Shape() : shapes.back();
}

/// Of one op and dtype. Returns the card's name.
std::string time_group(Bench& bench, const std::vector<StudiedPair*>& group, const std::string& op) {
  std::vector<const KernelFile*> field;
  const auto place_of = [&](const std::shared_ptr<const KernelFile>& kernel) {
    return static_cast<std::size_t>(std::ranges::find(field, kernel.get()) - field.begin());
  };
  for (const StudiedPair* one : group) {
    for (const auto& kernel : {one->pair.before, one->pair.after}) {
      if (place_of(kernel) == field.size()) field.push_back(kernel.get());
    }
  }
  const Timetable measured = bench.measure(field, {.op = op,
                                                   .dtype = group[0]->dtype,
                                                   .sizes = timed_shape(Harness(*field[0], group[0]->op)),
                                                   .effort = kStudyEffort,
                                                   .time_wrong_results = true,
                                                   .first_is_baseline = false});
  for (StudiedPair* one : group) {
    const Timing& before = measured.timings.at(place_of(one->pair.before));
    const Timing& after = measured.timings.at(place_of(one->pair.after));
    one->shape = measured.shape;
    one->untimed = before.fault.empty() ? after.fault : before.fault;
    if (!one->untimed.empty()) continue;
    one->before_us = before.microseconds.median;
    one->after_us = after.microseconds.median;
    const Estimate speedup = estimate_speedup(before.samples, after.samples);
    one->slowdown = Estimate{.median = 1 / speedup.median, .low = 1 / speedup.high, .high = 1 / speedup.low};
  }
  return measured.device;
}

/// From their mean.
std::vector<double> centred_ranks(std::span<const double> values) {
  std::vector<double> ranks;
  for (const double value : values) {
    const auto below = std::ranges::count_if(values, [&](double other) { return other < value; });
    const auto above = std::ranges::count_if(values, [&](double other) { return other > value; });
    ranks.push_back(static_cast<double>(below - above) / 2);
  }
  return ranks;
}

}  // namespace

std::vector<StudiedPair> study_statically(const Host& host, const gpu::Target& target,
                                          const std::vector<Pair>& pairs, const std::string& op) {
  using Key = std::pair<const KernelFile*, Element>;
  std::vector<StudiedPair> all;
  std::vector<Key> keys;
  std::map<Key, Profile> profiles;
  for (const Pair& pair : pairs) {
    StudiedPair& one = all.emplace_back(pair, op_for(*pair.before, op, host), shared_dtype(pair));
    const std::shared_ptr<const Op> other = op_for(*pair.after, op, host);
    const bool can_run = one.op && other && one.op->digest == other->digest;
    one.untimed = can_run ? pair.hazard : "the two are not launched for one op";
    for (const Key& key : {Key(pair.before.get(), one.dtype), Key(pair.after.get(), one.dtype)}) {
      if (profiles.try_emplace(key).second) keys.push_back(key);
    }
  }
  sweep(keys.size(), core_count(), [&](std::size_t i) {
    const auto [kernel, dtype] = keys[i];
    try {
      profiles.at(keys[i]) = profile_of(host, target, *kernel, op_for(*kernel, op, host), dtype);
    } catch (const CompileError& error) {
      throw error_at(kernel->name, 0, std::string("it does not compile:\n") + error.what());
    }
    return true;
  });
  for (StudiedPair& one : all)
    compare_profiles(one, profiles.at({one.pair.before.get(), one.dtype}),
                     profiles.at({one.pair.after.get(), one.dtype}));
  return all;
}

std::string time_pairs(const Host& host, std::span<StudiedPair> pairs, const std::string& op) {
  Bench bench(host);
  std::map<std::pair<std::string, Element>, std::vector<StudiedPair*>> groups;
  for (StudiedPair& one : pairs) {
    if (one.untimed.empty()) groups[{one.op->digest, one.dtype}].push_back(&one);
  }
  std::string device;
  for (const auto& [key, group] : groups) {
    try {
      device = time_group(bench, group, op);
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
      for (StudiedPair* one : group) one->untimed = error.what();
    }
  }
  return device;
}

std::optional<double> rank_correlation(std::span<const double> x, std::span<const double> y) {
  const std::vector<double> across = centred_ranks(x);
  const std::vector<double> up = centred_ranks(y);
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const double spread = std::sqrt(dot(across, across) * dot(up, up));
  return x.size() >= 3 && spread > 0 ? std::optional(dot(across, up) / spread) : std::nullopt;
}

}  // namespace grite::kernels::gate
