#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "grite/base/time.h"

// What the GPU back end and its worker agree on.

namespace grite::kernels::gpu {

/// Without arguments it serves a WorkerPool. With `compile NVRTC SOURCE CUBIN OPTION...` it prints the
/// compiler's messages, and exits with Exit::bad_input if the source is at fault.
constexpr std::string_view kWorker = "grite-kernel-gpu";
constexpr const char* kDriverLibrary = "libcuda.so.1";

/// A job with an empty note asks for this, in its one buffer. heat_protocol.h has another job. Any other note
/// is the path of a CUBIN and then the name of each buffer, with a zero byte before each name.
struct Card {
  /// 90 for compute capability 9.0.
  int architecture = 0;
  std::array<char, 128> name{};
};

/// The kernel of a CUBIN that makes the file's launch `index`. It takes the dims and then the buffers.
inline std::string entry_name(std::size_t index) {
  return "grite_launch_" + std::to_string(index);
}

/// Among the options of `compile`: this and an expression that names a `__global__`. The output then starts
/// with a line that has the symbol of each, after a space.
constexpr std::string_view kNameOption = "--name=";

/// Among the options of `compile`: ptxas's report and a zero byte then stand before the CUBIN.
constexpr std::string_view kReportOption = "--ptxas-options=-v";

/// The worker keeps a kernel's deadline itself. This is for a driver that is stuck.
constexpr Duration kDriverPatience{60'000};

/// Long enough for a single GPU thread to do all of the work.
constexpr Duration deadline_for(std::uint64_t work) {
  constexpr std::uint64_t kLeastMs = 3'000;
  constexpr std::uint64_t kMostMs = 60'000;
  constexpr std::uint64_t kWorkPerMs = 5'000;
  return Duration{std::min(kLeastMs + work / kWorkPerMs, kMostMs)};
}

}  // namespace grite::kernels::gpu
