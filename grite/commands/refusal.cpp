#include "grite/commands/refusal.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/commands/display.h"
#include "grite/commands/encoder.h"
#include "grite/commands/page.h"

namespace grite {
namespace {

constexpr std::size_t kShortId = 8;
constexpr std::size_t kQuotedTitle = 72;
constexpr std::size_t kNamedBlockers = 3;
constexpr const char* kTakeAnother = "take the next ready task with `grite claim task`";

struct Wording {
  std::string message;
  std::string hint;
};

/// `4f2a91c0 "Fix the softmax tail"`
std::string mention(const View& view, const Subject& subject) {
  const auto entry = view.entry(subject);
  if (!entry || !entry->is_task) return subject;
  const std::string title = printable(entry->task.title);
  const std::string_view start = fit(title, kQuotedTitle);
  return fmt::format("{} \"{}{}\"", short_id(view, subject), start, start.size() < title.size() ? "…" : "");
}

std::string mention_blockers(const View& view, const std::vector<TaskId>& blockers) {
  std::vector<std::string> names;
  for (const TaskId& blocker : std::span(blockers).first(std::min(blockers.size(), kNamedBlockers))) {
    names.push_back(mention(view, subject_of(blocker)));
  }
  if (blockers.size() > names.size())
    names.push_back(fmt::format("and {} more", blockers.size() - names.size()));
  return names.empty() ? "other tasks" : fmt::format("{}", fmt::join(names, ", "));
}

std::string holder_name(const Collision& collision) {
  return collision.holder ? collision.holder->name : "another actor";
}

std::string time_left(const Collision& collision, Timestamp now) {
  if (!collision.expires || *collision.expires <= now) return "";
  return " for another " + format_duration(std::chrono::ceil<std::chrono::seconds>(*collision.expires - now));
}

/// A fenced actor's collision names who holds the task now, or else who last acted on it.
std::string successor(const Collision& collision) {
  if (!collision.holder) return "";
  return fmt::format(", and {} {}", collision.holder->name,
                     collision.expires ? "holds it now" : "has acted on it since");
}

std::string hint_for_held(const Event& event, const Collision& collision, const std::string& id) {
  const bool is_own = collision.holder && collision.holder->id == event.actor.id;
  if (collision.action == Action::claim && is_own) {
    return fmt::format(
        "extend the lease with `grite renew {}`; if another agent shares this actor, give each its own "
        "--actor",
        id);
  }
  if (collision.action == Action::claim) return kTakeAnother;
  if (collision.action == Action::close) {
    return fmt::format("leave it to its holder, or overrule them with `grite close {} --force`", id);
  }
  return fmt::format("only its holder may do that; `grite release --force {}` takes the claim away", id);
}

Wording wording(const View& view, const Event& event, const Collision& collision, Timestamp now) {
  const std::string task = mention(view, event.subject);
  const std::string id = short_id(view, event.subject);
  const std::string holder = holder_name(collision);
  switch (collision.reason) {
    case Reason::held: {
      const bool overlaps = !collision.contested.empty() && collision.contested != event.subject;
      const std::string what =
          overlaps ? fmt::format("{} overlaps {}, which", task, mention(view, collision.contested)) : task;
      return {fmt::format("{} is held by {}{}", what, holder, time_left(collision, now)),
              hint_for_held(event, collision, id)};
    }
    case Reason::fenced:
      return {fmt::format("you are fenced from {}: your claim has ended{}", task, successor(collision)),
              fmt::format("stop working on it; leave what you found with `grite task comment {} --body TEXT`",
                          id)};
    case Reason::not_held:
      return {collision.holder ? fmt::format("you do not hold {}: {} does", task, holder)
                               : fmt::format("you do not hold {}", task),
              "`grite status` shows who holds what, and which actor you are"};
    case Reason::closed:
      return {fmt::format("{} was already closed by {}", task, holder),
              fmt::format("{}, or undo the close with `grite task reopen {}`", kTakeAnother, id)};
    case Reason::submitted:
      return {fmt::format("{} was submitted by {} and awaits review", task, holder),
              fmt::format(
                  "accept it with `grite close {0}`, or hand it out again with `grite task reopen {0}`", id)};
    case Reason::blocked:
      return {fmt::format("{} is blocked by {}", task, mention_blockers(view, collision.blockers)),
              fmt::format("finish what it waits for, or {}", kTakeAnother)};
    case Reason::open:
      return {fmt::format("{} is already open", task), "only a closed or submitted task can be reopened"};
    case Reason::unchecked:
      return {fmt::format("{} names a check that has not passed", task),
              "run the command again, and the check runs first"};
    case Reason::overtaken:
      break;
  }
  return {"your " + describe_loss(view, event), fmt::format("`grite log {}` shows what happened", id)};
}

std::string hint_for_none_ready(const Counts& counts, bool has_labels) {
  if (counts.held > 0)
    return "held tasks may come free or unblock others: try again later; `grite status` shows them";
  if (counts.submitted > 0) return "submitted work blocks others until `grite close ID` accepts it";
  if (counts.deferred > 0)
    return "`grite task undefer ID` puts a deferred task back; `grite task list` shows them";
  if (counts.open > 0) return "`grite task show ID` says what a task waits for; `grite doctor` finds cycles";
  return has_labels ? "try without --label" : "add one with `grite task create --title TITLE`";
}

}  // namespace

std::string short_id(const View& view, const Subject& subject) {
  const auto task = TaskId::parse(subject);
  for (std::size_t length = kShortId; task && length < subject.size(); length += 2) {
    std::string prefix = subject.substr(0, length);
    try {
      if (view.resolve(prefix) == *task) return prefix;
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) break;
    }
  }
  return subject;
}

Error refusal(const View& view, const Event& event, Timestamp now) {
  const Wording words = wording(view, event, std::get<Collision>(event.payload), now);
  return {Exit::conflict, words.message, words.hint, std::make_shared<Json>(encode_collision(view, event))};
}

Error nothing_ready(const View& view, const std::vector<std::string>& labels, Timestamp now) {
  const Counts counts = view.counts(now, labels);
  const std::string which = labels.empty() ? "" : fmt::format(" labelled {}", fmt::join(labels, " and "));
  const std::string why = counts.open == 0
                              ? fmt::format("there is no open task{}", which)
                              : fmt::format("of {}{}, {} held, {} blocked, {} deferred, {} submitted",
                                            counted(counts.open, "open task"), which, counts.held,
                                            counts.blocked, counts.deferred, counts.submitted);
  return {Exit::not_found, "nothing is ready: " + why, hint_for_none_ready(counts, !labels.empty()),
          std::make_shared<Json>(encode(counts))};
}

std::string describe_loss(const View& view, const Event& event) {
  const auto& collision = std::get<Collision>(event.payload);
  return fmt::format("offline {} of {} lost to {}", name_of(collision.action), mention(view, event.subject),
                     holder_name(collision));
}

Json encode_collision(const View& view, const Event& event) {
  const auto& collision = std::get<Collision>(event.payload);
  const auto entry = view.entry(event.subject);
  Json json = {{"reason", name_of(collision.reason)},
               {"action", name_of(collision.action)},
               {"task", event.subject},
               {"title", entry && entry->is_task ? Json(entry->task.title) : Json()},
               {"holder", nullptr}};
  if (collision.holder) {
    Json holder = encode(*collision.holder);
    json.update(holder);
    holder["claim_id"] = collision.rival ? Json(collision.rival->hex()) : Json();
    holder["expires_ts"] = collision.expires ? Json(unix_ms(*collision.expires)) : Json();
    json["holder"] = std::move(holder);
  }
  json["blockers"] = encode(collision.blockers);
  json["event_id"] = event.id.hex();
  return json;
}

Json encode(const Counts& counts) {
  return {{"open", counts.open},       {"ready", counts.ready},       {"held", counts.held},
          {"blocked", counts.blocked}, {"deferred", counts.deferred}, {"submitted", counts.submitted},
          {"closed", counts.closed}};
}

}  // namespace grite
