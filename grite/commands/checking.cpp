#include "grite/commands/checking.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/client/programs.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/host/check_run.h"
#include "grite/host/git.h"
#include "grite/host/work_tree.h"
#include "grite/os/git_environment.h"

namespace grite {
namespace {

/// The oracle has deadlines of its own, so this only ends a judge that is stuck.
constexpr Duration kBuiltInTimeout = std::chrono::minutes{30};

struct DefinedCheck {
  CheckCommand run;
  /// What the verification says of it.
  std::string command;
  std::string source;
};

/// It runs the `grite` that was installed with this program, since PATH is the caller's to choose.
DefinedCheck built_in_check(std::string_view flags) {
  const std::string arguments = fmt::format(" judge{} \"$1\"", flags);
  return {{.command = "exec " + shell_word(installed_grite()) + arguments, .timeout = kBuiltInTimeout},
          "grite" + arguments,
          "built-in"};
}

std::optional<DefinedCheck> find_check(Context& context, const std::string& name) {
  if (name == "grite/oracle") return built_in_check("");
  if (name == "grite/faster") return built_in_check(" --faster");
  const auto check = context.settings().check(name, context.env());
  if (!check) return std::nullopt;
  return DefinedCheck{*check, mask_secrets(to_utf8(check->command)), std::string(to_string(check->source))};
}

bool awaits_check(Context& context, const Subject& task) {
  bool awaits = false;
  context.engine().read([&](const View& view) {
    const auto entry = view.entry(task);
    awaits = entry && !entry->task.check.empty() && !entry->closed() &&
             entry->standing.in(Phase::submitted) == nullptr;
  });
  return awaits;
}

std::string id_for_hint(Context& context, const Task& task) {
  std::string id;
  context.engine().read([&](const View& view) { id = short_id(view, subject_of(task.id)); });
  return id;
}

/// Performs a request that lacks a verification, so that its refusal is logged.
Outcome perform_with_undefined_check(Context& context, const Task& task, const Request& request) {
  try {
    return context.perform(request);
  } catch (const Error& error) {
    if (error.exit() != Exit::check_failed) throw;
    auto details = std::make_shared<Json>(*error.details());
    (*details)["check"] = task.check;
    const std::string id = id_for_hint(context, task);
    throw Error(Exit::check_failed,
                fmt::format("{} names the check '{}', which is not defined", id, task.check),
                fmt::format("define it with `git config {} COMMAND` or in .griteconfig, or skip it with "
                            "`grite close {} --force`",
                            shell_word("check." + task.check + ".command"), id),
                std::move(details));
  }
}

/// The check matters more than the record of what it saw.
std::string checked_tree(Context& context) {
  try {
    return tree_of_files(context.repository(), context.env());
  } catch (const std::exception& error) {
    context.warn(fmt::format("the verification names no tree: {}", error.what()));
    return "";
  }
}

Verification run_task_check(Context& context, const Task& task, const DefinedCheck& check) {
  const Repository& repository = context.repository();
  if (repository.work_tree.empty()) {
    throw Error(Exit::environment, fmt::format("there is no worktree to run the check '{}' in", task.check),
                "run the command in the worktree that holds the work");
  }
  Verification run{.check = task.check,
                   .argument = task.check_arg,
                   .command = check.command,
                   .source = check.source,
                   .tree = checked_tree(context),
                   .commit = head_commit(repository, context.env()).value_or("")};
  Environment env = without_repository(context.env());
  env.set("GRITE_TASK", task.id.hex());
  env.set("GRITE_CHECK", task.check);
  CheckResult result = run_check(check.run, task.check_arg, repository.work_tree, env);
  run.passed = result.status == 0 && !result.timed_out;
  run.exit = result.status;
  run.timed_out = result.timed_out;
  run.output = std::move(result.output);
  run.took = result.took;
  return run;
}

Error failed_check(const Event& event, const std::string& id) {
  constexpr std::size_t kLinesQuoted = 40;
  const auto& run = std::get<Verification>(event.payload);
  const Json verification = encode_verification(event);
  const std::string_view end = last_lines(run.output, kLinesQuoted);
  const std::string remedy = run.timed_out && run.source != "built-in"
                                 ? fmt::format("check.{}.timeout sets the limit", run.check)
                                 : "mend the work and try again";
  return {Exit::check_failed,
          fmt::format("{}, so {} stays open{}{}", verification_text(verification), id,
                      end.empty() ? "" : ":\n", end),
          fmt::format("{}; to hand it on, `grite release {} --note TEXT`", remedy, id),
          std::make_shared<Json>(
              Json{{"reason", "check_failed"}, {"task", event.subject}, {"verification", verification}})};
}

}  // namespace

CheckedOutcome perform_checked(Context& context, const Subject& task, Request request) {
  auto* close = std::get_if<CloseRequest>(&request);
  if ((close != nullptr && close->close.forced) || !awaits_check(context, task))
    return {context.perform(request)};
  context.need_own_process();

  Outcome tried = context.probe(request);
  if (tried.verdict == Verdict::accepted) return {std::move(tried)};
  if (std::get<Collision>(tried.events.back().payload).reason != Reason::unchecked)
    return {context.perform(request)};

  const Task checked = context.entry_after(tried, task).task;
  const auto check = find_check(context, checked.check);
  if (!check) return {perform_with_undefined_check(context, checked, request)};

  const Verification run = run_task_check(context, checked, *check);
  const Event logged = context.perform(RecordRequest{task, run}).events.at(0);
  if (!run.passed) throw failed_check(logged, id_for_hint(context, checked));
  (close != nullptr ? close->close.verification : std::get<SubmitRequest>(request).submit.verification) =
      logged.id;
  return {context.perform(request), logged};
}

}  // namespace grite
