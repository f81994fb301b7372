#include "miner/board/activity.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "grite/commands/refusal.h"
#include "miner/report/html.h"
#include "miner/trace/builder.h"

namespace grite::board {
namespace {

constexpr std::int64_t kTimelineEvents = 2000;
constexpr std::int64_t kMostOlderClaims = 200;
constexpr std::int64_t kEventsOfOlderClaim = 200;
constexpr std::int64_t kRecentCollisions = 50;

using EventsBySubject = std::map<Subject, std::vector<Event>>;

Entry entry_of(const View& view, const Subject& subject) {
  return view.entry(subject).value_or(Entry{subject});
}

EventsBySubject recent_events(const View& view) {
  EventsBySubject events;
  Timestamp first = Timestamp::max();
  const EventVisitor keep = [&](const Event& event) { events[event.subject].push_back(event); };
  view.each_event({.limit = kTimelineEvents}, [&](const Event& event) {
    first = std::min(first, event.ts);
    keep(event);
  });
  std::int64_t left = kMostOlderClaims;
  view.each_claimed([&](const Entry& entry) {
    const Turn* turn = entry.standing.in(Phase::claimed);
    if (turn == nullptr || turn->since > first) return true;
    view.each_event({.subject = entry.subject, .since = turn->since, .limit = kEventsOfOlderClaim}, keep);
    return --left > 0;
  });
  return events;
}

/// A trace ends with its last event, but a lease runs on.
void carry_to(Timestamp now, miner::Trace& trace) {
  for (miner::Hold& hold : trace.holds) {
    if (hold.ending != miner::Ending::open) continue;
    hold.end = std::max(hold.start, std::min(now, hold.expires.value_or(now)));
    if (hold.expires && *hold.expires <= now) hold.ending = miner::Ending::expired;
  }
}

}  // namespace

Json encode_timeline(const View& view, Timestamp now, const Sieve& sieve) {
  miner::TraceBuilder builder;
  std::map<Subject, std::string> titles;
  for (const auto& [subject, events] : recent_events(view)) {
    Entry entry = entry_of(view, subject);
    std::string actors;
    for (const Event& event : events) actors += event.actor.name + ' ';
    if (!sieve.passes(entry, actors)) continue;
    titles[subject] = std::move(entry.task.title);
    for (const Event& event : events) builder.add(event);
  }
  miner::Trace trace = builder.finish();
  // The event that gave a title may be older than these.
  for (miner::TracedSubject& subject : trace.subjects) subject.title = std::move(titles[subject.key]);
  carry_to(now, trace);
  return miner::timeline_tables(trace, {});
}

Json recent_collisions(const View& view, const Sieve& sieve) {
  Json rows = Json::array();
  view.each_event({.limit = kRecentCollisions, .kinds = {"collision"}}, [&](const Event& event) {
    const auto* collision = event.as<Collision>();
    if (collision == nullptr) return;
    const std::string actors = event.actor.name + ' ' + (collision->holder ? collision->holder->name : "");
    if (!sieve.passes(entry_of(view, event.subject), actors)) return;
    Json row = encode_collision(view, event);
    row["refused"] = event.actor.name;
    row["ts"] = unix_ms(event.ts);
    rows.insert(rows.begin(), std::move(row));
  });
  return rows;
}

}  // namespace grite::board
