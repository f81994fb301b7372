#include <fmt/format.h>

#include <algorithm>

#include "kernels/backend/cache.h"
#include "tests/bench/kernel_study/study.h"

namespace grite::kernels {
namespace {

struct SweptKernel {
  CorpusEntry entry;
  KernelFile file;
  /// For each seed: the outcome, a line feed, and what the failure says.
  std::vector<std::string> results;

  std::string outcome(std::size_t i) const { return results[i].substr(0, results[i].find('\n')); }
};

std::vector<SweptKernel> kernels_to_sweep(const Study& study, std::size_t seeds, bool mended) {
  std::vector<SweptKernel> kernels;
  for (const CorpusEntry& entry : study.kernels) {
    if (mended && !entry.mend) continue;
    kernels.push_back({entry, mended ? entry.mended() : entry.read(), std::vector<std::string>(seeds)});
    if (!mended) continue;
    kernels.back().entry.verdict = "pass";
    kernels.back().entry.gpu_alone.clear();
  }
  return kernels;
}

std::string group_of(const CorpusEntry& entry) {
  if (entry.published) return entry.correct() ? "correct, published" : "wrong, published";
  return entry.correct() ? "correct, further" : fmt::format("wrong, further: `{}`", entry.verdict);
}

void print_gpu_alone(const std::vector<SweptKernel>& kernels) {
  fmt::print("\n| Only the CPU is sure to see | Fault | The GPU alone said |\n|---|---|---|\n");
  for (const SweptKernel& kernel : kernels) {
    if (kernel.entry.gpu_alone.empty()) continue;
    std::map<std::string, int> counts;
    for (std::size_t i = 0; i < kernel.results.size(); ++i) ++counts[kernel.outcome(i)];
    std::string said;
    for (const auto& [outcome, count] : counts) said += fmt::format("`{}` {} ", outcome, count);
    fmt::print("| {} | `{}` | {}|\n", kernel.entry.file, kernel.entry.verdict, said);
  }
}

bool print_sweep(const std::vector<SweptKernel>& kernels, BackendChoice backend) {
  struct Tally {
    std::size_t kernels = 0;
    std::size_t verdicts = 0;
    std::size_t right = 0;
  };
  std::map<std::string, Tally> groups;
  std::string surprises;
  for (const SweptKernel& kernel : kernels) {
    Tally& tally = groups[group_of(kernel.entry)];
    ++tally.kernels;
    tally.verdicts += kernel.results.size();
    for (std::size_t i = 0; i < kernel.results.size(); ++i) {
      if (kernel.entry.accepts(kernel.outcome(i), backend)) {
        ++tally.right;
      } else {
        surprises += fmt::format("| {} | {} | `{}` | {} |\n", kernel.entry.file, i + 1, kernel.entry.verdict,
                                 table_cell(kernel.results[i]));
      }
    }
  }
  fmt::print("| Kernels | Count | Verdicts | As the manifest says |\n|---|--:|--:|--:|\n");
  for (const auto& [name, tally] : groups)
    fmt::print("| {} | {} | {} | {} |\n", name, tally.kernels, tally.verdicts, tally.right);
  if (backend == BackendChoice::gpu) print_gpu_alone(kernels);
  if (!surprises.empty())
    fmt::print("\n| Kernel | Seed | Expected | Got |\n|---|--:|---|---|\n{}", surprises);
  return surprises.empty();
}

}  // namespace

bool sweep(const Study& study, std::size_t seeds, bool mended) {
  std::vector<SweptKernel> kernels = kernels_to_sweep(study, seeds, mended);
  Oracle oracle(study.host);
  study.for_each(kernels.size() * seeds, [&](std::size_t i) {
    SweptKernel& kernel = kernels[i % kernels.size()];
    const std::size_t seed = i / kernels.size() + 1;
    kernel.results[seed - 1] =
        study.remembered(fmt::format("sweep {} {}", content_hash(kernel.file), seed), [&] {
          const Verdict verdict = oracle.verify(kernel.file, study.options(seed));
          if (!verdict.failure) return outcome_of(verdict);
          return fmt::format("{}\n{}: {}", outcome_of(verdict), verdict.failure->test,
                             verdict.failure->message);
        });
  });
  return print_sweep(kernels, kStudyBackends.at(study.backend));
}

}  // namespace grite::kernels
