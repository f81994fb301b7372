#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <unordered_set>

#include "grite/commands/context.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

/// Walks from tasks to what they wait for, or to what waits for them. It keeps its own stack, since a chain
/// may be as long as the backlog.
class TreeWalk {
 public:
  struct Options {
    bool reverse = false;
    std::int64_t deepest = INT64_MAX;
  };

  TreeWalk(const View& view, const Encoder& encoder, Options options, const Emit& emit)
      : view_(view), encoder_(encoder), options_(options), emit_(emit) {}

  void walk_from(const TaskId& root) {
    std::vector<Branch> stack = {{root}};
    while (!stack.empty()) {
      const Branch branch = stack.back();
      stack.pop_back();
      Json row;
      std::vector<Branch> next;
      const auto wide = wide_rows_.find(branch.task);
      const bool repeated =
          wide != wide_rows_.end() && (shown_.contains(branch.task) || branch.depth >= options_.deepest);
      if (repeated) {
        row = wide->second;
      } else {
        const Entry entry = view_.entry(subject_of(branch.task)).value();
        row = encoder_.task_summary(entry);
        next = branches_of(entry, options_.reverse);
        if (next.size() > kWide) wide_rows_[branch.task] = row;
      }
      const bool expands =
          !next.empty() && branch.depth < options_.deepest && shown_.insert(branch.task).second;
      row["depth"] = branch.depth;
      row["from"] = branch.from ? Json(branch.from->hex()) : Json();
      row["relation"] = branch.from ? Json(branch.relation) : Json();
      row["more"] = repeated || (!next.empty() && !expands);
      emit_(row);
      for (auto at = next.rbegin(); expands && at != next.rend(); ++at)
        stack.push_back({at->task, at->relation, branch.task, branch.depth + 1});
    }
  }

  /// Every open task that has a dependency, from the ends of the chains; then what only a cycle leads to.
  void walk_all() {
    std::unordered_set<TaskId> open;
    view_.each_task({}, [&](const Entry& entry) {
      open.insert(entry.task.id);
      return true;
    });
    std::vector<TaskId> ends;
    std::vector<TaskId> others;
    view_.each_task({}, [&](const Entry& entry) {
      if (branches_of(entry, options_.reverse).empty()) return true;
      const bool led_to = std::ranges::any_of(branches_of(entry, !options_.reverse),
                                              [&](const Branch& back) { return open.contains(back.task); });
      (led_to ? others : ends).push_back(entry.task.id);
      return true;
    });
    for (const TaskId& task : ends) walk_from(task);
    for (const TaskId& task : others) {
      if (options_.deepest == INT64_MAX && !shown_.contains(task)) walk_from(task);
    }
  }

 private:
  static constexpr std::size_t kWide = 8;

  struct Branch {
    TaskId task;
    std::string_view relation;
    std::optional<TaskId> from;
    std::int64_t depth = 0;
  };

  std::vector<Branch> branches_of(const Entry& entry, bool reverse) const {
    const std::unordered_set<TaskId> unknown(entry.relations.unknown.begin(), entry.relations.unknown.end());
    std::vector<Branch> branches;
    const auto add = [&](const std::vector<TaskId>& tasks, std::string_view relation) {
      for (const TaskId& task : tasks) {
        if (!unknown.contains(task)) branches.push_back({task, relation});
      }
    };
    add(reverse ? view_.dependents(entry.task.id) : entry.task.blocked_by, reverse ? "dependent" : "blocker");
    if (!reverse) add(view_.children(entry.task.id), "child");
    if (reverse && entry.task.parent) add({*entry.task.parent}, "parent");
    return branches;
  }

  const View& view_;
  const Encoder& encoder_;
  Options options_;
  const Emit& emit_;
  std::unordered_set<TaskId> shown_;
  /// The rows of the tasks that have many branches, so that each of many ways to one does not read them all.
  std::unordered_map<TaskId, Json> wide_rows_;
};

Reply show_tree(Context& context) {
  const Arguments& args = context.args();
  const std::optional<TaskId> root = args.has("id") ? std::optional(context.task()) : std::nullopt;
  const TreeWalk::Options options{args.has("--reverse"), args.count("--depth").value_or(INT64_MAX)};
  return {
      .series = {{"tasks", [root, options, encoder = context.encoder()](const View& view, const Emit& emit) {
                    TreeWalk walk(view, encoder, options, emit);
                    root ? walk.walk_from(*root) : walk.walk_all();
                  }}}};
}

void render_tree_row(const Json& task, Page& page) {
  constexpr std::int64_t kDeepestIndent = 20;
  const std::int64_t depth = task.at("depth");
  const std::string status = task.at("status");
  std::string lead(2 * std::min(depth, kDeepestIndent), ' ');
  if (depth > kDeepestIndent) lead += fmt::format("({}) ", depth);
  if (depth > 0) lead += task.at("relation").get<std::string>() + " ";
  Text text = task_text(page, task);
  text.insert(text.begin(), {lead, Style::dim});
  text.push_back({fmt::format(" [{}]", status), status == "ready" ? Style::good : Style::dim});
  if (task.at("more")) text.push_back({" ...", Style::dim});
  page.row({text});
}

void render_tree_end(const Json& /*data*/, Page& page) {
  if (page.rows() == 0) page.line({{"No open task has a dependency."}});
}

}  // namespace

std::vector<Command> task_tree_commands() {
  return {{.name = "task dep tree",
           .summary = "Show what a task waits for: its blockers and children, and theirs",
           .description = "Without an ID it shows every open task that has a dependency. What lies below a "
                          "task is shown once; `...` marks where it is left out.",
           .parameters = {{"id", Type::task, "ID", "The task at the top"},
                          {"--reverse", Type::flag, "", "Show what waits for it instead"},
                          {"--depth", Type::count, "N", "Go at most N levels down"}},
           .examples = {{"Why is it not ready?", "grite task dep tree 9c07d3be"},
                        {"What would it unblock?", "grite task dep tree 4f2a91c0 --reverse"}},
           .returns = "`tasks`, depth first: `id`, `aliases`, `title`, `state`, `status`, `depth`, `from` "
                      "(an id), `relation` (`blocker`, `child`, `dependent` or `parent`), `more`",
           .handler = show_tree,
           .render = render_tree_end,
           .render_row = render_tree_row}};
}

}  // namespace grite
