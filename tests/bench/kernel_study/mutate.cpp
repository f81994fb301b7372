#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <random>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "kernels/backend/cache.h"
#include "kernels/cpu/cpu_backend.h"
#include "tests/bench/kernel_study/study.h"
#include "tests/kernels/corpus/baseline.h"
#include "tests/kernels/corpus/mutants.h"

namespace grite::kernels {
namespace {

constexpr double kLeastKillRate = 0.95;

/// The value is its mark in the cache.
enum class Fate : char { invalid = 'i', killed = 'k', equivalent = 'e', rounding = 'r', survived = 's' };

struct Original {
  const CorpusEntry* entry = nullptr;
  KernelFile file;
  /// Made for the first survivor.
  std::unique_ptr<Baseline> baseline;
  std::mutex mutex;
};

struct MutantTrial {
  Original* original = nullptr;
  Mutant mutant;
  Fate fate = Fate::invalid;
  /// The fault that killed it, or how it differs.
  std::string evidence;
};

class MutantJudge {
 public:
  MutantJudge(const Study& study, std::size_t probes)
      : study_(study), probes_(probes), oracle_(study.host), cpu_(make_cpu_backend(study.host)) {}

  void judge(MutantTrial& trial) {
    try {
      judge_file(trial, trial.original->entry->with_source(trial.mutant.apply(trial.original->file.source)));
    } catch (const Error& error) {
      // The edit has broken a constant that a header line uses.
      if (error.exit() != Exit::bad_input) throw;
      trial.fate = Fate::invalid;
    }
  }

 private:
  void judge_file(MutantTrial& trial, KernelFile file) {
    if (!trial.mutant.concerns_16_bits) file.dtypes = {Element::f32};
    const std::string key = fmt::format("mutate {} {}", content_hash(file), probes_);
    const std::string result = study_.remembered(key, [&] {
      const auto [fate, evidence] = fate_of(file, *trial.original);
      return static_cast<char>(fate) + evidence;
    });
    trial.fate = static_cast<Fate>(result.front());
    trial.evidence = result.substr(1);
  }

  std::pair<Fate, std::string> fate_of(const KernelFile& file, Original& original) {
    VerifyOptions options = study_.options(1);
    options.shrink = false;
    const Verdict verdict = oracle_.verify(file, options);
    if (verdict.failure)
      return {verdict.failure->fault == Fault::compile_error ? Fate::invalid : Fate::killed,
              outcome_of(verdict)};
    const Difference difference = baseline_of(original).compare(file);
    constexpr std::array kByKind = {Fate::equivalent, Fate::rounding, Fate::survived};
    return {kByKind.at(static_cast<std::size_t>(difference.kind)), difference.evidence};
  }

  const Baseline& baseline_of(Original& original) {
    const std::scoped_lock lock(original.mutex);
    if (!original.baseline)
      original.baseline = std::make_unique<Baseline>(*cpu_, study_.host, original.file, probes_);
    return *original.baseline;
  }

  const Study& study_;
  std::size_t probes_;
  Oracle oracle_;
  std::unique_ptr<Backend> cpu_;
};

void print_mutants(const std::vector<MutantTrial>& trials, Fate fate, std::string_view title) {
  if (std::ranges::count(trials, fate, &MutantTrial::fate) == 0) return;
  fmt::print("\n| {} | Edit | The line after it | Difference |\n|---|---|---|---|\n", title);
  for (const MutantTrial& trial : trials) {
    if (trial.fate != fate) continue;
    const Mutant& mutant = trial.mutant;
    const std::string source = mutant.apply(trial.original->file.source);
    const std::size_t start = mutant.offset + 1 - static_cast<std::size_t>(mutant.column);
    const std::string line = source.substr(start, source.find('\n', start) - start);
    fmt::print("| {}:{}:{} | `{}` to `{}` | `{}` | {} |\n", trial.original->entry->file, mutant.line,
               mutant.column, table_cell(mutant.token), table_cell(mutant.replacement),
               table_cell(trim(line)), table_cell(trial.evidence));
  }
}

double print_kill_rate(std::string_view among, int killed, int missed) {
  const double rate = killed == 0 ? 0 : static_cast<double>(killed) / (killed + missed);
  fmt::print("Killed, of those that {}: {} of {}, {:.1f}%.\n", among, killed, killed + missed, 100 * rate);
  return rate;
}

bool print_fates(const std::vector<MutantTrial>& trials) {
  using Counts = std::map<Fate, int>;
  std::map<std::string, Counts> by_kernel;
  Counts all;
  std::map<std::string, int> faults;
  for (const MutantTrial& trial : trials) {
    ++by_kernel[trial.original->entry->file][trial.fate];
    ++all[trial.fate];
    if (trial.fate == Fate::killed) ++faults[trial.evidence];
  }
  const auto print_row = [](std::string_view name, Counts& counts) {
    fmt::print("| {} | {} | {} | {} | {} | {} |\n", name, counts[Fate::invalid], counts[Fate::killed],
               counts[Fate::equivalent], counts[Fate::rounding], counts[Fate::survived]);
  };
  fmt::print(
      "| Kernel | Do not compile | Killed | No difference found | Rounding only | Survived "
      "|\n|---|--:|--:|--:|--:|--:|\n");
  for (auto& [name, counts] : by_kernel) print_row(name, counts);
  print_row("all", all);
  fmt::print("\n");
  const double rate = print_kill_rate("change more than rounding", all[Fate::killed], all[Fate::survived]);
  print_kill_rate("change any bit", all[Fate::killed], all[Fate::survived] + all[Fate::rounding]);
  fmt::print("\n| Killed by | Mutants |\n|---|--:|\n");
  for (const auto& [fault, count] : faults) fmt::print("| `{}` | {} |\n", fault, count);
  print_mutants(trials, Fate::survived, "Survived");
  print_mutants(trials, Fate::rounding, "Rounding only");
  print_mutants(trials, Fate::equivalent, "No difference found");
  return rate >= kLeastKillRate;
}

/// An oracle that failed everything would kill every mutant.
void require_pass(const Study& study, const std::deque<Original>& originals) {
  Oracle oracle(study.host);
  study.for_each(originals.size(), [&](std::size_t i) {
    for (const std::vector<Element>& dtypes : {originals[i].file.dtypes, std::vector{Element::f32}}) {
      KernelFile file = originals[i].file;
      file.dtypes = dtypes;
      const std::string outcome =
          study.remembered(fmt::format("original {} {}", content_hash(file), dtypes.size()),
                           [&] { return outcome_of(oracle.verify(file, study.options(1))); });
      if (outcome != "pass")
        throw Error(Exit::check_failed, fmt::format("{} itself fails: {}", file.name, outcome));
    }
  });
}

}  // namespace

bool mutate(const Study& study, std::optional<std::size_t> sample, std::size_t probes) {
  MutantJudge judge(study, probes);
  std::deque<Original> originals;
  std::vector<MutantTrial> all;
  for (const CorpusEntry& entry : study.kernels) {
    if (!entry.correct() || !entry.published) continue;
    Original& original = originals.emplace_back();
    original.entry = &entry;
    original.file = entry.read();
    for (const Mutant& mutant : mutants_of(original.file.source)) all.push_back({&original, mutant});
  }
  require_pass(study, originals);
  std::vector<MutantTrial> trials;
  std::mt19937_64 random(all.size());
  std::sample(all.begin(), all.end(), std::back_inserter(trials), sample.value_or(all.size()), random);
  study.for_each(trials.size(), [&](std::size_t i) { judge.judge(trials[i]); });
  fmt::print("{} of {} mutants.\n\n", trials.size(), all.size());
  return print_fates(trials);
}

}  // namespace grite::kernels
