#include "kernels/gpu/gpu_backend.h"

#include <future>
#include <map>

#include "grite/base/error.h"
#include "kernels/gpu/gpu_link.h"

namespace grite::kernels {
namespace {

constexpr const char* kCpuAdvice = "judge on the CPU with --backend cpu";

class GpuProgram final : public Program {
 public:
  GpuProgram(std::shared_ptr<gpu::GpuLink> link, std::map<Element, std::string> notes)
      : link_(std::move(link)), notes_(std::move(notes)) {}

  bool is_serial() const override { return true; }

  std::optional<Trap> run(Execution& execution) override {
    return link_->run(execution, gpu::deadline_for(execution.work) + gpu::kDriverPatience,
                      notes_.at(execution.dtype), gpu::CardLock::Use::shared);
  }

 private:
  std::shared_ptr<gpu::GpuLink> link_;
  std::map<Element, std::string> notes_;
};

/// One worker serves every program, since a context costs as much as a thousand cases.
class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const Host& host) : link_(std::make_shared<gpu::GpuLink>(host, kCpuAdvice)) {}

  std::string_view name() const override { return "gpu"; }
  std::string device() override { return link_->card().name.data(); }

  std::vector<std::string> blind_spots() const override {
    return {"races that did not change a result", "reads out of bounds that did not change a result",
            "overruns and unwritten reads within shared memory", "barriers that some threads never reach"};
  }

  std::unique_ptr<Program> compile(const KernelFile& kernel, const Signature& signature,
                                   const std::vector<Element>& dtypes) override {
    const gpu::Target target = link_->target();
    std::vector<std::future<std::filesystem::path>> cubins;
    cubins.reserve(dtypes.size());
    for (const Element dtype : dtypes) {
      cubins.push_back(std::async(std::launch::async, [&, dtype] {
        return gpu::compile_cubin(link_->host(), target, kernel, signature, dtype);
      }));
    }
    std::string names;
    for (const auto& buffer : signature.buffers) names += '\0' + buffer.name;
    std::map<Element, std::string> notes;
    for (std::size_t i = 0; i < dtypes.size(); ++i) notes[dtypes[i]] = cubins[i].get().native() + names;
    return std::make_unique<GpuProgram>(link_, std::move(notes));
  }

 private:
  std::shared_ptr<gpu::GpuLink> link_;
};

}  // namespace

bool gpu_present(const Host& host) {
  try {
    gpu::toolkit_for_card(host.env, kCpuAdvice);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<Backend> make_gpu_backend(const Host& host) {
  return std::make_unique<GpuBackend>(host);
}

}  // namespace grite::kernels
