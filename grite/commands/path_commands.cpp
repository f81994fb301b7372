#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/claiming.h"
#include "grite/commands/pathspec.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/state/path_holds.h"

namespace grite {
namespace {

constexpr Parameter kGlobs = {"glob", Type::word, "GLOB",
                              "Files, folders or globs, from the current directory", Occurs::at_least_once};

std::vector<Glob> globs_given(Context& context) {
  return globs_from_root(context.args().all("glob"), context.cwd(), context.repository().root());
}

/// A claim of a path, expired or not.
struct ClaimedPath {
  Subject subject;
  std::string spelling;
};

/// Those of `holder`, or of anyone.
std::vector<ClaimedPath> claimed_paths(const View& view, const std::optional<ActorId>& holder) {
  std::vector<ClaimedPath> paths;
  view.each_claimed([&](const Entry& entry) {
    const Turn* turn = entry.standing.in(Phase::claimed);
    if (turn != nullptr && entry.subject.starts_with(kPathPrefix) && (!holder || turn->actor.id == *holder))
      paths.push_back({entry.subject, plain_spelling(globs_of(entry, std::get<Claim>(turn->terms)).front())});
    return true;
  });
  return paths;
}

/// The subjects under which the globs given were claimed, however they were spelled then.
std::vector<Subject> subjects_given(Context& context, bool of_anyone) {
  const std::vector<Glob> globs = globs_given(context);
  const auto holder = of_anyone ? std::nullopt : std::optional(context.caller().signer->actor().id);
  std::vector<ClaimedPath> claimed;
  context.engine().read([&](const View& view) { claimed = claimed_paths(view, holder); });
  std::vector<Subject> subjects;
  for (const Glob& glob : globs) {
    const std::string spelling = plain_spelling(glob);
    const std::size_t before = subjects.size();
    for (const ClaimedPath& path : claimed) {
      if (path.spelling == spelling || path.subject == subject_of(glob)) subjects.push_back(path.subject);
    }
    if (subjects.size() == before) subjects.push_back(subject_of(glob));
  }
  std::ranges::sort(subjects);
  subjects.erase(std::unique(subjects.begin(), subjects.end()), subjects.end());
  return subjects;
}

std::vector<Held> own_paths_given(Context& context) {
  std::vector<Held> held;
  for (Subject& subject : subjects_given(context, false)) held.push_back({std::move(subject)});
  return held;
}

Reply reply_with_claims(Context& context, const Outcome& outcome) {
  const Encoder encoder = context.encoder();
  Json claims = Json::array();
  for (const Entry& entry : outcome.entries) {
    if (Json claim = encoder.claim(entry); !claim.is_null()) claims.push_back(std::move(claim));
  }
  return {.data = {{"claim", claims.empty() ? Json() : claims.front()}, {"claims", claims}}};
}

Reply claim_paths(Context& context) {
  return reply_with_claims(context,
                           make_claim(context, PathClaimRequest{globs_given(context), claim_terms(context)}));
}

Reply renew_paths(Context& context) {
  return reply_with_claims(
      context, context.perform(RenewRequest{own_paths_given(context), context.args().duration("--ttl")}));
}

Request path_release_request(Context& context) {
  const std::string note = context.args().get("--note");
  if (context.args().has("--force"))
    return SweepRequest{.subjects = subjects_given(context, true), .note = note};
  return ReleaseRequest{own_paths_given(context), note};
}

Reply release_paths(Context& context) {
  Json released = Json::array();
  const Outcome outcome = context.perform(path_release_request(context));
  for (const Event& event : outcome.events) {
    const auto* ended = event.as<Release>();
    if (ended == nullptr) continue;
    Json& item = released.emplace_back(encode(ended->holder.value_or(event.actor)));
    item.update({{"subject", event.subject},
                 {"path", event.subject.substr(kPathPrefix.size())},
                 {"claim_id", ended->claim.hex()}});
  }
  return {.data = {{"released", released}}};
}

void path_claim_rows(const Json& data, Page& page, const char* lead) {
  for (const Json& claim : data.at("claims"))
    page.row({{{lead, Style::good}}, {{claim.at("path"), Style::bold}}, {{claim_text(page, claim)}}});
}

void render_claimed_paths(const Json& data, Page& page) {
  path_claim_rows(data, page, "Claimed");
  const Json& claim = data.at("claim");
  if (claim.is_null()) return;
  if (claim.at("scope") == "provisional")
    page.hint("another clone may hold it too; `grite sync` settles that");
  page.hint(fmt::format(
      "when done, `grite release path {}`",
      data.at("claims").size() == 1 ? shell_word(":/" + claim.at("path").get<std::string>()) : "GLOB..."));
}

void render_released_paths(const Json& data, Page& page) {
  for (const Json& item : data.at("released")) {
    page.line({{"Released ", Style::good},
               {item.at("path"), Style::bold},
               {", which " + item.at("actor_name").get<std::string>() + " held", Style::dim}});
  }
  if (data.at("released").empty()) page.line({{"No claim matched."}});
}

}  // namespace

std::vector<Command> path_commands() {
  constexpr std::string_view kClaims =
      "`claims` (each a claim with `path` and `file`), and `claim`, the first of them";
  return {
      {.name = "claim path",
       .summary = "Keep others off some files",
       .description =
           "It claims all of the globs or none. Exit 4 means that some path could match both one of "
           "them and a glob that is held, in any worktree or clone. A plain path covers all below it. "
           "Quote a glob, so that it also covers files that do not exist yet.",
       .parameters = {kGlobs, kClaimLease, kClaimWait, kClaimPid},
       .examples = {{"A folder and a file", "grite claim path src/parser CMakeLists.txt"},
                    {"Queue for the headers, from any folder",
                     "grite claim path \":/include/**/*.h\" --wait 10m"}},
       .returns = kClaims,
       .handler = claim_paths,
       .render = render_claimed_paths},
      {.name = "renew path",
       .summary = "Extend the leases of paths that you hold",
       .description =
           "It renews all of them or none. An expired lease can be renewed unless another actor holds "
           "a glob that overlaps it.",
       .parameters = {kGlobs,
                      {"--ttl", Type::lease, "DURATION", "From now (default: as long as the last lease)"}},
       .examples = {{"Keep a folder for another hour", "grite renew path src/parser --ttl 1h"}},
       .returns = kClaims,
       .handler = renew_paths,
       .render = [](const Json& data, Page& page) { path_claim_rows(data, page, "Renewed"); }},
      {.name = "release path",
       .summary = "Give paths back, or free another's",
       .description = "Name the globs that were claimed, in any spelling. Your own are released all or none.",
       .parameters = {kGlobs,
                      {"--note", Type::text, "TEXT", "A note for the log"},
                      {"--force", Type::flag, "", "Free them whoever holds them; the holder is fenced"}},
       .examples = {{"When the edit is done", "grite release path src/parser CMakeLists.txt"}},
       .returns = "`released` (each with `subject`, `path`, `claim_id`, `actor_id`, `actor_name`)",
       .handler = release_paths,
       .render = render_released_paths},
  };
}

}  // namespace grite
