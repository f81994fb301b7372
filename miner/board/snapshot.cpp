#include "miner/board/snapshot.h"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "grite/commands/display.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/state/state_family.h"
#include "miner/board/activity.h"

namespace grite::board {
namespace {

constexpr std::array<std::string_view, 6> kStatuses = {"ready",   "held",     "submitted",
                                                       "blocked", "deferred", "closed"};
constexpr std::size_t kMostLabels = 200;
constexpr std::int64_t kMostComments = 50;
constexpr std::int64_t kMostHistory = 100;

/// Counts what it is offered, and keeps the `limit` of the lowest rank; among equals, the first.
class Shortlist {
 public:
  explicit Shortlist(std::size_t limit) : limit_(limit) {}

  void offer(std::int64_t rank, const Subject& subject) {
    ++count_;
    kept_.emplace(rank, subject);
    if (kept_.size() > limit_) kept_.erase(std::prev(kept_.end()));
  }

  Json encode(const View& view, const std::function<Json(const Entry&)>& row) const {
    Json rows = Json::array();
    for (const auto& [rank, subject] : kept_) rows.push_back(row(view.entry(subject).value()));
    return {{"count", count_}, {"rows", std::move(rows)}};
  }

 private:
  std::size_t limit_;
  std::size_t count_ = 0;
  std::multimap<std::int64_t, Subject> kept_;
};

/// An ordered object copies its members each time that it grows.
Json roomy_object() {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(16);
  return json;
}

/// Its status. Nearly all of a large backlog is closed or ready, which takes no JSON to tell.
std::string column_of(const Encoder& encoder, const Entry& entry) {
  if (entry.closed()) return "closed";
  return entry.ready(encoder.now()) ? "ready" : encoder.task_summary(entry).at("status").get<std::string>();
}

Json summaries(const View& view, const Encoder& encoder, const std::vector<TaskId>& tasks) {
  Json rows = Json::array();
  for (const TaskId& task : tasks) {
    if (const auto entry = view.entry(task.hex())) rows.push_back(encoder.task_summary(*entry));
  }
  return rows;
}

Json task_with_waits(const View& view, const Encoder& encoder, const Entry& entry) {
  Json task = encoder.task(entry);
  const bool waits = !entry.closed() && (entry.relations.blocked || entry.relations.open_child);
  task["waits_for"] = waits ? summaries(view, encoder, open_blockers(view, entry.task)) : Json::array();
  return task;
}

/// Those with the least of their lease left come first.
Json encode_claims(const View& view, const Encoder& encoder, const Sieve& sieve, std::size_t limit) {
  Shortlist claims(limit);
  view.each_claimed([&](const Entry& entry) {
    const Turn* turn = entry.standing.in(Phase::claimed);
    if (turn != nullptr && sieve.passes(entry)) {
      const std::int64_t end = unix_ms(turn->lease.end());
      claims.offer(turn->live(encoder.now()) ? end : INT64_MAX, entry.subject);
    }
    return true;
  });
  return claims.encode(view, [&](const Entry& entry) {
    return Json{{"claim", encoder.claim(entry)},
                {"task", entry.is_task ? encoder.task_summary(entry) : Json()},
                {"paths", entry.task.paths}};
  });
}

Json commonest(const std::map<std::string, std::int64_t>& uses) {
  std::vector<std::pair<std::string, std::int64_t>> labels(uses.begin(), uses.end());
  std::ranges::stable_sort(labels, std::greater(), [](const auto& label) { return label.second; });
  Json names = Json::array();
  for (const auto& [name, count] : std::span(labels).first(std::min(labels.size(), kMostLabels)))
    names.push_back(name);
  return names;
}

/// As `grite log` shows it.
std::string history_of(const View& view, const Subject& subject, Timestamp now) {
  std::string text;
  Output output([&](std::string_view part) { text += part; });
  Page page(output, {.now = now, .shorten = [&](const std::string& id) { return short_id(view, id); }});
  view.each_event({.subject = subject, .limit = kMostHistory},
                  [&](const Event& event) { event_row(encode(event), page, false); });
  page.end_table();
  output.flush();
  return text;
}

void add_tasks(const View& view, const Encoder& encoder, const Sieve& sieve, std::size_t limit, Json& board) {
  std::map<std::string_view, Shortlist> lists;
  for (const std::string_view status : kStatuses) lists.emplace(status, limit);
  std::map<std::string, std::int64_t> labels;
  const EntryVisitor sort = [&](const Entry& entry) {
    for (const std::string& label : entry.task.labels) ++labels[label];
    if (!sieve.passes(entry)) return true;
    const std::int64_t rank = entry.closed() ? -unix_ms(entry.standing.current()->since) : 0;
    lists.at(column_of(encoder, entry)).offer(rank, entry.subject);
    return true;
  };
  // Each half is in the order of an index, but the whole would have to be sorted.
  for (const auto which : {TaskFilter::Which::open, TaskFilter::Which::closed}) view.each_task({which}, sort);

  const auto card = [&](const Entry& entry) {
    Json task = task_with_waits(view, encoder, entry);
    task.erase("body");
    return task;
  };
  Json columns = roomy_object();
  for (const auto& [status, list] : lists) columns[std::string(status)] = list.encode(view, card);
  board["columns"] = std::move(columns);
  board["claims"] = encode_claims(view, encoder, sieve, limit);
  board["labels"] = commonest(labels);
}

}  // namespace

Json encode_board(const View& view, const Encoder& encoder, const Sieve& sieve, std::size_t limit) {
  Json board = roomy_object();
  board["now"] = unix_ms(encoder.now());
  add_tasks(view, encoder, sieve, limit, board);
  board["timeline"] = encode_timeline(view, encoder.now(), sieve);
  board["collisions"] = recent_collisions(view, sieve);
  return board;
}

Json encode_details(const View& view, const Encoder& encoder, std::string_view task) {
  const Entry entry = view.entry(view.resolve(task).hex()).value();
  Json comments = Json::array();
  view.each_event(
      {.subject = entry.subject, .limit = kMostComments, .kinds = {"comment"}}, [&](const Event& event) {
        const auto* comment = event.as<Comment>();
        if (comment == nullptr) return;
        comments.push_back({{"author", comment->author.empty() ? event.actor.name : comment->author},
                            {"ts", unix_ms(comment->written.value_or(event.ts))},
                            {"body", comment->body}});
      });
  Json details = task_with_waits(view, encoder, entry);
  details["comments"] = std::move(comments);
  details["history"] = history_of(view, entry.subject, encoder.now());
  return details;
}

}  // namespace grite::board
