#include "kernels/gpu/gpu_link.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "grite/base/error.h"
#include "kernels/gpu/shared_library.h"

namespace grite::kernels::gpu {
namespace {

bool has_device_file() {
  // The second is WSL's.
  if (::access("/dev/nvidiactl", F_OK) != 0) return ::access("/dev/dxg", F_OK) == 0;
  std::error_code ignored;
  return std::ranges::any_of(std::filesystem::directory_iterator("/dev", ignored), [](const auto& entry) {
    constexpr std::string_view kPrefix = "nvidia";
    const std::string name = entry.path().filename();
    return name.starts_with(kPrefix) && name.find_first_of("0123456789") == kPrefix.size();
  });
}

}  // namespace

Toolkit toolkit_for_card(const Environment& env, const std::string& advice) {
  if (!has_device_file()) throw Error(Exit::environment, "this machine has no NVIDIA GPU", advice);
  if (const auto visible = env.find("CUDA_VISIBLE_DEVICES");
      visible && (visible->empty() || visible->starts_with('-')))
    throw Error(Exit::environment, "CUDA_VISIBLE_DEVICES hides every GPU", advice);
  constexpr int kVersionsPerMajor = 1000;
  int version = 0;
  SharedLibrary(kDriverLibrary).find<int(int*)>("cuDriverGetVersion")(&version);
  const int major = version / kVersionsPerMajor;
  if (auto toolkit = find_toolkit(env, major)) return *toolkit;
  throw Error(Exit::environment,
              fmt::format("cannot find an NVRTC, of CUDA 12 or later, for this driver of CUDA {}", major),
              "point CUDA_HOME at a CUDA Toolkit, or " + advice);
}

GpuLink::GpuLink(const Host& host, const std::string& advice)
    : host_(host),
      toolkit_(toolkit_for_card(host.env, advice)),
      pool_({.program = std::string(kWorker), .env = host.env, .clock = WorkerSpec::Clock::wall}) {
  pool_.warm();
}

Card GpuLink::card() {
  const std::scoped_lock lock(asking_);
  if (!card_) {
    Execution question{.buffers = {std::vector<std::byte>(sizeof(Card))}};
    if (const auto trap = pool_.run(question, kDriverPatience))
      throw Error(Exit::environment, "the GPU's driver does not answer", "see whether nvidia-smi works");
    Card answer;
    std::ranges::copy(question.buffers[0], reinterpret_cast<std::byte*>(&answer));
    answer.name.back() = '\0';
    card_ = answer;
  }
  return *card_;
}

std::optional<Trap> GpuLink::run(Execution& execution, Duration deadline, std::string_view note,
                                 CardLock::Use use) {
  // A thread that waits for the worker should not hold the card meanwhile.
  const std::scoped_lock lock(running_);
  const CardLock turn(host_, use);
  return pool_.run(execution, deadline, note);
}

}  // namespace grite::kernels::gpu
