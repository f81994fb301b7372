#include "grite/commands/handover.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/commands/render.h"

namespace grite {
namespace {

/// How many events of a sort are looked at, and how many notes or checks are passed on.
constexpr std::int64_t kLookedBack = 24;
constexpr std::size_t kPassedOn = 3;
constexpr std::size_t kOutputLinesShown = 12;

/// The members of an imported record that say how to do the work, with their headings.
constexpr std::array<std::pair<const char*, const char*>, 3> kGuidance = {
    {{"design", "Design"}, {"acceptance_criteria", "Acceptance criteria"}, {"notes", "Notes"}}};

/// Oldest first, and without those that only confirm another.
std::vector<Event> newest_events(const View& view, const Subject& subject, std::vector<std::string> kinds) {
  std::vector<Event> events;
  view.each_event({.subject = subject, .limit = kLookedBack, .kinds = std::move(kinds)},
                  [&](const Event& event) {
                    if (!event.confirms) events.push_back(event);
                  });
  return events;
}

Json who_and_when(const Event& event) {
  Json json = encode(event.actor);
  json["event_id"] = event.id.hex();
  json["ts"] = unix_ms(event.ts);
  return json;
}

/// How `event` ended `claim`. Empty if it did not, or if the claimant never learnt that it had won.
std::string_view ending_of(const EventId& claim, const Event& event) {
  if (const auto* release = event.as<Release>(); release != nullptr && release->claim == claim) {
    if (release->cause == ReleaseCause::untold) return "";
    return release->cause == ReleaseCause::holder ? "released" : name_of(release->cause);
  }
  if (const auto* next = event.as<Claim>(); next != nullptr && next->takes_over == claim) return "expired";
  if (const auto* submit = event.as<Submit>(); submit != nullptr && submit->claim == claim)
    return "submitted";
  if (const auto* close = event.as<Close>(); close != nullptr && close->claim == claim) return "closed";
  return "";
}

Json last_holder(const std::vector<Event>& turns) {
  for (auto began = turns.rbegin(); began != turns.rend(); ++began) {
    const auto* claim = began->as<Claim>();
    if (claim == nullptr) continue;
    const auto ended =
        std::ranges::find_if(turns, [&](const Event& event) { return !ending_of(began->id, event).empty(); });
    if (ended == turns.end()) continue;
    Json json = encode(began->actor);
    json.update({{"claim_id", began->id.hex()},
                 {"branch", claim->branch},
                 {"worktree", claim->worktree},
                 {"since_ts", unix_ms(began->ts)},
                 {"ended", ending_of(began->id, *ended)},
                 {"ended_ts", unix_ms(ended->ts)},
                 {"ended_by", ended->actor.name}});
    return json;
  }
  return nullptr;
}

void pass_on(Json& list, Json item) {
  if (list.size() == kPassedOn) list.erase(list.begin());
  list.push_back(std::move(item));
}

Json release_notes(const std::vector<Event>& turns) {
  Json notes = Json::array();
  for (const Event& event : turns) {
    const auto* release = event.as<Release>();
    if (release == nullptr || trim(release->note).empty()) continue;
    Json json = who_and_when(event);
    json["note"] = release->note;
    pass_on(notes, std::move(json));
  }
  return notes;
}

Json reopened_submit(const std::vector<Event>& turns, const Standing& standing) {
  const Turn* present = standing.in(Phase::submitted);
  for (auto event = turns.rbegin(); event != turns.rend(); ++event) {
    const auto* submit = event->as<Submit>();
    if (submit == nullptr || (present != nullptr && present->named_by(event->id))) continue;
    Json json = who_and_when(*event);
    json.update({{"branch", submit->branch}, {"commit", submit->commit}, {"url", submit->url}});
    return json;
  }
  return nullptr;
}

Json failed_checks(const std::vector<Event>& runs) {
  Json failures = Json::array();
  for (const Event& event : runs) {
    const auto* run = event.as<Verification>();
    if (run != nullptr && !run->passed) pass_on(failures, encode_verification(event));
  }
  return failures;
}

Json imported_guidance(const Task& task) {
  if (!task.origin) return nullptr;
  const Json record = Json::parse(task.origin->record, nullptr, false);
  Json guidance;
  for (const auto& [name, heading] : kGuidance) {
    const auto found = record.find(name);
    if (found != record.end() && found->is_string() && !trim(found->get_ref<const std::string&>()).empty())
      guidance[name] = *found;
  }
  return guidance;
}

/// Nothing but its creation comes before the present claim.
bool is_on_first_claim(const Entry& entry) {
  return entry.depth <= 1 && entry.heads.size() == 1 && entry.standing.in(Phase::claimed) != nullptr;
}

/// ` on fix-tail in wt-3`, from those of the members that are not empty.
std::string places(const Json& json, std::initializer_list<std::pair<const char*, const char*>> members) {
  std::string text;
  for (const auto& [word, name] : members) {
    if (const std::string value = json.at(name); !value.empty()) text += fmt::format(" {} {}", word, value);
  }
  return text;
}

std::string ending_text(const Json& holder) {
  const std::string ended = holder.at("ended");
  const std::string by = holder.at("ended_by");
  if (ended == "expired") return fmt::format("its lease ran out, and {} took over", by);
  if (ended == "forced") return fmt::format("{} released it by force", by);
  if (ended == "exited") return "its process ended";
  return fmt::format("{} {} it", by, ended);
}

void actor_line(Page& page, const Json& json, const std::string& text, const Json& ts) {
  page.line({{"  "}, {json.at("actor_name"), Style::actor}, {text}, {", " + page.relative(ts), Style::dim}});
}

void render_history(const Json& data, Page& page) {
  if (const Json& holder = data.at("last_holder"); !holder.is_null()) {
    const std::string where = places(holder, {{"on branch", "branch"}, {"in worktree", "worktree"}});
    actor_line(page, holder, fmt::format(" held it{}; {}", where, ending_text(holder)),
               holder.at("ended_ts"));
  }
  if (const Json& submit = data.at("reopened_submit"); !submit.is_null()) {
    const std::string where = places(submit, {{"on branch", "branch"}, {"at", "commit"}, {"as", "url"}});
    actor_line(page, submit, fmt::format(" submitted work that was reopened{}", where), submit.at("ts"));
  }
  for (const Json& note : data.at("notes")) {
    actor_line(page, note, " left a note", note.at("ts"));
    page.paragraph(note.at("note").get<std::string>(), 4);
  }
  for (const Json& run : data.at("failed_checks")) {
    actor_line(page, run, ": " + verification_text(run), run.at("ts"));
    page.paragraph(last_lines(run.at("output").get_ref<const std::string&>(), kOutputLinesShown), 4);
  }
}

bool has_history(const Json& data) {
  return std::ranges::any_of(std::array{"last_holder", "notes", "reopened_submit", "failed_checks"},
                             [&](const char* name) { return !data.at(name).empty(); });
}

}  // namespace

Json handover(Context& context, const Entry& entry) {
  std::vector<Event> turns;
  std::vector<Event> runs;
  if (!entry.closed() && !is_on_first_claim(entry)) {
    context.engine().read([&](const View& view) {
      turns = newest_events(view, entry.subject, {"claim", "release", "submit", "close"});
      runs = newest_events(view, entry.subject, {"verification"});
    });
  } else if (!entry.task.origin) {
    return nullptr;
  }
  Json data = {{"last_holder", last_holder(turns)},
               {"notes", release_notes(turns)},
               {"reopened_submit", reopened_submit(turns, entry.standing)},
               {"failed_checks", failed_checks(runs)},
               {"imported", imported_guidance(entry.task)}};
  return has_history(data) || !data.at("imported").is_null() ? data : Json();
}

void render_handover(const Json& data, Page& page) {
  if (data.is_null()) return;
  for (const auto& [name, heading] : kGuidance) {
    if (!data.at("imported").contains(name)) continue;
    page.line();
    page.line({{heading, Style::bold}});
    page.paragraph(data.at("imported").at(name).get<std::string>(), 2);
  }
  if (!has_history(data)) return;
  page.line();
  page.line({{"Hand-over", Style::bold}});
  render_history(data, page);
}

}  // namespace grite
