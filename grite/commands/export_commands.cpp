#include <fmt/format.h>

#include <charconv>

#include "grite/commands/envelope.h"
#include "grite/commands/export_formats.h"
#include "grite/commands/files.h"
#include "grite/commands/page.h"
#include "grite/commands/scratch_file.h"
#include "grite/commands/series.h"
#include "grite/commands/table.h"
#include "grite/import/beads_writer.h"
#include "grite/log/bundle.h"

namespace grite {
namespace {

/// The earliest time that --since lets through. A bare number is in milliseconds, as in the Rust grite.
std::optional<Timestamp> export_start(Context& context) {
  const auto given = context.args().text("--since");
  if (!given) return std::nullopt;
  std::optional<Timestamp> start;
  std::int64_t ms = 0;
  const auto [end, fault] = std::from_chars(given->data(), given->data() + given->size(), ms);
  if (EventId::parse(*given)) {
    context.engine().read([&](const View& view) {
      view.each_arrival(view.arrival_of(*given) - 1, 1,
                        [&](const Event& event) { start = event.ts + Duration{1}; });
    });
  } else if (fault == std::errc() && end == given->data() + given->size() && ms >= 0 && ms < INT64_MAX) {
    start = from_unix_ms(ms + 1);
  } else if (const auto ago = parse_duration(*given)) {
    start = context.now() - *ago;
  } else {
    start = parse_rfc3339(*given);
  }
  if (start) return start;
  throw Error(Exit::bad_input, fmt::format("--since cannot be \"{}\"", *given),
              "give a duration such as 2h, a date, Unix milliseconds, or an event's whole id");
}

Reply whole_log(const Encoder& encoder, std::optional<Timestamp> since) {
  return {.data = {{"format_version", kFormatVersion}},
          .series = {task_series({.which = TaskFilter::Which::all},
                                 [encoder](const Entry& entry) { return encoder.full_task(entry); }),
                     event_series({.since = since}, encode_signed)}};
}

Document bundle_document(Context& context) {
  context.engine();
  if (!context.clone().store().head())
    throw Error(Exit::not_found, "the log is empty, so there is nothing to bundle",
                "`grite task create --title TITLE` adds a task");
  bool redacted = false;
  context.engine().read([&](const View& view) {
    view.each_event({.limit = 1, .kinds = {"redact"}}, [&](const Event& /*event*/) { redacted = true; });
  });
  if (redacted) context.warn("a bundle is the log itself, so it holds the text of redacted events");
  return [dir = context.repository().grite_dir, env = context.env()](const View& /*view*/, Output& output) {
    write_by_way_of_file(output, [&](const std::filesystem::path& file) { write_bundle(dir, env, file); });
  };
}

Document export_document(Context& context, const std::string& format, std::optional<Timestamp> since) {
  if (format == "bundle") return bundle_document(context);
  if (format == "jsonl") return json_lines(event_series({.since = since}, encode_signed));
  return [format, since, encoder = context.encoder()](const View& view, Output& output) {
    if (format == "beads") return write_beads(view, [&](std::string_view line) { output.write(line); });
    if (format == "md") return write_markdown(view, encoder, since, output);
    if (format == "sqlite") return write_database(view, encoder, output);
    if (format == "grite-rs") return write_rust_export(view, encoder.now(), since, output);
    write_data(whole_log(encoder, since), &view, output);
    output.write("\n");
  };
}

Json export_to_file(Context& context, const std::string& name, const std::string& format,
                    const Document& document, std::optional<Timestamp> since) {
  Json data = {{"format", format}};
  const std::filesystem::path path = write_argument_file(context, name, [&](Output& output) {
    context.stream(output, [&](const View& view) {
      const Counts counts = view.counts(context.now());
      std::int64_t events = since ? 0 : view.event_count();
      if (since) view.each_event({.since = since}, [&](const Event& /*event*/) { ++events; });
      data["task_count"] = counts.open + counts.closed;
      data["event_count"] = events;
      data["wal_head"] = view.commit() ? Json(view.commit()->hex()) : Json();
      document(view, output);
    });
  });
  data["output_path"] = path.string();
  return data;
}

/// Scripts for the Rust grite give --format and --json, and read the file that the answer names.
Json export_aside(Context& context, const std::string& format, std::optional<Timestamp> since) {
  const Document document = export_document(context, format == "json" ? "grite-rs" : format, since);
  return export_to_file(context, context.repository().grite_dir / ("export." + format), format, document,
                        since);
}

Reply enveloped_log(Context& context, std::optional<Timestamp> since) {
  Reply reply = whole_log(context.encoder(), since);
  try {
    if (context.args().has("--format")) reply.data.update(export_aside(context, "json", since));
  } catch (const Error& error) {
    context.warn(fmt::format("there is no output_path: {}", error.what()));
  }
  return reply;
}

Reply export_log(Context& context) {
  context.need_own_process();
  const Arguments& args = context.args();
  const std::string format = args.text("--format").value_or("json");
  const std::string name = args.text("--out").value_or("-");
  const bool binary = format == "sqlite" || format == "bundle";
  if (args.has("--since") && (binary || format == "beads"))
    throw Error(Exit::bad_input, fmt::format("the format {} holds everything, and takes no --since", format),
                "leave it out, or use json, jsonl or md");
  if (name == "-" && binary && context.console().is_terminal(Channel::out))
    throw Error(Exit::bad_input,
                fmt::format("the format {} is binary, and would garble the terminal", format),
                "name a file with --out");

  const std::optional<Timestamp> since = export_start(context);
  if (name == "-" && format == "json" && args.has("--json")) return enveloped_log(context, since);
  if (!args.has("--out") && format == "md" && args.has("--json"))
    return {.data = export_aside(context, format, since)};
  const Document document = export_document(context, format, since);
  if (name == "-") return {.document = document};
  return {.data = export_to_file(context, name, format, document, since)};
}

void render_exported(const Json& data, Page& page) {
  const std::string format = data.at("format");
  const std::string tasks = counted(data.at("task_count"), "task");
  const std::string events = counted(data.at("event_count"), "event");
  const std::string what = format == "beads" || format == "md" ? tasks
                           : format == "jsonl"                 ? events
                                                               : tasks + " and " + events;
  page.line({{"Exported", Style::good}, {" " + what + " to "}, {data.at("output_path")}});
  if (format == "bundle") page.hint("`grite import FILE` merges it into another clone's log");
}

}  // namespace

std::vector<Command> export_commands() {
  return {{.name = "export",
           .summary = "Write out the tasks or the events",
           .description =
               "The format json is one object with every task and event, and jsonl is one event a line; each "
               "event carries its signed line, so a reader can verify it. beads is one task a line as beads "
               "reads it, md a checklist, and sqlite a database to query. A bundle is the log itself, for "
               "`grite import` in a clone that cannot be reached by a push.",
           .parameters = {{"--format", Type::choice, "json|jsonl|beads|md|sqlite|bundle|grite-rs",
                           "The format (default: json)"},
                          {"--out", Type::file, "FILE",
                           "Replace this file in one step (default: standard output)"},
                          {"--since", Type::word, "WHEN",
                           "Only events after a duration ago, a date, Unix milliseconds or an event"}},
           .examples = {{"Keep a copy of the log", "grite export --format jsonl --out events.jsonl"},
                        {"Go back to beads", "grite export --format beads --out issues.jsonl"},
                        {"Carry the log out of a sandbox", "grite export --format bundle --out log.bundle"}},
           .returns = "with --out, `format`, `output_path`, `task_count`, `event_count`, `wal_head` (the "
                      "log's commit); else, for the format json, `format_version`, `tasks`, `events`",
           .handler = export_log,
           .render = render_exported}};
}

}  // namespace grite
