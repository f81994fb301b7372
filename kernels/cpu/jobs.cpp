#include "kernels/cpu/jobs.h"

#include <algorithm>

namespace grite::kernels::cpu {

Duration deadline_of(const Execution& execution) {
  auto steps = static_cast<double>(execution.work);
  for (const auto& [grid, block, shared_bytes] : execution.launches)
    steps += 1.0 * grid[0] * grid[1] * grid[2] * block[0] * block[1] * block[2];
  const std::chrono::duration<double> seconds{std::min(20 + steps * 50e-6, 3600.0)};
  return std::chrono::ceil<Duration>(seconds);
}

std::vector<std::string> arguments_of(const std::filesystem::path& module, const Signature& signature,
                                      Element dtype) {
  std::vector<std::string> arguments{module.native()};
  for (const auto& [name, element] : signature.buffers) {
    arguments.push_back(name);
    arguments.push_back(std::to_string(size_of(element.value_or(dtype))));
  }
  return arguments;
}

}  // namespace grite::kernels::cpu
