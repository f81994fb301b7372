#include <fmt/format.h>

#include "grite/base/error.h"
#include "grite/view/database.h"
#include "grite/view/event_row.h"
#include "grite/view/view.h"

// The part of View that reads events and the summary.

namespace grite {

Event event_in(const Query& row) {
  try {
    Event event = decode_trusted(row.bytes(0));
    if (event.id == row.id<EventId>(1)) return event;
  } catch (const Error& error) {
    throw DamagedView(error.what());
  }
  throw DamagedView("an event does not match its id");
}

namespace {

Query summary_row(Database& db) {
  Query row = db.query("SELECT head, digest FROM summary");
  if (!row.next()) throw DamagedView("it has no summary");
  return row;
}

}  // namespace

void View::each_event(const EventFilter& filter, const EventVisitor& visit) const {
  std::string sql = "SELECT line, id, ts, depth FROM events WHERE 1";
  if (filter.subject) sql += " AND entry = (SELECT no FROM entries WHERE subject = ?)";
  if (filter.since) sql += filter.subject ? " AND +ts >= ?" : " AND ts >= ?";
  if (filter.by) sql += " AND actor IN (SELECT actor FROM actors WHERE name = ? UNION SELECT ?)";
  for (std::size_t i = 0; i < filter.kinds.size(); ++i) sql += i == 0 ? " AND kind IN (?" : ", ?";
  if (!filter.kinds.empty()) sql += ')';
  const std::string_view order = filter.subject ? "depth{0}, ts{0}, id{0}" : "ts{0}, depth{0}, id{0}";
  if (filter.limit)
    sql =
        fmt::format("SELECT * FROM ({} ORDER BY {} LIMIT ?)", sql, fmt::format(fmt::runtime(order), " DESC"));
  sql += " ORDER BY " + fmt::format(fmt::runtime(order), "");

  Query rows = db_.query(sql);
  if (filter.subject) rows.bind(*filter.subject);
  if (filter.since) rows.bind(*filter.since);
  if (filter.by) {
    rows.bind(*filter.by);
    rows.bind(ActorId::parse(*filter.by));
  }
  for (const std::string& kind : filter.kinds) rows.bind(kind);
  if (filter.limit) rows.bind(*filter.limit);
  while (rows.next()) {
    const Event event = event_in(rows);
    // The import key signs under many names.
    if (!filter.by || event.actor.name == *filter.by || event.actor.id.hex() == *filter.by) visit(event);
  }
}

void View::each_arrival(std::int64_t count, std::int64_t limit, const EventVisitor& visit) const {
  Query rows = db_.query("SELECT line, id FROM events WHERE seq > ? ORDER BY seq LIMIT ?", count, limit);
  while (rows.next()) visit(event_in(rows));
}

std::int64_t View::arrival_of(std::string_view event) const {
  constexpr const char* kWhere = "`grite log --json` shows the ids of events";
  const auto padded = [&](char digit) {
    return EventId::parse(fmt::format("{}{}", event, std::string(64, digit)).substr(0, 64));
  };
  const auto first = padded('0');
  if (event.empty() || event.size() > 64 || !first)
    throw Error(Exit::bad_input, "an event's id is up to 64 hex digits", kWhere);
  Query rows = db_.query("SELECT seq FROM events WHERE id BETWEEN ? AND ? LIMIT 2", first, padded('f'));
  if (!rows.next()) throw Error(Exit::not_found, fmt::format("there is no event {}", event), kWhere);
  const std::int64_t arrival = rows.integer(0);
  if (rows.next()) throw Error(Exit::bad_input, fmt::format("{} is ambiguous", event), "give more of the id");
  return arrival;
}

std::vector<Event> View::events_of(const RequestId& request) const {
  Query rows = db_.query("SELECT line, id FROM events WHERE seq > ? AND request = ? ORDER BY seq",
                         event_count() - 100'000, request);
  std::vector<Event> events;
  while (rows.next()) events.push_back(event_in(rows));
  return events;
}

std::int64_t View::event_count() const {
  Query row = db_.query("SELECT max(seq) FROM events");
  row.next();
  return row.integer(0);
}

std::vector<SetAside> View::set_aside() const {
  std::vector<SetAside> lines;
  Query rows = db_.query("SELECT found_in, reason FROM set_aside");
  while (rows.next()) lines.push_back({rows.id<CommitId>(0), std::string(rows.bytes(1))});
  return lines;
}

Digest View::digest() const {
  return summary_row(db_).id<Digest>(1);
}

std::optional<CommitId> View::commit() const {
  const Query row = summary_row(db_);
  return row.is_null(0) ? std::nullopt : std::optional(row.id<CommitId>(0));
}

}  // namespace grite
