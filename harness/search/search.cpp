#include "harness/search/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <queue>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/search/focus.h"
#include "harness/search/lines.h"
#include "harness/search/precedents.h"
#include "harness/search/proposals.h"
#include "kernels/format/source_text.h"
#include "kernels/gate/code_digests.h"
#include "kernels/ops/definition.h"

namespace grite::harness::editing {
namespace {

constexpr std::size_t kFirstBatch = 8;
constexpr std::size_t kLargestBatch = 128;
constexpr std::size_t kTellingCases = 12;
constexpr std::uint64_t kProvingSeeds = 2;
/// A full verdict costs as much as so many candidates, and a failed one is taken from the budget.
constexpr std::size_t kPriceOfAVerdict = 20;
/// How many of the candidates that got further are edited again, after each batch and in all.
constexpr std::size_t kClimbsPerBatch = 2;
constexpr std::size_t kMostClimbs = 12;
constexpr int kWastefulRatio = 8;
constexpr std::size_t kMostWastefulProofs = 3;

std::string definition_of(const std::string& op, const std::filesystem::path& folder) {
  const std::string_view builtin = kernels::builtin_op_definition(op);
  return builtin.empty() ? read_file_if_exists(folder / op).value_or("") : std::string(builtin);
}

bool keeps_contract(const kernels::KernelFile& original, const kernels::KernelFile& edited) {
  const auto value_in = [](const kernels::KernelFile& kernel, const std::string& name) {
    const auto found = kernel.constants.find(name);
    const auto typed =
        std::ranges::find(kernel.typed_constants, name, [](const auto& pair) { return pair.first; });
    return std::pair(found == kernel.constants.end() ? 0 : found->second,
                     typed == kernel.typed_constants.end() ? "" : typed->second.text());
  };
  const auto is_same = [&](const kernels::Requirement& was, const kernels::Requirement& is) {
    return was.text == is.text && was.condition.text() == is.condition.text() &&
           std::ranges::all_of(was.condition.names(), [&](const std::string& name) {
             return value_in(original, name) == value_in(edited, name);
           });
  };
  return original.op == edited.op && original.dtypes == edited.dtypes && original.zeroed == edited.zeroed &&
         std::ranges::equal(original.requirements, edited.requirements, is_same);
}

/// Only the lines that changed; with an insertion or a deletion, the line before it too.
void record_change(Attempt& attempt, std::string_view before, std::string_view after) {
  const Lines was = lines_of(before);
  const Lines is = lines_of(after);
  std::vector<std::size_t> numbers;
  for (const Hunk& hunk : hunks_between(was, is)) {
    const std::size_t lead =
        (hunk.removed == 0 || hunk.added == 0) && hunk.before > 0 && hunk.after > 0 ? 1 : 0;
    attempt.before += span_of(was, hunk.before - lead, hunk.removed + lead);
    attempt.after += span_of(is, hunk.after - lead, hunk.added + lead);
    numbers.push_back(hunk.after + 1);
  }
  attempt.summary =
      fmt::format("The search changed line{} {}", numbers.size() > 1 ? "s" : "", fmt::join(numbers, " and "));
}

class Search {
 public:
  Search(const kernels::KernelFile& kernel, const Memory& memory, kernels::Oracle& oracle,
         const SearchOptions& options)
      : kernel_(kernel),
        memory_(memory),
        oracle_(oracle),
        options_(options),
        wrong_code_(oracle.host(), options.verify.op) {}

  SearchResult run() {
    try {
      const kernels::Verdict verdict = judge(kernel_, kProvingSeeds);
      if (!verdict.failure) return {.exhausted = true};
      result_.failure = verdict.failure;
      const std::string& op = options_.verify.op.empty() ? kernel_.op : options_.verify.op;
      purpose_ = {verdict.op, definition_of(op, kernel_.path.parent_path())};
      const kernels::Failure failure = in_f32(*verdict.failure);
      choose_cases(failure);
      branch(kernel_.editable_text(), failure, 1);
      for (std::size_t size = kFirstBatch; !fix_ && !queue_.empty() && spent_ < options_.candidates;
           size = std::min(2 * size, kLargestBatch)) {
        if (options_.verify.is_stopped() || (options_.should_stop && options_.should_stop())) break;
        run_batch(std::min(size, options_.candidates - spent_));
      }
      for (std::size_t i = 0; !fix_ && i < std::min(wasteful_.size(), kMostWastefulProofs); ++i) {
        if (options_.should_stop && options_.should_stop()) break;
        if (!fails_as_repeat(wasteful_[i])) prove(wasteful_[i]);
      }
      result_.exhausted = !fix_ && queue_.empty() && wasteful_.size() <= kMostWastefulProofs;
    } catch (const kernels::Stopped&) {
      result_.exhausted = false;
    }
    report();
    return std::move(result_);
  }

 private:
  /// An edit of one of `bases_`; of the original, if that is the first.
  struct Step {
    std::size_t base = 0;
    Edit edit;
    /// Among equals, the earlier comes first.
    std::size_t turn = 0;

    bool operator<(const Step& other) const {
      return std::pair(edit.weight, other.turn) < std::pair(other.edit.weight, turn);
    }
  };

  struct Candidate {
    std::string source;
    Step step;
    kernels::Screening screening;
  };

  /// The first failure in so many seeds, or the last pass.
  kernels::Verdict judge(const kernels::KernelFile& kernel, std::uint64_t seeds) {
    kernels::VerifyOptions verify = options_.verify;
    kernels::Verdict verdict;
    for (std::uint64_t i = 0; i < seeds && !verdict.failure; ++i, ++verify.seed)
      verdict = oracle_.verify(kernel, verify);
    if (verdict.failure) wrong_code_.add(kernel, *verdict.failure);
    return verdict;
  }

  /// The same case in f32, if that fails too. A failure in 16 bits then speaks of the types.
  kernels::Failure in_f32(const kernels::Failure& failure) {
    if (failure.test.empty() || failure.dtype == "f32" ||
        std::ranges::count(kernel_.dtypes, kernels::Element::f32) == 0)
      return failure;
    const std::string test = "f32" + failure.test.substr(failure.dtype.size());
    std::optional<kernels::Failure> wide = oracle_.replay(kernel_, test, options_.verify).failure;
    if (wide && wide->pattern.empty()) wide->pattern = failure.pattern;
    return wide.value_or(failure);
  }

  /// The failing case comes first, as it rules out the most.
  void choose_cases(const kernels::Failure& failure) {
    cases_ = oracle_.telling_cases(kernel_, kTellingCases, options_.verify);
    if (failure.test.empty()) return;
    level_ = oracle_.screen(kernel_, {&kernel_.editable_text(), 1}, cases_, options_.verify).at(0).passed + 1;
    cases_.insert(cases_.begin(), failure.test);
  }

  /// Queues the edits of `source`. The best of a second round weighs `promise`, if that is less.
  void branch(const std::string& source, const kernels::Failure& failure, double promise) {
    std::vector<Edit> edits = propose_for(kernel_, source, failure, purpose_, memory_);
    if (!bases_.empty()) edits.resize(std::min(edits.size(), options_.candidates));
    for (Edit& edit : edits) {
      edit.weight *= promise;
      queue_.push({bases_.size(), std::move(edit), turns_++});
    }
    bases_.push_back(source);
  }

  std::vector<Candidate> next_batch(std::size_t size) {
    std::vector<Candidate> batch;
    for (; batch.size() < size && !queue_.empty(); queue_.pop()) {
      const Step& step = queue_.top();
      std::string source = step.edit.apply(bases_[step.base]);
      const std::string digest = candidate_digest(source);
      if (source != kernel_.editable_text() && !memory_.tried.contains(digest) && seen_.insert(digest).second)
        batch.push_back({std::move(source), step});
    }
    return batch;
  }

  void screen(std::span<Candidate* const> candidates, std::span<const std::string> cases) {
    std::vector<std::string> sources;
    for (const Candidate* candidate : candidates) sources.push_back(candidate->source);
    if (sources.empty()) return;
    std::vector<kernels::Screening> screenings = oracle_.screen(kernel_, sources, cases, options_.verify);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      screenings[i].passed += candidates[i]->screening.passed;
      candidates[i]->screening = std::move(screenings[i]);
      if (candidates[i]->screening.judged && candidates[i]->screening.failure) rule_out(*candidates[i]);
    }
  }

  void rule_out(const Candidate& candidate) { tried_.push_back(candidate_digest(candidate.source)); }

  /// Fails a candidate that passed the screen, if it compiles to code that has failed a verdict.
  bool fails_as_repeat(Candidate& candidate) {
    try {
      candidate.screening.failure = wrong_code_.find(kernels::with_editable_text(kernel_, candidate.source));
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
    if (candidate.screening.failure) repeats_.push_back(candidate_digest(candidate.source));
    return candidate.screening.failure.has_value();
  }

  /// Whether a large case takes it many times as long as a small one, which is nearly all compiling. One in
  /// which each thread does the work of all may be right, but takes minutes to judge, and nobody wants it.
  bool is_wasteful(const Candidate& candidate) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    oracle_.screen(kernel_, {&candidate.source, 1}, std::span(cases_).first(1), options_.verify);
    const Clock::time_point deadline = Clock::now() + kWastefulRatio * (Clock::now() - start);

    kernels::VerifyOptions hurried = options_.verify;
    hurried.stop = [&] { return options_.verify.is_stopped() || Clock::now() > deadline; };
    const std::string large = oracle_.large_case(kernel_, hurried);
    return !oracle_.screen(kernel_, {&candidate.source, 1}, {&large, 1}, hurried).at(0).judged;
  }

  /// Gives a candidate that passed the screen a full verdict. Returns whether that found a new case.
  bool prove(Candidate& candidate) {
    std::optional<kernels::Failure> failure = kernels::Failure{.fault = kernels::Fault::compile_error};
    try {
      const kernels::KernelFile edited = kernels::with_editable_text(kernel_, candidate.source);
      if (keeps_contract(kernel_, edited)) failure = judge(edited, kProvingSeeds).failure;
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
    if (!failure && options_.accepts && !options_.accepts(candidate.source)) failure.emplace();
    if (!failure) {
      fix_ = candidate.source;
      return false;
    }
    rule_out(candidate);
    candidate.screening.failure = failure;
    if (failure->test.empty()) return false;
    spent_ += kPriceOfAVerdict;
    cases_.push_back(failure->test);
    return true;
  }

  /// From 0 to 1: how much a failed candidate looks like the first half of a fix.
  double promise_of(const Candidate& candidate) const {
    const kernels::Screening& screening = candidate.screening;
    if (candidate.step.base != 0 || !screening.failure || screening.score() < 0) return 0;
    const kernels::Failure& was = *result_.failure;
    const kernels::Failure& is = *screening.failure;
    if (was.fault == kernels::Fault::compile_error) return 1;
    const double trust = std::min(1.0, std::sqrt(candidate.step.edit.weight));
    if (screening.passed > kTellingCases) return 0.5 * trust;
    if (screening.passed > level_) return 0.3 * trust;
    if (screening.passed == level_) return (is.fault == was.fault ? 0.05 : 0.15) * trust;
    // A case that now runs to its end may have met a second fault.
    if (was.fault != is.fault && is.fault == kernels::Fault::mismatch) return 0.15 * trust;
    // A screen does not say where a race is, so one of two missing barriers looks like no progress.
    const bool may_help = candidate.step.edit.aspect == Aspect::barrier && was.fault == kernels::Fault::race;
    return may_help && is.fault == was.fault ? 0.02 * trust : 0;
  }

  void climb(std::vector<Candidate>& batch) {
    const auto merit = [&](const Candidate& candidate) {
      return promise_of(candidate) * (2 + candidate.screening.score());
    };
    std::ranges::stable_sort(batch, std::greater(), merit);
    for (std::size_t i = 0; i < std::min(batch.size(), kClimbsPerBatch) && bases_.size() <= kMostClimbs;
         ++i) {
      if (const double promise = promise_of(batch[i]); promise > 0)
        branch(batch[i].source, *batch[i].screening.failure, promise);
    }
  }

  void run_batch(std::size_t size) {
    std::vector<Candidate> batch = next_batch(size);
    std::vector<Candidate*> alive;
    for (Candidate& candidate : batch) alive.push_back(&candidate);
    screen(alive, cases_);
    spent_ += batch.size();
    result_.candidates += static_cast<std::size_t>(
        std::ranges::count_if(batch, [](const Candidate& candidate) { return candidate.screening.judged; }));
    // One edit goes before two.
    std::stable_partition(alive.begin(), alive.end(),
                          [](const Candidate* one) { return one->step.base == 0; });
    while (!fix_) {
      std::erase_if(alive, [](const Candidate* candidate) { return !candidate->screening.ok(); });
      if (alive.empty()) return climb(batch);
      if (fails_as_repeat(*alive.front())) continue;
      if (is_wasteful(*alive.front())) {
        wasteful_.push_back(*alive.front());
        alive.erase(alive.begin());
        spent_ += kPriceOfAVerdict;
      } else if (prove(*alive.front())) {
        screen(std::span(alive).subspan(1), std::span(cases_).last(1));
      }
    }
  }

  void report() {
    if (!result_.failure) return;
    const Attempt blank{.symptom = symptom_of(*result_.failure),
                        .tags = tags_of(purpose_.op, *result_.failure)};
    if (!tried_.empty()) {
      Attempt& failed = result_.attempts.emplace_back(blank);
      failed.summary =
          fmt::format("The search ruled out {} candidate{}", tried_.size(), tried_.size() == 1 ? "" : "s");
      failed.tried = std::move(tried_);
    }
    result_.same_code = repeats_.size();
    if (!repeats_.empty()) result_.attempts.push_back(same_code_attempt(std::move(repeats_)));
    if (!fix_) return;
    Attempt& fixed = result_.attempts.emplace_back(blank);
    fixed.result = AttemptResult::fixed;
    record_change(fixed, kernel_.editable_text(), *fix_);
    result_.source = as_stored(kernel_, *fix_);
  }

  const kernels::KernelFile& kernel_;
  const Memory& memory_;
  kernels::Oracle& oracle_;
  const SearchOptions& options_;
  kernels::gate::WrongCode wrong_code_;
  Purpose purpose_;
  std::vector<std::string> cases_;
  /// How many of `cases_` a candidate passes if it mends the first and changes nothing else.
  std::size_t level_ = 0;
  std::vector<std::string> bases_;
  std::priority_queue<Step> queue_;
  std::size_t turns_ = 0;
  std::size_t spent_ = 0;
  std::set<std::string> seen_;
  std::vector<std::string> tried_;
  std::vector<std::string> repeats_;
  /// They passed the screen, and get a verdict only if nothing else does.
  std::vector<Candidate> wasteful_;
  std::optional<std::string> fix_;
  SearchResult result_;
};

}  // namespace
}  // namespace grite::harness::editing

namespace grite::harness {

std::string as_stored(const kernels::KernelFile& kernel, const std::string& text) {
  const std::optional<std::string> bytes = read_file_if_exists(kernel.editable_path());
  const bool is_on_disk = bytes && kernels::decode_source(*bytes, kernel.name) == kernel.editable_text();
  return is_on_disk ? editing::with_text(*bytes, text) : text;
}

SearchResult mend(const kernels::KernelFile& kernel, const Memory& memory, kernels::Oracle& oracle,
                  const SearchOptions& options) {
  return editing::Search(kernel, memory, oracle, options).run();
}

}  // namespace grite::harness
