#include "grite/host/settings.h"

#include <algorithm>
#include <set>

#include "grite/base/text.h"
#include "grite/host/git.h"
#include "grite/host/log_location.h"

namespace grite {
namespace {

constexpr Duration kDefaultRemoteTimeout{30'000};
constexpr Duration kDefaultCheckTimeout = std::chrono::minutes{10};

Error bad_setting(std::string_view key, std::string_view value, std::string_view wanted) {
  return {Exit::bad_input,
          std::string(key) + " is '" + to_utf8(value) + "', but must be " + std::string(wanted),
          key.find('.') != std::string_view::npos ? "correct it in git config or in .griteconfig"
                                                  : "correct or unset the variable"};
}

/// An empty value takes back one that was set before.
std::optional<std::string> grite_value(const Config& config, std::string_view key) {
  auto value = last_value(config.git, key);
  if (!value) value = last_value(config.project, key);
  return value == "" ? std::nullopt : value;
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

/// The rules of git-check-ref-format.
bool is_ref_name(std::string_view name) {
  const auto bad_part = [](std::string_view part) {
    return part.starts_with('.') || part.ends_with(".lock");
  };
  const auto holds = [&](std::string_view piece) { return name.find(piece) != std::string_view::npos; };
  return !has_control_character(name) && name.find_first_of(" ~^:?*[\\") == std::string_view::npos &&
         !holds("..") && !holds("//") && !holds("@{") && std::ranges::none_of(split(name, '/'), bad_part);
}

std::string read_ref_prefix(const Config& config) {
  const std::string written = grite_value(config, "grite.refPrefix").value_or("refs/grite");
  std::string prefix = written.substr(0, written.find_last_not_of('/') + 1);
  if (prefix.starts_with("refs/") && is_ref_name(prefix)) return prefix;
  throw bad_setting("grite.refPrefix", written, "a ref name such as refs/grite or refs/heads/grite");
}

std::optional<Duration> duration_setting(std::string_view key, const std::optional<std::string>& text) {
  if (!text || text->empty()) return std::nullopt;
  const auto duration = parse_duration(*text);
  if (!duration || *duration == Duration{})
    throw bad_setting(key, *text, "a duration such as 90s, 30m or 2h");
  return duration;
}

std::optional<Duration> read_duration(const Config& config, std::string_view key) {
  return duration_setting(key, grite_value(config, key));
}

bool read_sync_always(const Config& config, const Environment& env) {
  const std::string variable = env.get("GRITE_SYNC");
  const std::string mode = variable.empty() ? grite_value(config, "grite.sync").value_or("auto") : variable;
  if (mode == "always" || mode == "auto") return mode == "always";
  throw bad_setting(variable.empty() ? "grite.sync" : "GRITE_SYNC", mode, "`always` or `auto`");
}

std::set<std::string> remote_names(const Config& config) {
  constexpr std::string_view kStart = "remote.";
  constexpr std::string_view kEnd = ".url";
  std::set<std::string> names;
  for (const auto& [key, value] : config.git) {
    const std::size_t frame = kStart.size() + kEnd.size();
    if (key.size() > frame && key.starts_with(kStart) && key.ends_with(kEnd) && !value.empty()) {
      names.insert(key.substr(kStart.size(), key.size() - frame));
    }
  }
  return names;
}

/// `origin`, else the only remote.
std::optional<std::string> usual_remote_name(const Config& config) {
  const std::set<std::string> names = remote_names(config);
  if (names.contains("origin")) return "origin";
  if (names.size() == 1) return *names.begin();
  return std::nullopt;
}

std::optional<RemoteChoice> choose_remote(const Config& config) {
  auto wanted = grite_value(config, "grite.remote");
  if (wanted == "none") return std::nullopt;
  if (!wanted) wanted = usual_remote_name(config);
  if (!wanted) return std::nullopt;
  for (std::string& url : all_values(config.git, "remote." + *wanted + ".url")) {
    if (!url.empty()) return RemoteChoice{.name = *wanted, .url = std::move(url)};
  }
  if (wanted->starts_with('-') || has_control_character(*wanted)) {
    throw Error(Exit::bad_input, "grite.remote starts with a dash or holds a control character",
                "set it to the name or the URL of a remote, in git config or in .griteconfig");
  }
  return RemoteChoice{.url = *wanted, .trusted = last_value(config.git, "grite.remote").has_value()};
}

/// The repository as its own remote. Its hooks do not run for these pushes: one that calls grite would wait
/// for the command that set it off.
RemoteChoice own_remote(const Repository& repository, Config& config) {
  RemoteChoice remote{.name = "(this repository)", .url = repository.common_dir};
  config.git.push_back(
      {"remote." + remote.name + ".receivepack", "git -c core.hooksPath=/dev/null receive-pack"});
  return remote;
}

/// The refs whose `.griteconfig` counts as the default branch's, the most trusted first. Some may not exist.
std::vector<std::string> judging_refs(const Repository& repository, const Config& config,
                                      const Environment& env) {
  // Not `grite.remote`: the work tree may set that, and so choose its own judge.
  const std::string remote = usual_remote_name(config).value_or("origin");
  const std::string tracking = "refs/remotes/" + remote + "/";
  if (const auto branch = default_branch(repository, env, remote)) {
    if (!branch->starts_with(tracking)) return {*branch};
    return {*branch, "refs/heads/" + branch->substr(tracking.size())};
  }
  std::vector<std::string> refs = {"refs/heads/" +
                                   last_value(config.git, "init.defaultBranch").value_or("trunk")};
  if (!repository.worktree.empty()) refs.emplace_back("main-worktree/HEAD");
  return refs;
}

}  // namespace

struct Settings::Values {
  Repository repository;
  Config config;
  std::optional<RemoteChoice> remote;
  std::string ref_prefix;
  Duration timeout;
  std::optional<Duration> ttl;
  bool sync_always = false;
};

std::string_view to_string(CheckSource source) {
  switch (source) {
    case CheckSource::git_config:
      return "git-config";
    case CheckSource::default_branch:
      return "default-branch";
    case CheckSource::work_tree:
      break;
  }
  return "work-tree";
}

Settings Settings::load(const Repository& repository, const Environment& env) {
  auto values = std::make_shared<Values>();
  values->repository = repository;
  values->config = read_config(repository, env);
  Config& config = values->config;
  const bool has_remotes = !remote_names(config).empty();
  if (has_remotes || repository.work_tree.empty())
    inherit_committed_settings(repository, env, usual_remote_name(config).value_or("origin"), config);
  values->remote = choose_remote(config);
  values->ref_prefix = read_ref_prefix(config);
  if (!has_remotes && !grite_value(config, "grite.remote") &&
      hosts_a_log(repository, env, values->ref_prefix, config)) {
    values->remote = own_remote(repository, config);
  }
  values->timeout = read_duration(config, "grite.timeout").value_or(kDefaultRemoteTimeout);
  values->ttl = read_duration(config, "grite.ttl");
  values->sync_always = read_sync_always(config, env);
  Settings settings;
  settings.values_ = std::move(values);
  return settings;
}

bool Settings::still_current(const Environment& env) const {
  return values_->config.still_current(env);
}

std::optional<std::string> Settings::get(std::string_view key) const {
  return key.starts_with("grite.") ? grite_value(values_->config, key) : last_value(git_config(), key);
}

const std::vector<ConfigEntry>& Settings::git_config() const {
  return values_->config.git;
}

const std::optional<RemoteChoice>& Settings::remote() const {
  return values_->remote;
}

bool Settings::standalone() const {
  return get("grite.remote") == "none";
}

const std::string& Settings::ref_prefix() const {
  return values_->ref_prefix;
}

Duration Settings::timeout() const {
  return values_->timeout;
}

std::optional<Duration> Settings::ttl() const {
  return values_->ttl;
}

bool Settings::sync_always() const {
  return values_->sync_always;
}

std::optional<CheckCommand> Settings::check(std::string_view name, const Environment& env) const {
  const Config& config = values_->config;
  std::vector<std::pair<CheckSource, std::vector<ConfigEntry>>> sources = {
      {CheckSource::git_config, config.git}};
  for (const std::string& ref : judging_refs(values_->repository, config, env))
    sources.emplace_back(CheckSource::default_branch, read_committed_config(values_->repository, env, ref));
  sources.emplace_back(CheckSource::work_tree, config.project);

  const std::string section = "check." + std::string(name);
  for (const auto& [source, entries] : sources) {
    const std::string command = last_value(entries, section + ".command").value_or("");
    if (command.empty()) continue;
    auto timeout = duration_setting(section + ".timeout", last_value(entries, section + ".timeout"));
    for (const auto& [other, settings] : sources) {
      if (!timeout && (other != CheckSource::work_tree || other == source))
        timeout = duration_setting("grite.checkTimeout", last_value(settings, "grite.checkTimeout"));
    }
    return CheckCommand{command, source, timeout.value_or(kDefaultCheckTimeout)};
  }
  return std::nullopt;
}

}  // namespace grite
