#include "kernels/cpu/worker/report.h"

#include <fmt/format.h>

namespace grite::kernels::cpu {

Index threadIdx, blockIdx, blockDim, gridDim;  // NOLINT(readability-identifier-naming)

std::jmp_buf* resume_point = nullptr;

WorkerLink& judge() {
  static WorkerLink link;
  return link;
}

Index index_at(std::uint64_t rank, const Index& extent) {
  return {static_cast<std::uint32_t>(rank % extent[0]),
          static_cast<std::uint32_t>(rank / extent[0] % extent[1]),
          static_cast<std::uint32_t>(rank / extent[0] / extent[1])};
}

std::string format_index(const Index& index, const Index& extent) {
  if (extent[2] > 1) return fmt::format("({}, {}, {})", index[0], index[1], index[2]);
  if (extent[1] > 1) return fmt::format("({}, {})", index[0], index[1]);
  return std::to_string(index[0]);
}

std::string on_line(Site site) {
  return site == 0 ? "" : fmt::format(" @{:x}@", site);
}

void blame_thread(Fault fault, std::string_view what, Site site, std::string_view rest) {
  {
    const std::string message = fmt::format("thread {} of block {} {}{}{}", format_index(threadIdx, blockDim),
                                            format_index(blockIdx, gridDim), what, on_line(site), rest);
    if (resume_point == nullptr) judge().trap(fault, message);
    judge().finish(Trap{fault, message});
  }
  std::longjmp(*resume_point, 1);  // NOLINT(cert-err52-cpp): a fiber's stack cannot be unwound.
}

void need_gpu(std::string_view feature) {
  judge().fail(fmt::format("the kernel needs a GPU: it uses {}", feature),
               "verify it on a machine with an NVIDIA GPU");
}

}  // namespace grite::kernels::cpu
