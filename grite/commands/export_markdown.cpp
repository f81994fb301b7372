#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "grite/base/text.h"
#include "grite/commands/display.h"
#include "grite/commands/export_formats.h"

namespace grite {
namespace {

/// One line in which nothing is markup.
std::string markdown_text(std::string_view raw) {
  std::string text;
  for (const char c : printable(raw)) {
    if (std::string_view("\\`*_[]<>&|~$!#").find(c) != std::string_view::npos) text += '\\';
    text += c;
  }
  return text;
}

/// A code block within a list item, with a fence that nothing in `raw` can close.
std::string fenced(std::string_view raw) {
  std::string lines;
  for (std::size_t start = 0; start <= raw.size();) {
    const std::size_t end = std::min(raw.find('\n', start), raw.size());
    std::string_view line = raw.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines += line.empty() ? "\n" : fmt::format("  {}\n", printable(line));
    start = end + 1;
  }
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : lines) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("\n  {0}text\n{1}  {0}\n", std::string(longest + 1, '`'), lines);
}

std::string facts_of(const Json& task) {
  std::string text = fmt::format("`{}`, priority {}, {}", task.at("id").get<std::string>(),
                                 task.at("priority").dump(), task.at("status").get<std::string>());
  for (const char* turn : {"claim", "submitted", "closed"}) {
    if (!task.at(turn).is_null() && !task.at(turn).value("expired", false))
      text += " by " + markdown_text(task.at(turn).at("actor_name").get<std::string>());
  }
  for (const auto& [member, label] : {std::pair{"aliases", "also"},
                                      {"labels", "labels"},
                                      {"assignees", "assignees"},
                                      {"paths", "paths"},
                                      {"blocked_by", "blocked by"}}) {
    if (task.at(member).empty()) continue;
    text += fmt::format(
        "; {}: {}", label,
        markdown_text(fmt::to_string(fmt::join(task.at(member).get<std::vector<std::string>>(), ", "))));
  }
  if (!task.at("parent").is_null()) text += "; part of: " + task.at("parent").get<std::string>();
  return text;
}

void write_item(const View& view, const Encoder& encoder, const Entry& entry, Output& output) {
  const Json task = encoder.task(entry);
  output.write(fmt::format("\n- [{}] {}\n\n  {}\n", entry.closed() ? 'x' : ' ',
                           markdown_text(entry.task.title), facts_of(task)));
  if (!trim(entry.task.body).empty()) output.write(fenced(entry.task.body));
  std::set<std::string> keys;
  view.each_event({.subject = entry.subject, .kinds = {"comment"}}, [&](const Event& event) {
    const auto* comment = event.as<Comment>();
    if (comment == nullptr || (!comment->key.empty() && !keys.insert(comment->key).second)) return;
    output.write(fmt::format("\n  Comment by {}, {}:\n{}",
                             markdown_text(comment->author.empty() ? event.actor.name : comment->author),
                             format_rfc3339(comment->written.value_or(event.ts)), fenced(comment->body)));
  });
  const std::string reason = entry.closed() ? task.at("closed").at("reason").get<std::string>() : "";
  if (!reason.empty()) output.write("\n  Closed because:\n" + fenced(reason));
}

}  // namespace

void write_markdown(const View& view, const Encoder& encoder, std::optional<Timestamp> since,
                    Output& output) {
  output.write("# Tasks\n");
  for (const TaskFilter::Which which : {TaskFilter::Which::open, TaskFilter::Which::closed}) {
    view.each_task({.which = which}, [&](const Entry& entry) {
      bool wanted = !since;
      if (since)
        view.each_event({.subject = entry.subject, .since = since, .limit = 1},
                        [&](const Event& /*event*/) { wanted = true; });
      if (wanted) write_item(view, encoder, entry, output);
      return true;
    });
  }
}

}  // namespace grite
