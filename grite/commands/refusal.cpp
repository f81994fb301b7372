#include "grite/commands/refusal.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/commands/display.h"
#include "grite/commands/encoder.h"
#include "grite/commands/page.h"
#include "grite/commands/render.h"
#include "grite/state/path_holds.h"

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

/// The glob, if the subject is a path.
std::optional<std::string> path_in(const Subject& subject) {
  if (!subject.starts_with(kPathPrefix)) return std::nullopt;
  return subject.substr(kPathPrefix.size());
}

/// What names the subject on a command line.
std::string argument_for(const View& view, const Subject& subject) {
  const auto path = path_in(subject);
  return path ? "path " + shell_word(":/" + printable(*path)) : short_id(view, subject);
}

/// `4f2a91c0 "Fix the softmax tail"`, or `path src/parser`.
std::string mention(const View& view, const Subject& subject) {
  if (const auto path = path_in(subject)) return "path " + printable(*path);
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

bool is_overlap(const Event& event, const Collision& collision) {
  return !collision.contested.empty() && collision.contested != event.subject;
}

/// The subject whose paths are in the way of `event`'s; for a task, with the first of them that is.
std::string mention_contested(const View& view, const Event& event, const Collision& collision) {
  const auto globs_in = [&](const Subject& subject) {
    return globs_of(view.entry(subject).value_or(Entry{subject}), {});
  };
  std::string contested = mention(view, collision.contested);
  if (path_in(collision.contested)) return contested;
  const std::vector<Glob> wanted = globs_in(event.subject);
  for (const Glob& held : globs_in(collision.contested)) {
    if (std::ranges::any_of(wanted, [&](const Glob& glob) { return overlap(glob, held); }))
      return fmt::format("path {} of {}", printable(held.text), contested);
  }
  return contested;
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
  if (is_own && is_overlap(event, collision)) {
    return fmt::format("that claim is your own; to claim these paths instead, first `grite release {}`", id);
  }
  if (collision.action == Action::claim && is_own) {
    return fmt::format(
        "extend the lease with `grite renew {}`; if another agent shares this actor, give each its own "
        "--actor",
        id);
  }
  if (collision.action == Action::claim)
    return fmt::format("{}, or queue with --wait",
                       path_in(event.subject) ? "work on other files" : kTakeAnother);
  if (collision.action == Action::close) {
    return fmt::format("leave it to its holder, or overrule them with `grite close {} --force`", id);
  }
  return fmt::format("only its holder may do that; `grite release --force {}` takes the claim away", id);
}

Wording held_wording(const View& view, const Event& event, const Collision& collision, Timestamp now) {
  std::string what = mention(view, event.subject);
  const bool overlaps = is_overlap(event, collision);
  if (overlaps) {
    const std::string other = mention_contested(view, event, collision);
    const std::string same_path = what + " of ";
    what += other.starts_with(same_path)
                ? fmt::format(" belongs to {}, which", other.substr(same_path.size()))
                : fmt::format(" overlaps {}, which", other);
  }
  return {
      fmt::format("{} is held by {}{}", what, holder_name(collision), time_left(collision, now)),
      hint_for_held(event, collision, argument_for(view, overlaps ? collision.contested : event.subject))};
}

Wording fenced_wording(const View& view, const Event& event, const Collision& collision) {
  const std::string why = is_overlap(event, collision)
                              ? fmt::format("your lease ran out, and {} now holds {}", holder_name(collision),
                                            mention_contested(view, event, collision))
                              : "your claim has ended" + successor(collision);
  return {
      fmt::format("you are fenced from {}: {}", mention(view, event.subject), why),
      path_in(event.subject)
          ? "stop editing those files until you have claimed them again"
          : fmt::format("stop working on it; leave what you found with `grite task comment {} --body TEXT`",
                        short_id(view, event.subject))};
}

Wording wording(const View& view, const Event& event, const Collision& collision, Timestamp now) {
  const std::string task = mention(view, event.subject);
  const std::string id = short_id(view, event.subject);
  const std::string holder = holder_name(collision);
  switch (collision.reason) {
    case Reason::held:
      return held_wording(view, event, collision, now);
    case Reason::fenced:
      return fenced_wording(view, event, collision);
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
  return {"your " + describe_loss(view, event),
          fmt::format("`grite log{}` shows what happened", path_in(event.subject) ? "" : " " + id)};
}

/// How many ready tasks have a path that is held.
std::int64_t count_passed_over(const View& view, const std::vector<std::string>& labels, Timestamp now) {
  PathHolds holds(view, now, false);
  std::int64_t count = 0;
  view.each_ready({now, labels}, [&](const Entry& entry) {
    if (holds.overlapping(globs_of(entry, {}), entry.subject) != nullptr) ++count;
    return true;
  });
  return count;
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
  const auto& collision = std::get<Collision>(event.payload);
  const Wording words = wording(view, event, collision, now);
  return {collision.reason == Reason::unchecked ? Exit::check_failed : Exit::conflict, words.message,
          words.hint, std::make_shared<Json>(encode_collision(view, event))};
}

Error nothing_ready(const View& view, const std::vector<std::string>& labels, Timestamp now) {
  const Counts counts = view.counts(now, labels);
  const std::string which = labels.empty() ? "" : fmt::format(" labelled {}", fmt::join(labels, " and "));
  const std::string why = counts.open == 0
                              ? fmt::format("there is no open task{}", which)
                              : fmt::format("of {}{}, {} held, {} blocked, {} deferred, {} submitted",
                                            counted(counts.open, "open task"), which, counts.held,
                                            counts.blocked, counts.deferred, counts.submitted);
  const std::int64_t passed_over = counts.ready > 0 ? count_passed_over(view, labels, now) : 0;
  auto details = std::make_shared<Json>(encode(counts));
  if (passed_over == 0)
    return {Exit::not_found, "nothing is ready: " + why, hint_for_none_ready(counts, !labels.empty()),
            details};
  (*details)["passed_over"] = passed_over;
  return {Exit::not_found,
          fmt::format("nothing is ready: {}, {} passed over for held paths", why, passed_over),
          "`grite status` shows who holds them; --wait queues until a task is free", details};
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
               {"subject", event.subject},
               {"task", path_in(event.subject) ? Json() : Json(event.subject)},
               {"title", entry && entry->is_task ? Json(entry->task.title) : Json()},
               {"holder", nullptr}};
  if (collision.holder) {
    Json holder = encode(*collision.holder);
    json.update(holder);
    holder["claim_id"] = collision.rival ? Json(collision.rival->hex()) : Json();
    holder["expires_ts"] = collision.expires ? Json(unix_ms(*collision.expires)) : Json();
    json["holder"] = std::move(holder);
  }
  json["contested"] = is_overlap(event, collision) ? Json(collision.contested) : Json();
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
