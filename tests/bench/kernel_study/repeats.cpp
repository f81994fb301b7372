#include "harness/tune/repeats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "kernels/gate/launch_plan.h"
#include "kernels/gate/profile.h"
#include "tests/bench/kernel_study/study.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kTunersBatch = 12;

Tokens launches_of(const Study& study, const KernelFile& kernel) {
  const Harness harness(kernel, gate::op_for(kernel, "", study.host));
  Tokens all;
  for (const Launch& launch : kernel.launches)
    std::ranges::move(gate::launch_tokens(harness, launch, kernel.dtypes.at(0)), std::back_inserter(all));
  return all;
}

/// Only a variant that is launched like another, or like `kernel`, is worth compiling.
std::vector<harness::TunedVariant> possible_repeats(const Study& study, const KernelFile& kernel,
                                                    std::vector<harness::TunedVariant> batch) {
  std::multiset<Tokens> launches{launches_of(study, kernel)};
  for (const harness::TunedVariant& variant : batch) launches.insert(launches_of(study, variant.kernel));
  std::erase_if(batch,
                [&](const auto& variant) { return launches.count(launches_of(study, variant.kernel)) == 1; });
  return batch;
}

}  // namespace

bool count_repeats(const Study& study) {
  const gpu::Target target = gate::target_for(study.host.env);
  std::size_t all_variants = 0;
  std::size_t all_spared = 0;
  fmt::print(
      "| Kernel | First batch | With the code of the original or of an earlier one |\n|---|--:|--:|\n");
  for (const CorpusEntry& entry : study.kernels) {
    if (!entry.correct()) continue;
    const KernelFile kernel = entry.read();
    std::vector<harness::TunedVariant> batch = harness::tuned_variants(kernel, {});
    batch.resize(std::min(batch.size(), kTunersBatch));
    std::vector<harness::TunedVariant> possible = possible_repeats(study, kernel, batch);
    std::size_t spared = possible.size();
    if (!possible.empty()) {
      harness::Repeats repeats(study.host, {.threads = study.jobs}, target);
      repeats.settle(kernel);
      repeats.sift(possible);
      spared -= possible.size();
    }
    fmt::print("| {} | {} | {} |\n", entry.file, batch.size(), spared);
    std::fflush(stdout);
    all_variants += batch.size();
    all_spared += spared;
  }
  fmt::print("| all | {} | {} |\n", all_variants, all_spared);
  return all_variants > 0;
}

}  // namespace grite::kernels
