#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <limits>

#include "grite/commands/claiming.h"
#include "grite/commands/envelope.h"
#include "grite/commands/page_options.h"
#include "grite/commands/refusal.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/series.h"
#include "grite/commands/table.h"
#include "grite/presence/event_stream.h"
#include "grite/presence/lookout.h"

namespace grite {
namespace {

/// Ready only once nobody reads it.
constexpr pollfd kOutputClosed = {STDOUT_FILENO, 0, 0};

bool reader_has_gone() {
  pollfd output = kOutputClosed;
  return ::poll(&output, 1, 0) > 0;
}

EventFilter watch_filter(Context& context) {
  const Arguments& args = context.args();
  EventFilter filter{.by = args.text("--by"), .kinds = kinds_given(args)};
  if (args.has("id")) filter.subject = subject_of(context.task());
  return filter;
}

bool is_watched(const Event& event, const EventFilter& filter) {
  return (!filter.subject || event.subject == filter.subject) &&
         (!filter.by || event.actor.name == filter.by || event.actor.id.hex() == filter.by) &&
         (filter.kinds.empty() || std::ranges::count(filter.kinds, event.kind()) > 0);
}

std::string watched_line(Context& context, const View& view, const Event& event) {
  if (context.args().has("--json") || context.args().get("--format") == "jsonl")
    return to_text(encode(event)) + "\n";
  std::string line;
  Output output([&](std::string_view text) { line += text; });
  Page::Options options = page_options(context.invocation(), Channel::out, context.now());
  options.shorten = [&](const std::string& id) { return short_id(view, id); };
  Page page(output, std::move(options));
  event_row(encode(event), page, true);
  page.end_table();
  output.flush();
  return line;
}

EventStream open_stream(Context& context, const Site& site) {
  std::optional<EventStream> stream;
  const auto open = [&](const View& view) {
    stream.emplace(context.clone().store(), view, context.args().text("--from"));
  };
  try {
    site.engine.read(open);
  } catch (const Error& error) {
    if (error.exit() != Exit::not_found || !site.is_shared(context.caller())) throw;
    site.engine.fetch(context.caller());
    site.engine.read(open);
  }
  return stream.value();
}

/// Says so once each time that the remote begins to fail.
void report_trouble(Context& context, const Lookout& lookout, bool& told) {
  const bool failing = !lookout.trouble().empty();
  if (std::exchange(told, failing) || !failing) return;
  Output output([&](std::string_view text) { context.console().write(Channel::err, text); });
  Page page(output, page_options(context.invocation(), Channel::err, context.now()));
  page.note({"warning", Style::warning},
            lookout.trouble() + "; other clones' events will come when it answers");
  output.flush();
}

void stream_events(Context& context) {
  const EventFilter filter = watch_filter(context);
  const Site site = site_of(context);
  Lookout lookout(site, context.caller());
  EventStream stream = open_stream(context, site);
  bool told = false;
  std::int64_t left = context.args().count("--limit").value_or(std::numeric_limits<std::int64_t>::max());
  while (left > 0 && !reader_has_gone()) {
    // Written only after the snapshot has ended, because a reader may keep a write waiting for ever.
    std::vector<std::string> lines;
    bool moved = false;
    site.engine.read([&](const View& view) {
      moved = stream.advance(view, [&](const Event& event) {
        if (is_watched(event, filter) && std::ssize(lines) < left)
          lines.push_back(watched_line(context, view, event));
      });
    });
    for (const std::string& line : lines) context.console().write(Channel::out, line);
    left -= std::ssize(lines);
    if (!moved) lookout.wait({}, {kOutputClosed});
    report_trouble(context, lookout, told);
  }
}

Reply watch(Context& context) {
  context.need_own_process();
  std::signal(SIGPIPE, SIG_IGN);
  try {
    stream_events(context);
  } catch (const Error& error) {
    if (error.exit() != Exit::environment || !reader_has_gone()) throw;
  }
  return {.exit = 0};
}

}  // namespace

std::vector<Command> watch_commands() {
  return {
      {.name = "watch",
       .summary = "Show events as they arrive",
       .description = "It starts with the next event, or after that of --from, and runs until it is stopped "
                      "or its reader goes. The order is that in which this clone took the events in. A "
                      "joined clone fetches every few seconds.",
       .parameters = {{"id", Type::task, "ID", "Only the events of this task"},
                      {"--from", Type::word, "EVENT", "Resume after the event with this id or prefix"},
                      {"--by", Type::word, "NAME", "Only those of this actor, by name or id"},
                      kKindFilter,
                      {"--limit", Type::count, "N", "End after N events"},
                      {"--format", Type::choice, "text|jsonl", "jsonl: one event a line, as with --json"}},
       .examples = {{"Follow the fleet", "grite watch"},
                    {"Return when a task is next closed", "grite watch 4f2a91c0 --kind close --limit 1"},
                    {"Go on where a script left off", "grite watch --from 9c1e07b2 --format jsonl"}},
       .returns = "one event a line, with no envelope",
       .handler = watch,
       .render = [](const Json& /*data*/, Page& /*page*/) {}},
  };
}

}  // namespace grite
