#include <algorithm>

#include "grite/commands/claiming.h"
#include "grite/commands/context.h"
#include "grite/commands/envelope.h"
#include "grite/commands/render.h"
#include "grite/commands/reply.h"
#include "grite/commands/table.h"
#include "grite/event/names.h"

namespace grite {
namespace {

Reply record_attempt(Context& context) {
  const Arguments& args = context.args();
  const auto& results = kNames<AttemptResult>;
  Attempt attempt{.result = static_cast<AttemptResult>(std::ranges::find(results, args.get("--result")) -
                                                       results.begin()),
                  .summary = args.get("--summary"),
                  .file = args.get("--file"),
                  .symptom = args.get("--symptom"),
                  .before = args.get("--before"),
                  .after = args.get("--after"),
                  .tried = args.all("--tried"),
                  .tags = args.all("--tag")};
  const Outcome outcome = context.perform(RecordRequest{subject_of(context.task()), std::move(attempt)});
  return {.data = {{"event", encode(outcome.events.front())}}};
}

}  // namespace

std::vector<Command> attempt_commands() {
  return {
      {.name = "task attempt",
       .summary = "Record what was tried, so that nobody tries it again",
       .description = "It changes nothing about the task. `grite log --kind attempt` reads the record back.",
       .parameters = {kTaskId,
                      {"--result", Type::choice, "failed|fixed|faster|slower", "What came of it",
                       Occurs::once},
                      {"--summary", Type::word, "TEXT", "What was tried", Occurs::once},
                      {"--file", Type::word, "PATH", "The file, from the repository's root"},
                      {"--symptom", Type::text, "TEXT", "What was wrong at the start"},
                      {"--before", Type::text, "TEXT", "The text that was changed"},
                      {"--after", Type::text, "TEXT", "What it became"},
                      {"--tried", Type::word, "DIGEST", "A candidate that was ruled out", Occurs::any},
                      {"--tag", Type::word, "WORD", "A word to find like attempts by", Occurs::any}},
       .examples = {{"A dead end", "grite task attempt 4f2a91c0 --result failed --summary \"A wider tile\""}},
       .returns = "`event`",
       .handler = record_attempt,
       .render = [](const Json& data, Page& page) { event_row(data.at("event"), page, true); }},
  };
}

}  // namespace grite
