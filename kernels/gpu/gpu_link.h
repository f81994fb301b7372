#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/backend/worker.h"
#include "kernels/gpu/card_lock.h"
#include "kernels/gpu/cubin.h"
#include "kernels/gpu/protocol.h"

namespace grite::kernels::gpu {

/// The NVRTC for this machine's card, which it does not wake. Throws Error (environment) that says what is
/// missing, with `advice` for the user in its hint.
Toolkit toolkit_for_card(const Environment& env, const std::string& advice);

/// The line to one worker on the card. Any thread may call.
class GpuLink {
 public:
  /// Starts to wake the card, and does not wait for it. Throws as `toolkit_for_card` does.
  GpuLink(const Host& host, const std::string& advice);

  const Host& host() const { return host_; }
  Card card();
  Target target() { return {toolkit_, card().architecture}; }

  /// As WorkerPool::run. Waiting for the card does not count towards `deadline`.
  std::optional<Trap> run(Execution& execution, Duration deadline, std::string_view note, CardLock::Use use);

 private:
  Host host_;
  Toolkit toolkit_;
  WorkerPool pool_;
  std::mutex asking_;
  std::mutex running_;
  std::optional<Card> card_;
};

}  // namespace grite::kernels::gpu
