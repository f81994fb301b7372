#include "kernels/gpu/gpu_backend.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <map>

#include "grite/base/error.h"
#include "kernels/backend/worker.h"
#include "kernels/gpu/cubin.h"
#include "kernels/gpu/protocol.h"
#include "kernels/gpu/shared_library.h"

namespace grite::kernels {
namespace {

/// The worker keeps a kernel's deadline itself. This is for a driver that is stuck.
constexpr Duration kDriverPatience{60'000};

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

gpu::Toolkit toolkit_for_card(const Environment& env) {
  const std::string hint = "judge on the CPU with --backend cpu";
  if (!has_device_file()) throw Error(Exit::environment, "this machine has no NVIDIA GPU", hint);
  if (const auto visible = env.find("CUDA_VISIBLE_DEVICES");
      visible && (visible->empty() || visible->starts_with('-')))
    throw Error(Exit::environment, "CUDA_VISIBLE_DEVICES hides every GPU", hint);
  constexpr int kVersionsPerMajor = 1000;
  int version = 0;
  gpu::SharedLibrary(gpu::kDriverLibrary).find<int(int*)>("cuDriverGetVersion")(&version);
  const int major = version / kVersionsPerMajor;
  if (auto toolkit = gpu::find_toolkit(env, major)) return *toolkit;
  throw Error(Exit::environment,
              fmt::format("cannot find an NVRTC, of CUDA 12 or later, for this driver of CUDA {}", major),
              "point CUDA_HOME at a CUDA Toolkit, or " + hint);
}

class GpuProgram final : public Program {
 public:
  GpuProgram(std::shared_ptr<WorkerPool> pool, std::map<Element, std::string> notes)
      : pool_(std::move(pool)), notes_(std::move(notes)) {}

  bool is_serial() const override { return true; }

  std::optional<Trap> run(Execution& execution) override {
    return pool_->run(execution, gpu::deadline_for(execution.work) + kDriverPatience,
                      notes_.at(execution.dtype));
  }

 private:
  std::shared_ptr<WorkerPool> pool_;
  std::map<Element, std::string> notes_;
};

/// One worker serves every program, since a context costs as much as a thousand cases.
class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const Host& host)
      : host_(host),
        toolkit_(toolkit_for_card(host.env)),
        pool_(std::make_shared<WorkerPool>(WorkerSpec{
            .program = std::string(gpu::kWorker), .env = host.env, .clock = WorkerSpec::Clock::wall})) {
    pool_->warm();
  }

  std::string_view name() const override { return "gpu"; }
  std::string device() override { return card().name.data(); }

  std::vector<std::string> blind_spots() const override {
    return {"races that did not change a result", "reads out of bounds that did not change a result",
            "overruns and unwritten reads within shared memory", "barriers that some threads never reach"};
  }

  std::unique_ptr<Program> compile(const KernelFile& kernel, const Signature& signature,
                                   const std::vector<Element>& dtypes) override {
    const gpu::Target target{toolkit_, card().architecture};
    std::vector<std::future<std::filesystem::path>> cubins;
    cubins.reserve(dtypes.size());
    for (const Element dtype : dtypes) {
      cubins.push_back(std::async(std::launch::async, [&, dtype] {
        return gpu::compile_cubin(host_, target, kernel, signature, dtype);
      }));
    }
    std::string names;
    for (const auto& buffer : signature.buffers) names += '\0' + buffer.name;
    std::map<Element, std::string> notes;
    for (std::size_t i = 0; i < dtypes.size(); ++i) notes[dtypes[i]] = cubins[i].get().native() + names;
    return std::make_unique<GpuProgram>(pool_, std::move(notes));
  }

 private:
  /// Asked before any candidate has run.
  gpu::Card card() {
    const std::scoped_lock lock(mutex_);
    if (!card_) {
      Execution question{.buffers = {std::vector<std::byte>(sizeof(gpu::Card))}};
      if (const auto trap = pool_->run(question, kDriverPatience))
        throw Error(Exit::environment, "the GPU's driver does not answer", "see whether nvidia-smi works");
      gpu::Card answer;
      std::ranges::copy(question.buffers[0], reinterpret_cast<std::byte*>(&answer));
      answer.name.back() = '\0';
      card_ = answer;
    }
    return *card_;
  }

  Host host_;
  gpu::Toolkit toolkit_;
  std::shared_ptr<WorkerPool> pool_;
  std::mutex mutex_;
  std::optional<gpu::Card> card_;
};

}  // namespace

bool gpu_present(const Host& host) {
  try {
    toolkit_for_card(host.env);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<Backend> make_gpu_backend(const Host& host) {
  return std::make_unique<GpuBackend>(host);
}

}  // namespace grite::kernels
