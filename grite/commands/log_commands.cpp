#include "grite/commands/context.h"
#include "grite/commands/render.h"
#include "grite/commands/series.h"
#include "grite/commands/table.h"

namespace grite {
namespace {

Reply show_log(Context& context) {
  const Arguments& args = context.args();
  if (!args.has("id") && !args.has("--limit")) context.need_own_process();
  EventFilter filter{.since = args.moment("--since", context.now()),
                     .by = args.text("--by"),
                     .limit = args.count("--limit"),
                     .kinds = kinds_given(args)};
  if (args.has("id")) filter.subject = subject_of(context.task());
  Series events = event_series(std::move(filter), [](const Event& event) { return encode(event); });
  if (args.get("--format") == "jsonl") return {.document = json_lines(std::move(events))};
  return {.series = {std::move(events)}};
}

void render_log_end(const Json& /*data*/, Page& page) {
  if (page.rows() == 0) page.line({{"No event matches."}});
}

}  // namespace

std::vector<Command> log_commands() {
  return {
      {.name = "log",
       .summary = "Show events, oldest first",
       .parameters = {{"id", Type::task, "ID", "Only the events of this task"},
                      {"--since", Type::moment, "WHEN",
                       "Only those since a duration ago, or since a date or time"},
                      {"--by", Type::word, "NAME", "Only those of this actor, by name or id"},
                      kKindFilter,
                      {"--limit", Type::count, "N", "Only the newest N"},
                      {"--format", Type::choice, "text|jsonl", "jsonl: one event a line, with no envelope"}},
       .examples = {{"What one agent did in the last two hours", "grite log --by agent-3 --since 2h"},
                    {"One task's history, for a script", "grite log 4f2a91c0 --format jsonl"}},
       .returns = "`events`",
       .handler = show_log,
       .render = render_log_end,
       .render_row = [](const Json& event, Page& page) { event_row(event, page, true); }},
  };
}

}  // namespace grite
