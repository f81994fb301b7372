#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/commands/context.h"
#include "grite/commands/reply.h"
#include "harness/commands/repair_commands.h"
#include "harness/judge/conventions.h"
#include "harness/repair/run.h"
#include "harness/repair/summary.h"
#include "kernels/commands/request.h"
#include "kernels/gpu/gpu_backend.h"

namespace grite::harness {
namespace {

std::int64_t bounded_count(const Arguments& args, std::string_view flag, std::int64_t usual,
                           std::int64_t most) {
  const std::int64_t count = args.count(flag).value_or(usual);
  if (count >= 1 && count <= most) return count;
  throw Error(Exit::bad_input, fmt::format("{} is {}, but must be from 1 to {}", flag, count, most),
              fmt::format("leave it out for {}", usual));
}

Plan plan_ordered(const Arguments& args) {
  constexpr std::int64_t kMostAttempts = 100;
  constexpr std::int64_t kMostCandidates = 1'000'000;
  Plan plan;
  plan.optimize = args.has("--optimize");
  plan.branch = args.text("--branch").value_or(plan.optimize ? "grite/optimize" : "grite/repair");
  plan.remote = args.get("--remote");
  plan.check = args.get("--check");
  plan.agent_cmd = args.get("--agent-cmd");
  plan.backend = args.text("--backend").value_or(plan.backend);
  plan.seed = static_cast<std::uint64_t>(args.count("--seed").value_or(1));
  plan.attempts = static_cast<int>(bounded_count(args, "--attempts", plan.attempts, kMostAttempts));
  plan.attempt_limit = args.duration("--timeout").value_or(plan.attempt_limit);
  plan.candidates = static_cast<std::size_t>(
      bounded_count(args, "--candidates", static_cast<std::int64_t>(plan.candidates), kMostCandidates));
  plan.memory = !args.has("--no-memory");
  return plan;
}

void refuse_impossible_order(const Context& context, const Order& order) {
  const Plan& plan = order.plan;
  if (context.args().has("--offline")) {
    throw Error(Exit::bad_input, "a run needs claims that are final, so it cannot be --offline",
                "`git config grite.remote none` keeps the log in this clone");
  }
  if (is_built_in(plan.check))
    throw Error(Exit::bad_input, fmt::format("{} is built in", plan.check), "leave out --check");
  if (plan.optimize && (!plan.check.empty() || plan.backend == "cpu")) {
    throw Error(plan.check.empty() ? Exit::environment : Exit::bad_input,
                "--optimize is judged by the oracle and by timing on a GPU",
                "leave out --check and --backend cpu");
  }
  if ((plan.optimize || plan.backend == "gpu") && !kernels::gpu_present(kernels::host_of(context))) {
    throw Error(
        Exit::environment,
        fmt::format("{} needs an NVIDIA GPU, with its driver and NVRTC",
                    plan.optimize ? "--optimize" : "--backend gpu"),
        "leave it out to repair on the CPU; `grite kernel verify --backend gpu FILE` says what is missing");
  }
  if (!order.report.empty() && (is_directory(order.report) || !is_directory(order.report.parent_path()))) {
    throw Error(Exit::bad_input, fmt::format("cannot write the report to {}", order.report.string()),
                "name a file in a folder that exists");
  }
}

Reply repair_folder(Context& context) {
  constexpr std::int64_t kMostAgents = 256;
  constexpr std::int64_t kUsualAgents = 4;
  const Arguments& args = context.args();
  const Order order{
      .target = context.cwd() / args.get("dir"),
      .agents = static_cast<std::size_t>(bounded_count(args, "--agents", kUsualAgents, kMostAgents)),
      .clones = args.has("--clones"),
      .silent = std::ranges::count(context.invocation().argv, "--json") > 0,
      .report = args.has("--report") ? (context.cwd() / args.get("--report")).lexically_normal() : "",
      .plan = plan_ordered(args)};
  refuse_impossible_order(context, order);
  Json result = run_repair(context, order);

  if (result.at("broken").empty() && result.at("passed").empty()) {
    throw Error(Exit::bad_input, fmt::format("every kernel in {} was skipped", args.get("dir")),
                "give each what it needs, or let your own tests judge, with --check NAME --agent-cmd CMD",
                std::make_shared<Json>(std::move(result)));
  }
  if (result.at("unfixed").empty()) return {.data = std::move(result)};
  // Kernels that share a real file share a task.
  std::set<std::string> tasks;
  std::set<std::string> open;
  for (const Json& file : result.at("files")) {
    tasks.insert(file.at("task"));
    if (file.at("result") == "unfixed") open.insert(file.at("task"));
  }
  const std::string message = fmt::format("{} of {} {}", open.size(), counted(std::ssize(tasks), "task"),
                                          open.size() == 1 ? "stays open" : "stay open");
  const char* hint = !order.plan.check.empty() && order.plan.agent_cmd.empty()
                         ? "the built-in search is guided by the oracle, so --check needs --agent-cmd CMD"
                         : "`grite task show ID` has the notes; the same command tries again";
  throw Error(Exit::check_failed, message, hint, std::make_shared<Json>(std::move(result)));
}

}  // namespace

Command repair_command() {
  return {
      .name = "repair",
      .summary = "Have a team of agents fix a folder of kernels, on a branch",
      .description =
          "It judges each committed .cu file and kernel in Python, opens a task for each failure, and starts "
          "agents in worktrees of their own. Each verified fix is one commit on the branch; your checkout is "
          "untouched. After Ctrl-C the same command resumes. Exit 7 means that some stay unfixed. "
          "docs/repair.md has the rest.",
      .parameters = {{"dir", Type::file, "DIR", "A folder of kernels, or one kernel", Occurs::once},
                     {"--agents", Type::count, "N", "How many work at once, at most one a task (default: 4)"},
                     {"--agent-cmd", Type::word, "CMD",
                      "A coding agent, with the prompt on its input (default: a search)"},
                     {"--check", Type::word, "NAME",
                      "Judge by this check of yours, with the file as $1, not by the oracle"},
                     {"--seed", Type::count, "N",
                      "For the survey and the search; fixes are judged on fresh ones (default: 1)"},
                     {"--optimize", Type::flag, "", "Make correct kernels faster, on a GPU"},
                     {"--clones", Type::flag, "", "Give each agent a clone, not a worktree"},
                     {"--remote", Type::word, "REMOTE",
                      "Push the branch and the log there, so that other machines can join"},
                     {"--branch", Type::word, "NAME",
                      "Where fixes land (default: grite/repair, or grite/optimize)"},
                     {"--attempts", Type::count, "N", "For each task, in this run (default: 3)"},
                     {"--timeout", Type::lease, "DURATION", "For each attempt (default: 10m)"},
                     {"--candidates", Type::count, "N", "For each attempt of the search (default: 1000)"},
                     {"--backend", Type::choice, "auto|gpu|cpu", "Where the oracle runs"},
                     {"--no-memory", Type::flag, "", "Do not learn from past fixes"},
                     {"--report", Type::file, "FILE",
                      "Write the miner's report of this run, such as report.html"}},
      .examples = {{"With the built-in search", "grite repair kernels --agents 8"},
                   {"With your agent and your tests", "grite repair src --check unit --agent-cmd ./agent.sh"},
                   {"On each of several machines", "grite repair kernels --remote origin"}},
      .returns =
          "`broken`, `fixed`, `unfixed`, `skipped`, `passed` (paths from the root), `skips`, `files`, "
          "`branch`, `base`, `tip`, `attempts`, `candidates`, `same_code`, `duplicate_rate`, `findings`, "
          "`metrics`, `report`. On exit 7 they are in `error.details`",
      .handler = repair_folder,
      .render = render_summary,
      .render_details = render_summary};
}

}  // namespace grite::harness
