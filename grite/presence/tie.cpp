#include "grite/presence/tie.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "grite/event/hash.h"
#include "grite/os/file.h"
#include "grite/os/git_environment.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

constexpr std::array kTieVariables = {"PATH",
                                      "HOME",
                                      "XDG_CONFIG_HOME",
                                      "GIT_CONFIG_GLOBAL",
                                      "GIT_CONFIG_SYSTEM",
                                      "GIT_CONFIG_NOSYSTEM",
                                      "SSH_AUTH_SOCK"};

/// CBOR, because paths and variables need not be UTF-8.
std::string tie_bytes(const Tie& tie) {
  Json json = {{"actor_id", tie.actor.id.hex()},
               {"actor_name", tie.actor.name},
               {"pid", tie.process.pid},
               {"started", tie.process.started},
               {"boot", tie.process.boot},
               {"offline", tie.offline},
               {"root", tie.root.string()},
               {"common_dir", tie.common_dir.string()},
               {"variables", tie.variables.entries()}};
  if (tie.request) json["request"] = tie.request->hex();
  if (tie.claims) {
    json["claims"] = Json::array();
    for (const EventId& claim : *tie.claims) json["claims"].push_back(claim.hex());
  }
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

template <class AnyId>
AnyId id_in(const Json& json) {
  return AnyId::parse(json.get<std::string>()).value_or(AnyId{});
}

Tie parse_tie(const std::filesystem::path& file, const std::string& bytes) {
  const Json json = Json::from_cbor(bytes);
  Tie tie{.file = file,
          .actor = {id_in<ActorId>(json.at("actor_id")), json.at("actor_name")},
          .process = {json.at("pid"), json.at("started"), json.at("boot")},
          .offline = json.at("offline"),
          .root = json.at("root").get<std::string>(),
          .common_dir = json.at("common_dir").get<std::string>(),
          .variables = Environment(json.at("variables").get<std::vector<std::string>>())};
  if (json.contains("request")) tie.request = id_in<RequestId>(json.at("request"));
  if (json.contains("claims")) {
    tie.claims.emplace();
    for (const Json& claim : json.at("claims")) tie.claims->push_back(id_in<EventId>(claim));
  }
  return tie;
}

/// The other ties of the same actor whose processes live, or may.
std::vector<Tie> live_companions(const Site& site, const Tie& tie) {
  std::vector<Tie> ties = load_ties(site.grite_dir);
  std::erase_if(ties, [&](const Tie& other) {
    if (other.file == tie.file || other.actor.id != tie.actor.id) return true;
    return is_of_this_space(other) ? !is_alive(other.process) : !other.request && !is_held(other.file);
  });
  return ties;
}

std::vector<Held> claims_to_release(const Site& site, const Tie& tie, Timestamp ended) {
  const std::vector<Tie> others = tie.request ? std::vector<Tie>() : live_companions(site, tie);
  std::vector<Held> held;
  site.engine.read([&](const View& view) {
    held.clear();
    view.each_claimed([&](const Entry& entry) {
      const Turn* claim = entry.standing.in(Phase::claimed);
      if (claim == nullptr || !tie.covers(*claim) || (!tie.request && claim->since > ended)) return true;
      if (std::ranges::none_of(others, [&](const Tie& other) { return other.covers(*claim); }))
        held.push_back({entry.subject, claim->id.hex()});
      return true;
    });
  });
  return held;
}

}  // namespace

bool Tie::covers(const Turn& claim) const {
  if (claim.actor.id != actor.id) return false;
  if (!request) return true;
  return claims && std::ranges::any_of(*claims, [&](const EventId& id) { return claim.named_by(id); });
}

std::filesystem::path ties_folder(const std::filesystem::path& grite_dir) {
  return grite_dir / "ties";
}

const std::string& tie_prefix() {
  static const std::string prefix = [] {
    const std::string space = pid_space();
    return space.empty() ? space : hash_of<Id<struct PidSpaceTag, 16>>(space).hex();
  }();
  return prefix;
}

bool is_of_this_space(const Tie& tie) {
  return !tie_prefix().empty() && tie.file.filename().native().starts_with(tie_prefix());
}

Tie new_tie(const Repository& repository, const Environment& env, const Caller& caller,
            const ProcessIdentity& process) {
  const std::string name = tie_prefix() + "-" + SystemWorld().random_id<RequestId>().hex();
  Tie tie{.file = ties_folder(repository.grite_dir) / name,
          .actor = caller.signer->actor(),
          .process = process,
          .offline = caller.offline,
          .root = repository.root(),
          .common_dir = repository.common_dir};
  for (const char* variable : kTieVariables) {
    if (const auto value = env.find(variable)) tie.variables.set(variable, *value);
  }
  return tie;
}

HeldFile hold_tie(const Tie& tie) {
  return {tie.file, tie_bytes(tie), true};
}

void save_tie(const Tie& tie) {
  replace_file(tie.file, tie_bytes(tie), {.sync = true});
}

std::vector<Tie> load_ties(const std::filesystem::path& grite_dir) {
  std::vector<Tie> ties;
  for (const std::string& name : finished_names(ties_folder(grite_dir))) {
    const std::filesystem::path file = ties_folder(grite_dir) / name;
    try {
      if (const auto bytes = read_file_if_exists(file)) ties.push_back(parse_tie(file, *bytes));
    } catch (const Json::exception&) {
      remove_with_folder(file);
    }
  }
  return ties;
}

Environment environment_of(const Tie& tie, Environment keepers) {
  Environment env = without_repository(std::move(keepers));
  for (const char* variable : kTieVariables) {
    const auto value = tie.variables.find(variable);
    value ? env.set(variable, *value) : env.unset(variable);
  }
  env.set("GRITE_DIR", tie.file.parent_path().parent_path().native());
  return env;
}

std::size_t end_tie(const Site& site, const Tie& tie, Timestamp ended) {
  std::size_t released = 0;
  // A refusal means that one of them has ended meanwhile, so the next round has fewer.
  while (released == 0) {
    std::vector<Held> held = claims_to_release(site, tie, ended);
    Caller caller{.signer = site.engine.keyring().find(tie.actor),
                  .offline = true,
                  .request = site.world.random_id<RequestId>(),
                  .probing = true};
    if (held.empty() || !caller.signer) break;
    const Outcome outcome =
        site.engine.perform(caller, ReleaseRequest{.held = std::move(held), .cause = ReleaseCause::exited});
    if (outcome.verdict == Verdict::accepted) released = outcome.events.size();
  }
  remove_with_folder(tie.file);
  return released;
}

}  // namespace grite
