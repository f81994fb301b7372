#include "grite/commands/claiming.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/commands/handover.h"
#include "grite/commands/render.h"
#include "grite/commands/secret_check.h"
#include "grite/host/git.h"
#include "grite/presence/applicant.h"
#include "grite/presence/keeper.h"
#include "grite/presence/tie.h"

namespace grite {
namespace {

/// The process of --pid, if that was given.
std::optional<ProcessIdentity> process_to_tie(Context& context) {
  const auto pid = context.args().count("--pid");
  if (!pid) return std::nullopt;
  // The daemon may be in another pid namespace.
  context.need_own_process();
  require_pid_space();
  auto process = std::in_range<pid_t>(*pid) ? identify_process(static_cast<pid_t>(*pid)) : std::nullopt;
  if (process) return process;
  throw Error(Exit::bad_input, fmt::format("no process {} is running", *pid),
              "give --pid the agent's pid as this container sees it, or start the agent with `grite run`");
}

Outcome claim_in_turn(Context& context, Request request, const std::function<void()>& check) {
  Applicant applicant(site_of(context), context.caller(), std::move(request));
  applicant.give_way();
  if (context.args().has("--wait")) {
    const std::optional<Duration> patience = context.args().duration("--wait");
    if (auto outcome = applicant.attempt()) return *std::move(outcome);
    if (applicant.may_gain(patience)) {
      context.need_own_process();
      if (auto outcome = applicant.wait(patience, check)) return *std::move(outcome);
    }
  }
  return context.perform(applicant.request());
}

}  // namespace

Site site_of(Context& context) {
  return {context.engine(), context.world(), context.repository().grite_dir};
}

void require_pid_space() {
  if (!tie_prefix().empty()) return;
  throw Error(Exit::environment, "/proc does not show the processes of this pid namespace",
              "mount /proc, or keep claims with --ttl and `grite renew`");
}

ClaimTerms claim_terms(Context& context) {
  const Repository& repository = context.repository();
  return {.ttl = context.args().duration("--ttl").value_or(context.settings().ttl().value_or(kDefaultLease)),
          .branch = to_utf8(current_branch(repository, context.env()).value_or("")),
          .worktree = to_utf8(repository.folder)};
}

void prepare_later_claim(Context& context) {
  refuse_secrets(context, ClaimRequest{.labels = context.args().all("--label")});
  if (context.args().has("--wait")) context.need_own_process();
  process_to_tie(context);
}

Outcome make_claim(Context& context, Request request) {
  refuse_secrets(context, request);
  const std::optional<ProcessIdentity> process = process_to_tie(context);
  if (!process) return claim_in_turn(context, std::move(request), [] {});

  if (process->pid == context.invocation().parent_pid && is_shell(process->pid)) {
    context.warn(fmt::format(
        "--pid {} is the shell that ran this command, so the claim ends when that shell does; agent tools "
        "start a new shell for each command, so give the agent's own pid, or start it with `grite run`",
        process->pid));
  }
  Tie tie = new_tie(context.repository(), context.env(), context.caller(), *process);
  tie.request = context.caller().request;
  const HeldFile claiming = hold_tie(tie);
  ensure_keeper(site_of(context));
  return claim_in_turn(context, std::move(request), [&] {
    if (is_alive(*process)) return;
    throw Error(Exit::bad_input, fmt::format("process {} ended during the wait", process->pid),
                "nothing was claimed; give --pid a process that runs");
  });
}

Json claim_task(Context& context, const std::optional<TaskId>& task) {
  const Outcome outcome =
      make_claim(context, ClaimRequest{task, context.args().all("--label"), claim_terms(context)});
  const auto won = std::ranges::find_if(outcome.events, [](const Event& event) {
    return event.as<Claim>() != nullptr && TaskId::parse(event.subject);
  });
  const Entry entry =
      won != outcome.events.end() ? context.entry_after(outcome, won->subject) : outcome.entries.at(0);
  const Json claimed = context.encoder().task(entry);
  return {{"task", claimed}, {"claim", claimed.at("claim")}, {"handover", handover(context, entry)}};
}

void render_claimed(const Json& data, Page& page) {
  const Json& task = data.at("task");
  const Json& claim = data.at("claim");
  const std::string id = page.short_id(task.at("id"));
  page.line(task_text(page, task, {"Claimed", Style::good}));
  if (claim.is_null()) return;
  page.line({{"  " + claim_text(page, claim)}});
  if (const std::string body = task.at("body"); !body.empty()) {
    page.line();
    page.paragraph(body, 2);
    page.line();
  }
  render_handover(data.at("handover"), page);
  if (const std::int64_t comments = task.at("comment_count"); comments > 0) {
    page.hint(fmt::format("it has {}: `grite task show {}`", counted(comments, "comment"), id));
  }
  if (claim.at("scope") == "provisional")
    page.hint("another clone may hold it too; `grite sync` settles that");
  page.hint(fmt::format("when done, `grite close {0}`; to give it back, `grite release {0}`", id));
}

Held held_claim(Context& context, const TaskId& task) {
  return {subject_of(task), context.args().get("--claim")};
}

}  // namespace grite
