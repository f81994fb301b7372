#include "grite/import/rust_fold.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/link_types.h"
#include "grite/import/rust_export.h"

namespace grite {
namespace {

/// Of two writes to a field, the later in this order wins.
auto rust_version(const RustEvent& event) {
  return std::tie(event.ts, event.actor, event.id);
}

class RustIssue {
 public:
  explicit RustIssue(const RustEvent& create)
      : create_(&create),
        title_(&create),
        body_(&create),
        updated_(create.ts),
        labels_(create.members.at("labels").get<std::set<std::string>>()) {}

  /// Events come in the order of their versions, though one by a slow clock may be older than the creation.
  void apply(const RustEvent& event) {
    count(event);
    const SortedJson& members = event.members;
    const bool wins = rust_version(event) > rust_version(*create_);
    const auto text = [&](const char* name) { return members.at(name).get<std::string>(); };
    switch (event.kind) {
      case RustKind::issue_updated:
        if (wins && !members.at("title").is_null()) title_ = &event;
        if (wins && !members.at("body").is_null()) body_ = &event;
        break;
      case RustKind::state_changed:
        if (wins) close_ = text("state") == "closed" ? &event : nullptr;
        break;
      case RustKind::comment_added:
        comments_.push_back({event.actor.hex(), event.ts, text("body")});
        break;
      case RustKind::label_added:
        labels_.insert(text("label"));
        break;
      case RustKind::label_removed:
        labels_.erase(text("label"));
        break;
      case RustKind::assignee_added:
        assignees_.insert(text("user"));
        break;
      case RustKind::assignee_removed:
        assignees_.erase(text("user"));
        break;
      case RustKind::link_added:
        links_.push_back(members);
        break;
      case RustKind::attachment_added:
        attachments_.push_back(members);
        break;
      case RustKind::dependency_added:
        dependencies_.emplace(text("target"), text("dep_type"));
        break;
      case RustKind::dependency_removed:
        dependencies_.erase({text("target"), text("dep_type")});
        break;
      case RustKind::issue_created:
      case RustKind::context_updated:
      case RustKind::project_context_updated:
        break;
    }
  }

  /// The Rust grite keeps `blocks` with the blocker, and grite with the task that waits.
  void apply_blocks(const RustEvent& event) {
    count(event);
    if (event.kind == RustKind::dependency_added) {
      blockers_.insert(event.issue.hex());
    } else {
      blockers_.erase(event.issue.hex());
    }
  }

  Record record() && {
    Record record = restore_rust_issue(
        {std::string(kRustGrite), create_->issue.hex(), updated_, without_body_and_comments().dump()});
    record.line = create_->place;
    record.body = body_->members.at("body");
    record.comments = std::move(comments_);
    return record;
  }

 private:
  void count(const RustEvent& event) {
    ++event_count_;
    updated_ = std::max(updated_, event.ts);
  }

  SortedJson without_body_and_comments() const {
    SortedJson dependencies = SortedJson::array();
    for (const auto& [target, type] : dependencies_)
      dependencies.push_back({{"target", target}, {"dep_type", type}});
    SortedJson issue = {{"title", title_->members.at("title")},
                        {"created_by", create_->actor.hex()},
                        {"created_ts", unix_ms(create_->ts)},
                        {"labels", labels_},
                        {"assignees", assignees_},
                        {"links", links_},
                        {"attachments", attachments_},
                        {"dependencies", std::move(dependencies)},
                        {"blocked_by", blockers_},
                        {"event_count", event_count_}};
    if (close_ != nullptr) {
      issue["closed_by"] = close_->actor.hex();
      issue["closed_ts"] = unix_ms(close_->ts);
    }
    return issue;
  }

  const RustEvent* create_;
  const RustEvent* title_;
  const RustEvent* body_;
  const RustEvent* close_ = nullptr;
  Timestamp updated_;
  std::int64_t event_count_ = 1;
  std::set<std::string> labels_;
  std::set<std::string> assignees_;
  std::set<std::pair<std::string, std::string>> dependencies_;
  std::set<std::string> blockers_;
  std::vector<RecordComment> comments_;
  SortedJson links_ = SortedJson::array();
  SortedJson attachments_ = SortedJson::array();
};

/// The other issue that `event` starts or stops blocking.
std::optional<TaskId> blocked_issue(const RustEvent& event) {
  if (event.members.value("dep_type", "") != "blocks") return std::nullopt;
  const auto target = TaskId::parse(event.members.at("target").get<std::string>());
  return target == event.issue ? std::nullopt : target;
}

/// The issues point into `events`, which are sorted.
std::map<TaskId, RustIssue> rust_issues(const std::vector<RustEvent>& events, Remarks& remarks) {
  std::map<TaskId, RustIssue> issues;
  for (const RustEvent& event : events) {
    if (event.kind == RustKind::issue_created && !issues.try_emplace(event.issue, event).second)
      remarks.warn("issues created twice, of which the first counts", event.issue.brief());
  }
  for (const RustEvent& event : events) {
    const auto issue = issues.find(event.issue);
    if (event.is_context()) {
      remarks.warn("context events, which are not imported", event.id.brief());
    } else if (issue == issues.end()) {
      remarks.warn("events of issues that were never created, so left out",
                   fmt::format("{} of {}", event.id.brief(), event.issue.brief()));
    } else if (event.kind != RustKind::issue_created) {
      issue->second.apply(event);
      const std::optional<TaskId> target = blocked_issue(event);
      if (!target) continue;
      if (const auto blocked = issues.find(*target); blocked != issues.end()) {
        blocked->second.apply_blocks(event);
      } else if (event.kind == RustKind::dependency_added) {
        remarks.warn("issues that block an unknown id, which has no effect",
                     fmt::format("{} -> {}", event.issue.brief(), target->brief()));
      }
    }
  }
  return issues;
}

void add_rust_relations(const SortedJson& issue, Record& record) {
  for (const SortedJson& link : issue.at("links")) {
    std::string target = link.at("url");
    if (const SortedJson& note = link.at("note"); !note.is_null()) target += '\n' + note.get<std::string>();
    record.links.push_back({std::string(kUrlLink), std::move(target)});
  }
  for (const SortedJson& file : issue.at("attachments")) {
    const auto text = [&](const char* name) { return file.at(name).get<std::string>(); };
    record.links.push_back({std::string(kAttachmentLink),
                            fmt::format("{}\n{}\n{}", text("name"), text("sha256"), text("mime"))});
  }
  for (const SortedJson& dependency : issue.at("dependencies")) {
    const std::string target = dependency.at("target");
    const std::string type = dependency.at("dep_type");
    if (target == record.origin.id) {
      ++record.stray_dependencies;
    } else if (type == "depends_on") {
      record.blocked_by.push_back(target);
    } else if (type == kRelatedLink) {
      record.links.push_back({type, target});
    }
  }
}

}  // namespace

std::vector<Record> fold_rust_events(std::vector<RustEvent> events, Remarks& remarks,
                                     const RustIssueFault& fault) {
  std::ranges::sort(events, {}, rust_version);
  const auto same = [](const RustEvent& a, const RustEvent& b) { return a.id == b.id; };
  events.erase(std::unique(events.begin(), events.end(), same), events.end());
  std::vector<Record> records;
  for (auto& [id, issue] : rust_issues(events, remarks)) {
    Record record = std::move(issue).record();
    try {
      check_record_limits(record);
      records.push_back(std::move(record));
    } catch (const Error& error) {
      fault(record.line, fmt::format("issue {}: {}", id.hex(), error.what()));
    }
  }
  return records;
}

Record restore_rust_issue(const Origin& origin) {
  try {
    const SortedJson issue = SortedJson::parse(origin.record);
    const auto text = [&](const char* name) { return issue.at(name).get<std::string>(); };
    const auto texts = [&](const char* name) { return issue.at(name).get<std::vector<std::string>>(); };
    const auto time = [&](const char* name) {
      return Timestamp(Duration(issue.at(name).get<std::int64_t>()));
    };
    Record record{.origin = origin,
                  .title = trim(text("title")).empty() ? origin.id : text("title"),
                  .body = issue.value("body", ""),
                  .author = text("created_by"),
                  .created = time("created_ts"),
                  .blocked_by = texts("blocked_by"),
                  .labels = texts("labels"),
                  .assignees = texts("assignees")};
    if (issue.contains("closed_ts")) record.closed = {.author = text("closed_by"), .at = time("closed_ts")};
    add_rust_relations(issue, record);
    return record;
  } catch (const SortedJson::exception&) {
    throw Error(Exit::bad_input, "the record is no issue of the Rust grite");
  }
}

bool has_more_rust_events(const Origin& origin, const Origin& known) {
  const auto event_count = [](const Origin& of) {
    const SortedJson issue = SortedJson::parse(of.record, nullptr, false);
    return issue.contains("event_count") ? issue.at("event_count") : SortedJson();
  };
  return event_count(origin) > event_count(known);
}

}  // namespace grite
