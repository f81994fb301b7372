#include "grite/import/rust_remote.h"

#include <fmt/core.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/rust_importer.h"
#include "grite/import/source_git.h"
#include "grite/os/file.h"
#include "grite/remote/git_failure.h"
#include "grite/remote/git_request.h"

namespace grite {
namespace {

/// Removes a folder at the end of a scope.
class ScratchClone {
 public:
  explicit ScratchClone(std::filesystem::path path) : path_(std::move(path)) {}
  ScratchClone(const ScratchClone&) = delete;
  ScratchClone& operator=(const ScratchClone&) = delete;
  ~ScratchClone() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace

bool remote_has_rust_log(const Repository& repository, const Settings& settings, const Environment& env) {
  constexpr Duration kPatience = std::chrono::seconds{5};
  const GitAnswer result =
      ask_remote(repository, settings, env,
                 {.args = {"ls-remote", std::string(kConnectionRemote), std::string(kRustLogRef)},
                  .timeout = std::min(settings.timeout(), kPatience)});
  // The pattern also matches the end of a longer name.
  return result.ok() && result.out.find(fmt::format("\t{}\n", kRustLogRef)) != std::string::npos;
}

ImportReport import_remote_rust_log(Engine& engine, Caller& caller, const Repository& repository,
                                    const Settings& settings, const Environment& env, Timestamp now) {
  const ScratchClone scratch(temporary_name(repository.grite_dir / "rust-log"));
  Environment neutral = neutral_environment(env);
  neutral.set("GIT_DEFAULT_HASH", "sha1");
  const ProcessResult made =
      run_process({.argv = {"git", "init", "-q", "--bare", "--template=", scratch.path()},
                   .dir = repository.grite_dir,
                   .env = neutral});
  if (!made.ok())
    throw Error(Exit::environment,
                fmt::format("git cannot make a scratch repository: {}", to_utf8(trim(made.err))));

  const GitRequest fetch{
      .args = {"fetch", "--progress", "--no-tags", "--no-auto-maintenance", "--no-recurse-submodules",
               std::string(kConnectionRemote), fmt::format("{0}:{0}", kRustLogRef)},
      .git_dir = scratch.path()};
  if (const GitAnswer result = ask_remote(repository, settings, env, fetch); !result.ok()) {
    if (result.busy) throw Error(*result.busy);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    throw explain_fetch(result, settings.remote().value(), settings.timeout());
  }
  return import_rust_log(engine, caller, {scratch.path(), scratch.path(), env}, false, now);
}

}  // namespace grite
