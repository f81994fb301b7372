#pragma once

#include <map>
#include <set>
#include <vector>

#include "harness/sim/chronicle.h"
#include "harness/sim/journal.h"

namespace grite::harness::sim {

/// An event that has been accepted somewhere, with the commit that carried it.
struct Deed {
  std::size_t number;
  const Event* event;
  const CommitRecord* commit;

  bool saw(const Deed& other) const { return commit->events.test(other.number); }
  bool named_by(const EventId& id) const { return id == event->id || id == event->confirms; }
};

/// Checks "one winner" in the order in which things really happened. It shares no code with the fold or the
/// rules: a gated claim, submit or close must find the one before it released, reopened or run out.
class Winners {
 public:
  struct Contest {
    /// The last gated claim, submit or close, and the event that last set its lease.
    std::optional<Deed> turn;
    std::optional<Deed> lease;
    std::vector<Deed> gated;
    /// All that bears on who has the subject, gated or not.
    std::vector<Deed> moves;
    unsigned places = 0;
    /// A gated event was decided without an earlier one that the remote had lost, and no turn has been taken
    /// since by a clone that knew of both. Only the weaker promise holds meanwhile.
    bool forked = false;
  };

  explicit Winners(Journal& journal) : journal_(journal) {}

  /// Call it once for each event, as soon as a gate or any clone's log has it.
  void enter(const Deed& deed);
  void told(std::size_t event);
  bool was_told(const Deed& deed) const { return told_.test(deed.number); }
  /// These events were on a ref that has been deleted or rewound.
  void erase(const Marks& events) { erased_ |= events; }
  /// These events were written for a gate and had not reached it when refs were deleted or rewound.
  void revive(const Marks& events) { revived_ |= events; }
  /// Whether the remote lost the event, or took it late on a ref that had been put back.
  bool straddles_wipe(const Deed& deed) const {
    return erased_.test(deed.number) || revived_.test(deed.number);
  }
  /// Strikes out the gated events that the remote lost before any clone had them. `kept` is the final log.
  void forget_vanished(const Marks& kept);

  const std::map<Subject, Contest>& contests() const { return contests_; }
  /// The turn that is in effect, or null. It means nothing while the contest is forked.
  const Deed* standing(const Contest& contest) const;
  /// Pairs of answers, both yes, that could not both have been given had the remote lost nothing.
  std::int64_t double_yeses() const;

 private:
  void note_ends(const Deed& deed, const Contest& contest);
  void enter_gated(const Deed& deed, Contest& contest);
  bool is_blind(const Contest& contest, const Deed& deed) const;
  void record(const Deed& deed, Contest& contest) const;
  bool stands_against(const Contest& contest, const Deed& deed) const;
  void check_paths(const Deed& deed, const Contest& own);
  void check_within_clone(const Deed& claim, const Contest& contest);
  void clash(const Deed& earlier, const Deed& later);

  Journal& journal_;
  std::map<Subject, Contest> contests_;
  std::set<EventId> ended_;
  Marks told_;
  Marks erased_;
  Marks revived_;
  /// The releases that say that nobody heard of a claim, by that claim's number.
  std::map<std::size_t, Deed> disowned_;
  std::vector<std::pair<Deed, Deed>> excused_;
};

}  // namespace grite::harness::sim
