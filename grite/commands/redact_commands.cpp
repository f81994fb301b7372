#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "grite/base/error.h"
#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/commands/claiming.h"
#include "grite/commands/context.h"
#include "grite/commands/page.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/event/redaction.h"
#include "grite/event/texts.h"

namespace grite {
namespace {

constexpr std::string_view kGitStillHoldsIt =
    "git still holds the text, in every clone, the remote and any bundle: if it is a secret, change it now";
constexpr std::size_t kEventIdShown = 12;

Event event_named(const View& view, std::string_view name) {
  Event found;
  view.each_arrival(view.arrival_of(name) - 1, 1, [&](const Event& event) { found = event; });
  return found;
}

/// People know tasks' ids, not events', so a task's id is answered with its events that have text.
void refuse_task_id(const View& view, const std::string& name) {
  TaskId task;
  try {
    task = view.resolve(name);
  } catch (const Error&) {
    return;
  }
  std::string choices;
  view.each_event({.subject = subject_of(task),
                   .limit = 20,
                   .kinds = {"create", "update", "comment", "label", "assign", "release", "submit", "close",
                             "verification", "attempt"}},
                  [&](const Event& event) {
                    choices += fmt::format("\n{}  {}  {} by {}", event.id.hex().substr(0, kEventIdShown),
                                           format_rfc3339(event.ts), event.kind(), event.actor.name);
                  });
  throw Error(Exit::bad_input, fmt::format("{} is a task, not an event", name),
              fmt::format("name one of its events; `grite log {} --json` has them all:{}", name, choices));
}

Event event_to_redact(Context& context) {
  const std::string name = context.args().get("event");
  Event event;
  const auto look_up = [&] {
    context.engine().read([&](const View& view) { event = event_named(view, name); });
  };
  try {
    look_up();
  } catch (const Error& error) {
    context.engine().read([&](const View& view) { refuse_task_id(view, name); });
    if (error.exit() != Exit::not_found || !site_of(context).is_shared(context.caller())) throw;
    context.engine().fetch(context.caller());
    look_up();
  }
  if (event.as<Redact>() == nullptr) return event;
  throw Error(Exit::bad_input, fmt::format("{} is a redact event, which has no text", name),
              "a redaction cannot be undone; write the text again without the secret");
}

bool is_redacted_already(Context& context, const Event& event) {
  Redactions redactions;
  context.engine().read([&](const View& view) {
    view.each_event({.subject = event.subject, .kinds = {"redact"}},
                    [&](const Event& redact) { redactions.note(redact); });
  });
  return redactions.names(event);
}

/// The credentials in an event or, if none has a known shape, its texts that are too long to recur by chance.
std::set<std::string> telling_texts(const Event& event) {
  constexpr std::size_t kShortest = 12;
  std::set<std::string> secrets;
  std::set<std::string> texts;
  each_text(event.payload, [&](std::string_view member, const std::string& text) {
    std::string_view rest = text;
    while (const auto secret = find_secret(rest)) {
      secrets.emplace(rest.substr(secret->start, secret->size));
      rest.remove_prefix(secret->start + secret->size);
    }
    const bool recurs = member == "branch" || member == "worktree" || member == "command";
    if (text.size() >= kShortest && !recurs && !survives_redaction(member)) texts.insert(text);
  });
  return secrets.empty() ? texts : secrets;
}

/// The ids of the events that still show any of `texts`.
std::vector<std::string> events_showing(Context& context, const std::set<std::string>& texts) {
  std::vector<std::string> ids;
  if (texts.empty()) return ids;
  context.engine().read([&](const View& view) {
    ids.clear();
    view.each_arrival(0, view.event_count(), [&](const Event& event) {
      bool shows = false;
      each_text(event.payload, [&](std::string_view /*member*/, const std::string& text) {
        for (const std::string& sought : texts) shows = shows || text.find(sought) != std::string::npos;
      });
      if (shows) ids.push_back(event.id.hex());
    });
  });
  return ids;
}

void warn_of_copies(Context& context, const std::vector<std::string>& ids) {
  constexpr std::size_t kMostShown = 10;
  if (ids.empty()) return;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(ids.size(), kMostShown); ++i)
    shown.push_back(ids[i].substr(0, kEventIdShown));
  context.warn(fmt::format("the same text is still shown by {}: {}{}",
                           counted(std::ssize(ids), "other event"), fmt::join(shown, ", "),
                           ids.size() > kMostShown ? ", ..." : ""));
}

bool push_redaction(Context& context) {
  if (site_of(context).is_shared(context.caller())) {
    try {
      context.engine().sync(context.caller());
      return true;
    } catch (const Error& error) {
      if (error.exit() != Exit::environment) throw;
      context.warn(error.what());
    }
  }
  if (context.engine().joined() && !context.caller().standalone)
    context.warn("other clones will show the text until this one has synced");
  return false;
}

Reply redact_event(Context& context) {
  context.need_own_process();
  const Event event = event_to_redact(context);
  const bool already = is_redacted_already(context, event);
  // Naming the provisional event hides its confirmation too.
  if (!already) context.perform(RecordRequest{event.subject, Redact{event.confirms.value_or(event.id)}});
  const bool pushed = push_redaction(context);

  std::vector<std::string> copies = events_showing(context, telling_texts(event));
  if (std::erase(copies, event.id.hex()) > 0 || find_secret(event.subject) || find_secret(event.actor.name))
    context.warn("it still shows a secret in a path, a name or an id, which claims depend on");
  warn_of_copies(context, copies);
  return {.data = {{"event_id", event.id.hex()},
                   {"kind", event.kind()},
                   {"subject", event.subject},
                   {"already", already},
                   {"pushed", pushed},
                   {"also_in", copies},
                   {"notice", kGitStillHoldsIt}}};
}

void render_redacted(const Json& data, Page& page) {
  const std::string id = data.at("event_id");
  const std::string kind = data.at("kind");
  page.line({{data.at("already") ? "Already redacted" : "Redacted", Style::good},
             {fmt::format(" the {} event ", kind)},
             {id.substr(0, kEventIdShown), Style::id},
             {data.at("pushed") ? "; other clones hide it when they next fetch" : ""}});
  page.line({{data.at("notice"), Style::warning}});
}

}  // namespace

std::vector<Command> redact_commands() {
  return {
      {.name = "redact",
       .summary = "Hide an event's text from every output",
       .description =
           "Its title, body, labels and other text read [redacted] in every clone, for good. Claims "
           "and closes stand. git still holds the text, so a leaked secret must be changed. Given "
           "a task's id, it lists the events to choose from.",
       .parameters = {{"event", Type::word, "EVENT", "The event's id, or a prefix of it", Occurs::once}},
       .examples = {{"Hide a comment that quoted a token", "grite redact 9c1e07b2"}},
       .returns = "`event_id`, `kind`, `subject`, `already`, `pushed`, `notice`, and `also_in`: the other "
                  "events that show the same text",
       .handler = redact_event,
       .render = render_redacted},
  };
}

}  // namespace grite
