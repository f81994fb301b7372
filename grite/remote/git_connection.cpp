#include "grite/remote/git_connection.h"

#include <algorithm>

#include "grite/log/git_store.h"
#include "grite/os/git_environment.h"
#include "grite/remote/remote_url.h"

namespace grite {
namespace {

bool is_connection_key(std::string_view key) {
  for (const char* section : {"url.", "credential.", "http.", "protocol.", "ssh.", "safe."}) {
    if (key.starts_with(section)) return true;
  }
  return key == "core.sshcommand" || key == "core.gitproxy" || key == "core.askpass";
}

/// The URL in `http.URL.extraHeader`, which is empty in `http.extraHeader`. Nothing for any other key.
std::optional<std::string_view> header_scope(std::string_view key) {
  constexpr std::string_view kStart = "http.";
  constexpr std::string_view kEnd = ".extraheader";
  if (!key.starts_with(kStart) || !key.ends_with(kEnd)) return std::nullopt;
  key.remove_suffix(kEnd.size());
  return key.substr(std::min(key.size(), kStart.size()));
}

bool is_within(std::string_view scope, std::string_view wider) {
  return scope.starts_with(wider) &&
         (wider.empty() || wider.ends_with('/') || scope.substr(wider.size()).starts_with('/'));
}

/// Git skips a header once it has seen one for a narrower URL, as it has if it read the global files. So each
/// URL's list is given whole: emptied, then the wider ones that came before it, then its own.
void add_extra_headers(const std::vector<ConfigEntry>& host, std::vector<ConfigEntry>& config) {
  for (auto entry = host.begin(); entry != host.end(); ++entry) {
    const auto scope = header_scope(entry->key);
    if (!scope) continue;
    if (std::ranges::find(host, entry->key, &ConfigEntry::key) == entry) {
      config.push_back({entry->key, ""});
      for (auto earlier = host.begin(); earlier != entry; ++earlier) {
        const auto wider = header_scope(earlier->key);
        if (wider && is_within(*scope, *wider)) config.push_back({entry->key, earlier->value});
      }
    }
    config.push_back(*entry);
  }
}

/// The host's settings of every scope, since a conditional include may not apply in the store. Git reads the
/// global files there too, so the lists that would be doubled are emptied first.
std::vector<ConfigEntry> carried_config(const std::vector<ConfigEntry>& host) {
  std::vector<ConfigEntry> config = {{"credential.helper", ""}};
  for (const ConfigEntry& entry : host) {
    if (is_connection_key(entry.key) && !header_scope(entry.key)) config.push_back(entry);
  }
  add_extra_headers(host, config);
  return config;
}

/// Git hands a URL to its children as an argument, which every user of the machine can read. So a login in it
/// goes by the environment, through a helper that answers for that host alone. Returns the URL to use.
std::string move_login(const std::string& url, std::vector<ConfigEntry>& config, Environment& env) {
  const std::optional<UrlLogin> login = take_login(url);
  if (!login) return url;
  env.set("GRITE_REMOTE_USER", login->user);
  env.set("GRITE_REMOTE_PASSWORD", login->password);
  const std::string key = "credential." + login->origin + ".helper";
  config.push_back({key, ""});
  config.push_back({key, R"(!f() { [ "$1" != get ] || printf 'username=%s\npassword=%s\n' )"
                         R"("$GRITE_REMOTE_USER" "$GRITE_REMOTE_PASSWORD"; }; f)"});
  return login->url;
}

/// Git rewrites a URL once, so behind an alias `url` is safe from the rules that it has already been through.
void add_remote(const RemoteChoice& remote, const std::string& url, const std::vector<ConfigEntry>& host,
                std::vector<ConfigEntry>& config) {
  const std::string ours = "remote." + std::string(kConnectionRemote) + ".";
  const std::string alias = std::string(kConnectionRemote) + ":";
  config.insert(config.end(),
                {{"url." + url + ".insteadOf", alias}, {ours + "url", alias}, {ours + "pushurl", alias}});
  if (remote.name.empty()) return;
  const std::string theirs = "remote." + remote.name + ".";
  for (const char* key : {"uploadpack", "receivepack", "proxy", "proxyauthmethod", "vcs"}) {
    if (auto value = last_value(host, theirs + key)) config.push_back({ours + key, *std::move(value)});
  }
}

/// An askpass program may still run, since build servers hand over their tokens that way. But it has neither
/// a terminal nor a display to ask on.
void forbid_prompts(std::vector<ConfigEntry>& config, Environment& env) {
  for (const char* name : {"SSH_ASKPASS", "DISPLAY", "WAYLAND_DISPLAY", "GPG_TTY"}) env.unset(name);
  env.set("GIT_TERMINAL_PROMPT", "0");
  env.set("GCM_INTERACTIVE", "never");
  env.set("SSH_ASKPASS_REQUIRE", "never");
  // With this, newer gits skip the askpass program too.
  if (!env.find("GIT_ASKPASS") && !last_value(config, "core.askpass"))
    config.push_back({"credential.interactive", "false"});
}

/// A trace that does not go to a file would bury git's message, and pass for a sign of life.
void drop_traces(Environment& env) {
  std::vector<std::string> names = {"GIT_CURL_VERBOSE"};
  for (const std::string& entry : env.entries()) {
    const std::size_t equals = entry.find('=');
    const bool is_stream = entry.find('/', equals) == std::string::npos;
    if (entry.starts_with("GIT_TRACE") && is_stream) names.push_back(entry.substr(0, equals));
  }
  std::erase(names, "GIT_TRACE_CURL_NO_DATA");
  for (const std::string& name : names) env.unset(name);
}

/// Overrides what the user's global settings could add to a fetch or a push.
void add_overrides(std::vector<ConfigEntry>& config) {
  config.insert(config.end(),
                {{"core.hooksPath", "/dev/null"},
                 {"advice.fetchShowForcedUpdates", "false"},
                 {"fetch.showForcedUpdates", "false"},
                 // One ill-formed commit would stop every fetch, and nothing is ever checked out.
                 {"fetch.fsckObjects", "false"},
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

std::string url_of(const Settings& settings, Side side) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  const RemoteUrls urls = resolve_urls(settings.remote().value(), settings.git_config());
  return side == Side::fetch ? urls.fetch : urls.push;
}

void forbid_dialogs(Environment& env) {
  env.unset("VSCODE_GIT_IPC_HANDLE");
}

ProcessSpec connection_spec(const Repository& repository, const Settings& settings, const Environment& env,
                            const std::string& url, std::vector<std::string> args) {
  const RemoteChoice& remote = settings.remote().value();  // NOLINT(bugprone-unchecked-optional-access)
  // On a path, the receiving git is a child of the pushing one, and a signal could leave its lock on a gate.
  // Any other git ends with this process, since nobody else would time it out.
  const bool must_finish = args.front() == "push" && split_url(url).host.empty();
  args.insert(args.begin(), "git");
  ProcessSpec spec{.argv = std::move(args),
                   .dir = connection_dir(repository),
                   .env = without_repository(env),
                   .idle_timeout = settings.timeout(),
                   .die_with_parent = !must_finish};

  std::vector<ConfigEntry> config = carried_config(settings.git_config());
  const std::string without_login = move_login(url, config, spec.env);
  add_remote(remote, without_login, settings.git_config(), config);
  add_overrides(config);
  forbid_prompts(config, spec.env);
  drop_traces(spec.env);
  set_git_config(spec.env, config);

  spec.env.set("GIT_DIR", store_path(repository.grite_dir).native());
  spec.env.set("LC_ALL", "C");
  if (!remote.trusted) spec.env.set("GIT_PROTOCOL_FROM_USER", "0");
  return spec;
}

}  // namespace grite
