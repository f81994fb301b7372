#include "grite/mcp/compact.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace grite::mcp {
namespace {

constexpr std::size_t kTextShown = 8000;
constexpr std::size_t kCommitShown = 12;

constexpr std::array kNeverShown = std::to_array<std::string_view>(
    {"actor_id", "event_id", "claim_id", "events", "digest", "tree", "origin", "commands", "created_ts",
     "updated_ts", "since_ts", "state", "file", "task_id", "source", "background"});
constexpr std::array kShownIfFalse = std::to_array<std::string_view>({"changed", "passed"});
constexpr std::array kHiddenIfZero = std::to_array<std::string_view>({"comment_count", "unsent", "pending"});
constexpr std::array kNamingTasks =
    std::to_array<std::string_view>({"id", "task", "subject", "parent", "blocked_by", "blockers"});
constexpr std::array kInTaskRow = std::to_array<std::string_view>(
    {"id", "aliases", "title", "status", "priority", "labels", "blocked_by", "parent", "claim"});

bool among(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string clipped(const std::string& text) {
  if (text.size() <= kTextShown) return text;
  std::size_t cut = kTextShown;
  while ((static_cast<unsigned char>(text[cut]) & 0xc0U) == 0x80U) --cut;
  return fmt::format("{} [{} more bytes: `grite task show` has them]", text.substr(0, cut),
                     text.size() - cut);
}

bool says_nothing(std::string_view name, const Json& value) {
  if (value.is_boolean()) return value == false && !among(kShownIfFalse, name);
  if (value.is_number()) return value == 0 && among(kHiddenIfZero, name);
  return value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
}

/// Whether another member of `owner` says as much.
bool is_redundant(const Json& owner, std::string_view name, bool whole_task) {
  const bool is_task = owner.contains("title") && owner.contains("status");
  if (is_task) return whole_task ? name == "ready" || name == "author" : !among(kInTaskRow, name);
  const auto has = [&](const char* other) { return owner.contains(other) && !owner.at(other).is_null(); };
  if (name == "id") return has("scope");
  if (name == "subject") return has("path") || has("task");
  if (name == "actor_name") return has("holder");
  if (name == "task") return has("released");
  return name == "claim" && (has("claims") || has("task"));
}

class Compactor {
 public:
  Compactor(const Detail& detail, const Page& page) : rows_(detail.rows), page_(page) {}

  Json object(const Json& owner, bool whole_task) const {
    Json kept = Json::object();
    for (const auto& [name, member] : owner.items()) {
      if (among(kNeverShown, name) || is_redundant(owner, name, whole_task)) continue;
      if (member.is_number() && (name == "ts" || name.ends_with("_ts"))) {
        const std::string stem = name == "ts" ? "when" : name.substr(0, name.size() - 3);
        kept[owner.contains(stem) ? "when" : stem] = page_.relative(member);
      } else if (member.is_array()) {
        add_list(kept, name, member);
      } else if (Json shown = value(name, member, name == "next" || (name == "task" && whole_task));
                 !says_nothing(name, shown)) {
        kept[name] = std::move(shown);
      }
    }
    return kept;
  }

 private:
  Json value(std::string_view name, const Json& json, bool whole_task) const {
    if (json.is_object()) return object(json, whole_task);
    if (!json.is_string()) return json;
    const auto& text = json.get_ref<const std::string&>();
    if (among(kNamingTasks, name)) return page_.short_id(text);
    return name == "commit" ? text.substr(0, kCommitShown) : clipped(text);
  }

  void add_list(Json& kept, const std::string& name, const Json& list) const {
    const std::size_t shown = std::min(list.size(), name == "tasks" ? rows_ : kRowsShown);
    const std::size_t more = list.size() - shown;
    const std::size_t first = name == "comments" ? more : 0;
    for (std::size_t i = first; i < first + shown; ++i) kept[name].push_back(value(name, list[i], false));
    if (more == 0) return;
    kept[name + "_more"] =
        name == "tasks" && more >= kRowsCounted ? Json(fmt::format("{} or more", more)) : Json(more);
  }

  std::size_t rows_;
  const Page& page_;
};

/// A check's output matters only when it fails, and then the message quotes it.
void drop_check_output(Json& owner) {
  const auto run = owner.find("verification");
  if (run == owner.end() || !run->is_object()) return;
  *run = Json{{"check", run->at("check")}, {"passed", run->at("passed")}};
}

}  // namespace

Json compact_data(Json data, const Detail& detail, const Page& page) {
  drop_check_output(data);
  Json kept = Compactor(detail, page).object(data, detail.whole_task);
  if (data.contains("tasks") && data.at("tasks").empty()) kept["note"] = "no task matches";
  return kept;
}

Json compact_error(Json error, const Page& page) {
  Json details = error.value("details", Json::object());
  error.erase("details");
  drop_check_output(details);
  details.update(error);
  error.update(details);
  return Compactor({}, page).object(error, false);
}

}  // namespace grite::mcp
