#include "kernels/python/python_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/cache.h"
#include "kernels/backend/worker.h"
#include "kernels/format/source_text.h"
#include "kernels/gpu/card_lock.h"
#include "kernels/python/interpreter.h"

namespace grite::kernels {
namespace {

constexpr Duration kLeastDeadline{10'000};
constexpr std::uint64_t kOperationsPerMillisecond = 50;
constexpr Duration kMostDeadline{120'000};
/// Loading the file anew costs a JIT compiler its tables, so only the first rehearsals do.
constexpr int kFreshRehearsals = 12;
/// A kernel that is compiled for shape after shape earns a further worker each time that this much has gone
/// on compiling. It is about what a worker takes to start.
constexpr Duration kCompilingPerWorker{3'000};
constexpr std::size_t kMostPythonWorkers = 6;
constexpr std::size_t kDeviceBytes = 256;
constexpr auto kGpuWords = std::to_array<std::string_view>({"cuda", "triton", "cupy", "jax"});

constexpr const char* kBoot =
#include "python_boot.inc"
    ;
constexpr auto kWorkerModules = std::to_array<std::pair<const char*, const char*>>({
#include "python_modules.inc"
});

/// The keys of `inputs`, in the op's order. Names of the kernel's own stand for the op's by position.
std::vector<std::string> input_keys(const KernelFile& kernel, const Signature& signature) {
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < signature.layouts.size(); ++i) {
    if (!signature.layouts[i].is_output) keys.push_back(signature.buffers[i].name);
  }
  const std::vector<std::string>& own = kernel.python->input_names;
  if (own.empty() || std::ranges::is_permutation(own, keys)) return keys;
  if (own.size() == keys.size()) return own;
  throw error_at(kernel.name, 0,
                 fmt::format("its meta.json names the inputs {}, but the op has {}", fmt::join(own, ", "),
                             fmt::join(keys, ", ")),
                 "name the right op with --op; `grite kernel ops` lists them");
}

/// All that a worker needs, in a file.
std::filesystem::path write_setup(const Host& host, const KernelFile& kernel, const Signature& signature,
                                  GpuAccess gpu) {
  nlohmann::json setup{{"name", kernel.name},
                       {"path", kernel.path.native()},
                       {"source", kernel.source},
                       {"needs_gpu", kernel.python->needs_gpu || gpu == GpuAccess::required}};
  for (const auto& [name, text] : kWorkerModules) setup["modules"][name] = text;
  const std::vector<std::string> keys = input_keys(kernel, signature);
  auto key = keys.begin();
  for (std::size_t i = 0; i < signature.layouts.size(); ++i) {
    const Signature::Pointer& tensor = signature.buffers[i];
    const bool is_output = signature.layouts[i].is_output;
    setup["tensors"].push_back({{"name", is_output ? tensor.name : *key++},
                                {"output", is_output},
                                {"element", tensor.element ? name_of(*tensor.element) : ""}});
  }
  const std::string text = setup.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return cached_file(host, content_hash({text}) + ".json",
                     [&](const std::filesystem::path& output) { replace_file(output, text); });
}

class PythonProgram final : public Program {
 public:
  PythonProgram(Host host, Signature signature, WorkerSpec spec, bool may_use_card)
      : host_(std::move(host)),
        signature_(std::move(signature)),
        pool_(std::move(spec)),
        may_use_card_(may_use_card) {}

  void load() {
    Execution execution{.buffers = {std::vector<std::byte>(kDeviceBytes + 1)}};
    if (const std::optional<Trap> trap = pool_.run(execution, kLeastDeadline, "{}")) {
      throw CompileError(trap->fault == Fault::compile_error ? trap->message
                                                             : "while the file was loaded, " + trap->message);
    }
    execution.buffers[0].back() = {};
    device_ = to_utf8(reinterpret_cast<const char*>(execution.buffers[0].data()));
  }

  /// The versions of Python and of the kernel's libraries, and the card.
  std::string device() const override { return device_; }

  std::optional<Trap> run(Execution& execution) override {
    const bool fresh = isolated_ || (!execution.rehearsal.empty() && rehearsals_++ < kFreshRehearsals);
    const Duration deadline = kLeastDeadline + Duration(execution.work / kOperationsPerMillisecond);
    std::optional<gpu::CardLock> turn;
    if (may_use_card_) turn.emplace(host_, gpu::CardLock::Use::shared);
    ++runs_;
    std::optional<Trap> trap =
        pool_.run(execution, std::min(deadline, kMostDeadline), note(execution, fresh));
    compiling_ms_ += execution.compiling.count();
    pool_.allow(width());
    return trap;
  }

  bool is_serial() const override { return true; }

  std::size_t width() const override {
    const auto earned = static_cast<std::size_t>(Duration(compiling_ms_.load()) / kCompilingPerWorker);
    return std::min(1 + earned, kMostPythonWorkers);
  }

  bool isolate() override { return !isolated_.exchange(true) && runs_ > 1; }

 private:
  std::string note(const Execution& execution, bool fresh) const {
    Bindings dims;
    std::vector<std::string> named;
    for (std::size_t i = 0; i < execution.dims.size(); ++i) {
      dims[signature_.dims[i]] = execution.dims[i];
      named.push_back(fmt::format(R"("{}":{})", signature_.dims[i], execution.dims[i]));
    }
    std::vector<std::string> shapes;
    for (const Signature::Layout& tensor : signature_.layouts) {
      std::vector<std::int64_t> extents;
      extents.reserve(tensor.shape.size());
      for (const Expression& extent : tensor.shape) extents.push_back(extent.evaluate(dims));
      shapes.push_back(fmt::format("[{}]", fmt::join(extents, ",")));
    }
    return fmt::format(R"({{"dtype":"{}","dims":{{{}}},"shapes":[{}],"fresh":{}}})", name_of(execution.dtype),
                       fmt::join(named, ","), fmt::join(shapes, ","), fresh);
  }

  Host host_;
  Signature signature_;
  WorkerPool pool_;
  bool may_use_card_;
  std::string device_;
  std::atomic<bool> isolated_ = false;
  std::atomic<int> rehearsals_ = 0;
  std::atomic<std::size_t> runs_ = 0;
  std::atomic<Duration::rep> compiling_ms_ = 0;
};

class PythonBackend final : public Backend {
 public:
  PythonBackend(Host host, GpuAccess gpu) : host_(std::move(host)), gpu_(gpu) {}

  std::string_view name() const override { return "python"; }

  /// That of the kernel that was loaded last.
  std::string device() override {
    const std::scoped_lock lock(mutex_);
    return device_;
  }

  std::vector<std::string> blind_spots() const override {
    return {"races and accesses out of bounds that did not change a result",
            "changes to the kernel's own copies of its inputs"};
  }

  std::unique_ptr<Program> compile(const KernelFile& kernel, const Signature& signature,
                                   const std::vector<Element>& /*dtypes*/) override {
    const std::filesystem::path setup = write_setup(host_, kernel, signature, gpu_);
    WorkerSpec spec{.program = find_python(host_.env, kernel.source),
                    .arguments = {"-c", kBoot, setup},
                    .env = python_environment(host_.env),
                    .clock = WorkerSpec::Clock::wall,
                    .is_interpreter = true};
    if (gpu_ == GpuAccess::hidden) spec.env.set("CUDA_VISIBLE_DEVICES", "");
    const bool may_use_card = std::ranges::any_of(
        kGpuWords, [&](std::string_view word) { return kernel.source.find(word) != std::string::npos; });
    auto program = std::make_unique<PythonProgram>(host_, signature, std::move(spec), may_use_card);
    program->load();
    const std::scoped_lock lock(mutex_);
    device_ = program->device();
    return program;
  }

 private:
  Host host_;
  GpuAccess gpu_;
  std::mutex mutex_;
  std::string device_ = "Python";
};

}  // namespace

std::unique_ptr<Backend> make_python_backend(const Host& host, GpuAccess gpu) {
  return std::make_unique<PythonBackend>(host, gpu);
}

}  // namespace grite::kernels
