#include "grite/setup/git_hooks.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/host/git.h"
#include "grite/setup/changed_paths.h"
#include "grite/setup/passage.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

struct GitHook {
  std::string_view name;
  /// It is safe under `sh -e`, and leaves standard input to the rest of the hook.
  std::string_view command;
  /// It has nothing to do in a clone that has never used grite.
  bool needs_log = false;
};

constexpr std::array<GitHook, 2> kGitHooks = {
    {{"pre-commit", R"(grite guard </dev/null || [ "$?" -ne 4 ] || exit 1)"},
     {"post-merge", "grite close --merged </dev/null >/dev/null 2>&1 || true", true}}};

constexpr std::string_view kShebang = "#!/bin/sh\n";
constexpr std::string_view kAside = "before-grite";

struct HookFolder {
  fs::path path;
  /// It lies outside the clone, so other repositories may use it.
  bool shared = false;
  /// Husky runs these files with `sh`, whatever their mode and first line.
  bool husky = false;
};

bool is_below(const fs::path& path, const fs::path& root) {
  return !root.empty() && *path.lexically_relative(root).begin() != "..";
}

HookFolder hook_folder(const Repository& repository, const Environment& env) {
  const ProcessResult result = git(repository, env, {"rev-parse", "--git-path", "hooks"});
  if (!result.ok()) {
    throw Error(Exit::environment, "git cannot say where its hooks are: " + to_utf8(trim(result.err)),
                "check core.hooksPath");
  }
  const fs::path path =
      link_target(repository.root() / result.out.substr(0, result.out.size() - 1) / "x").parent_path();
  if (fs::exists(path) && !fs::is_directory(path)) {
    throw Error(Exit::environment,
                fmt::format("git's hooks are turned off: {} is not a folder", path.string()),
                "`git config --show-origin core.hooksPath` shows where that is set");
  }
  // Husky writes its `_` anew at each install.
  if (path.filename() == "_" && fs::exists(path / "h")) return {.path = path.parent_path(), .husky = true};
  return {.path = path,
          .shared = !is_below(path, repository.common_dir) && !is_below(path, repository.work_tree)};
}

/// Git hands a file with no `#!` to `sh`.
bool is_shell_script(std::string_view text) {
  if (text.find('\0') != std::string_view::npos || text.starts_with(kByteOrderMark)) return false;
  if (!text.starts_with("#!")) return true;
  return std::ranges::any_of(split(text.substr(2, text.find('\n') - 2), ' '), [](std::string_view word) {
    const std::string_view name = word.substr(word.rfind('/') + 1);
    return name == "sh" || name == "bash" || name == "dash" || name == "ksh" || name == "zsh";
  });
}

/// Puts one hook's lines into one file of the folder.
class HookInstaller {
 public:
  HookInstaller(Plan& plan, const HookFolder& folder, const GitHook& hook)
      : plan_(plan),
        folder_(folder),
        hook_(hook),
        file_(folder.path / hook.name),
        moved_(folder.path / fmt::format("{}.{}", hook.name, kAside)),
        namesake_(folder.path / kAside / hook.name) {}

  void add() {
    const Node script = plan_.read(link_target(file_));
    const bool runs = folder_.husky || ((script.mode & S_IXUSR) != 0 && is_shell_script(script.text));
    const bool is_vacant = plan_.read(file_).kind == Node::Kind::missing;
    if (!is_vacant && !runs && !passage(script.text)) move_aside(script);
    plan_.amend(file_, amendment());
    if (folder_.husky) return;
    for (const auto& [sign, tool] : {std::pair("lefthook", "lefthook"), {"pre-commit.com", "pre-commit"}}) {
      if (script.text.find(sign) == std::string::npos) continue;
      plan_.leave(fmt::format("`{} install` writes the {} hook anew: run `grite setup git` again after it.",
                              tool, hook_.name));
    }
  }

  void remove() {
    plan_.amend(file_, amendment());
    const std::string rest = plan_.read(file_).text;
    if (rest != wrapper(moved_) && rest != wrapper(namesake_)) return;
    plan_.write(file_, plan_.read(moved_));
    plan_.write(moved_, {});
    if (rest == wrapper(namesake_)) plan_.write(namesake_, {});
  }

 private:
  std::string marker(std::string_view side) const { return fmt::format("# grite:{} {}", side, hook_.name); }

  std::optional<Extent> passage(std::string_view text) const {
    return find_passage(file_, text, marker("begin"), marker("end"));
  }

  std::string lines() const {
    std::vector<std::string> conditions;
    // Other hooks may be links to the same script.
    if (plan_.read(file_).kind == Node::Kind::link)
      conditions.push_back(fmt::format(R"([ "${{0##*/}}" = {} ])", hook_.name));
    if (hook_.needs_log || folder_.shared)
      conditions.emplace_back(
          R"sh([ -d "${GRITE_DIR:-$(git rev-parse --git-common-dir)/grite}/store.git" ])sh");
    conditions.emplace_back("grite guard --help >/dev/null 2>&1");
    return fmt::format("{} (kept by `grite setup git`)\nif {}; then\n  {}\nfi\n{}\n", marker("begin"),
                       fmt::join(conditions, " &&\n  "), hook_.command, marker("end"));
  }

  /// The lines come first, since the script may end in `exit` or `exec`.
  Amendment amendment() const {
    return {.add =
                [this](std::string text) {
                  if (const auto old = passage(text)) return text.replace(old->at, old->size, lines());
                  if (text.empty()) text = kShebang;
                  if (!text.starts_with("#!")) return lines() + text;
                  if (text.find('\n') == std::string::npos) text += '\n';
                  return text.insert(text.find('\n') + 1, lines());
                },
            .remove =
                [this](std::string text) {
                  const auto old = passage(text);
                  if (old && text.erase(old->at, old->size) == kShebang) text.clear();
                  return text;
                },
            .executable = true};
  }

  /// A hook that is not executable stays turned off.
  std::string wrapper(const fs::path& original) const {
    return fmt::format(
        "{}original=\"$(dirname \"$0\")/{}\"\n[ ! -x \"$original\" ] || exec \"$original\" \"$@\"\n",
        kShebang, original.lexically_relative(folder_.path).string());
  }

  void move_aside(const Node& script) {
    if (plan_.read(moved_).kind != Node::Kind::missing) {
      throw Error(Exit::bad_input,
                  fmt::format("{} must move to {}, which exists", file_.string(), moved_.filename().string()),
                  "delete whichever of the two is out of date; no file was changed");
    }
    // One program for many hooks tells them apart by the name that it was run under, so it keeps that name.
    const auto has = [&](const char* sign) { return script.text.find(sign) != std::string::npos; };
    const bool reads_own_name =
        std::ranges::any_of(std::array{"basename", "argv[0]", "$0", "PROGRAM_NAME"}, has);
    plan_.write(moved_, plan_.read(file_));
    if (reads_own_name) plan_.write(namesake_, {Node::Kind::link, (".." / moved_.filename()).native()});
    constexpr mode_t kWrapperMode = 0755;
    plan_.write(file_, {Node::Kind::file, wrapper(reads_own_name ? namesake_ : moved_), kWrapperMode});
  }

  Plan& plan_;
  const HookFolder& folder_;
  const GitHook& hook_;
  fs::path file_;
  fs::path moved_;
  fs::path namesake_;
};

}  // namespace

void plan_git_hooks(Plan& plan, const Repository& repository, const Environment& env) {
  const HookFolder folder = hook_folder(repository, env);
  for (const GitHook& hook : kGitHooks) {
    HookInstaller installer(plan, folder, hook);
    plan.removing() ? installer.remove() : installer.add();
  }
  if (plan.removing()) return;
  if (folder.shared) {
    plan.leave(
        fmt::format("Other repositories may use {} too. The hooks act only in clones where grite has run.",
                    folder.path.string()));
  } else if (is_below(folder.path, repository.common_dir)) {
    plan.leave("Run `grite setup git` in each other clone: git does not copy hooks.");
  }
}

}  // namespace grite
