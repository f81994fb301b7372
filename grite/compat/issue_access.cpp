#include "grite/compat/issue_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/commands/claiming.h"
#include "grite/commands/log_head.h"
#include "grite/os/file_lock.h"

namespace grite {
namespace {

TaskFilter::Which state_selected(const Arguments& args) {
  const std::string state = ascii_lower(args.text("--state").value_or("all"));
  if (state == "open") return TaskFilter::Which::open;
  if (state == "closed") return TaskFilter::Which::closed;
  if (state == "all") return TaskFilter::Which::all;
  throw Error(Exit::bad_input, fmt::format("--state cannot be \"{}\"", args.get("--state")),
              "give one of open, closed, all");
}

}  // namespace

Entry current_entry(Context& context, const Subject& subject) {
  std::optional<Entry> entry;
  context.engine().read([&](const View& view) { entry = view.entry(subject); });
  return std::move(entry).value_or(Entry{subject});
}

std::vector<Entry> issues_selected(Context& context) {
  const TaskFilter filter{.which = state_selected(context.args()), .labels = context.args().all("--label")};
  std::vector<Entry> issues;
  context.engine().read([&](const View& view) {
    issues.clear();
    view.each_task(filter, [&](const Entry& entry) {
      issues.push_back(entry);
      return true;
    });
  });
  std::ranges::sort(issues, {},
                    [](const Entry& entry) { return std::tie(entry.task.created, entry.subject); });
  return issues;
}

TaskId issue_to_change(Context& context) {
  const TaskId task = context.task();
  const bool locks = context.args().has("--lock");
  Caller& caller = context.caller();
  if (locks && site_of(context).is_shared(caller)) context.engine().fetch(caller);

  const Entry entry = current_entry(context, subject_of(task));
  const Turn* claim = entry.standing.in(Phase::claimed);
  if (claim == nullptr || !claim->live(context.now()) || claim->actor.id == caller.signer->actor().id)
    return task;
  if (!locks) {
    context.warn(fmt::format("issue:{} is locked by {}", task.hex(), claim->actor.name));
    return task;
  }
  // The rules refuse this and log the collision, unless the holder has just let go.
  context.perform(ClaimRequest{.task = task, .terms = claim_terms(context)});
  context.perform(ReleaseRequest{{{entry.subject}}});
  return task;
}

Outcome set_link(Context& context, const TaskId& task, const Link& link, bool present) {
  const FileLock alone = FileLock::acquire(context.repository().grite_dir / "links.flock");
  std::vector<Link> links = current_entry(context, subject_of(task)).task.links;
  if ((std::ranges::count(links, link) > 0) == present) return {};
  std::erase(links, link);
  if (present) links.push_back(link);
  return context.perform(EditRequest{task, Update{{.links = std::move(links)}}});
}

Json encode_change(Context& context, const Subject& task, const Outcome& outcome) {
  return {{"issue_id", task},
          {"event_id", outcome.events.empty() ? Json() : Json(outcome.events.back().id.hex())},
          {"wal_head", log_head(context)}};
}

}  // namespace grite
