#pragma once

#include "grite/engine/engine.h"
#include "harness/sim_world/memory_transport.h"
#include "harness/sim_world/memory_view.h"

namespace grite::harness {

/// A process of one clone, with the real engine in it. After a crash, let its fiber unwind and make another.
///
///     Scheduler scheduler(seed);
///     CommitTable table;
///     MemoryRemote remote;
///     MemoryDisk disk(table);
///     MemoryView view;
///     SimEngine one(scheduler, disk, view, remote);
///     scheduler.spawn([&] {
///       Caller caller = one.caller("ada");
///       one.engine.perform(caller, request);
///     });
///     scheduler.run();
struct SimEngine {
  SimEngine(Scheduler& scheduler, MemoryDisk& disk, const MemoryView& view, MemoryRemote& remote,
            MemoryTransport::FateHook fate = {})
      : process(scheduler),
        store(disk, process),
        transport(std::make_shared<MemoryTransport>(remote, store, std::move(fate))),
        engine(store, view.uri(), process) {}

  /// For one command of `actor`, whose key is made on first use.
  Caller caller(const std::string& actor) {
    return {.signer = engine.keyring().signer(actor),
            .remote = transport,
            .request = process.random_id<RequestId>()};
  }

  SimProcess process;
  MemoryStore store;
  std::shared_ptr<MemoryTransport> transport;
  Engine engine;
};

}  // namespace grite::harness
