#include "grite/import/github_record.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/import/json_members.h"
#include "grite/import/plain_record.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

/// `owner/repo#12` from the address of an issue on the web or in the API; else empty.
std::string id_in_url(std::string_view url) {
  const std::string lower = ascii_lower(url.substr(0, url.find_first_of("?#")));
  const std::vector<std::string_view> parts = split(lower, '/');
  const std::size_t count = parts.size();
  if (count < 6 || parts[count - 2] != "issues" || !is_digits(parts.back())) return "";
  const bool usual = is_listed(parts[1], "github.com api.github.com www.github.com");
  return fmt::format("{}{}/{}#{}", usual ? "" : std::string(parts[1]) + "/", parts[count - 4],
                     parts[count - 3], parts.back());
}

/// An issue without an address is in `repository`.
std::string id_of_issue(const Members& issue, std::string_view repository) {
  if (std::string id = id_in_url(issue.name("html_url", issue.name("url"))); !id.empty()) return id;
  const SortedJson* value = issue.find("number");
  if (value == nullptr) return "";
  const std::string spelled = value->is_number() ? value->dump() : issue.name("number");
  const std::string number = whole_number_in(spelled.substr(spelled.starts_with('#') ? 1 : 0));
  if (number.empty()) issue.refuse("number", "a whole number");
  return fmt::format("{}#{}", repository, number);
}

/// A list, or the `nodes` of a connection. The REST API has a count for `comments`.
const SortedJson::array_t& nodes_of(const Members& issue, const char* key) {
  const SortedJson* value = issue.find(key);
  if (value != nullptr && value->is_object()) return Members(*value, key).list("nodes");
  return issue.list(value != nullptr && value->is_number() ? "" : key);
}

/// A user, a label or a milestone, which `--jq` may have cut down to its name.
std::string name_in(const SortedJson* value, const char* key) {
  if (value == nullptr || value->is_null()) return "";
  if (value->is_string()) return on_one_line(value->get_ref<const std::string&>());
  const Members members(*value, "a user, label or milestone");
  return members.name(key, members.name("name"));
}

std::string author_of(const Members& post) {
  const std::string name = name_in(post.find(post.find("author") != nullptr ? "author" : "user"), "login");
  return name.empty() ? std::string(kGithub) : name;
}

std::optional<Timestamp> time_in(const Members& post, const char* in_gh, const char* in_api) {
  return post.time(post.find(in_gh) != nullptr ? in_gh : in_api);
}

/// GitHub keeps the carriage returns that a browser sends.
std::string body_of(const Members& post) {
  std::string body = post.text("body");
  std::erase(body, '\r');
  return body;
}

/// `P1`, `P1-high`, `priority: high` and `high priority`, but not `major` or `1`, which can mean other
/// things.
std::optional<int> priority_of_label(std::string_view label) {
  const std::string word = keyword_of(label);
  for (const std::string_view prefix : {"priority", "prio", "p"}) {
    if (!word.starts_with(prefix) || word == prefix) continue;
    if (const auto priority = priority_named(word.substr(prefix.size())); priority && word != "pna")
      return priority;
  }
  const bool tells =
      word.starts_with('p') || word.ends_with("priority") || is_listed(word, "urgent critical");
  return tells ? priority_named(word) : std::nullopt;
}

void read_github_labels(const Members& issue, Record& record) {
  std::optional<int> most_urgent;
  for (const SortedJson& element : nodes_of(issue, "labels")) {
    std::string label = name_in(&element, "name");
    if (const auto priority = priority_of_label(label))
      most_urgent = std::min(*priority, most_urgent.value_or(*priority));
    if (!label.empty()) record.labels.push_back(std::move(label));
  }
  record.priority = most_urgent.value_or(limits::kDefaultPriority);
  if (const std::string milestone = name_in(issue.find("milestone"), "title"); !milestone.empty())
    record.labels.push_back("milestone:" + milestone);
}

void read_github_state(const Members& issue, Record& record) {
  const auto updated = time_in(issue, "updatedAt", "updated_at");
  const auto closed = time_in(issue, "closedAt", "closed_at");
  record.created = time_in(issue, "createdAt", "created_at").value_or(updated.value_or(Timestamp{}));
  record.origin.updated = updated.value_or(record.created);
  record.dated = updated.has_value();
  const std::string reason = issue.word("stateReason", issue.word("state_reason"));
  const bool ended =
      issue.flag("closed").value_or(reason.empty() ? closed.has_value() : reason != "reopened");
  const std::string state = issue.word("state", ended ? "closed" : "open");
  if (state == "open") return;
  if (state != "closed") issue.refuse("state", "OPEN or CLOSED");
  const std::string closer = name_in(issue.find("closed_by"), "login");
  record.closed = {closer.empty() ? std::string(kGithub) : closer, closed.value_or(record.origin.updated),
                   reason == "completed"     ? ""
                   : reason == "not-planned" ? "not planned"
                                             : reason};
}

void read_github_relations(const Members& issue, Record& record) {
  const std::string repository = record.origin.id.substr(0, record.origin.id.find('#'));
  const auto id_of = [&](const SortedJson& other) {
    std::string id = other.is_number_unsigned() ? fmt::format("{}#{}", repository, other.dump())
                                                : id_of_issue(Members(other, "a related issue"), repository);
    if (id.empty()) throw Error(Exit::bad_input, "a related issue has no `number` and no `url`");
    return id;
  };
  if (const SortedJson* parent = issue.find("parent")) record.parent = id_of(*parent);
  if (std::string parent = id_in_url(issue.name("parent_issue_url")); !parent.empty())
    record.parent = std::move(parent);
  for (const SortedJson& other : nodes_of(issue, "blockedBy")) record.blocked_by.push_back(id_of(other));
  for (const SortedJson& other : nodes_of(issue, "blocking"))
    record.links.push_back({std::string(kBlocksLink), id_of(other)});
  for (const SortedJson& other : nodes_of(issue, "subIssues"))
    record.links.push_back({std::string(kChildLink), id_of(other)});
}

std::vector<std::string_view> unsaid_by(const SortedJson& issue) {
  std::vector<std::string_view> unsaid{"deferral"};
  const auto unsaid_without = [&](std::string_view part, std::initializer_list<const char*> members) {
    if (std::ranges::none_of(members, [&](const char* key) { return issue.contains(key); }))
      unsaid.push_back(part);
  };
  unsaid_without("body", {"body"});
  unsaid_without("priority", {"labels"});
  unsaid_without("labels", {"labels"});
  unsaid_without("assignees", {"assignees"});
  unsaid_without("parent", {"parent", "parent_issue_url", "subIssues"});
  unsaid_without("blockers", {"blockedBy", "blocking"});
  unsaid_without("links", {"blocking", "subIssues"});
  unsaid_without("state", {"state", "closed", "closedAt", "stateReason"});
  return unsaid;
}

}  // namespace

bool is_from_github(const SortedJson& object) {
  const auto has = [&](const char* key) { return object.contains(key); };
  if (has("status") || has("issue_type") || has("_type")) return false;
  const auto id = object.find("id");
  if (id != object.end() && !(id->is_string() && (id->get_ref<const std::string&>().starts_with("I_") ||
                                                  id->get_ref<const std::string&>().starts_with("MDU6"))))
    return has("number") && (has("state") || has("html_url") || has("node_id"));
  return has("title") ? std::ranges::any_of(std::array{"id", "number", "url", "html_url", "state", "body",
                                                       "createdAt", "updatedAt"},
                                            has)
                      : has("number");
}

bool is_pull_request(const SortedJson& object) {
  const Members members(object, "the issue");
  const std::string url = members.name("html_url", members.name("url"));
  return members.find("pull_request") != nullptr || object.contains("headRefName") ||
         (id_in_url(url).empty() && url.find("/pull/") != std::string::npos);
}

Record github_record(SortedJson issue) {
  const Members members(issue, "the issue");
  Record record{.origin = {.format = std::string(kGithub), .id = id_of_issue(members, "")},
                .title = on_one_line(with_plain_spaces(members.text("title"))),
                .body = body_of(members),
                .author = author_of(members),
                .unsaid = unsaid_by(issue)};
  if (record.title.empty())
    throw Error(Exit::bad_input, "the issue has no `title`; add it to the fields after --json");
  read_github_labels(members, record);
  read_github_state(members, record);
  read_github_relations(members, record);
  for (const SortedJson& element : nodes_of(members, "assignees")) {
    if (std::string name = name_in(&element, "login"); !name.empty())
      record.assignees.push_back(std::move(name));
  }
  for (const SortedJson& element : nodes_of(members, "comments")) {
    const Members comment(element, "a comment");
    if (std::string body = body_of(comment); !body.empty()) {
      record.comments.push_back({author_of(comment),
                                 time_in(comment, "createdAt", "created_at").value_or(Timestamp{}),
                                 std::move(body)});
    }
  }
  for (const char* key :
       {"title", "body", "labels", "assignees", "comments", "parent", "blockedBy", "blocking", "subIssues"})
    issue.erase(key);
  record.origin.record = issue.dump();
  return record;
}

}  // namespace grite
