#include "kernels/gpu/worker/driver.h"

#include <fmt/format.h>

namespace grite::kernels::gpu {
namespace {

// From cuda.h: CUdevice_attribute, CUfunction_attribute and CUresult.
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kMostSharedBytesOfCard = 97;
constexpr int kMultiprocessors = 16;
constexpr int kL2Bytes = 38;
constexpr int kMostThreadsOfFunction = 0;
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
  Function function = find(module, entry);
  reserve_shared(function, geometry.shared_bytes);
  start(function, geometry, arguments);
  call("cuCtxSynchronize");
}

Function Driver::find(Module module, const std::string& symbol) const {
  Function function = nullptr;
  call("cuModuleGetFunction", &function, module, symbol.c_str());
  return function;
}

int Driver::most_threads(Function function) const {
  int threads = 0;
  call("cuFuncGetAttribute", &threads, kMostThreadsOfFunction, function);
  return threads;
}

void Driver::reserve_shared(Function function, std::uint32_t bytes) const {
  if (bytes == 0) return;
  int fixed = 0;
  call("cuFuncGetAttribute", &fixed, kStaticSharedBytes, function);
  const std::int64_t wanted = std::int64_t{fixed} + bytes;
  if (const int most = attribute(kMostSharedBytesOfCard); wanted > most) {
    throw Error(Exit::environment,
                fmt::format("the launch needs {} bytes of shared memory, and this GPU has {}", wanted, most),
                "narrow the shapes with a `// requires:` line");
  }
  call("cuFuncSetAttribute", function, kMostDynamicSharedBytes, static_cast<int>(bytes));
}

std::size_t Driver::l2_bytes() const {
  return attribute(kL2Bytes);
}

std::uint32_t Driver::multiprocessors() const {
  return attribute(kMultiprocessors);
}

void Driver::start(Function function, const Geometry& geometry, void** arguments) const {
  const auto& [grid, block, shared_bytes] = geometry;
  call("cuLaunchKernel", function, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
       static_cast<void*>(nullptr), arguments, static_cast<void**>(nullptr));
}

void Driver::start_packed(Function function, const Geometry& geometry, std::span<std::byte> arguments) const {
  // CU_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END, with their values.
  const std::size_t size = arguments.size();
  std::array<std::uintptr_t, 5> extra{1, reinterpret_cast<std::uintptr_t>(arguments.data()), 2,
                                      reinterpret_cast<std::uintptr_t>(&size), 0};
  const auto& [grid, block, shared_bytes] = geometry;
  call("cuLaunchKernel", function, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
       static_cast<void*>(nullptr), static_cast<void**>(nullptr),
       size == 0 ? nullptr : reinterpret_cast<void**>(extra.data()));
}

void Driver::start_copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) const {
  call("cuMemcpyDtoDAsync_v2", to, from, bytes, static_cast<void*>(nullptr));
}

void Driver::record(Event event) const {
  call("cuEventRecord", event, static_cast<void*>(nullptr));
}

Event Driver::create_event() const {
  Event event = nullptr;
  call("cuEventCreate", &event, 0U);
  return event;
}

void Driver::destroy(Event event) const {
  call("cuEventDestroy_v2", event);
}

float Driver::microseconds(Event from, Event to) const {
  call("cuEventSynchronize", to);
  float milliseconds = 0;
  call("cuEventElapsedTime", &milliseconds, from, to);
  return milliseconds * 1000;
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
