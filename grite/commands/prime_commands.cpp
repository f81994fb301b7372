#include <fmt/format.h>

#include <algorithm>

#include "grite/commands/context.h"
#include "grite/commands/display.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

// These keep the output under 500 tokens.
constexpr std::size_t kClaimsPrimed = 3;
constexpr std::size_t kNotesPrimed = 2;
constexpr std::int64_t kReadyPrimed = 3;
constexpr std::size_t kTitlePrimed = 48;
constexpr std::size_t kNotePrimed = 110;

constexpr std::array<Example, 5> kEverydayCommands = {{{"take the next task", "grite claim task"},
                                                       {"read it", "grite task show ID"},
                                                       {"leave a note", "grite task comment ID --body TEXT"},
                                                       {"finish it", "grite close ID"},
                                                       {"hand it back", "grite release ID --note TEXT"}}};

/// Cut to the room of so many ASCII letters. Digits, signs and other scripts take more tokens a byte.
std::string clipped(std::string_view raw, std::size_t letters) {
  std::string text = printable(raw.substr(0, 8 * letters));
  std::size_t end = 0;
  for (std::size_t halves = 0; end < text.size() && halves < 2 * letters; ++end) {
    const char c = text[end];
    halves += c == ' ' || (c >= 'a' && c <= 'z') ? 2 : 3;
  }
  if (end == text.size()) return text;
  while ((static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) --end;
  return text.substr(0, end) + "...";
}

/// The newest comments and release notes on the tasks, oldest first.
Json newest_notes(const View& view, const std::vector<Entry>& held) {
  std::multimap<Timestamp, Json> notes;
  for (const Entry& entry : held) {
    view.each_event(
        {.subject = entry.subject, .limit = 8, .kinds = {"comment", "release"}}, [&](const Event& event) {
          const auto* comment = event.as<Comment>();
          const auto* release = event.as<Release>();
          const std::string_view text = comment != nullptr   ? std::string_view(comment->body)
                                        : release != nullptr ? std::string_view(release->note)
                                                             : "";
          if (!text.empty())
            notes.emplace(event.ts,
                          Json{{"id", short_id(view, entry.subject)}, {"text", clipped(text, kNotePrimed)}});
        });
  }
  while (notes.size() > kNotesPrimed) notes.erase(notes.begin());
  Json json = Json::array();
  for (const auto& [ts, note] : notes) json.push_back(note);
  return json;
}

/// The actor's claims: tasks before paths, and the newest first.
std::vector<Entry> held_by(const View& view, const ActorId& actor) {
  std::vector<Entry> held;
  view.each_claimed([&](const Entry& entry) {
    const Turn* claim = entry.standing.in(Phase::claimed);
    if (claim != nullptr && claim->actor.id == actor) held.push_back(entry);
    return true;
  });
  std::ranges::sort(held, std::greater(), [](const Entry& entry) {
    return std::pair(entry.is_task, entry.standing.current()->since);
  });
  return held;
}

Json primed_task(const View& view, const Entry& entry) {
  if (!entry.is_task) return {{"path", clipped(entry.subject.substr(kPathPrefix.size()), kTitlePrimed)}};
  return {{"id", short_id(view, entry.subject)}, {"title", clipped(entry.task.title, kTitlePrimed)}};
}

Reply prime_agent(Context& context) {
  const Actor actor = context.caller().signer->actor();
  Json data;
  context.engine().read([&](const View& view) {
    std::vector<Entry> held = held_by(view, actor.id);
    data = {{"actor_name", clipped(actor.name, kTitlePrimed / 2)},
            {"claim_count", held.size()},
            {"claims", Json::array()}};
    held.resize(std::min(held.size(), kClaimsPrimed));
    for (const Entry& entry : held) {
      data["claims"].push_back(primed_task(view, entry));
      data["claims"].back()["expires_ts"] = unix_ms(entry.standing.current()->lease.end());
    }
    data["notes"] = newest_notes(view, held);
    data["ready"] = Json::array();
    view.each_task({.ready_at = context.now(), .limit = kReadyPrimed}, [&](const Entry& entry) {
      data["ready"].push_back(primed_task(view, entry));
      return true;
    });
  });
  for (const Example& command : kEverydayCommands) data["commands"].push_back(command.line);
  return {.data = std::move(data)};
}

Text primed_text(const Json& item) {
  if (item.contains("path")) return {{"  path "}, {item.at("path"), Style::id}};
  return {{"  "}, {item.at("id"), Style::id}, {" "}, {item.at(item.contains("text") ? "text" : "title")}};
}

void render_primed(const Json& data, Page& page) {
  page.line({{"grite shares out this repository's tasks. Claim one before you work. You are "},
             {data.at("actor_name"), Style::actor},
             {"."}});
  page.line({{data.at("claims").empty() ? "You hold no claim." : "You hold:", Style::bold}});
  for (const Json& claim : data.at("claims")) {
    const std::int64_t end = claim.at("expires_ts");
    Text text = primed_text(claim);
    text.push_back({end > unix_ms(page.now()) ? fmt::format(" (ends {})", page.relative(end))
                                              : " (expired: grite renew)",
                    Style::dim});
    page.line(text);
  }
  if (const std::size_t more = data.at("claim_count").get<std::size_t>() - data.at("claims").size(); more > 0)
    page.line({{fmt::format("  and {} more: grite status", more)}});
  if (!data.at("notes").empty()) page.line({{"Notes:", Style::bold}});
  for (const Json& note : data.at("notes")) page.line(primed_text(note));
  page.line({{data.at("ready").empty() ? "Nothing is ready." : "Ready:", Style::bold}});
  for (const Json& task : data.at("ready")) page.line(primed_text(task));
  page.line({{"Commands (exit 3: nothing ready, 4: not yours, 7: its check failed):", Style::bold}});
  for (const auto& [purpose, line] : kEverydayCommands)
    page.line({{fmt::format("  {}", line)}, {fmt::format(" # {}", purpose), Style::dim}});
}

}  // namespace

std::vector<Command> prime_commands() {
  return {{.name = "prime",
           .summary = "Remind an agent of its claims, their notes, what is ready, and the everyday commands",
           .description = "For the start of a conversation, or after the agent has lost its context. Ids and "
                          "texts are cut short, and it does not fetch.",
           .examples = {{"Where was I?", "grite prime"}},
           .returns = "`actor_name`, `claim_count`, `claims` (`id` and `title`, or `path`; `expires_ts`), "
                      "`notes` (`id`, `text`), `ready` (`id`, `title`), `commands`",
           .handler = prime_agent,
           .render = render_primed}};
}

}  // namespace grite
