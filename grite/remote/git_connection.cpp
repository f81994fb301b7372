#include "grite/remote/git_connection.h"

#include <algorithm>

#include "grite/log/git_store.h"
#include "grite/os/git_environment.h"

namespace grite {
namespace {

bool is_connection_key(std::string_view key) {
  for (const char* section : {"url.", "credential.", "http.", "protocol.", "ssh.", "safe."}) {
    if (key.starts_with(section)) return true;
  }
  return key == "core.sshcommand" || key == "core.gitproxy" || key == "core.askpass";
}

/// The host's settings of every scope, since a conditional include may not apply in the store. Git reads the
/// global files there too, so the lists that would be doubled are emptied first.
std::vector<ConfigEntry> carried_config(const std::vector<ConfigEntry>& host) {
  std::vector<ConfigEntry> config = {{"credential.helper", ""}};
  for (const ConfigEntry& entry : host) {
    if (entry.key.starts_with("http.") && entry.key.ends_with(".extraheader"))
      config.push_back({entry.key, ""});
  }
  for (const ConfigEntry& entry : host) {
    if (is_connection_key(entry.key)) config.push_back(entry);
  }
  return config;
}

/// One URL each way. With several, a mirror could accept a claim that the deciding repository refuses.
void add_remote(const RemoteChoice& remote, const std::vector<ConfigEntry>& host,
                std::vector<ConfigEntry>& config) {
  const std::string ours = "remote." + std::string(kConnectionRemote) + ".";
  config.push_back({ours + "url", remote.url});
  if (remote.name.empty()) return;
  const std::string theirs = "remote." + remote.name + ".";
  const std::vector<std::string> push_urls = all_values(host, theirs + "pushurl");
  if (!push_urls.empty()) {
    config.push_back(
        {ours + "pushurl", std::ranges::count(push_urls, remote.url) != 0 ? remote.url : push_urls[0]});
  }
  for (const char* key : {"uploadpack", "receivepack", "proxy", "proxyauthmethod", "vcs"}) {
    if (auto value = last_value(host, theirs + key)) config.push_back({ours + key, *std::move(value)});
  }
}

/// Overrides what the user's global settings could add to a fetch or a push.
void add_overrides(std::vector<ConfigEntry>& config) {
  config.insert(config.end(), {{"core.hooksPath", "/dev/null"},
                               {"credential.interactive", "false"},
                               {"advice.fetchShowForcedUpdates", "false"},
                               {"fetch.showForcedUpdates", "false"},
                               {"fetch.pruneTags", "false"},
                               {"fetch.writeCommitGraph", "false"},
                               {"push.negotiate", "false"},
                               {"push.pushOption", ""},
                               {"push.useForceIfIncludes", "false"},
                               {"pack.window", "0"}});
}

void set_git_config(Environment& env, const std::vector<ConfigEntry>& config) {
  env.unset("GIT_CONFIG_PARAMETERS");
  env.set("GIT_CONFIG_COUNT", std::to_string(config.size()));
  for (std::size_t i = 0; i < config.size(); ++i) {
    env.set("GIT_CONFIG_KEY_" + std::to_string(i), config[i].key);
    env.set("GIT_CONFIG_VALUE_" + std::to_string(i), config[i].value);
  }
}

/// Where a relative URL, or a relative path in a setting, starts. It is the same for all of a clone's
/// worktrees.
std::filesystem::path connection_dir(const Repository& repository) {
  if (repository.worktree.empty()) return repository.root();
  return repository.common_dir.filename() == ".git" ? repository.common_dir.parent_path()
                                                    : repository.common_dir;
}

}  // namespace

ProcessSpec connection_spec(const Repository& repository, const Settings& settings, const Environment& env,
                            std::vector<std::string> args) {
  const RemoteChoice& remote = settings.remote().value();  // NOLINT(bugprone-unchecked-optional-access)
  args.insert(args.begin(), "git");
  ProcessSpec spec{.argv = std::move(args),
                   .dir = connection_dir(repository),
                   .env = without_repository(env),
                   .idle_timeout = settings.timeout()};

  std::vector<ConfigEntry> config = carried_config(settings.git_config());
  add_remote(remote, settings.git_config(), config);
  add_overrides(config);
  set_git_config(spec.env, config);

  spec.env.set("GIT_DIR", store_path(repository.grite_dir).native());
  spec.env.set("LC_ALL", "C");
  // GIT_ASKPASS stays: build servers hand over their tokens that way.
  spec.env.set("GIT_TERMINAL_PROMPT", "0");
  spec.env.set("GCM_INTERACTIVE", "never");
  spec.env.set("SSH_ASKPASS_REQUIRE", "never");
  spec.env.unset("SSH_ASKPASS");
  if (!remote.trusted) spec.env.set("GIT_PROTOCOL_FROM_USER", "0");
  return spec;
}

}  // namespace grite
