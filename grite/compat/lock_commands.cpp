#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/claiming.h"
#include "grite/commands/reply.h"
#include "grite/compat/area.h"
#include "grite/compat/issue_access.h"
#include "grite/compat/resource.h"

namespace grite {
namespace {

constexpr Duration kDefaultLockLease = std::chrono::minutes{5};

/// A claim, expired or not.
struct HeldLock {
  Resource resource;
  Turn claim;
};

std::vector<HeldLock> all_locks(Context& context) {
  std::vector<HeldLock> locks;
  context.engine().read([&](const View& view) {
    locks.clear();
    view.each_claimed([&](const Entry& entry) {
      if (const Turn* turn = entry.standing.in(Phase::claimed))
        locks.push_back({resource_of(entry, std::get<Claim>(turn->terms)), *turn});
      return true;
    });
  });
  return locks;
}

bool is_callers(Context& context, const Turn& claim) {
  return claim.actor.id == context.caller().signer->actor().id;
}

std::int64_t whole_seconds(Duration duration) {
  return std::chrono::floor<std::chrono::seconds>(std::max(duration, Duration::zero())).count();
}

Json encode_lock(const std::string& name, const Turn& claim, Timestamp now) {
  return {{"resource", name},
          {"owner", claim.actor.id.hex()},
          {"owner_name", claim.actor.name},
          {"nonce", claim.id.hex()},
          {"expires_unix_ms", unix_ms(claim.lease.end())},
          {"ttl_seconds", whole_seconds(claim.lease.stated_end - claim.lease.start)},
          {"time_remaining_seconds", whole_seconds(claim.lease.end() - now)},
          {"expired", !claim.live(now)}};
}

/// The Rust grite prints a lock's fields directly in `data`; its manual has them in `lock`.
Reply lock_reply(const Json& lock) {
  Json data = lock;
  data["lock"] = lock;
  return {.data = std::move(data)};
}

std::string resource_given(const Arguments& args) {
  if (args.has("resource") != args.has("--resource")) return args.get("resource") + args.get("--resource");
  throw Error(Exit::bad_input, "a lock needs one resource",
              "name it once, with or without --resource: path:src/, issue:ID or repo:global");
}

ClaimTerms lock_terms(Context& context) {
  ClaimTerms terms = claim_terms(context);
  terms.ttl = context.args().duration("--ttl").value_or(kDefaultLockLease);
  return terms;
}

/// Nothing if the rules refuse it, which is then not logged.
std::optional<Outcome> try_quietly(Context& context, const Request& request) {
  Outcome outcome = context.probe(request);
  if (outcome.verdict != Verdict::accepted) return std::nullopt;
  return outcome;
}

/// The caller's claim on the resource, else its live claim on a path that covers it.
std::optional<HeldLock> own_lock_over(Context& context, const Resource& resource) {
  std::optional<HeldLock> found;
  for (HeldLock& lock : all_locks(context)) {
    if (!is_callers(context, lock.claim)) continue;
    if (lock.resource.subject == resource.subject) {
      if (lock.claim.live(context.now())) return lock;
      if (!found) found = std::move(lock);
    } else if (lock.claim.live(context.now()) && covers(lock.resource, resource)) {
      found = std::move(lock);
    }
  }
  return found;
}

Reply granted(Context& context, const std::string& name, const Subject& subject, const Outcome& outcome) {
  const Entry entry = context.entry_after(outcome, subject);
  if (const Turn* claim = entry.standing.in(Phase::claimed))
    return lock_reply(encode_lock(name, *claim, context.now()));
  throw Error(Exit::conflict, fmt::format("the lock on {} has ended already", name), "acquire it again");
}

Reply acquire_lock(Context& context) {
  const std::string name = resource_given(context.args());
  const Resource resource = resource_named(context, name);
  const ClaimTerms terms = lock_terms(context);
  // A renewal passes the gate, so a holder hears yes only if it still is one.
  if (const auto own = own_lock_over(context, resource)) {
    const Subject& subject = own->resource.subject;
    const Duration ttl = std::max(terms.ttl, own->claim.lease.end() - context.now());
    if (const auto renewed = try_quietly(context, RenewRequest{{{subject}}, ttl})) {
      if (subject != resource.subject)
        context.warn(fmt::format("{} is yours only while you hold {}", name, name_of(own->resource)));
      return granted(context, name, subject, *renewed);
    }
  }
  return granted(context, name, resource.subject, make_claim(context, resource.claim(terms)));
}

Reply renew_lock(Context& context) {
  const std::string name = resource_given(context.args());
  const Subject subject = resource_named(context, name).subject;
  const Entry entry = current_entry(context, subject);
  if (entry.standing.in(Phase::claimed) == nullptr) return acquire_lock(context);
  return granted(context, name, subject, context.perform(RenewRequest{{{subject}}, lock_terms(context).ttl}));
}

Reply release_lock(Context& context) {
  const std::string name = resource_given(context.args());
  const Entry entry = current_entry(context, resource_named(context, name).subject);
  const Turn* claim = entry.standing.in(Phase::claimed);
  const bool is_held = claim != nullptr && (is_callers(context, *claim) || claim->live(context.now()));
  Json lock = {{"resource", name}, {"owner", nullptr}, {"nonce", nullptr}, {"expires_unix_ms", 0}};
  if (is_held) {
    context.perform(ReleaseRequest{{{entry.subject}}});
    lock.update({{"owner", claim->actor.id.hex()}, {"nonce", claim->id.hex()}});
  }
  Reply reply = lock_reply(lock);
  reply.data.update({{"released", true}, {"changed", is_held}});
  return reply;
}

Reply lock_status(Context& context) {
  Json locks = Json::array();
  Json conflicts = Json::array();
  const Timestamp now = context.now();
  for (const auto& [resource, claim] : all_locks(context)) {
    locks.push_back(encode_lock(name_of(resource), claim, now));
    if (claim.live(now) && !is_callers(context, claim)) conflicts.push_back(locks.back());
  }
  return {.data = {{"locks", locks}, {"total", locks.size()}, {"conflicts", conflicts}}};
}

/// Another's is taken over first: a release by force would also end one that was renewed a moment ago.
bool clear_expired(Context& context, const HeldLock& lock) {
  if (!is_callers(context, lock.claim) && !try_quietly(context, lock.resource.claim(lock_terms(context))))
    return false;
  return try_quietly(context, ReleaseRequest{{{lock.resource.subject}}}).has_value();
}

Reply collect_locks(Context& context) {
  const std::vector<HeldLock> locks = all_locks(context);
  std::size_t removed = 0;
  for (const HeldLock& lock : locks) {
    if (!lock.claim.live(context.now()) && clear_expired(context, lock)) ++removed;
  }
  return {.data = {{"removed", removed}, {"kept", locks.size() - removed}, {"expired_pruned", removed}}};
}

}  // namespace

std::vector<Command> lock_commands() {
  constexpr Parameter kResource = {"resource", Type::word, "RESOURCE",
                                   "issue:ID, path:PATH from the root, repo:global, or any other name"};
  constexpr Parameter kResourceFlag = {"--resource", Type::word, "RESOURCE", "The same, as an option"};
  constexpr Parameter kTtl = {"--ttl", Type::lease, "DURATION", "How long it lasts (default: 5m)"};
  constexpr std::string_view kReturns =
      "`resource`, `owner`, `owner_name`, `nonce`, `expires_unix_ms`, `ttl_seconds`, "
      "`time_remaining_seconds`, `expired`; and the same in `lock`";
  return {
      {.name = "lock acquire",
       .summary = "Claim an issue, a path, the repository or a name",
       .description =
           "Exit 4 means that it is held. Its holder may acquire it again, which never shortens it.",
       .parameters = {kResource, kResourceFlag, kTtl},
       .examples = {{"A folder", "grite lock acquire path:src/ --ttl 15m"}},
       .returns = kReturns,
       .handler = acquire_lock},
      {.name = "lock renew",
       .summary = "Set a lock's lease anew, or acquire it if it is free",
       .parameters = {kResource, kResourceFlag, kTtl},
       .examples = {{"Ten more minutes", "grite lock renew --resource path:src/ --ttl 600"}},
       .returns = kReturns,
       .handler = renew_lock},
      {.name = "lock release",
       .summary = "Give a lock back",
       .description = "It is no error if nobody holds it.",
       .parameters = {kResource, kResourceFlag},
       .examples = {{"When the edit is done", "grite lock release path:src/"}},
       .returns =
           "`resource`, `owner`, `nonce`, `expires_unix_ms` (0), and the same in `lock`; `released`, and "
           "`changed`, which is false if nobody held it",
       .handler = release_lock},
      {.name = "lock status",
       .summary = "List every claim as a lock",
       .examples = {{"As this clone last fetched them", "grite lock status"}},
       .returns = "`locks`, `total`, and `conflicts`: the live locks of other actors",
       .handler = lock_status},
      {.name = "lock gc",
       .summary = "End the claims that have expired",
       .description = "Their holders are fenced. An expired claim keeps nobody out, so this only tidies.",
       .examples = {{"Leave only live locks", "grite lock gc"}},
       .returns = "`removed` (also as `expired_pruned`), `kept`",
       .handler = collect_locks},
  };
}

}  // namespace grite
