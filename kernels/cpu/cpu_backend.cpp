#include "kernels/cpu/cpu_backend.h"

#include <fmt/format.h>

#include <future>
#include <map>
#include <thread>

#include "kernels/backend/worker.h"
#include "kernels/cpu/batch.h"
#include "kernels/cpu/compile.h"
#include "kernels/cpu/jobs.h"
#include "kernels/cpu/line_table.h"

namespace grite::kernels::cpu {
namespace {

/// A kernel file as compiled for one dtype.
class Variant {
 public:
  Variant(const Host& host, const KernelFile& kernel, const Signature& signature, Element dtype,
          const std::filesystem::path& module)
      : lines_(host.env, module, kernel),
        workers_({.program = "grite-kernel-cpu",
                  .arguments = arguments_of(module, signature, dtype),
                  .env = host.env,
                  .most_workers = std::max(std::thread::hardware_concurrency(), 1U)}) {}

  std::optional<Trap> run(Execution& execution) {
    std::optional<Trap> trap = workers_.run(execution, deadline_of(execution));
    if (trap) lines_.resolve(*trap);
    return trap;
  }

 private:
  LineTable lines_;
  WorkerPool workers_;
};

class CpuProgram final : public Program {
 public:
  std::optional<Trap> run(Execution& execution) override {
    return variants.at(execution.dtype).run(execution);
  }

  std::map<Element, Variant> variants;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(Host host) : host_(std::move(host)) {}

  std::string_view name() const override { return "cpu"; }
  std::string device() override { return compiler().version(); }

  std::vector<std::string> blind_spots() const override {
    std::vector<std::string> spots{"that NVIDIA's compiler accepts the kernel",
                                   "a GPU's limits on registers and shared memory",
                                   "the error of fast intrinsics, which are exact here"};
    const std::scoped_lock lock(mutex_);
    if (compiler_ && compiler_->is_clang())
      spots.emplace_back("the alignment of vector copies, which takes g++");
    return spots;
  }

  std::unique_ptr<Program> compile(const KernelFile& kernel, const Signature& signature,
                                   const std::vector<Element>& dtypes) override {
    const HostCompiler& tool = compiler();
    std::vector<std::future<std::filesystem::path>> modules;
    modules.reserve(dtypes.size());
    for (const Element dtype : dtypes) {
      modules.push_back(std::async(
          std::launch::async, [&, dtype] { return compile_module(host_, tool, kernel, signature, dtype); }));
    }
    auto program = std::make_unique<CpuProgram>();
    for (std::size_t i = 0; i < dtypes.size(); ++i)
      program->variants.try_emplace(dtypes[i], host_, kernel, signature, dtypes[i], modules[i].get());
    return program;
  }

  std::vector<BatchResult> compile_batch(std::span<const BatchMember> members, Element dtype) override {
    return build_batch(host_, compiler(), members, dtype);
  }

 private:
  const HostCompiler& compiler() {
    const std::scoped_lock lock(mutex_);
    if (!compiler_) compiler_.emplace(host_);
    return *compiler_;
  }

  Host host_;
  mutable std::mutex mutex_;
  std::optional<HostCompiler> compiler_;
};

}  // namespace
}  // namespace grite::kernels::cpu

namespace grite::kernels {

std::unique_ptr<Backend> make_cpu_backend(const Host& host) {
  return std::make_unique<cpu::CpuBackend>(host);
}

}  // namespace grite::kernels
