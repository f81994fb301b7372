#include "grite/commands/encoder.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

namespace grite {
namespace {

/// The members of a signed object that this release knows.
constexpr std::array<std::string_view, 11> kKnownMembers = {
    "v", "kind", "key", "name", "subject", "after", "ts", "via", "confirms", "request", "data"};

/// An ordered object copies its members each time that it grows.
Json object_for(std::size_t members) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(members);
  return json;
}

std::string_view via_name(Via via) {
  switch (via) {
    case Via::gate:
      return "gate";
    case Via::import:
      return "import";
    case Via::lane:
      break;
  }
  return "lane";
}

/// What a submit and a close have in common.
Json encode_turn(const Turn& turn, bool joined) {
  Json json = encode(turn.actor);
  json["ts"] = unix_ms(turn.since);
  json["provisional"] = joined && !turn.gated;
  return json;
}

Json encode_submitted(const Standing& standing, bool joined) {
  const Turn* turn = standing.in(Phase::submitted);
  if (turn == nullptr) return nullptr;
  const auto& submit = std::get<Submit>(turn->terms);
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json = {
      {"branch", or_null(submit.branch)}, {"commit", or_null(submit.commit)}, {"url", or_null(submit.url)}};
  json.update(encode_turn(*turn, joined));
  return json;
}

Json encode_closed(const Standing& standing, bool joined) {
  const Turn* turn = standing.in(Phase::closed);
  if (turn == nullptr) return nullptr;
  const auto& close = std::get<Close>(turn->terms);
  Json json = encode_turn(*turn, joined);
  json["reason"] = close.reason;
  json["forced"] = close.forced;
  return json;
}

void add_relations(Json& json, const Entry& entry) {
  const Task& task = entry.task;
  const std::set<TaskId> unknown(entry.relations.unknown.begin(), entry.relations.unknown.end());
  const auto is_unknown = [&](const TaskId& id) { return unknown.contains(id); };
  std::vector<TaskId> blockers = task.blocked_by;
  std::erase_if(blockers, is_unknown);
  json["blocked_by"] = encode(blockers);
  json["parent"] = task.parent && !is_unknown(*task.parent) ? Json(task.parent->hex()) : Json();
  json["unknown_tasks"] = encode(entry.relations.unknown);
  Json& links = json["links"] = Json::array();
  for (const Link& link : task.links) links.push_back({{"type", link.type}, {"target", link.target}});
}

}  // namespace

Json Encoder::task(const Entry& entry) const {
  const Task& task = entry.task;
  Json json = object_for(32);
  json["id"] = task.id.hex();
  json["aliases"] = task.aliases;
  json["title"] = task.title;
  json["body"] = task.body;
  json["state"] = entry.closed() ? "closed" : "open";
  json["status"] = status(entry);
  json["priority"] = task.priority;
  json["labels"] = task.labels;
  json["assignees"] = task.assignees;
  add_relations(json, entry);
  json["deferred"] = task.deferred;
  json["ready"] = entry.ready(now_);
  json["paths"] = task.paths;
  json["check"] = task.check.empty() ? Json() : Json(task.check);
  json["check_arg"] = task.check_arg.empty() ? Json() : Json(task.check_arg);
  json["comment_count"] = task.comment_count;
  json["author"] = encode(task.author);
  json["created_ts"] = unix_ms(task.created);
  json["updated_ts"] = unix_ms(task.updated);
  json["claim"] = claim(entry);
  json["submitted"] = encode_submitted(entry.standing, joined_);
  json["closed"] = encode_closed(entry.standing, joined_);
  return json;
}

Json Encoder::full_task(const Entry& entry) const {
  Json json = task(entry);
  Json& origin = json["origin"];
  if (const auto& from = entry.task.origin) {
    Json record = Json::parse(from->record, nullptr, false);
    origin = {{"format", from->format}, {"id", from->id}, {"updated_ts", unix_ms(from->updated)}};
    origin["record"] = record.is_discarded() ? Json(from->record) : std::move(record);
  }
  return json;
}

Json Encoder::task_summary(const Entry& entry) const {
  return {{"id", entry.task.id.hex()},
          {"aliases", entry.task.aliases},
          {"title", entry.task.title},
          {"state", entry.closed() ? "closed" : "open"},
          {"status", status(entry)}};
}

Json Encoder::claim(const Entry& entry) const {
  const Turn* turn = entry.standing.in(Phase::claimed);
  if (turn == nullptr) return nullptr;
  const auto& terms = std::get<Claim>(turn->terms);
  Json json = object_for(12);
  json["id"] = turn->id.hex();
  json.update(encode(turn->actor));
  json["scope"] = name_of(scope_of(*turn, joined_));
  json["since_ts"] = unix_ms(turn->since);
  json["expires_ts"] = unix_ms(turn->lease.end());
  json["expired"] = !turn->live(now_);
  json["branch"] = terms.branch;
  json["worktree"] = terms.worktree;
  if (entry.subject.starts_with(kPathPrefix)) {
    json["path"] = entry.subject.substr(kPathPrefix.size());
    json["file"] = terms.file;
  }
  return json;
}

std::string_view Encoder::status(const Entry& entry) const {
  if (entry.closed()) return "closed";
  if (entry.standing.in(Phase::submitted) != nullptr) return "submitted";
  if (const Turn* turn = entry.standing.current(); turn != nullptr && turn->live(now_)) return "held";
  if (entry.relations.deferred) return "deferred";
  return entry.ready(now_) ? "ready" : "blocked";
}

Json encode(const Actor& actor) {
  return {{"actor_id", actor.id.hex()}, {"actor_name", actor.name}};
}

Json encode(const std::vector<TaskId>& tasks) {
  Json json = Json::array();
  for (const TaskId& task : tasks) json.push_back(task.hex());
  return json;
}

Json encode(const Event& event) {
  Json json = object_for(12);
  json["event_id"] = event.id.hex();
  json["kind"] = event.kind();
  json["actor_id"] = event.actor.id.hex();
  json["actor_name"] = event.actor.name;
  json["subject"] = event.subject;
  json["ts"] = unix_ms(event.ts);
  Json& after = json["after"] = Json::array();
  for (const EventId& id : event.after) after.push_back(id.hex());
  json["via"] = via_name(event.via);
  json["confirms"] = event.confirms ? Json(event.confirms->hex()) : Json();
  if (event.redacted) json["redacted"] = true;
  json["data"] = Json::object();

  Json written = Json::parse(event.json(), nullptr, false);
  if (!written.is_object()) return json;
  for (auto& [name, value] : written.get_ref<Json::object_t&>()) {
    if (name == "data")
      json["data"] = std::move(value);
    else if (std::ranges::count(kKnownMembers, name) == 0)
      json["extra"][name] = std::move(value);
  }
  return json;
}

Json encode_verification(const Event& event) {
  const auto& run = std::get<Verification>(event.payload);
  Json json = encode(event.actor);
  json.update({{"event_id", event.id.hex()},
               {"ts", unix_ms(event.ts)},
               {"check", run.check},
               {"argument", run.argument},
               {"command", run.command},
               {"source", run.source},
               {"passed", run.passed},
               {"exit", run.exit},
               {"timed_out", run.timed_out},
               {"tree", run.tree},
               {"commit", run.commit},
               {"duration_ms", run.took.count()},
               {"output", run.output}});
  return json;
}

Json encode_signed(const Event& event) {
  Json json = encode(event);
  json[event.redacted ? "stand_in" : "signed"] = event.line;
  return json;
}

}  // namespace grite
