#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "grite/engine/caller.h"
#include "grite/engine/ledger.h"
#include "grite/log/keyring.h"
#include "grite/remote/knowledge.h"

namespace grite {

/// Events for gates, by the gate's ref.
using Parcels = std::map<std::string, std::vector<Event>>;

/// What became of one push.
struct Delivery {
  /// The refs whose commits are now in the log.
  std::set<std::string> landed;
  /// The refs that may yet move to their commits. The rest have moved without them, for good.
  std::set<std::string> unknown;
  /// Set if there are unknown refs.
  std::optional<Error> failure;
};

/// One conversation with the remote. It holds the remote lock, and keeps these true:
/// each pushed commit descends from the tip that it replaces, and from the local head;
/// a commit for a gate is pending, and not in the log, until the gate has taken it.
/// Failures throw Error.
class Exchange {
 public:
  Exchange(Ledger& ledger, Keyring& keyring, Transport& transport);

  /// Takes in what the remote holds, and joins it if that is a log.
  void fetch();
  /// Whether a fetch has ended since the conversation began.
  bool fresh() const { return fresh_; }

  /// Makes ready to decide: restores the refs that the remote has lost, moves the gates that need a nudge,
  /// and ends the doubt about each commit that an earlier conversation left pending. Costs nothing when there
  /// are none.
  void settle();

  /// Builds a commit for each gate and records it as pending. Call it in the `write` that decided the events.
  void stage(Ledger::Writer& writer, const Parcels& parcels);
  /// Pushes what was staged. Only the commits with an unknown outcome stay pending.
  Delivery send_staged();

  /// Sends the events that the remote lacks, by a lane. With `publish`, also gives an empty remote a ref.
  void send_unsent(bool publish);

  /// The caller holds the store lock.
  std::int64_t count_unsent(Store& store) const;

  /// Waits a random while that grows with `attempt`; throws once there have been too many.
  void back_off(int attempt);
  /// The same after a race at a gate, which took `race` to lose. It waits in units of that, since a gate
  /// takes one push in that time, and then fetches, since the tips that it knew before the wait would lose
  /// again.
  void give_way(int attempt, Duration race);

  Ledger& ledger() { return ledger_; }
  Keyring& keyring() { return keyring_; }
  const RemoteTips& known() const { return known_; }
  SyncReport& report() { return report_; }

 private:
  void check_attempt(int attempt) const;
  RefUpdate build(Store& store, const std::string& ref, std::span<const Event> events);
  /// Pushes an empty commit to each ref that `settle` has to move.
  void move_refs();
  Delivery push(std::vector<RefUpdate> updates);
  /// What a mirror shows may be old: it moves no known tip back, and what it lacks is no damage.
  void take_in(Ledger::Writer& writer, bool from_mirror);
  void note_damage(Store& store, const Tips& fetched);
  void review_leftovers();
  void release_untold(Ledger::Writer& writer, const CommitId& commit);

  Ledger& ledger_;
  Keyring& keyring_;
  Transport& transport_;
  std::unique_ptr<Lock> lock_;
  RemoteTips known_;
  /// Pending commits that nobody waits for.
  std::vector<Pending> leftovers_;
  std::vector<Pending> staged_;
  bool fresh_ = false;
  SyncReport report_;
};

/// The lines of the log that none of the remote's `known` commits reaches. The caller holds the store lock.
void each_unsent(Store& store, const RemoteTips& known, const std::function<void(std::string_view)>& visit);

}  // namespace grite
