#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "grite/base/error.h"
#include "kernels/backend/backend.h"
#include "kernels/gpu/protocol.h"
#include "kernels/gpu/shared_library.h"

namespace grite::kernels::gpu {

using DeviceAddress = std::uint64_t;
using Module = struct ModuleHandle*;
using Function = struct FunctionHandle*;
using Event = struct EventHandle*;

/// The kernel made the card fault. The driver is of no more use in this process.
class DeviceFault : public std::runtime_error {
 public:
  DeviceFault(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// The first visible card, through CUDA's driver API. For one thread. Any call may throw DeviceFault, or
/// Error (environment).
class Driver {
 public:
  Driver();

  Card card() const;
  /// All that follows needs it. It is slow the first time.
  void open_context();

  Module load(const std::string& cubin) const;
  void unload(Module module) const;
  DeviceAddress allocate(std::size_t bytes) const;
  void release(DeviceAddress address) const;
  void fill(DeviceAddress address, std::uint8_t value, std::size_t bytes) const;
  void upload(DeviceAddress to, std::span<const std::byte> from) const;
  void download(std::span<std::byte> to, DeviceAddress from) const;

  /// Returns when the kernel has ended.
  void launch(Module module, const std::string& entry, const Geometry& geometry, void** arguments) const;

  Function find(Module module, const std::string& symbol) const;
  /// The largest block that its registers and its launch bounds allow.
  int most_threads(Function function) const;
  /// Must precede a launch that has dynamic shared memory.
  void reserve_shared(Function function, std::uint32_t bytes) const;
  std::size_t l2_bytes() const;
  std::uint32_t multiprocessors() const;

  // These return at once, and the card does them in order.
  void start(Function function, const Geometry& geometry, void** arguments) const;
  void start_packed(Function function, const Geometry& geometry, std::span<std::byte> arguments) const;
  void start_copy(DeviceAddress to, DeviceAddress from, std::size_t bytes) const;
  void record(Event event) const;

  Event create_event() const;
  void destroy(Event event) const;
  /// Waits for `to`.
  float microseconds(Event from, Event to) const;

 private:
  /// The arguments' types must be exactly those of the driver's function.
  template <typename... Arguments>
  void call(const char* function, Arguments... arguments) const {
    check(library_.find<int(Arguments...)>(function)(arguments...), function);
  }
  void check(int status, const char* function) const;
  int attribute(int number) const;

  SharedLibrary library_{kDriverLibrary};
  int device_ = 0;
  void* context_ = nullptr;
};

}  // namespace grite::kernels::gpu
