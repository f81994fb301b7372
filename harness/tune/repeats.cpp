#include "harness/tune/repeats.h"

#include "kernels/oracle/sweep.h"

namespace grite::harness {

Repeats::Repeats(const kernels::Host& host, const kernels::VerifyOptions& options,
                 std::optional<kernels::gpu::Target> target)
    : digests_(host, options.op, kernels::gate::CodeDigests::Use::timings, std::move(target)),
      threads_(options.threads > 0 ? options.threads : kernels::core_count()) {}

void Repeats::settle(const kernels::KernelFile& kernel) {
  if (auto code = digests_.of(kernel)) settled_.insert(std::move(*code));
}

std::vector<std::string> Repeats::sift(std::vector<TunedVariant>& batch) {
  std::vector<std::string> codes(batch.size());
  kernels::sweep(batch.size(), threads_, [&](std::size_t i) {
    codes[i] = digests_.of(batch[i].kernel).value_or("");
    return true;
  });
  std::vector<std::string> repeats;
  std::vector<TunedVariant> fresh;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (settled_.contains(codes[i]))
      repeats.push_back(candidate_digest(batch[i].kernel.editable_text()));
    else if (codes[i].empty() || seen.insert(codes[i]).second)
      fresh.push_back(std::move(batch[i]));
  }
  batch = std::move(fresh);
  return repeats;
}

}  // namespace grite::harness
