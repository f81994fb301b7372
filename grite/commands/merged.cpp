#include "grite/commands/merged.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "grite/commands/claiming.h"
#include "grite/commands/render.h"
#include "grite/host/git.h"
#include "grite/host/merges.h"

namespace grite {
namespace {

/// A branch that work is merged into.
struct Trunk {
  std::string name;
  std::string tip;
  /// It is the local twin of a remote's branch, so work that was done right on it has not been accepted yet.
  bool unpublished = false;
  /// The commits that name each task in a trailer, newest first.
  std::multimap<Subject, std::string> mentions;
};

std::vector<Trunk> trunks_of(Context& context) {
  const auto tip_of = [&](const std::string& name) {
    return commit_named(context.repository(), context.env(), name);
  };
  if (const auto wanted = context.args().text("--branch")) {
    if (const auto tip = tip_of(*wanted)) return {{*wanted, *tip}};
    throw Error(Exit::bad_input, fmt::format("there is no branch {}", *wanted),
                "`git branch --all` lists them");
  }
  const std::optional<RemoteChoice>& choice = context.settings().remote();
  // The log may have a remote of its own, with no branches.
  for (const std::string& remote : {std::string("origin"), choice ? choice->name : ""}) {
    const auto ref = default_branch(context.repository(), context.env(), remote);
    const std::string tracking = fmt::format("refs/remotes/{}/", remote);
    if (!ref || !ref->starts_with(tracking)) continue;
    const std::string branch = ref->substr(tracking.size());
    std::vector<Trunk> trunks;
    if (const auto tip = tip_of(*ref)) trunks.push_back({remote + "/" + branch, *tip});
    if (const auto tip = tip_of("refs/heads/" + branch)) trunks.push_back({branch, *tip, true});
    if (!trunks.empty()) return trunks;
  }
  for (const std::string& branch : {std::string("main"), std::string("master"),
                                    context.settings().get("init.defaultBranch").value_or("trunk")}) {
    if (const auto tip = tip_of("refs/heads/" + branch)) return {{branch, *tip}};
  }
  throw Error(Exit::environment, "cannot tell which branch is the default",
              "name it with --branch, or run `git remote set-head origin --auto`");
}

void read_mentions(Context& context, Trunk& trunk) {
  // A shorter prefix would name some task by chance.
  constexpr std::size_t kShortestPrefix = 4;
  const std::vector<TaskTrailer> trailers = task_trailers(context.repository(), context.env(), trunk.tip);
  context.engine().read([&](const View& view) {
    trunk.mentions.clear();
    for (const auto& [commit, name] : trailers) {
      try {
        const Entry entry = view.entry(subject_of(view.resolve(name))).value();
        if (name.size() >= kShortestPrefix || std::ranges::count(entry.task.aliases, name) > 0)
          trunk.mentions.emplace(entry.subject, commit);
      } catch (const Error& error) {
        // History may name the tasks of another log.
        if (error.exit() != Exit::not_found && error.exit() != Exit::bad_input) throw;
      }
    }
  });
}

/// Whether an earlier close of the task went by that commit.
bool was_accepted_by(Context& context, const Subject& task, const std::string& commit) {
  bool named = false;
  context.engine().read([&](const View& view) {
    view.each_event({.subject = task, .kinds = {"close"}}, [&](const Event& event) {
      const auto* close = event.as<Close>();
      named = named || (close != nullptr && close->reason.find(commit) != std::string::npos);
    });
  });
  return named;
}

/// The commit by which the submitted work reached `trunk`.
std::optional<std::string> merged_as(Context& context, const Entry& entry, const Trunk& trunk) {
  const auto& submit = std::get<Submit>(entry.standing.current()->terms);
  const auto reaches = [&](const std::string& tip, const std::string& commit) {
    return has_commit(context.repository(), context.env(), tip, commit);
  };
  if (trunk.unpublished && submit.branch == trunk.name) return std::nullopt;
  if (reaches(trunk.tip, submit.commit)) return submit.commit;
  for (auto [at, end] = trunk.mentions.equal_range(entry.subject); at != end; ++at) {
    // A trailer that the work was built on speaks of an earlier round.
    if (!reaches(submit.commit, at->second) && !was_accepted_by(context, entry.subject, at->second))
      return at->second;
  }
  return std::nullopt;
}

std::vector<Entry> submitted_tasks(Context& context) {
  if (site_of(context).is_shared(context.caller())) context.engine().fetch(context.caller());
  std::vector<Entry> submitted;
  context.engine().read([&](const View& view) {
    submitted.clear();
    view.each_task({}, [&](const Entry& entry) {
      if (entry.standing.in(Phase::submitted) != nullptr) submitted.push_back(entry);
      return true;
    });
  });
  return submitted;
}

void accept_merge(Context& context, const Subject& task, const std::string& reason, Json& closed) {
  try {
    const Outcome outcome = context.perform(CloseRequest{{task}, {.reason = reason}});
    closed.push_back(context.encoder().task(context.entry_after(outcome, task)));
  } catch (const Error& error) {
    if (error.exit() != Exit::conflict && error.exit() != Exit::check_failed) throw;
    context.warn(error.what());
  }
}

}  // namespace

Reply close_merged(Context& context) {
  for (const char* other :
       {"id", "--reason", "--force", "--claim", "--next", "--label", "--ttl", "--wait", "--pid"}) {
    if (!context.args().has(other)) continue;
    throw Error(Exit::bad_input,
                fmt::format("--merged finds its own tasks, and takes no {}", *other == '-' ? other : "ID"),
                "run `grite close --merged` alone");
  }
  context.need_own_process();
  std::vector<Trunk> trunks = trunks_of(context);
  const std::vector<Entry> submitted = submitted_tasks(context);
  for (Trunk& trunk : trunks) {
    if (!submitted.empty()) read_mentions(context, trunk);
  }

  Json closed = Json::array();
  for (const Entry& entry : submitted) {
    for (const Trunk& trunk : trunks) {
      const auto commit = merged_as(context, entry, trunk);
      if (!commit) continue;
      accept_merge(context, entry.subject, fmt::format("Merged into {} as {}", trunk.name, *commit), closed);
      break;
    }
  }
  const std::size_t waiting = submitted.size() - closed.size();
  if (waiting > 0 && is_shallow(context.repository(), context.env()))
    context.warn("this clone is shallow, so it cannot see older merges; `git fetch --unshallow` brings them");
  return {.data = {{"tasks", std::move(closed)}, {"branch", trunks.front().name}, {"waiting", waiting}}};
}

void render_merged(const Json& data, Page& page) {
  for (const Json& task : data.at("tasks")) page.line(task_text(page, task, {"Closed", Style::good}));
  if (data.at("waiting") > 0) {
    page.line({{fmt::format("Not on {} yet: {}.", data.at("branch").get<std::string>(),
                            counted(data.at("waiting"), "submitted task"))}});
  } else if (data.at("tasks").empty()) {
    page.line({{"No task awaits a merge."}});
  }
}

}  // namespace grite
