#include "grite/host/log_location.h"

#include <algorithm>
#include <charconv>

#include "grite/base/text.h"
#include "grite/host/git.h"

namespace grite {
namespace {

constexpr Duration kTimeToReadCommitted{30'000};

void depend_on(const std::filesystem::path& file, Config& config) {
  config.files.emplace_back(file, stamp_file(file));
}

void depend_on_packed_refs(const Repository& repository, Config& config) {
  for (const char* file : {"packed-refs", "reftable/tables.list"})
    depend_on(repository.common_dir / file, config);
}

void depend_on_loose_ref(const Repository& repository, const std::string& ref, Config& config) {
  const std::filesystem::path file = repository.common_dir / ref;
  depend_on(file, config);
  if (!ref.ends_with("HEAD")) return;
  const std::string text = read_file_if_exists(file).value_or("");
  if (text.starts_with(kSymbolicMark))
    depend_on(repository.common_dir / trim(text).substr(kSymbolicMark.size()), config);
}

/// The next object in the output of `git cat-file --batch=%(objectsize)`. Nothing for a missing one.
std::optional<std::string_view> take_object(std::string_view& output) {
  const std::string_view header = output.substr(0, output.find('\n'));
  output.remove_prefix(std::min(header.size() + 1, output.size()));
  std::size_t size = 0;
  if (std::from_chars(header.data(), header.data() + header.size(), size).ec != std::errc()) return {};
  const std::string_view object = output.substr(0, size);
  output.remove_prefix(std::min(size + 1, output.size()));
  return object;
}

struct CommittedFile {
  std::string ref;
  std::string text;
};

/// `.griteconfig` at the first of `refs` that exists, for the price of one process.
CommittedFile first_committed_file(const Repository& repository, const Environment& env,
                                   const std::vector<std::string>& refs) {
  ProcessSpec spec = git_spec(repository, env, {"cat-file", "--batch=%(objectsize)"});
  spec.timeout = kTimeToReadCommitted;
  if (!repository.work_tree.empty()) {
    // The second is for a git that does not know the first.
    spec.env.set("GIT_NO_LAZY_FETCH", "1");
    spec.env.set("GIT_ALLOW_PROTOCOL", "none");
  }
  for (const std::string& ref : refs)
    spec.input.append(ref).append("\n").append(ref).append(":").append(kProjectFile).append("\n");
  const ProcessResult result = unless_killed(run_process(spec));
  std::string_view output = result.out;
  for (const std::string& ref : refs) {
    const bool exists = take_object(output).has_value();
    const auto text = take_object(output);
    if (exists) return {ref, std::string(text.value_or(""))};
  }
  return {};
}

}  // namespace

void inherit_committed_settings(const Repository& repository, const Environment& env,
                                const std::string& remote, Config& config) {
  const std::string tracking = "refs/remotes/" + remote;
  std::vector<std::string> refs = {tracking + "/HEAD", tracking + "/main", tracking + "/master"};
  depend_on_packed_refs(repository, config);
  for (const std::string& ref : refs) depend_on_loose_ref(repository, ref, config);
  // A bare clone tracks nothing: its own HEAD is the default branch.
  refs.emplace_back("main-worktree/HEAD");
  depend_on_loose_ref(repository, "HEAD", config);

  const CommittedFile committed = first_committed_file(repository, env, refs);
  if (ascii_lower(committed.text).find("[grite") == std::string::npos) return;
  if (read_file_if_exists(repository.root() / kProjectFile) == committed.text) return;
  try {
    std::vector<ConfigEntry> entries = read_committed_config(repository, env, committed.ref);
    std::erase_if(entries, [](const ConfigEntry& entry) { return !entry.key.starts_with("grite."); });
    config.project.insert(config.project.begin(), entries.begin(), entries.end());
  } catch (const Error& error) {
    if (config.project.empty() || error.exit() == Exit::environment) throw;
  }
}

bool hosts_a_log(const Repository& repository, const Environment& env, const std::string& prefix,
                 Config& config) {
  const std::filesystem::path& common = repository.common_dir;
  const std::vector<std::string> folders = {prefix + "/lanes/", prefix + "/gates/"};
  const std::size_t known = config.files.size();
  depend_on_packed_refs(repository, config);
  for (const std::string& folder : folders) depend_on(common / folder, config);

  const std::string packed = read_file_if_exists(common / "packed-refs").value_or("");
  const auto may_have = [&](const std::string& folder) {
    return stamp_file(common / folder) != FileStamp{} || packed.find(folder) != std::string::npos;
  };
  if (stamp_file(common / "reftable") == FileStamp{} && std::ranges::none_of(folders, may_have)) return false;
  if (git(repository, env, {"for-each-ref", "--count=1", folders[0], folders[1]}).out.empty()) return false;
  // Each push changes those files, and a log that is wiped is still to be restored here.
  config.files.resize(known);
  return true;
}

}  // namespace grite
