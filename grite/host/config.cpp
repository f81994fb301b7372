#include "grite/host/config.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/host/git.h"

namespace grite {
namespace {

constexpr std::string_view kFileOrigin = "file:";
constexpr Duration kConfigTimeout{30'000};

/// Only what lies between the first dot and the last keeps its letter case.
std::string canonical_key(std::string_view key) {
  std::string result = ascii_lower(key);
  for (std::size_t i = key.find('.'); i < key.rfind('.'); ++i) result[i] = key[i];
  return result;
}

/// A record of `git config -z`. A key without a value is a boolean that is true.
ConfigEntry parse_config_record(std::string_view record) {
  const std::size_t end = record.find('\n');
  if (end == std::string_view::npos) return {std::string(record), "true"};
  return {std::string(record.substr(0, end)), std::string(record.substr(end + 1))};
}

Error unreadable_config(const ProcessResult& result) {
  const std::string cause = result.timed_out ? "git config did not finish" : to_utf8(trim(result.err));
  return {Exit::bad_input, "cannot read the settings: " + cause,
          "correct the file; its syntax is git-config's"};
}

std::vector<std::string> config_variables(const Environment& env) {
  std::vector<std::string> variables;
  for (const std::string& entry : env.entries()) {
    for (const char* start : {"GIT_CONFIG", "HOME=", "XDG_CONFIG_HOME=", "GRITE_SYNC="}) {
      if (entry.starts_with(start)) variables.push_back(entry);
    }
  }
  std::ranges::sort(variables);
  return variables;
}

std::vector<std::filesystem::path> usual_config_files(const Repository& repository, const Environment& env) {
  const std::string home = env.get("HOME");
  const std::string xdg = env.get("XDG_CONFIG_HOME");
  return {env.find("GIT_CONFIG_SYSTEM").value_or("/etc/gitconfig"),
          env.find("GIT_CONFIG_GLOBAL").value_or(home + "/.gitconfig"),
          (xdg.empty() ? home + "/.config" : xdg) + "/git/config",
          repository.common_dir / "config",
          repository.git_dir / "config.worktree",
          repository.root() / kProjectFile};
}

/// Sorts the records of one `git config --list` into a Config.
class ConfigReader {
 public:
  ConfigReader(const Repository& repository, const Environment& env)
      : repository_(repository), env_(env), project_file_(repository.root() / kProjectFile) {}

  Config read() && {
    config_.variables = config_variables(env_);
    for (const auto& file : usual_config_files(repository_, env_))
      config_.files.emplace_back(file, stamp_file(file));
    const std::string listing = list();
    const auto fields = split(listing, '\0');
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) add(fields[i], parse_config_record(fields[i + 1]));
    return std::move(config_);
  }

 private:
  /// The project's file is included from the command line, so it comes last and costs no second process.
  std::string list() const {
    std::vector<std::string> args = {"config", "--list", "-z", "--show-origin"};
    if (has_project_file()) args.insert(args.begin(), {"-c", "include.path=" + project_file_.string()});
    ProcessSpec spec = git_spec(repository_, env_, std::move(args));
    spec.timeout = kConfigTimeout;
    ProcessResult result = unless_killed(run_process(spec));
    if (!result.ok()) throw unreadable_config(result);
    return std::move(result.out);
  }

  bool has_project_file() const {
    std::error_code ignored;
    const auto status = std::filesystem::symlink_status(project_file_, ignored);
    if (!exists(status)) return false;
    if (is_regular_file(status)) return true;
    throw Error(Exit::bad_input, project_file_.string() + " is not a regular file",
                "replace the link or folder with a file in git-config syntax");
  }

  void add(std::string_view origin, ConfigEntry entry) {
    std::filesystem::path file;
    if (origin.starts_with(kFileOrigin)) file = repository_.root() / origin.substr(kFileOrigin.size());
    if (in_project_) {
      // What the project's file includes in turn is left out, as with .gitmodules.
      if (file == project_file_) config_.project.push_back(std::move(entry));
    } else if (file.empty() && entry.key == "include.path" && entry.value == project_file_.native()) {
      in_project_ = true;
    } else {
      if (!file.empty()) watch(file);
      if (entry.key.starts_with("include") && entry.key.ends_with(".path")) watch_include(file, entry);
      config_.git.push_back(std::move(entry));
    }
  }

  void watch_include(const std::filesystem::path& from, const ConfigEntry& include) {
    const std::string& target = include.value;
    watch(from.parent_path() / (target.starts_with("~/") ? env_.get("HOME") + target.substr(1) : target));
    if (include.key.starts_with("includeif.onbranch:")) watch(repository_.git_dir / "HEAD");
  }

  /// For a file that is known only once git has read it. If it may have changed since, it counts as changed.
  void watch(const std::filesystem::path& file) {
    if (std::ranges::any_of(config_.files, [&](const auto& known) { return known.first == file; })) return;
    constexpr Duration kFileClockTick{10};
    FileStamp stamp = stamp_file(file);
    if (std::chrono::nanoseconds(stamp.changed_ns) + kFileClockTick > started_.time_since_epoch())
      stamp.size = -1;
    config_.files.emplace_back(file, stamp);
  }

  const Repository& repository_;
  const Environment& env_;
  std::filesystem::path project_file_;
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  bool in_project_ = false;
  Config config_;
};

}  // namespace

std::optional<std::string> last_value(const std::vector<ConfigEntry>& entries, std::string_view key) {
  std::vector<std::string> values = all_values(entries, key);
  if (values.empty()) return std::nullopt;
  return std::move(values.back());
}

std::vector<std::string> all_values(const std::vector<ConfigEntry>& entries, std::string_view key) {
  const std::string wanted = canonical_key(key);
  std::vector<std::string> values;
  for (const ConfigEntry& entry : entries) {
    if (entry.key == wanted) values.push_back(entry.value);
  }
  return values;
}

bool Config::still_current(const Environment& env) const {
  return variables == config_variables(env) &&
         std::ranges::all_of(files, [](const auto& file) { return stamp_file(file.first) == file.second; });
}

Config read_config(const Repository& repository, const Environment& env) {
  return ConfigReader(repository, env).read();
}

std::vector<ConfigEntry> read_committed_config(const Repository& repository, const Environment& env,
                                               const std::string& ref) {
  const std::string blob = ref + ":" + std::string(kProjectFile);
  const ProcessResult result =
      git(repository, env, {"config", "--list", "-z", "--no-includes", "--blob", blob});
  if (!result.ok()) {
    if (!git(repository, env, {"rev-parse", "-q", "--verify", blob}).ok()) return {};
    throw unreadable_config(result);
  }
  std::vector<ConfigEntry> entries;
  for (const std::string_view record : split(result.out, '\0'))
    entries.push_back(parse_config_record(record));
  return entries;
}

}  // namespace grite
