#include "grite/commands/issue_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "grite/base/overloaded.h"
#include "grite/base/text.h"
#include "grite/event/link_types.h"

namespace grite {
namespace {

Json text_or_null(const std::optional<std::string>& text) {
  return text ? Json(*text) : Json();
}

/// The Rust grite prints the ids and hashes within a `kind` as arrays of bytes.
Json bytes_of_hex(std::string_view hex) {
  std::vector<std::uint8_t> bytes(hex.size() / 2);
  return from_hex(hex, bytes) ? Json(bytes) : Json();
}

/// Turns the events of one task, taken in order, into the `kind`s of the Rust grite.
class KindTranslator {
 public:
  std::vector<Json> translate(const Event& event) {
    std::visit(Overloaded{[&](const Create& create) { add_created(create); },
                          [&](const Update& update) { add_updated(update.fields); },
                          [&](const Comment& comment) {
                            add("CommentAdded", {{"body", comment.body}});
                          },
                          [&](const Label& change) { add_names("Label", "label", change); },
                          [&](const Assign& change) { add_names("Assignee", "user", change); },
                          [&](const Depend& change) { add_blockers(change); },
                          [&](const Close& /*close*/) {
                            if (!event.confirms) add("StateChanged", {{"state", "closed"}});
                          },
                          [&](const Reopen& /*reopen*/) {
                            add("StateChanged", {{"state", "open"}});
                          },
                          [](const auto& /*other*/) {}},
               event.payload);
    return std::exchange(kinds_, {});
  }

 private:
  void add(const std::string& kind, Json fields) { kinds_.emplace_back()[kind] = std::move(fields); }

  void add_created(const Create& create) {
    add("IssueCreated", {{"title", create.fields.title.value_or("")},
                         {"body", create.fields.body.value_or("")},
                         {"labels", create.labels}});
    add_names("Assignee", "user", Assign{.add = create.assignees});
    add_blockers({.add = create.blocked_by});
    if (create.fields.links) add_links(*create.fields.links);
  }

  void add_updated(const Fields& fields) {
    if (fields.title || fields.body)
      add("IssueUpdated", {{"title", text_or_null(fields.title)}, {"body", text_or_null(fields.body)}});
    if (fields.links) add_links(*fields.links);
  }

  void add_names(const std::string& noun, const char* field, const auto& change) {
    for (const std::string& name : change.add) add(noun + "Added", {{field, name}});
    for (const std::string& name : change.remove) add(noun + "Removed", {{field, name}});
  }

  void add_dependency(bool added, const std::string& target, std::string_view type) {
    add(added ? "DependencyAdded" : "DependencyRemoved",
        {{"target", bytes_of_hex(target)}, {"target_hex", target}, {"dep_type", type}});
  }

  void add_blockers(const Depend& change) {
    for (const TaskId& task : change.add) add_dependency(true, task.hex(), "depends_on");
    for (const TaskId& task : change.remove) add_dependency(false, task.hex(), "depends_on");
  }

  void add_link(const Link& link, bool added) {
    if (link.type == kRelatedLink) add_dependency(added, link.target, kRelatedLink);
    if (link.type == kBlockingLink) add_dependency(added, link.target, "blocks");
    if (!added) return;
    const std::size_t end = link.target.find('\n');
    if (link.type == kUrlLink) {
      add("LinkAdded", {{"url", link.target.substr(0, end)},
                        {"note", end == std::string::npos ? Json() : Json(link.target.substr(end + 1))}});
    }
    if (const auto parts = split(link.target, '\n'); link.type == kAttachmentLink && parts.size() == 3) {
      add("AttachmentAdded", {{"name", parts[0]},
                              {"sha256", bytes_of_hex(parts[1])},
                              {"sha256_hex", parts[1]},
                              {"mime", parts[2]}});
    }
  }

  /// An event states the whole list, so its news is the difference from the last.
  void add_links(const std::vector<Link>& links) {
    for (const Link& link : links_) {
      if (std::ranges::count(links, link) == 0) add_link(link, false);
    }
    for (const Link& link : links) {
      if (std::ranges::count(links_, link) == 0) add_link(link, true);
    }
    links_ = links;
  }

  std::vector<Link> links_;
  std::vector<Json> kinds_;
};

}  // namespace

Json encode_issue(const Entry& entry) {
  const Task& task = entry.task;
  return {{"issue_id", task.id.hex()},
          {"title", task.title},
          {"state", entry.closed() ? "closed" : "open"},
          {"labels", task.labels},
          {"assignees", task.assignees},
          {"created_ts", unix_ms(task.created)},
          {"updated_ts", unix_ms(task.updated)},
          {"comment_count", task.comment_count}};
}

Json encode_issue_events(const View& view, const TaskId& task) {
  KindTranslator translator;
  Json events = Json::array();
  view.each_event({.subject = subject_of(task)}, [&](const Event& event) {
    for (Json& kind : translator.translate(event)) {
      events.push_back({{"event_id", event.id.hex()},
                        {"issue_id", event.subject},
                        {"actor", event.actor.id.hex()},
                        {"ts_unix_ms", unix_ms(event.ts)},
                        {"parent", nullptr},
                        {"kind", std::move(kind)}});
    }
  });
  return events;
}

}  // namespace grite
