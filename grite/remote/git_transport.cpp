#include "grite/remote/git_transport.h"

#include "grite/base/text.h"
#include "grite/log/git_store.h"
#include "grite/log/ref_files.h"
#include "grite/remote/git_connection.h"
#include "grite/remote/git_failure.h"

namespace grite {
namespace {

/// The `FROM:TO` of each line of `git push --porcelain` that says that TO is now at FROM.
std::set<std::string_view> accepted_refspecs(std::string_view porcelain) {
  std::set<std::string_view> refspecs;
  for (const std::string_view line : split(porcelain, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() < 3) continue;
    if (fields[0] == " " || fields[0] == "+" || fields[0] == "*" || fields[0] == "=")
      refspecs.insert(fields[1]);
  }
  return refspecs;
}

/// Both commands ask for progress, so that a long transfer is not taken for silence.
class GitTransport final : public Transport {
 public:
  GitTransport(Repository repository, Settings settings, RemoteChoice remote, Environment env)
      : repository_(std::move(repository)),
        settings_(std::move(settings)),
        remote_(std::move(remote)),
        env_(std::move(env)) {}

  std::string name() const override { return remote_label(remote_); }

  void fetch() override {
    ProcessSpec spec = connection_spec(
        repository_, settings_, env_,
        {"fetch", "--progress", "--prune", "--no-tags", "--no-auto-maintenance", "--no-write-fetch-head",
         "--no-recurse-submodules", "--refmap=", std::string(kConnectionRemote), fetch_refspec("lanes/*"),
         fetch_refspec("gates/*")});
    // The remote lock dies with this process, and only its holder may move the fetched refs.
    spec.die_with_parent = true;
    ProcessResult result = run_process(spec);
    if (result.ok()) return;
    if (!result.timed_out && clear_fetch_debris(store_path(repository_.grite_dir)))
      result = run_process(spec);
    if (!result.ok()) throw explain_fetch(result, remote_, settings_.timeout());
  }

  PushResult push(std::span<const RefUpdate> updates) override {
    if (updates.empty()) return {};
    const ProcessResult result =
        run_process(connection_spec(repository_, settings_, env_, push_args(updates)));
    const std::set<std::string_view> accepted = accepted_refspecs(result.out);
    PushResult outcome{.timed_out = result.timed_out};
    for (const RefUpdate& update : updates) {
      if (accepted.contains(push_refspec(update))) outcome.accepted.insert(update.ref);
    }
    if (outcome.accepted.size() < updates.size())
      outcome.failure = explain_push(result, remote_, settings_.timeout());
    return outcome;
  }

 private:
  std::string remote_ref(const std::string& name) const { return settings_.ref_prefix() + "/" + name; }

  std::string fetch_refspec(const std::string& pattern) const {
    return "+" + remote_ref(pattern) + ":" + std::string(kFetchedPrefix) + pattern;
  }

  std::string push_refspec(const RefUpdate& update) const {
    return update.commit.hex() + ":" + remote_ref(update.ref);
  }

  std::vector<std::string> push_args(std::span<const RefUpdate> updates) const {
    std::vector<std::string> args = {
        "push",        "--porcelain", "--progress",       "--no-verify",
        "--no-signed", "--no-thin",   "--no-follow-tags", "--recurse-submodules=no"};
    for (const RefUpdate& update : updates) {
      args.push_back("--force-with-lease=" + remote_ref(update.ref) + ":" +
                     (update.expected ? update.expected->hex() : ""));
    }
    args.emplace_back(kConnectionRemote);
    for (const RefUpdate& update : updates) args.push_back(push_refspec(update));
    return args;
  }

  Repository repository_;
  Settings settings_;
  RemoteChoice remote_;
  Environment env_;
};

}  // namespace

std::shared_ptr<Transport> make_git_transport(const Repository& repository, const Settings& settings,
                                              const Environment& env) {
  const auto& remote = settings.remote();
  if (!remote) return nullptr;
  return std::make_shared<GitTransport>(repository, settings, *remote, env);
}

}  // namespace grite
