#include "kernels/gpu/worker/serve.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/worker_link.h"
#include "kernels/gpu/arena.h"
#include "kernels/gpu/heat_protocol.h"
#include "kernels/gpu/worker/deadline.h"
#include "kernels/gpu/worker/driver.h"
#include "kernels/gpu/worker/heat.h"

namespace grite::kernels::gpu {
namespace {

/// Loaded CUBINs. One that has `__device__` variables is loaded afresh each time, so that no run sees
/// another's.
class Modules {
 public:
  explicit Modules(const Driver& driver) : driver_(driver) {}

  Module get(const std::string& path, bool keep_variables) {
    constexpr std::size_t kMostLoaded = 64;
    if (loaded_.size() >= kMostLoaded && !loaded_.contains(path)) {
      for (const auto& [_, entry] : loaded_) driver_.unload(entry.module);
      loaded_.clear();
    }
    Entry& entry = loaded_[path];
    if (entry.module == nullptr) {
      entry.cubin = read_file(path);
      entry.has_state = entry.cubin.find(".nv.global") != std::string::npos;
    } else if (entry.has_state && !keep_variables) {
      driver_.unload(std::exchange(entry.module, nullptr));
    }
    if (entry.module == nullptr) entry.module = driver_.load(entry.cubin);
    return entry.module;
  }

 private:
  struct Entry {
    std::string cubin;
    bool has_state = false;
    Module module = nullptr;
  };

  const Driver& driver_;
  std::map<std::string, Entry> loaded_;
};

class Runner {
 public:
  Runner(const WorkerLink& link, const Driver& driver) : link_(link), driver_(driver), modules_(driver) {}

  std::optional<Trap> run(const Job& job) {
    const std::vector<std::string_view> note = split(job.note, '\0');
    Module module = modules_.get(std::string(note.at(0)), job.keep_variables);
    arena_.pack(job.buffers, job.seed);
    upload();
    launch_all(job, module);
    driver_.download(arena_.bytes(), memory_);
    arena_.unpack(job.buffers);
    return arena_.find_overrun(std::span(note).subspan(1));
  }

 private:
  void upload() {
    constexpr std::size_t kPage = std::size_t{2} << 20;
    constexpr std::uint8_t kNanByte = 0xff;
    const std::size_t size = arena_.bytes().size();
    if (size >= capacity_) {
      if (memory_ != 0) driver_.release(memory_);
      capacity_ = (size / kPage + 1) * kPage;
      memory_ = driver_.allocate(capacity_);
    }
    driver_.fill(memory_ + size, kNanByte, capacity_ - size);
    driver_.upload(memory_, arena_.bytes());
  }

  void launch_all(const Job& job, Module module) const {
    std::vector<std::int32_t> dims(job.dims.begin(), job.dims.end());
    std::vector<DeviceAddress> pointers(job.buffers.size());
    std::vector<void*> arguments;
    arguments.reserve(dims.size() + pointers.size());
    for (std::int32_t& dim : dims) arguments.push_back(&dim);
    for (std::size_t i = 0; i < pointers.size(); ++i) {
      pointers[i] = memory_ + arena_.offset_of(i);
      arguments.push_back(&pointers[i]);
    }
    const Deadline deadline(link_, deadline_for(job.work));
    for (std::size_t i = 0; i < job.launches.size(); ++i)
      driver_.launch(module, entry_name(i), job.launches[i], arguments.data());
  }

  const WorkerLink& link_;
  const Driver& driver_;
  Modules modules_;
  Arena arena_;
  DeviceAddress memory_ = 0;
  std::size_t capacity_ = 0;
};

/// The driver describes failed assertions on standard error, which `said` has been. This is the first.
std::string first_assertion(const Fd& said) {
  std::array<char, 1024> text{};
  if (::pread(said.get(), text.data(), text.size() - 1, 0) <= 0) return {};
  return ": " + std::string(text.data(), std::strcspn(text.data(), "\n"));
}

}  // namespace

void serve() {
  WorkerLink link;
  const Fd said(::memfd_create("stderr", MFD_CLOEXEC));
  ::dup2(said.get(), STDERR_FILENO);
  // There is one stream, and each further queue slows the start.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
  ::setenv("CUDA_CACHE_DISABLE", "1", 1);
  try {
    Driver driver;
    Runner runner(link, driver);
    while (const std::optional<Job> job = link.next()) {
      if (job->note.empty()) {
        const Card card = driver.card();
        std::memcpy(job->buffers.at(0).data(), &card, sizeof card);
        // The judge now compiles, while the context opens.
        link.finish();
        driver.open_context();
      } else if (split(job->note, '\0').at(0) == kHeatNote) {
        driver.open_context();
        link.finish(serve_heat(link, driver, *job));
      } else {
        driver.open_context();
        link.finish(runner.run(*job));
      }
    }
  } catch (const DeviceFault& fault) {
    link.trap(fault.fault(), fault.what() + first_assertion(said));
  } catch (const Error& error) {
    link.fail(error.what(), error.hint());
  }
}

}  // namespace grite::kernels::gpu
