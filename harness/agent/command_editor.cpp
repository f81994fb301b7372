#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/agent/editors.h"
#include "harness/agent/excerpt.h"
#include "harness/agent/prompt.h"
#include "harness/agent/tether.h"
#include "harness/judge/changes.h"
#include "harness/search/lines.h"
#include "kernels/format/source_text.h"

namespace grite::harness {
namespace {

/// More is read than is quoted, so that a secret is known by a start that is then cut off.
constexpr std::size_t kCommandOutputRead = std::size_t{64} << 10;
constexpr std::size_t kCommandOutputQuoted = 1024;

Environment command_environment(const Workplace& place, const Plan& plan, const Assignment& assignment) {
  const RepairTask& task = assignment.task;
  Environment env = place.env();
  env.set("GRITE_TASK", task.id);
  env.set("GRITE_FILE", task.original.path);
  env.set("GRITE_FILES", fmt::to_string(fmt::join(task.original.paths(), "\n")));
  Words kernels;
  for (const auto& [kernel, fault] : assignment.failing) kernels.push_back(kernel);
  env.set("GRITE_KERNELS", kernels.empty() ? task.original.path : fmt::to_string(fmt::join(kernels, "\n")));
  // The judge takes no new file, and Python would leave some for each module that it imports.
  if (task.original.path.ends_with(".py")) env.set("PYTHONDONTWRITEBYTECODE", "1");
  env.set("GRITE_BASE", task.original.base);
  env.set("GRITE_GOAL", plan.optimize ? "optimize" : "fix");
  env.set("GRITE_CHECK", task.check);
  env.set("GRITE_VERIFY", verify_command(plan, task));
  env.set("GRITE_ATTEMPT", std::to_string(assignment.number));
  env.set("GRITE_ATTEMPTS", std::to_string(plan.attempts));
  env.set("PWD", place.dir().string());
  if (const std::string path = env.get("PATH"); find_program("grite", place.dir(), env) != place.program()) {
    env.set("PATH", fmt::format("{}:{}", std::filesystem::path(place.program()).parent_path().string(),
                                path.empty() ? "/usr/bin:/bin" : path));
  }
  return env;
}

/// Empty if its work is to be judged.
std::string refusal_of(const ProcessResult& ran, const std::optional<Texts>& texts, const Worktree& worktree,
                       const Plan& plan, const Assignment& assignment) {
  const Original& original = assignment.task.original;
  const std::string output = ending_of(trim(ran.out), kCommandOutputQuoted);
  const std::string last_words = output.empty() ? "" : ". Its output ended:\n" + output;
  if (ran.timed_out)
    return fmt::format("The agent ran past its limit of {}{}", format_duration(plan.attempt_limit),
                       last_words);
  if (!ran.ok()) return fmt::format("The agent exited with {}{}", ran.status, last_words);
  if (const auto others = worktree.other_changes(original); !others.empty())
    return fmt::format("The agent changed {}, and may change only {}", named_paths(others),
                       named_paths(original.paths()));
  if (!texts)
    return fmt::format("The agent did not leave {} as a regular file of at most 16 MiB",
                       named_paths(original.paths()));
  if (texts == assignment.start) return "The agent changed nothing" + last_words;
  return "";
}

/// Lines that an editor only saved anew, with other line ends or in another encoding, get their bytes back.
void keep_unchanged_bytes(Texts& texts, const Texts& start) {
  for (auto& [path, text] : texts) {
    try {
      if (text != start.at(path))
        text = editing::with_text(start.at(path), kernels::decode_source(text, path));
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
  }
}

}  // namespace

Proposal edit_by_command(const Workplace& place, const Worktree& worktree, const Plan& plan,
                         const Assignment& assignment) {
  const std::filesystem::path prompt = worktree.git_dir() / "grite-prompt.md";
  replace_file(prompt, write_prompt(plan, assignment), {.mode = 0600});
  const std::string actor = assignment.holder + "-editor";
  ProcessSpec spec{.argv = {"/bin/sh", "-c", plan.agent_cmd},
                   .dir = place.dir(),
                   .env = command_environment(place, plan, assignment),
                   .timeout = plan.attempt_limit,
                   .output_limit = kCommandOutputRead};
  spec.env.set("GRITE_ACTOR", actor);
  spec.env.set("GRITE_WORKS_FOR", assignment.holder);
  spec.env.set("GRITE_PROMPT_FILE", prompt.string());
  const ProcessResult ran = run_tethered(std::move(spec), prompt);

  Proposal proposal{.texts = worktree.read_all(assignment.task.original)};
  if (proposal.texts && !assignment.failing.empty()) keep_unchanged_bytes(*proposal.texts, assignment.start);
  proposal.refusal = refusal_of(ran, proposal.texts, worktree, plan, assignment);
  worktree.reset(assignment.task.original.base);
  // A task that it had claimed would keep the other agents waiting.
  place.ask({"release", "--force", "--holder", actor});
  return proposal;
}

}  // namespace grite::harness
