#include "grite/host/git.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/os/file.h"

namespace grite {
namespace {

constexpr std::string_view kBranchPrefix = "refs/heads/";

std::string read_ref_file(const std::filesystem::path& path) {
  return std::string(trim(read_file_if_exists(path).value_or("")));
}

}  // namespace

ProcessSpec git_spec(const Repository& repository, const Environment& env, std::vector<std::string> args) {
  args.insert(args.begin(), "git");
  ProcessSpec spec{.argv = std::move(args), .dir = repository.root(), .env = env};
  // A hook's GIT_INDEX_FILE stays: it names what is about to be committed.
  for (const char* name : {"GIT_COMMON_DIR", "GIT_CONFIG", "GIT_WORK_TREE"}) spec.env.unset(name);
  spec.env.set("GIT_DIR", repository.git_dir.native());
  if (!repository.work_tree.empty()) spec.env.set("GIT_WORK_TREE", repository.work_tree.native());
  spec.env.set("GIT_OPTIONAL_LOCKS", "0");
  spec.env.set("GIT_TERMINAL_PROMPT", "0");
  spec.env.set("LC_ALL", "C");
  return spec;
}

ProcessResult git(const Repository& repository, const Environment& env, std::vector<std::string> args) {
  return unless_killed(run_process(git_spec(repository, env, std::move(args))));
}

std::optional<std::string> git_line(const Repository& repository, const Environment& env,
                                    std::vector<std::string> args) {
  const ProcessResult result = git(repository, env, std::move(args));
  if (!result.ok()) return std::nullopt;
  return std::string(trim(result.out));
}

ProcessResult unless_killed(ProcessResult result) {
  // 128 and 129 are git's own, for a fatal error and for wrong usage.
  if (result.status <= 129 || result.timed_out) return result;
  throw Error(Exit::environment, "git was ended by signal " + std::to_string(result.status - 128),
              "try again");
}

bool is_object_id(std::string_view text) {
  constexpr std::size_t kSha1Digits = 40;
  constexpr std::size_t kSha256Digits = 64;
  return (text.size() == kSha1Digits || text.size() == kSha256Digits) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::optional<std::string> current_branch(const Repository& repository, const Environment& env) {
  const std::string head = read_ref_file(repository.git_dir / "HEAD");
  if (!head.starts_with(kSymbolicMark)) return std::nullopt;
  std::string ref = head.substr(kSymbolicMark.size());
  // What the file holds when the refs are kept in a reftable.
  if (ref == "refs/heads/.invalid")
    ref = git_line(repository, env, {"symbolic-ref", "-q", "HEAD"}).value_or("");
  if (!ref.starts_with(kBranchPrefix)) return std::nullopt;
  return ref.substr(kBranchPrefix.size());
}

std::optional<std::string> head_commit(const Repository& repository, const Environment& env) {
  std::string value = read_ref_file(repository.git_dir / "HEAD");
  if (value.starts_with(kSymbolicMark))
    value = read_ref_file(repository.common_dir / value.substr(kSymbolicMark.size()));
  if (is_object_id(value)) return value;
  return git_line(repository, env, {"rev-parse", "-q", "--verify", "HEAD"});
}

std::optional<std::string> default_branch(const Repository& repository, const Environment& env,
                                          const std::string& remote) {
  const std::string tracking = "refs/remotes/" + remote;
  const std::vector<std::string> candidates = {tracking + "/HEAD", tracking + "/main", tracking + "/master",
                                               "refs/heads/main", "refs/heads/master"};
  std::vector<std::string> args = {"for-each-ref", "--format=%(refname) %(symref)"};
  args.insert(args.end(), candidates.begin(), candidates.end());
  const std::string listing = git_line(repository, env, std::move(args)).value_or("");
  for (const std::string& candidate : candidates) {
    for (const std::string_view line : split(listing, '\n')) {
      const auto names = split(line, ' ');
      if (!names.empty() && names.front() == candidate) return std::string(names.back());
    }
  }
  return std::nullopt;
}

}  // namespace grite
