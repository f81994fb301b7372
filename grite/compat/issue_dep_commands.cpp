#include <algorithm>
#include <set>
#include <unordered_map>

#include "grite/commands/issue_json.h"
#include "grite/commands/reply.h"
#include "grite/compat/area.h"
#include "grite/compat/issue_access.h"
#include "grite/event/link_types.h"
#include "grite/state/rules.h"

namespace grite {
namespace {

Link link_to(std::string_view type, const TaskId& task) {
  return {std::string(type), task.hex()};
}

Outcome set_blocker(Context& context, const TaskId& waiter, const TaskId& blocker, bool present) {
  return context.perform(
      EditRequest{waiter, present ? Depend{.add = {blocker}} : Depend{.remove = {blocker}}});
}

Reply set_dependency(Context& context, bool present) {
  const TaskId issue = issue_to_change(context);
  const TaskId target = context.resolve(context.args().get("--target"));
  const std::string type = context.args().text("--type").value_or("depends_on");
  Outcome outcome;
  if (type == kRelatedLink) {
    outcome = set_link(context, issue, link_to(kRelatedLink, target), present);
  } else {
    const bool blocks = type == "blocks";
    const auto [waiter, blocker] = blocks ? std::pair(target, issue) : std::pair(issue, target);
    outcome = set_blocker(context, waiter, blocker, present);
    Outcome worded = set_link(context, blocker, link_to(kBlockingLink, waiter), present && blocks);
    if (blocks && !worded.events.empty()) outcome = std::move(worded);
  }
  Json data = encode_change(context, subject_of(issue), outcome);
  data.update({{"target", target.hex()}, {"dep_type", type}, {"action", present ? "added" : "removed"}});
  return {.data = std::move(data)};
}

bool has_link(const Task& from, std::string_view type, const Task& to) {
  return std::ranges::count(from.links, link_to(type, to.id)) > 0;
}

/// The types of the dependencies that `issue dep add FROM --target TO` would have made.
std::vector<std::string_view> dependency_types(const Task& from, const Task& to) {
  std::vector<std::string_view> types;
  if (std::ranges::binary_search(to.blocked_by, from.id) && has_link(from, kBlockingLink, to))
    types.emplace_back("blocks");
  if (std::ranges::binary_search(from.blocked_by, to.id) && !has_link(to, kBlockingLink, from))
    types.emplace_back("depends_on");
  if (has_link(from, kRelatedLink, to)) types.push_back(kRelatedLink);
  return types;
}

Json dependencies_of(const View& view, const Task& task, bool reverse) {
  Json deps = Json::array();
  const auto consider = [&](const Entry& entry) {
    const Task& other = entry.task;
    for (const std::string_view type :
         reverse ? dependency_types(other, task) : dependency_types(task, other))
      deps.push_back({{"issue_id", entry.subject}, {"dep_type", type}, {"title", other.title}});
    return true;
  };
  // No index leads from a task to those that link to it.
  if (reverse) {
    view.each_task({.which = TaskFilter::Which::all}, consider);
    return deps;
  }
  std::set<Subject> targets;
  for (const TaskId& blocker : task.blocked_by) targets.insert(subject_of(blocker));
  for (const Link& link : task.links) targets.insert(link.target);
  for (const Subject& target : targets) {
    if (const auto entry = view.entry(target); entry && entry->is_task) consider(*entry);
  }
  return deps;
}

Reply list_dependencies(Context& context) {
  const Subject issue = subject_of(context.task());
  const bool reverse = context.args().has("--reverse");
  Json data = {{"issue_id", issue}, {"direction", reverse ? "dependents" : "dependencies"}};
  context.engine().read(
      [&](const View& view) { data["deps"] = dependencies_of(view, task_entry(view, issue).task, reverse); });
  return {.data = std::move(data)};
}

/// Places in `issues`, each after its blockers and otherwise in order. What a cycle holds back comes last.
std::vector<std::size_t> blockers_first(const std::vector<Entry>& issues) {
  std::unordered_map<TaskId, std::vector<std::size_t>> waiters;
  for (const Entry& entry : issues) waiters[entry.task.id];
  std::vector<int> awaited(issues.size());
  std::set<std::size_t> free;
  for (std::size_t i = 0; i < issues.size(); ++i) {
    for (const TaskId& blocker : issues[i].task.blocked_by) {
      const auto found = waiters.find(blocker);
      if (found == waiters.end()) continue;
      found->second.push_back(i);
      ++awaited[i];
    }
    if (awaited[i] == 0) free.insert(i);
  }
  std::vector<std::size_t> order;
  while (!free.empty()) {
    order.push_back(free.extract(free.begin()).value());
    for (const std::size_t waiter : waiters.at(issues[order.back()].task.id)) {
      if (--awaited[waiter] == 0) free.insert(waiter);
    }
  }
  for (std::size_t i = 0; i < issues.size(); ++i) {
    if (awaited[i] > 0) order.push_back(i);
  }
  return order;
}

Reply sort_issues(Context& context) {
  const std::vector<Entry> selected = issues_selected(context);
  Json issues = Json::array();
  for (const std::size_t place : blockers_first(selected)) issues.push_back(encode_issue(selected[place]));
  return {.data = {{"issues", std::move(issues)}, {"order", "topological"}}};
}

}  // namespace

std::vector<Command> issue_dep_commands() {
  const std::vector<Parameter> edge = {
      kIssueId,
      {"--target", Type::task, "ID2", "The other issue", Occurs::once},
      {"--type", Type::choice, "blocks|depends_on|related_to", "What ID is to ID2 (default: depends_on)"},
      kIssueLock};
  constexpr std::string_view kReturns = "`issue_id`, `event_id`, `wal_head`, `target`, `dep_type`, `action`";
  return {
      {.name = "issue dep add",
       .summary = "Make one issue wait for another, or relate them",
       .description = "A dependency that would make a cycle is refused with exit 2.",
       .parameters = edge,
       .examples = {{"The first waits for the second", "grite issue dep add 9c07d3be --target 4f2a91c0"}},
       .returns = kReturns,
       .handler = [](Context& c) { return set_dependency(c, true); }},
      {.name = "issue dep remove",
       .summary = "Remove a dependency between issues",
       .parameters = edge,
       .examples = {{"They can run side by side", "grite issue dep remove 9c07d3be --target 4f2a91c0"}},
       .returns = kReturns,
       .handler = [](Context& c) { return set_dependency(c, false); }},
      {.name = "issue dep list",
       .summary = "List an issue's dependencies",
       .parameters = {kIssueId, {"--reverse", Type::flag, "", "List those that have it as their target"}},
       .examples = {{"What depends on it", "grite issue dep list 4f2a91c0 --reverse"}},
       .returns = "`issue_id`, `direction`, and `deps`, each with `issue_id`, `dep_type` and `title`",
       .handler = list_dependencies},
      {.name = "issue dep topo",
       .summary = "List issues, each after those that it waits for",
       .parameters = {kIssueState, kIssueLabel},
       .examples = {{"An order for the open work", "grite issue dep topo --state open"}},
       .returns = "`issues` (as in `issue list`), `order`",
       .handler = sort_issues},
  };
}

}  // namespace grite
