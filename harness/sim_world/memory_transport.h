#pragma once

#include <functional>
#include <set>
#include <string>

#include "harness/sim_world/memory_remote.h"
#include "harness/sim_world/memory_store.h"

namespace grite::harness {

/// What becomes of one fetch or push. Times count from its start.
struct Fate {
  /// When the remote's refs are read or moved. A push with this after `returns` lands late.
  Duration arrives{100};
  /// When the caller goes on. If the request has not arrived by then, it has no reply.
  Duration returns{200};
  bool request_lost = false;
  bool reply_lost = false;
  /// The caller is told that the remote was silent. It implies that there is no reply.
  bool timed_out = false;
  /// Refs of a push that the remote leaves alone, while it serves the others.
  std::set<std::string> skipped;
};

/// A process's way to a MemoryRemote. A call without the remote lock throws std::logic_error.
class MemoryTransport final : public Transport {
 public:
  /// Called as each call starts, with no updates for a fetch. It may crash the process: nothing is then sent.
  using FateHook = std::function<Fate(std::span<const RefUpdate> updates)>;

  /// Without a hook, each call has the default Fate. `remote` must outlive the pushes that are on their way.
  MemoryTransport(MemoryRemote& remote, MemoryStore& store, FateHook fate = {})
      : remote_(remote), store_(store), fate_(std::move(fate)) {}

  std::string name() const override { return "the simulated remote"; }
  void fetch() override;
  PushResult push(std::span<const RefUpdate> updates) override;

 private:
  Fate begin(std::span<const RefUpdate> updates);

  MemoryRemote& remote_;
  MemoryStore& store_;
  FateHook fate_;
};

}  // namespace grite::harness
