#pragma once

#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "miner/trace/trace.h"

// What TraceBuilder keeps of events until it has them all. Private to this folder.

namespace grite::miner {

/// A place in Intake::records. An event gets one when it is first seen or named.
using Slot = std::uint32_t;

/// A part of one of Intake's lists.
struct Slice {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  template <class Item>
  std::span<const Item> of(const std::vector<Item>& items) const {
    return std::span(items).subspan(first, count);
  }
};

struct Edited {
  Slice writes;
  std::uint32_t title = kNone;
  /// Whether the task names a check from now on, if the event says.
  std::optional<bool> checked;
};
struct Granted {
  Timestamp expires;
  Duration waited;
  Slot takes_over;
};
struct Renewed {
  Timestamp expires;
  Slot claim;
};
struct Released {
  Slot claim;
  /// A place in Intake::releases_by_source.
  std::uint32_t source;
  ReleaseCause cause;
};
struct Finished {
  Slot claim;
  Slot verification;
  bool forced;
};
struct Reopened {
  Slice ends;
};
struct Hindered {
  Duration waited;
  ActorIndex holder;
  Slot rival;
  Slot withdraws;
  Action action;
  Reason reason;
  bool picked;
};
struct Checked {
  bool passed;
};
using Detail =
    std::variant<std::monostate, Edited, Granted, Renewed, Released, Finished, Reopened, Hindered, Checked>;

struct Record {
  /// Its actor and subject are places in the intake's lists. Without a subject, the event was only named.
  Step step;
  Slice after;
  Slot confirms = kNone;
  /// Once the steps are laid out: its step, or for a repeat the step that it confirms.
  StepIndex counts_as = kNone;
  Detail detail;
};

/// Everything is in the order of arrival.
struct Intake {
  void add(const Event& event);
  StepIndex step_of(Slot slot) const { return slot == kNone ? kNone : records[slot].counts_as; }

  std::deque<Record> records;
  std::vector<Slot> named;
  std::vector<Write> writes;
  std::vector<std::string> titles;
  std::vector<Actor> actors;
  std::vector<Subject> subjects;
  std::vector<std::uint32_t> releases_by_source;

 private:
  struct Bucket {
    std::uint32_t hash = 0;
    std::uint32_t place = kNone;
  };
  /// Finds places by hash, in one block of memory: a node for each of a million ids costs more than reading
  /// them.
  struct Index {
    /// The place that `matches`, or else `next`, which it then remembers.
    template <class Matches>
    std::uint32_t find_or_add(std::size_t hash, std::size_t next, const Matches& matches);

    std::vector<Bucket> buckets = std::vector<Bucket>(64);
  };

  Slot slot_of(const EventId& id);
  Slot slot_of(const std::optional<EventId>& id) { return id ? slot_of(*id) : kNone; }
  Slice slots_of(const std::vector<EventId>& ids);
  SubjectIndex place_of(const Subject& subject);
  ActorIndex place_of(const Actor& actor);
  std::uint32_t count_release(const std::string& source);
  Edited edit_of(const Fields& fields);
  Detail detail_of(const Payload& payload);

  Index slots_;
  Index subject_places_;
  Index actor_places_;
  std::unordered_map<std::string, std::uint32_t> source_places_;
};

}  // namespace grite::miner
