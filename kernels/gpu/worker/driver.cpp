#include "kernels/gpu/worker/driver.h"

#include <fmt/format.h>

namespace grite::kernels::gpu {
namespace {

// From cuda.h: CUdevice_attribute, CUfunction_attribute and CUresult.
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kMostSharedBytesOfCard = 97;
constexpr int kStaticSharedBytes = 1;
constexpr int kMostDynamicSharedBytes = 8;

struct KnownFault {
  int status;
  Fault fault;
  const char* message;
};

constexpr std::array<KnownFault, 9> kKnownFaults{{
    {700, Fault::out_of_bounds, "the GPU saw an illegal address, in global, shared or local memory"},
    {702, Fault::hang, "the GPU's watchdog ended the kernel"},
    {710, Fault::mismatch, "an assertion failed"},
    {714, Fault::out_of_bounds, "a thread overran or corrupted its stack"},
    {715, Fault::mismatch, "the kernel trapped, or ran an illegal instruction"},
    {716, Fault::misaligned, "the GPU saw a load or store whose address is no multiple of its size"},
    {717, Fault::out_of_bounds, "an instruction was given an address in the wrong kind of memory"},
    {718, Fault::mismatch, "a thread jumped to an invalid address"},
    {719, Fault::mismatch, "the kernel trapped, or its launch failed"},
}};

}  // namespace

Driver::Driver() {
  call("cuInit", 0U);
  call("cuDeviceGet", &device_, 0);
}

Card Driver::card() const {
  Card card{attribute(kCapabilityMajor) * 10 + attribute(kCapabilityMinor)};
  call("cuDeviceGetName", card.name.data(), static_cast<int>(card.name.size()), device_);
  return card;
}

void Driver::open_context() {
  if (context_ != nullptr) return;
  call("cuDevicePrimaryCtxRetain", &context_, device_);
  call("cuCtxSetCurrent", context_);
}

Module Driver::load(const std::string& cubin) const {
  Module module = nullptr;
  call("cuModuleLoadData", &module, static_cast<const void*>(cubin.data()));
  return module;
}

void Driver::unload(Module module) const {
  call("cuModuleUnload", module);
}

DeviceAddress Driver::allocate(std::size_t bytes) const {
  DeviceAddress address = 0;
  call("cuMemAlloc_v2", &address, bytes);
  return address;
}

void Driver::release(DeviceAddress address) const {
  call("cuMemFree_v2", address);
}

void Driver::fill(DeviceAddress address, std::uint8_t value, std::size_t bytes) const {
  call("cuMemsetD8_v2", address, value, bytes);
}

void Driver::upload(DeviceAddress to, std::span<const std::byte> from) const {
  call("cuMemcpyHtoD_v2", to, static_cast<const void*>(from.data()), from.size());
}

void Driver::download(std::span<std::byte> to, DeviceAddress from) const {
  call("cuMemcpyDtoH_v2", static_cast<void*>(to.data()), from, to.size());
}

void Driver::launch(Module module, const std::string& entry, const Geometry& geometry,
                    void** arguments) const {
  void* function = nullptr;
  call("cuModuleGetFunction", &function, module, entry.c_str());
  if (geometry.shared_bytes > 0) {
    int fixed = 0;
    call("cuFuncGetAttribute", &fixed, kStaticSharedBytes, function);
    const std::int64_t wanted = std::int64_t{fixed} + geometry.shared_bytes;
    if (const int most = attribute(kMostSharedBytesOfCard); wanted > most) {
      throw Error(
          Exit::environment,
          fmt::format("the launch needs {} bytes of shared memory, and this GPU has {}", wanted, most),
          "narrow the shapes with a `// requires:` line");
    }
    call("cuFuncSetAttribute", function, kMostDynamicSharedBytes, static_cast<int>(geometry.shared_bytes));
  }
  const auto& [grid, block, shared_bytes] = geometry;
  call("cuLaunchKernel", function, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
       static_cast<void*>(nullptr), arguments, static_cast<void**>(nullptr));
  call("cuCtxSynchronize");
}

void Driver::check(int status, const char* function) const {
  if (status == 0) return;
  for (const KnownFault& known : kKnownFaults) {
    if (known.status == status) throw DeviceFault(known.fault, known.message);
  }
  const char* cause = nullptr;
  library_.find<int(int, const char**)>("cuGetErrorString")(status, &cause);
  throw Error(Exit::environment,
              fmt::format("the GPU's driver failed in {}: {} (error {})", function,
                          cause != nullptr ? cause : "unknown", status),
              "see whether nvidia-smi works, or judge on the CPU with --backend cpu");
}

int Driver::attribute(int number) const {
  int value = 0;
  call("cuDeviceGetAttribute", &value, number, device_);
  return value;
}

}  // namespace grite::kernels::gpu
