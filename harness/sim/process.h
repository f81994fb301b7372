#pragma once

#include <memory>
#include <span>

#include "grite/engine/engine.h"
#include "grite/engine/ledger.h"
#include "harness/sim/fleet.h"
#include "harness/sim/workload.h"

namespace grite::harness::sim {

/// A process of one clone, with the real engine in it. The witness sees all that it writes and answers.
/// Each call may throw Crashed, and the process is then of no more use.
class Process : public std::enable_shared_from_this<Process> {
 public:
  static std::shared_ptr<Process> start(Fleet& fleet, Site& site);
  Process(Fleet& fleet, Site& site);

  SimProcess& life() { return life_; }
  Engine& engine() { return engine_; }
  /// For one command. It may be chosen to crash in it.
  Caller begin(const Order& order, const RequestId& request);

  /// Runs the command as the CLI does. Nothing if it is a sync, or ends in an error that a user would be
  /// shown.
  std::optional<Outcome> run(const Order& order, const RequestId& request, bool retry = false);
  /// Takes the orders to their gates together, as the daemon does with those that wait at once. The clone has
  /// joined. Returns the answers that were no errors.
  std::vector<Outcome> run_together(std::span<const Order> orders);
  void check_view();

 private:
  class WatchedStore;

  /// A place where the process can die.
  void pass_hazard();
  void die();
  Fate fate_of(std::span<const RefUpdate> updates);
  void hear(const Order& order, const Outcome& outcome, bool joined);
  void hear(const Order& order, const Error& error, const RequestId& request);

  Fleet& fleet_;
  Site& site_;
  std::string name_;
  SimProcess life_;
  MemoryStore disk_;
  std::unique_ptr<Store> watched_;
  std::unique_ptr<Store> store_;
  std::shared_ptr<Transport> transport_;
  Engine engine_;
  /// For `run_together`.
  Ledger ledger_;
  Duration begun_{};
  /// The lone request that is being served.
  std::optional<RequestId> serving_;
  /// How many more hazards it survives. Absent: all.
  std::optional<std::uint64_t> fuse_;
};

}  // namespace grite::harness::sim
