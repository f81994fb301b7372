#include "grite/commands/render.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "grite/commands/display.h"

namespace grite {
namespace {

constexpr std::size_t kEventGist = 200;

/// Empty unless it is a string. An event of a later release may have any shape.
std::string string_at(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

std::string joined_parts(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string prefixed(std::string_view prefix, const std::string& text) {
  return text.empty() ? "" : std::string(prefix) + text;
}

std::string set_change_gist(const Json& data, const Page& page) {
  std::vector<std::string> parts;
  for (const auto& [name, sign] : {std::pair{"add", "+"}, std::pair{"remove", "-"}}) {
    for (const Json& member : data.value(name, Json::array())) {
      if (member.is_string()) parts.push_back(sign + page.short_id(member));
    }
  }
  return joined_parts(parts, " ");
}

std::string update_gist(const Json& data, const Page& page) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : data.items()) {
    if (name == "body" || value.is_structured()) {
      parts.push_back(name);
    } else {
      parts.push_back(name + " = " +
                      (value.is_string() ? page.short_id(value)
                       : value.is_null() ? "none"
                                         : value.dump()));
    }
  }
  return joined_parts(parts, ", ");
}

std::string lease_gist(const Json& event, const Json& data) {
  if (const std::string source = string_at(data, "source"); !source.empty())
    return "in commit " + source.substr(0, 8);
  const Json expires = data.value("expires_ts", Json());
  if (!expires.is_number_integer()) return "";
  return "for " + format_duration(from_unix_ms(expires) - from_unix_ms(event.at("ts")));
}

std::string waited_gist(const Json& data) {
  const Json waited = data.value("waited_ms", Json());
  return waited.is_number_integer() ? "after waiting " + format_duration(Duration{waited.get<std::int64_t>()})
                                    : "";
}

/// Who was in the way and, where paths overlap, through which claim.
std::string obstacle_gist(const Json& data, const Page& page, std::string_view lead) {
  return prefixed(lead, string_at(data.value("holder", Json()), "actor_name")) +
         prefixed(" through ", page.short_id(string_at(data, "contested")));
}

std::string wait_gist(const Json& event, const Json& data, const Page& page) {
  std::vector<std::string> labels;
  for (const Json& label : data.value("labels", Json::array())) {
    if (label.is_string()) labels.push_back(label);
  }
  const Json until = data.value("until_ts", Json());
  return joined_parts({string_at(event, "subject").starts_with("actor:")
                           ? "for any task" + prefixed(" labelled ", joined_parts(labels, " and "))
                           : "",
                       obstacle_gist(data, page, "behind "),
                       until.is_number_integer()
                           ? "at most " + format_duration(from_unix_ms(until) - from_unix_ms(event.at("ts")))
                           : ""},
                      ", ");
}

std::string event_gist(const Json& event, const Page& page) {
  const std::string kind = event.at("kind");
  const Json& data = event.at("data");
  if (!data.is_object()) return "";
  const auto text = [&](const char* name) { return string_at(data, name); };
  const auto when = [&](const char* name, const char* word) { return data.contains(name) ? word : ""; };
  const std::string holder = string_at(data.value("holder", Json()), "actor_name");

  if (kind == "create") return text("title");
  if (kind == "update") return update_gist(data, page);
  if (kind == "comment") return text("body");
  if (data.contains("add") || data.contains("remove")) return set_change_gist(data, page);
  if (kind == "claim" || kind == "renew") {
    return joined_parts({lease_gist(event, data), prefixed("on ", text("branch")),
                         when("takes_over", "(takeover)"), when("offline", "(offline)"), waited_gist(data)},
                        " ");
  }
  if (kind == "release") return joined_parts({text("cause"), prefixed("from ", holder), text("note")}, ", ");
  if (kind == "submit") return joined_parts({text("branch"), text("url")}, " ");
  if (kind == "close") return joined_parts({when("forced", "forced"), text("reason")}, ", ");
  if (kind == "collision") {
    return joined_parts({fmt::format("{} refused: {}", text("action"), text("reason")),
                         obstacle_gist(data, page, "by "), waited_gist(data)},
                        ", ");
  }
  if (kind == "verification") return verification_text(data);
  if (kind == "attempt") return string_at(data, "result") + ": " + string_at(data, "summary");
  if (kind == "redact") return "hides event " + text("event").substr(0, 12);
  if (kind == "wait") return wait_gist(event, data, page);
  if (kind == "import") return joined_parts({text("format"), text("file")}, " from ");
  return "";
}

Style style_of_kind(std::string_view kind) {
  if (kind == "collision") return Style::bad;
  return kind == "close" || kind == "submit" ? Style::good : Style::plain;
}

}  // namespace

std::string listed(const Json& strings) {
  return joined_parts(strings, ", ");
}

Text status_text(const Json& task) {
  const std::string status = task.at("status");
  if (status == "held" && task.contains("claim"))
    return {{"held by "}, {task.at("claim").at("actor_name"), Style::actor}};
  if (status == "ready") return {{status, Style::good}};
  return {{status, status == "closed" || status == "deferred" ? Style::dim : Style::warning}};
}

Text task_text(const Page& page, const Json& task, const Span& lead) {
  const std::string aliases = listed(task.at("aliases"));
  return {lead,
          {lead.text.empty() ? "" : " "},
          {page.short_id(task.at("id")), Style::id},
          {aliases.empty() ? " " : " (" + aliases + ") ", Style::dim},
          {task.at("title"), Style::bold}};
}

std::string claim_text(const Page& page, const Json& claim) {
  const std::string id = claim.at("id");
  return fmt::format("{}, {} {} (claim {}, {})", string_at(claim, "actor_name"),
                     claim.at("expired") ? "expired" : "expires", page.relative(claim.at("expires_ts")),
                     id.substr(0, 8), string_at(claim, "scope"));
}

std::string verification_text(const Json& verification) {
  const auto is_set = [&](const char* name) { return verification.value(name, Json()) == true; };
  std::string result = "failed with exit " + verification.value("exit", Json(0)).dump();
  if (is_set("timed_out")) result = "timed out";
  if (is_set("passed")) result = "passed";
  const Json took = verification.value("duration_ms", Json());
  return fmt::format(
      "check {} {}{}", string_at(verification, "check"), result,
      took.is_number_integer() ? " after " + format_duration(Duration{took.get<std::int64_t>()}) : "");
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,:/@";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

std::string_view last_lines(std::string_view text, std::size_t count) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  for (std::size_t start = text.size(); start > 0; --start) {
    if (text[start - 1] == '\n' && --count == 0) return text.substr(start);
  }
  return text;
}

void event_row(const Json& event, Page& page, bool with_subject) {
  const std::string kind = event.at("kind");
  const std::string subject = event.at("subject");
  const bool shows_subject = with_subject && !subject.starts_with("actor:");
  const std::string gist = printable(event_gist(event, page));
  const std::string_view start = fit(gist, kEventGist);
  page.row({{{page.relative(event.at("ts")), Style::dim}},
            {{event.at("actor_name"), Style::actor}},
            {{kind, style_of_kind(kind)}},
            {{shows_subject ? page.short_id(subject) : "", Style::id}},
            {{std::string(start)},
             {start.size() < gist.size() ? "…" : "", Style::dim},
             {event.at("confirms").is_null() ? "" : " (confirmed)", Style::dim}}},
           with_subject ? 0 : 2);
}

}  // namespace grite
