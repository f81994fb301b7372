#include "grite/import/lockfile_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "grite/base/text.h"
#include "grite/event/hash.h"

namespace grite {
namespace {

/// A path that is not UTF-8 is percent-encoded, so that two such paths stay apart.
std::string path_as_text(std::string_view path) {
  if (is_utf8(path)) return std::string(path);
  std::string text;
  for (const unsigned char byte : path)
    text +=
        byte >= 0x80 || byte == '%' ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  return text;
}

/// Some authors give their address as their name, and the log must not have it.
std::string actor_name_from(std::string_view text) {
  constexpr std::size_t kBytesKept = 64;
  std::string name = to_utf8(trim(text.substr(0, text.find('@')))).substr(0, kBytesKept);
  while (!is_utf8(name)) name.pop_back();
  return name.empty() ? "unnamed" : name;
}

std::string identity_of(const FolderCommit& commit) {
  return commit.author_name + '\n' + ascii_lower(commit.author_email);
}

Signer author_signer(const FolderCommit& commit) {
  return {hash_of<KeySeed>("grite lockfile author 1\n" + identity_of(commit)),
          actor_name_from(commit.author_name)};
}

Signer claim_signer(const FolderCommit& commit, const std::string& path) {
  const std::string stem = std::filesystem::path(path_as_text(path)).stem().string();
  return {hash_of<KeySeed>(fmt::format("grite lockfile claim 1\n{}\n{}", commit.id, path)),
          fmt::format("{}-{:.8}", actor_name_from(stem), commit.id)};
}

/// Signs one file's steps, in their order.
class StepSigner {
 public:
  StepSigner(const Lockfile& file, Attribution attribution, std::span<const Event> logged)
      : file_(file), attribution_(attribution), written_(file.steps.size()) {
    for (const Event& event : logged) {
      if (event.via != Via::import) continue;
      const Written known{event.id, event.actor.id};
      if (const auto* claim = event.as<Claim>()) logged_.try_emplace({claim->source, EventId()}, known);
      if (const auto* release = event.as<Release>())
        logged_.try_emplace({release->source, release->claim}, known);
    }
  }

  /// The step's event, unless the log has it or it is left out.
  std::optional<Event> sign_step(std::size_t place) {
    const LockStep& step = file_.steps[place];
    const std::optional<Written> claim = step.ends ? written_[*step.ends] : std::nullopt;
    if (step.commit->cut_off || (step.ends && !claim)) return std::nullopt;
    if (const auto known = logged_.find({step.commit->id, claim ? claim->id : EventId()});
        known != logged_.end()) {
      written_[place] = known->second;
      return std::nullopt;
    }
    Event event =
        claim ? sign(draft_of(step, Release{.claim = claim->id, .source = step.commit->id}),
                     releaser(*step.commit, *file_.steps[*step.ends].commit, claim->actor))
              : sign(draft_of(step, Claim{.expires = step.commit->authored, .source = step.commit->id}),
                     claimant(*step.commit));
    written_[place] = {event.id, event.actor.id};
    return event;
  }

 private:
  struct Written {
    EventId id;
    ActorId actor;
  };

  Draft draft_of(const LockStep& step, Payload payload) const {
    Draft draft{.subject = subject_of(file_),
                .payload = std::move(payload),
                .ts = step.commit->authored,
                .via = Via::import};
    for (const std::size_t earlier : step.after) {
      if (const std::optional<Written>& parent = written_[earlier]) draft.after.push_back(parent->id);
    }
    std::ranges::sort(draft.after);
    return draft;
  }

  Signer claimant(const FolderCommit& commit) const {
    return attribution_ == Attribution::by_claim ? claim_signer(commit, file_.path) : author_signer(commit);
  }

  /// An author who releases its own claim does so as the actor that the log has for that claim.
  Signer releaser(const FolderCommit& commit, const FolderCommit& claimed, const ActorId& holder) const {
    const Signer author = author_signer(commit);
    const bool own = identity_of(commit) == identity_of(claimed);
    return own && author.actor().id != holder ? claim_signer(claimed, file_.path) : author;
  }

  const Lockfile& file_;
  Attribution attribution_;
  /// By source commit and, for a release, its claim.
  std::map<std::pair<std::string_view, EventId>, Written> logged_;
  std::vector<std::optional<Written>> written_;
};

}  // namespace

Attribution attribution_of(std::span<const Lockfile> files) {
  std::set<std::string> authors;
  for (const Lockfile& file : files) {
    for (const LockStep& step : file.steps) {
      if (!step.commit->cut_off) authors.insert(identity_of(*step.commit));
      if (authors.size() > 1) return Attribution::by_author;
    }
  }
  return Attribution::by_claim;
}

Subject subject_of(const Lockfile& file) {
  return "lockfile:" + path_as_text(file.path);
}

LockfileEvents sign_lockfile(const Lockfile& file, Attribution attribution, std::span<const Event> logged) {
  StepSigner signer(file, attribution, logged);
  LockfileEvents result;
  std::set<std::size_t> unchanged;
  for (std::size_t place = 0; place < file.steps.size(); ++place) {
    const LockStep& step = file.steps[place];
    if (std::optional<Event> event = signer.sign_step(place)) {
      result.events.push_back(*std::move(event));
      if (step.ends) {
        result.updated += static_cast<std::int64_t>(unchanged.erase(*step.ends));
      } else {
        ++result.created;
      }
    } else if (!step.ends && !step.commit->cut_off) {
      unchanged.insert(place);
    }
  }
  result.unchanged = std::ssize(unchanged);
  return result;
}

}  // namespace grite
