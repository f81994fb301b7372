#include "harness/repair/premises.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/commands/render.h"
#include "harness/cli/git.h"
#include "kernels/format/python_file.h"

namespace grite::harness {

Workplace repository_of(Context& context, const Plan& plan) {
  const std::filesystem::path& root = context.repository().work_tree;
  if (root.empty())
    throw Error(Exit::environment, "a bare repository has no kernels to repair", "run it in a clone");
  return Workplace(root, context.env()).as(kRunActor).with(kBackendVariable, plan.backend);
}

std::string head_of(const Workplace& repository) {
  if (auto head = object_named(repository, "HEAD^{commit}")) return *std::move(head);
  throw Error(Exit::bad_input, "this repository has no commit yet",
              "commit the kernels: a run repairs what is committed");
}

std::string path_from_root(const Workplace& repository, const std::filesystem::path& target) {
  const std::filesystem::path path = weakly_canonical(target).lexically_relative(canonical(repository.dir()));
  if (!path.empty() && *path.begin() != "..")
    return (path.has_filename() ? path : path.parent_path()).string();
  throw Error(Exit::bad_input,
              fmt::format("{} is outside the repository at {}", target.string(), repository.dir().string()),
              "run it in the repository that holds the kernels, or give -C");
}

void refuse_without_kernels(const Workplace& repository, const Survey& kernels, const std::string& path) {
  if (!kernels.empty()) return;
  if (!exists(repository.dir() / path))
    throw Error(Exit::bad_input, fmt::format("there is no {}", path), "name a folder of .cu files");
  throw Error(Exit::bad_input, fmt::format("no .cu file under {} is committed", path),
              "a run repairs what is committed: commit the kernels, or name another folder; a .py file needs "
              "an `# op:` line");
}

PinnedCheck pinned_check(const Workplace& worktree, const std::string& name) {
  const Environment& env = worktree.env();
  if (const auto check = Settings::load(discover(worktree.dir(), env), env).check(name, env))
    return {.command = check->command, .timeout = check->timeout};
  throw Error(
      Exit::bad_input, fmt::format("the check '{}' is not defined", name),
      fmt::format(
          "define it with `git config {} COMMAND`, or in a committed .griteconfig; the file is its $1",
          shell_word("check." + name + ".command")));
}

void refuse_other_log_remote(const Settings& settings, const std::string& remote) {
  const auto& choice = settings.remote();
  if (choice && (choice->name == remote || choice->url == remote)) return;
  const std::string shown = mask_secrets(remote);
  throw Error(Exit::bad_input,
              fmt::format("a shared run needs a shared log, and this clone's does not go to {}", shown),
              fmt::format("send it there with `git config grite.remote {}`", shell_word(shown)));
}

void note_uncommitted(Context& context, const Workplace& repository, const std::string& path,
                      const std::vector<Family>& families, Survey& survey) {
  constexpr std::size_t kStatusWidth = 3;
  std::set<std::string> read;
  for (const Family& family : families) {
    if (!family.path.empty() && std::ranges::any_of(family.kernels, [&](const std::string& kernel) {
          return survey.contains(kernel);
        })) {
      read.insert(family.path);
      read.insert(family.others.begin(), family.others.end());
    }
  }
  Words status = {"--no-optional-locks",   "status", "--porcelain", "-z", "--no-renames",
                  "--untracked-files=all", "--",     path};
  status.insert(status.end(), read.begin(), read.end());
  Words changed;
  for (const std::string& entry : nul_separated(literal(repository).git(status))) {
    const std::string file = to_utf8(entry.substr(kStatusWidth));
    const bool is_kernel = file.ends_with(".cu") ||
                           (entry[0] != ' ' && kernels::declares_python_kernel(repository.dir() / file));
    // Beside kernels with `source:` lines, committed host code is not surveyed.
    const bool is_new = families.empty() || entry[0] == '?' || entry[0] == 'A';
    if (is_kernel && is_new && !survey.contains(file)) {
      survey[file] = {Diagnosis::Kind::skipped, "it is not committed", "a commit"};
    } else if (!entry.starts_with("??")) {
      changed.push_back(file);
    }
  }
  if (changed.empty()) return;
  context.warn(fmt::format("the run took {}{} as committed, without your uncommitted changes",
                           changed.front(),
                           changed.size() == 1 ? "" : fmt::format(" and {} more", changed.size() - 1)));
}

}  // namespace grite::harness
