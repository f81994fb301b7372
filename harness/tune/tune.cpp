#include "harness/tune/tune.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "harness/tune/referee.h"
#include "harness/tune/repeats.h"
#include "harness/tune/variants.h"
#include "kernels/oracle/sweep.h"

namespace grite::harness {
namespace {

constexpr std::size_t kBatch = 12;
constexpr std::size_t kFirstLookCases = 32;
constexpr std::size_t kMostFinalists = 3;
constexpr std::size_t kMostSlowerPairs = 8;
/// Once there is a winner, the search ends after this many batches that do not better it.
constexpr int kPatience = 1;
/// More than a contest asks, so that a winner also wins the check's own.
constexpr double kSureSpeedup = 1.03;
constexpr kernels::TimingEffort kFirstLook{kernels::kLeastSamples, 21, 5'000, std::size_t{1} << 17};

/// The lines that differ. A move keeps the number of lines.
std::pair<std::string, std::string> changed_lines(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = split(before, '\n');
  const std::vector<std::string_view> new_lines = split(after, '\n');
  std::string removed;
  std::string added;
  for (std::size_t i = 0; i < old_lines.size(); ++i) {
    if (old_lines[i] == new_lines.at(i)) continue;
    removed.append(trim(old_lines[i])).append("\n");
    added.append(trim(new_lines[i])).append("\n");
  }
  return {std::string(trim(removed)), std::string(trim(added))};
}

/// Climbs: each batch is of the best kernel's neighbours, and is timed beside it.
class Tuner {
 public:
  Tuner(const kernels::KernelFile& kernel, Memory memory, kernels::Oracle& oracle,
        const SearchOptions& options)
      : original_(kernel),
        best_(kernel),
        memory_(std::move(memory)),
        oracle_(oracle),
        options_(options),
        bench_(oracle.host()),
        repeats_(oracle.host(), options.verify) {
    memory_.tried.insert(candidate_digest(kernel.source));
  }

  SearchResult run() && {
    try {
      for (int idle = 0; result_.candidates < options_.candidates && (!winner_ || idle < kPatience);) {
        if (options_.should_stop && options_.should_stop()) break;
        std::vector<TunedVariant> batch = tuned_variants(best_, memory_);
        result_.exhausted = batch.empty();
        if (batch.empty()) break;
        batch.resize(std::min({batch.size(), kBatch, options_.candidates - result_.candidates}));
        idle = try_batch(std::move(batch)) ? 0 : idle + 1;
      }
    } catch (const kernels::Stopped&) {
      result_.exhausted = false;
    }
    report();
    return std::move(result_);
  }

 private:
  bool passes(const kernels::KernelFile& kernel, kernels::VerifyOptions options) const {
    options.shrink = false;
    try {
      return !oracle_.verify(kernel, options).failure;
    } catch (const Error&) {
      // A variant may ask for more than CUDA or the card allows. If the machine is at fault, this throws too.
      oracle_.verify(original_, options);
      return false;
    }
  }

  void rule_out(const TunedVariant& variant) {
    ruled_out_.push_back(candidate_digest(variant.kernel.source));
  }

  std::vector<TunedVariant> those_that_pass(std::vector<TunedVariant> batch) {
    kernels::VerifyOptions quick = options_.verify;
    quick.backend = kernels::BackendChoice::gpu;
    quick.cases = kFirstLookCases;
    const unsigned threads = std::exchange(quick.threads, 1);
    std::vector<char> passed(batch.size());
    kernels::sweep(batch.size(), threads > 0 ? threads : kernels::core_count(), [&](std::size_t i) {
      passed[i] = passes(batch[i].kernel, quick) ? 1 : 0;
      return true;
    });
    std::vector<TunedVariant> kept;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      memory_.tried.insert(candidate_digest(batch[i].kernel.source));
      if (passed[i] != 0) {
        kept.push_back(std::move(batch[i]));
      } else {
        rule_out(batch[i]);
        repeats_.settle(batch[i].kernel);
      }
    }
    result_.candidates += batch.size();
    return kept;
  }

  Attempt pair_of(AttemptResult result, const kernels::KernelFile& from, const TunedVariant& to,
                  std::string summary) const {
    auto [before, after] = changed_lines(from.source, to.kernel.source);
    return {.result = result,
            .summary = std::move(summary),
            .before = std::move(before),
            .after = std::move(after),
            .tags = {"op:" + original_.op, to.move}};
  }

  void note_slower(const kernels::KernelFile& from, const TunedVariant& variant, const Contest& lost) {
    rule_out(variant);
    if (lost.candidate_us == 0) return;
    memory_.pairs.push_back(pair_of(AttemptResult::slower, from, variant, lost.summary));
    if (result_.attempts.size() < kMostSlowerPairs) result_.attempts.push_back(memory_.pairs.back());
  }

  /// Whether it found a better kernel.
  bool try_batch(std::vector<TunedVariant> batch) {
    repeats_.settle(best_);
    for (std::string& digest : repeats_.sift(batch)) {
      ++result_.candidates;
      memory_.tried.insert(digest);
      same_code_.push_back(std::move(digest));
    }
    batch = those_that_pass(std::move(batch));
    if (batch.empty()) return false;
    std::vector<const kernels::KernelFile*> field{&best_};
    for (const TunedVariant& variant : batch) field.push_back(&variant.kernel);
    const kernels::VerifyOptions& verify = options_.verify;
    const kernels::Timetable measured = bench_.measure(
        field, {.op = verify.op, .seed = verify.seed, .effort = kFirstLook, .threads = verify.threads});
    std::multimap<double, const TunedVariant*> quicker;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Contest look = read_contest(measured, i + 1, winner_ ? kLeastSpeedup : kSureSpeedup);
      if (look.won) {
        quicker.emplace(look.candidate_us, &batch[i]);
      } else {
        note_slower(best_, batch[i], look);
        repeats_.settle(batch[i].kernel);
      }
    }
    std::size_t finalists = 0;
    return std::ranges::any_of(
        quicker, [&](const auto& entry) { return ++finalists <= kMostFinalists && crown(*entry.second); });
  }

  /// By a fresh contest with the original, since the best of a batch has been lucky.
  bool crown(const TunedVariant& variant) {
    const Contest held = hold_contest(bench_, original_, variant.kernel, options_.verify, kSureSpeedup);
    if (!held.won) {
      note_slower(original_, variant, held);
      return false;
    }
    if (!passes(variant.kernel, options_.verify)) {
      rule_out(variant);
      return false;
    }
    Attempt pair = pair_of(AttemptResult::faster, original_, variant, held.summary);
    if (winner_) {
      pair.tags = winner_->tags;
      pair.tags.push_back(variant.move);
    }
    winner_ = std::move(pair);
    best_ = variant.kernel;
    return true;
  }

  void report() {
    if (!ruled_out_.empty()) {
      std::string summary = fmt::format("{} of {} launch shapes and constants were wrong, or no quicker",
                                        ruled_out_.size() + same_code_.size(), result_.candidates);
      if (winner_)
        winner_->tried = std::move(ruled_out_);
      else
        result_.attempts.push_back(
            {.summary = std::move(summary), .tried = std::move(ruled_out_), .tags = {"op:" + original_.op}});
    }
    result_.same_code = same_code_.size();
    if (!same_code_.empty()) result_.attempts.push_back(same_code_attempt(std::move(same_code_)));
    if (!winner_) return;
    result_.source = as_stored(original_, best_.source);
    result_.attempts.push_back(std::move(*winner_));
  }

  const kernels::KernelFile& original_;
  kernels::KernelFile best_;
  Memory memory_;
  kernels::Oracle& oracle_;
  const SearchOptions& options_;
  kernels::Bench bench_;
  Repeats repeats_;
  std::vector<std::string> same_code_;
  SearchResult result_;
  std::vector<std::string> ruled_out_;
  std::optional<Attempt> winner_;
};

}  // namespace

SearchResult tune(const kernels::KernelFile& kernel, const Memory& memory, kernels::Oracle& oracle,
                  const SearchOptions& options) {
  return Tuner(kernel, memory, oracle, options).run();
}

}  // namespace grite::harness
