#include "grite/view/view_writer.h"

#include <algorithm>
#include <list>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "grite/base/parallel.h"
#include "grite/event/hash.h"
#include "grite/event/redaction.h"
#include "grite/state/fold.h"
#include "grite/view/archive.h"
#include "grite/view/event_row.h"
#include "grite/view/readiness.h"
#include "grite/view/schema.h"
#include "grite/view/text_index.h"

namespace grite {
namespace {

constexpr std::uint32_t kAbandonedTooOften = 3;
constexpr std::size_t kSubjectsAtOnce = 1024;
/// Reading this many stored events or tasks costs a fraction of verifying and storing one new event.
constexpr std::size_t kReadsPerEvent = 4;
constexpr std::size_t kMostHeldBytes = std::size_t{32} << 20;

/// The leases of both layers.
template <class AnyStanding>
auto leases_in(AnyStanding& standing) {
  std::vector<decltype(&standing.gated->lease)> leases;
  for (auto* layer : {&standing.gated, &standing.provisional}) {
    if (*layer && (*layer)->phase == Phase::claimed) leases.push_back(&(*layer)->lease);
  }
  return leases;
}

void carry_sightings(const Standing& before, Standing& after, Timestamp now) {
  for (Lease* lease : leases_in(after)) {
    lease->seen = now;
    for (const Lease* known : leases_in(before)) {
      if (known->event == lease->event && known->seen) lease->seen = std::min(*known->seen, now);
    }
  }
}

template <class Member>
void write_set(Database& db, const TaskId& task, const std::vector<Member>& was,
               const std::vector<Member>& is, std::string_view remove, std::string_view insert) {
  const auto run_for_those = [&](std::string_view sql, const auto& in, const auto& but_not_in) {
    std::vector<Member> members;
    std::ranges::set_difference(in, but_not_in, std::back_inserter(members));
    for (const Member& member : members) db.run(sql, task, member);
  };
  run_for_those(remove, was, is);
  run_for_those(insert, is, was);
}

void write_sets(Database& db, const Task& was, const Task& is) {
  write_set(db, is.id, was.blocked_by, is.blocked_by, "DELETE FROM blockers WHERE task = ? AND blocker = ?",
            "INSERT INTO blockers VALUES(?, ?)");
  write_set(db, is.id, was.labels, is.labels, "DELETE FROM labels WHERE task = ? AND label = ?",
            "INSERT INTO labels VALUES(?, ?)");
  if (was.aliases != is.aliases) {
    for (const std::string& alias : is.aliases)
      db.run("INSERT OR IGNORE INTO aliases VALUES(?, ?)", alias, is.id);
  }
}

}  // namespace

/// What new events do to one subject.
struct ViewWriter::SubjectChange {
  std::vector<const Event*> events;
  std::optional<std::int64_t> row;
  Entry before;
  Entry after;
  /// Of `events`. Fewer than those while a whole fold is still needed.
  std::vector<std::uint32_t> depths;
  /// `after`, archived, and what it changes in the digest.
  std::string state;
  Digest digest;
  /// Those that the view holds.
  Redactions redactions;
  /// What `events` points to, for those that are redacted.
  std::list<Event> stand_ins;

  void extend_all(Timestamp now) {
    if (std::ranges::any_of(events, [&](const Event* event) { return redactions.covers(*event); })) return;
    after = before;
    depths.resize(extend(after, events));
    std::iota(depths.begin(), depths.end(), after.depth + 1 - static_cast<std::uint32_t>(depths.size()));
    if (depths.size() == events.size()) finish(now);
  }

  void finish(Timestamp now) {
    carry_sightings(before.standing, after.standing, now);
    state = archive(after);
    digest = digest_of(before) ^ digest_of(after);
  }
};

std::int64_t ViewWriter::add(std::span<const Event> events, Timestamp now) {
  read_again_ = 0;
  std::vector<SubjectChange> changes;
  std::unordered_map<std::string_view, std::size_t> group_of;
  std::unordered_set<EventId> taken;
  std::set<std::pair<ActorId, std::string_view>> authors;
  for (const Event& event : events) {
    if (db().query("SELECT 1 FROM events WHERE id = ?", event.id).next() || !taken.insert(event.id).second)
      continue;
    if (authors.emplace(event.actor.id, event.actor.name).second) {
      db().run("INSERT OR IGNORE INTO actors VALUES(?, ?)", event.actor.name, event.actor.id);
    }
    const auto [at, added] = group_of.try_emplace(event.subject, changes.size());
    if (added) changes.emplace_back();
    changes[at->second].events.push_back(&event);
  }
  if (changes.empty()) return 0;

  Readiness readiness(db(), *this);
  Digest sum = digest();
  for (std::span<SubjectChange> rest = changes; !rest.empty();) {
    const std::span<SubjectChange> some = rest.first(std::min(rest.size(), kSubjectsAtOnce));
    rest = rest.subspan(some.size());
    for (SubjectChange& change : some) load(change);
    parallel_for(some.size(), [&](std::size_t i) { some[i].extend_all(now); });
    for (SubjectChange& change : some) {
      if (change.depths.size() < change.events.size()) read_again_ += refold(change, now);
      write(change);
      readiness.note(change.before, change.after);
      sum = sum ^ change.digest;
      change = {};
    }
  }
  read_again_ += readiness.update();
  db().run("UPDATE summary SET digest = ?", sum);
  return std::ssize(taken);
}

std::int64_t ViewWriter::add_batch(std::vector<Event> events, Timestamp now, bool last) {
  for (const Event& event : events) held_bytes_ += event.line.size();
  if (held_.empty()) held_.swap(events);
  std::ranges::move(events, std::back_inserter(held_));
  if (!last && held_.size() * kReadsPerEvent < read_again_ && held_bytes_ < kMostHeldBytes) return 0;
  held_bytes_ = 0;
  return add(std::exchange(held_, {}), now);
}

void ViewWriter::load(SubjectChange& change) const {
  Query found = db().query("SELECT no, state FROM entries WHERE subject = ?", change.events.front()->subject);
  if (!found.next()) return;
  change.row = found.integer(0);
  change.before = unarchive(found.bytes(1));
  Query redacts = db().query(
      "SELECT line, id FROM events INDEXED BY redactions WHERE kind = 'redact' AND entry = ?", change.row);
  while (redacts.next()) change.redactions.note(event_in(redacts));
}

std::size_t ViewWriter::refold(SubjectChange& change, Timestamp now) const {
  std::vector<Event> all;
  all.reserve(change.events.size());
  for (const Event* event : change.events) all.push_back(*event);
  each_event({.subject = all.front().subject}, [&](const Event& known) { all.push_back(known); });
  for (const Event* event : change.events) change.redactions.note(*event);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!change.redactions.hide(all[i])) continue;
    if (i < change.events.size()) {
      change.events[i] = &change.stand_ins.emplace_back(all[i]);
    } else {
      db().run("UPDATE events SET line = ? WHERE id = ?", all[i].line, all[i].id);
    }
  }
  const History history = history_of(all);
  change.depths.resize(change.events.size());
  for (std::size_t place = 0; place < all.size(); ++place) {
    if (history.order()[place] < change.events.size())
      change.depths[history.order()[place]] = history.depth(place);
  }
  // A parent that comes after its children moves them down, and the log is listed by depth.
  std::unordered_set<EventId> arrived;
  for (const Event* event : change.events) arrived.insert(event->id);
  if (std::ranges::any_of(std::span(all).subspan(change.events.size()), [&](const Event& known) {
        return std::ranges::any_of(known.after, [&](const EventId& id) { return arrived.contains(id); });
      })) {
    for (std::size_t place = 0; place < all.size(); ++place)
      db().run("UPDATE events SET depth = ? WHERE id = ?", history.depth(place),
               all[history.order()[place]].id);
  }
  change.after = fold(all, history);
  change.finish(now);
  return all.size() - change.events.size();
}

void ViewWriter::write(const SubjectChange& change) {
  const auto& [events, row, before, after, depths, state, digest, redactions, stand_ins] = change;
  const Standing& standing = after.standing;
  const Task& task = after.task;
  const Turn* claim = standing.in(Phase::claimed);
  std::optional<Timestamp> seen;
  for (const Lease* lease : leases_in(standing)) seen = std::max(seen, lease->seen);

  const std::string_view sql =
      row ? "UPDATE entries SET task = ?1, priority = ?2, rank = ?3, created = ?4, parent = ?5, deferred = "
            "?6, phase = ?7, closed = ?8, held_until = ?9, seen = ?10, unsettled = ?11, state = ?12 WHERE no "
            "= ?13"
          : "INSERT INTO entries(task, priority, rank, created, parent, deferred, phase, closed, held_until, "
            "seen, unsettled, state, subject) VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
  Query query = db().query(sql, after.is_task ? std::optional(task.id) : std::nullopt, task.priority,
                           task.priority + (standing.abandoned >= kAbandonedTooOften ? kLastRanks : 0),
                           task.created, after.is_task ? task.parent : std::nullopt, task.deferred,
                           standing.current() != nullptr ? phase_column(standing.current()->phase) : 0,
                           after.closed(), claim != nullptr ? claim->lease.end() : Timestamp(), seen,
                           standing.provisional || !standing.losses.empty(), Blob{state});
  row ? query.bind(*row) : query.bind(after.subject);
  query.next();
  const std::int64_t written = row.value_or(db().last_row());
  static const Task kNoTask;
  if (after.is_task) {
    write_sets(db(), before.is_task ? before.task : kNoTask, task);
    index_text(db(), written, before.is_task ? &before.task : nullptr, task);
  }
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Event& event = *events[i];
    db().run("INSERT INTO events VALUES(NULL, ?, ?, ?, ?, ?, ?, ?, ?)", event.id, written, depths[i],
             event.ts, event.kind(), event.actor.id, event.request, event.line);
  }
}

void ViewWriter::put_aside(const CommitId& commit, std::string_view line, std::string_view reason) {
  db().run("INSERT OR IGNORE INTO set_aside VALUES(?, ?, ?)", hash_of<EventId>(line), commit, reason);
}

void ViewWriter::set_commit(const CommitId& commit) {
  db().run("UPDATE summary SET head = ?", commit);
}

void ViewWriter::forget_future_sightings(Timestamp now) {
  std::map<std::int64_t, Entry> early;
  for (Query rows = db().query("SELECT no, state FROM entries WHERE seen IS NOT NULL AND seen > ?", now);
       rows.next();) {
    early[rows.integer(0)] = unarchive(rows.bytes(1));
  }
  for (const auto& [row, before] : early) {
    SubjectChange change = {.row = row, .before = before, .after = before};
    change.finish(now);
    write(change);
  }
}

std::vector<std::string> ViewWriter::check_file() const {
  std::vector<std::string> problems;
  for (Query rows = db().query("PRAGMA integrity_check(10)"); rows.next();) {
    if (rows.bytes(0) != "ok") problems.emplace_back(rows.bytes(0));
  }
  return problems;
}

}  // namespace grite
