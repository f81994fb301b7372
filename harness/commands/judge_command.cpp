#include <fmt/format.h>

#include "grite/commands/context.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "harness/cli/git.h"
#include "harness/commands/repair_commands.h"
#include "harness/judge/judge.h"
#include "kernels/commands/report.h"
#include "kernels/commands/request.h"

namespace grite::harness {
namespace {

/// A person may name the commit in any way that git knows.
Original original_to_judge(const Workplace& root, const std::string& argument) {
  if (auto original = parse_original(argument)) return *original;
  if (const std::size_t colon = argument.find(':'); colon != std::string::npos) {
    const ProcessResult found = literal(root).try_git(
        {"rev-parse", "--verify", "--quiet", "--end-of-options", argument.substr(0, colon) + "^{commit}"});
    if (auto original = parse_original(found.out.substr(0, found.out.find('\n')) + argument.substr(colon)))
      return *original;
  }
  throw Error(Exit::bad_input, fmt::format("'{}' is not BASE:PATH", argument),
              "name a commit and a path from the repository's root, as in HEAD:kernels/softmax.cu");
}

kernels::BackendChoice backend_of_judge(const Environment& env) {
  const std::string name = env.get(kBackendVariable);
  if (name.empty() || name == "auto") return kernels::BackendChoice::automatic;
  if (name == "gpu") return kernels::BackendChoice::gpu;
  if (name == "cpu") return kernels::BackendChoice::cpu;
  throw Error(Exit::bad_input,
              fmt::format("{} is '{}', but must be auto, gpu or cpu", kBackendVariable, name),
              "correct or unset the variable");
}

/// The report that the task was created with, if this is a task's check.
std::string report_of_task(const Workplace& root, const Original& original) {
  const std::string id = root.env().get("GRITE_TASK");
  if (id.empty()) return "";
  const Answer shown = root.ask({"--offline", "task", "show", id});
  const auto task = shown.ok() ? read_repair_task(shown.data) : std::nullopt;
  return task && task->argument == check_argument(kOracleCheck, original) ? task->report : "";
}

Json encode_judgement(const Context& context, const Original& original, const Judgement& judgement) {
  Json json{{"verdict", "refused"}, {"file", original.path}};
  if (judgement.refusal) {
    json["reason"] = judgement.refusal->reason;
    json["message"] = kernels::quoted_safely(judgement.refusal->message);
  } else {
    const auto& failure = judgement.verdict.failure;
    const std::string& kernel = judgement.kernel.empty() ? original.path : judgement.kernel;
    json = kernels::encode_verdict(kernel, judgement.verdict,
                                   failure ? kernels::replay_command(context, kernel, *failure) : "");
  }
  if (!judgement.kernel.empty())
    json.update({{"mended", judgement.mended}, {"unmended", judgement.unmended}});
  json["base"] = original.base;
  json["seeds"] = judgement.seeds;
  json["original_case"] = judgement.original_case.empty() ? Json() : Json(judgement.original_case);
  if (const auto& contest = judgement.contest) {
    json["contest"] = {{"won", contest->won},
                       {"summary", contest->summary},
                       {"original_us", contest->incumbent_us},
                       {"fix_us", contest->candidate_us},
                       {"limit", contest->limit},
                       {"original_share", contest->incumbent_share},
                       {"fix_share", contest->candidate_share}};
    if (!contest->won) json.update({{"verdict", "refused"}, {"reason", "not_faster"}});
  }
  return json;
}

Reply run_judge(Context& context) {
  const std::filesystem::path& work_tree = context.repository().work_tree;
  if (work_tree.empty())
    throw Error(Exit::environment, "there is no worktree to judge",
                "run it in the worktree that holds the fix");
  const Workplace root(work_tree, context.env());
  const Original original = original_to_judge(root, context.args().get("original"));
  const std::string report = report_of_task(root, original);
  const Judgement judgement = judge(root, original, kernels::host_of(context),
                                    {.backend = backend_of_judge(context.env()),
                                     .faster = context.args().has("--faster"),
                                     .known_case = last_case_in(report),
                                     .report = report});
  const auto json = std::make_shared<Json>(encode_judgement(context, original, judgement));
  if (judgement.passed()) return {.data = *json};
  if (judgement.refusal) {
    throw Error(Exit::check_failed,
                fmt::format("{} is refused: {}", original.path, json->at("message").get<std::string>()),
                judgement.refusal->hint, json);
  }
  if (judgement.contest) {
    throw Error(Exit::check_failed,
                fmt::format("{} is right, but not faster beyond noise: {}", original.path,
                            judgement.contest->summary),
                "try another change", json);
  }
  throw Error(
      Exit::check_failed,
      fmt::format("{} failed: {}", json->at("file").get<std::string>(), json->at("fault").get<std::string>()),
      json->contains("replay") ? "mend it, and try the replay command at the repository's root"
                               : "mend it; a fix can include only headers that the original's commit has",
      json);
}

void render_judgement(const Json& data, Page& page) {
  if (data.value("verdict", "refused") == "refused") return;
  kernels::render_verdicts(data, page);
  if (!data.at("original_case").is_null())
    page.note({"  the original's failing case", Style::dim}, data.at("original_case").get<std::string>());
  const auto seeds = data.at("seeds").get<std::vector<std::uint64_t>>();
  if (!seeds.empty()) page.note({"  fresh seeds", Style::dim}, fmt::to_string(fmt::join(seeds, ", ")));
  for (const char* list : {"mended", "unmended"}) {
    if (const Words kernels = data.value(list, Words()); !kernels.empty())
      page.note({fmt::format("  {}", list), Style::dim}, fmt::to_string(fmt::join(kernels, ", ")));
  }
  if (data.contains("contest"))
    page.note({"  faster", Style::dim}, data.at("contest").at("summary").get<std::string>());
}

}  // namespace

Command judge_command() {
  return {
      .name = "judge",
      .summary = "Decide whether a changed kernel is a fix of the original",
      .description =
          "The worktree's PATH must keep the op, dtypes and shapes that it has in the commit BASE, be the "
          "only change, and pass the oracle on the original's failing case and on fresh seeds. The built-in "
          "checks grite/oracle and grite/faster run this. GRITE_BACKEND may be auto, gpu or cpu.",
      .parameters = {{"original", Type::word, "BASE:PATH",
                      "The original: a commit, and a path from the repository's root", Occurs::once},
                     {"--faster", Type::flag, "", "It must also be faster beyond noise, on a GPU"}},
      .examples = {{"Judge an edit that is not committed yet", "grite judge HEAD:kernels/softmax.cu"}},
      .returns =
          "as `kernel verify`, with `base`, `seeds`, `original_case` and `contest`; for real files, `mended` "
          "and `unmended`. On exit 7, `error.details.verdict` is `fail`, or `refused` with a `reason`",
      .handler = run_judge,
      .render = render_judgement,
      .render_details = render_judgement};
}

}  // namespace grite::harness
