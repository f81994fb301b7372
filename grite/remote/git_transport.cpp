#include "grite/remote/git_transport.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/log/git_store.h"
#include "grite/log/ref_files.h"
#include "grite/remote/git_failure.h"
#include "grite/remote/git_request.h"
#include "grite/remote/mirror.h"
#include "grite/remote/remote_url.h"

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

  /// A separate fetch URL may lag, so it cannot tell what became of a push. It serves those who cannot reach
  /// the push URL.
  void fetch() override {
    const bool has_mirror =
        !is_same_repository(url_of(settings_, Side::fetch), url_of(settings_, Side::push));
    const std::optional<Error> failure = fetch_from(has_mirror ? Side::push : Side::fetch);
    if (!failure) return;
    if (has_mirror && !fetch_from(Side::fetch)) throw OnlyMirrorAnswered(*failure);
    throw Error(*failure);
  }

  PushResult push(std::span<const RefUpdate> updates) override {
    if (updates.empty()) return {};
    move_strays_aside(updates);
    const GitAnswer result = ask(push_args(updates), Side::push);
    if (result.busy) return {.failure = result.busy, .timed_out = true};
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
  GitAnswer ask(std::vector<std::string> args, Side side) const {
    return ask_remote(repository_, settings_, env_, {.args = std::move(args), .side = side});
  }

  /// Nothing if it worked.
  std::optional<Error> fetch_from(Side side) const {
    const std::vector<std::string> args = {"fetch",
                                           "--progress",
                                           "--prune",
                                           "--no-tags",
                                           "--no-auto-maintenance",
                                           "--no-write-fetch-head",
                                           "--no-recurse-submodules",
                                           "--refmap=",
                                           std::string(kConnectionRemote),
                                           fetch_refspec("lanes/*"),
                                           fetch_refspec("gates/*")};
    GitAnswer result = ask(args, side);
    // Only the holder of the remote lock moves the fetched refs, so any lock on them is a dead process's.
    if (!result.ok() && !result.timed_out && clear_fetch_debris(store_path(repository_.grite_dir)))
      result = ask(args, side);
    if (result.ok()) return std::nullopt;
    return result.busy ? result.busy : explain_fetch(result, remote_, settings_.timeout());
  }

  /// Git cannot create `gates/00` while a `gates/00/x` exists. Such a ref is kept as `strays/ID` instead.
  void move_strays_aside(std::span<const RefUpdate> updates) const {
    if (std::ranges::all_of(updates, [](const RefUpdate& update) { return update.expected.has_value(); }))
      return;
    std::vector<RefUpdate> keep;
    std::vector<std::string> remove = push_args({});
    for (const auto& stray : read_fetched_refs(store_path(repository_.grite_dir))) {
      const auto is_blocked = [&](const RefUpdate& update) {
        return stray.first.starts_with(update.ref + "/");
      };
      if (std::ranges::none_of(updates, is_blocked)) continue;
      const std::string id = stray.second.hex();
      if (std::ranges::count(keep, stray.second, &RefUpdate::commit) == 0)
        keep.push_back({"strays/" + id, std::nullopt, stray.second});
      remove.push_back("--force-with-lease=" + remote_ref(stray.first) + ":" + id);
      remove.push_back(":" + remote_ref(stray.first));
    }
    if (!keep.empty() && ask(push_args(keep), Side::push).ok()) ask(remove, Side::push);
  }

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
