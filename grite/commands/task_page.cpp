#include "grite/commands/task_page.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "grite/commands/handover.h"
#include "grite/commands/render.h"
#include "grite/event/link_types.h"

namespace grite {
namespace {

/// Earlier events are left to `grite log`.
constexpr std::size_t kHistoryShown = 20;

void field_row(Page& page, const char* name, const std::string& value) {
  if (!value.empty()) page.row({{{name, Style::dim}}, {{value}}}, 2);
}

std::string when_and_who(const Page& page, const Json& ts, const Json& actor) {
  return fmt::format("{} by {}", page.relative(ts), actor.at("actor_name").get<std::string>());
}

std::string text_or_empty(const Json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

void standing_rows(const Json& task, Page& page) {
  if (const Json& claim = task.at("claim"); !claim.is_null()) {
    field_row(page, "claim", claim_text(page, claim));
    field_row(page, "worktree", claim.at("worktree"));
    field_row(page, "branch", claim.at("branch"));
  }
  if (const Json& submitted = task.at("submitted"); !submitted.is_null()) {
    field_row(page, "submitted", when_and_who(page, submitted.at("ts"), submitted));
    for (const char* name : {"branch", "commit", "url"})
      field_row(page, name, text_or_empty(submitted.at(name)));
  }
  if (const Json& closed = task.at("closed"); !closed.is_null()) {
    field_row(page, "closed",
              when_and_who(page, closed.at("ts"), closed) + (closed.at("forced") ? ", by force" : ""));
  }
}

void link_row(Page& page, const std::string& type, const std::string& target) {
  const std::vector<std::string_view> parts = split(target, '\n');
  if (type == kUrlLink) {
    field_row(page, "link", fmt::format("{}", fmt::join(parts, "  ")));
  } else if (type == kAttachmentLink && parts.size() == 3) {
    field_row(page, "attachment", fmt::format("{} ({}, SHA-256 {})", parts[0], parts[2], parts[1]));
  } else if (type != kBlockingLink) {
    field_row(page, "link", type + " " + page.short_id(target));
  }
}

void field_rows(const Json& task, Page& page) {
  page.row({{{"status", Style::dim}}, status_text(task)}, 2);
  standing_rows(task, page);
  field_row(page, "priority", "P" + task.at("priority").dump());
  for (const char* name : {"labels", "assignees", "paths"}) field_row(page, name, listed(task.at(name)));
  field_row(page, "check", text_or_empty(task.at("check")));
  field_row(page, "check arg", text_or_empty(task.at("check_arg")));
  for (const Json& link : task.at("links")) link_row(page, link.at("type"), link.at("target"));
  field_row(page, "not in the log", listed(task.at("unknown_tasks")));
  field_row(page, "created", when_and_who(page, task.at("created_ts"), task.at("author")));
  if (task.at("updated_ts") != task.at("created_ts"))
    field_row(page, "updated", page.relative(task.at("updated_ts")));
  field_row(page, "id", task.at("id"));
}

void heading(Page& page, const char* title) {
  page.line();
  page.line({{title, Style::bold}});
}

void related_tasks(Page& page, const char* title, const Json& tasks) {
  if (tasks.empty()) return;
  heading(page, title);
  for (const Json& task : tasks) {
    page.row({{{page.short_id(task.at("id")), Style::id}},
              {{listed(task.at("aliases")), Style::dim}},
              status_text(task),
              {{task.at("title")}}},
             2);
  }
}

void comment_section(Page& page, const Json& comments) {
  if (comments.empty()) return;
  heading(page, "Comments");
  for (const Json& comment : comments) {
    page.line(
        {{"  "}, {comment.at("author"), Style::actor}, {", " + page.relative(comment.at("ts")), Style::dim}});
    page.paragraph(comment.at("body").get<std::string>(), 4);
  }
}

void history_section(Page& page, const Json& task, const Json& events) {
  heading(page, "History");
  const std::size_t hidden = events.size() - std::min(events.size(), kHistoryShown);
  if (hidden > 0)
    page.line(
        {{fmt::format("  {} more in `grite log {}`", hidden, page.short_id(task.at("id"))), Style::dim}});
  for (std::size_t i = hidden; i < events.size(); ++i) event_row(events[i], page, false);
}

}  // namespace

void render_task_page(const Json& data, Page& page) {
  const Json& task = data.at("task");
  page.line(task_text(page, task));
  field_rows(task, page);
  if (const std::string body = task.at("body"); !body.empty()) {
    page.line();
    page.paragraph(body, 2);
  }
  if (const Json& closed = task.at("closed");
      !closed.is_null() && !text_or_empty(closed.at("reason")).empty()) {
    heading(page, "Reason for closing");
    page.paragraph(text_or_empty(closed.at("reason")), 2);
  }
  render_handover(data.at("handover"), page);
  if (!data.at("parent").is_null()) related_tasks(page, "Part of", Json::array({data.at("parent")}));
  related_tasks(page, "Blocked by", data.at("blockers"));
  related_tasks(page, "Children", data.at("children"));
  related_tasks(page, "Blocks", data.at("dependents"));
  comment_section(page, data.at("comments"));
  history_section(page, task, data.at("events"));
}

}  // namespace grite
