#include "grite/import/plain_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/hash.h"
#include "grite/import/json_passages.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

constexpr std::string_view kTitleIdMark = "#~";

std::string short_hash(std::string_view text) {
  return hash_of<Id<struct ShortHashTag, 6>>(text).hex();
}

SortedJson described(const Record& record) {
  SortedJson json = {{"title", record.title}, {"priority", record.priority}};
  const auto add = [&](const char* key, SortedJson value) {
    if (!value.empty()) json[key] = std::move(value);
  };
  if (!record.body.empty()) json["body_hash"] = short_hash(record.body);
  if (record.closed) json["closed_ts"] = unix_ms(record.closed->at);
  if (record.deferred) json["deferred"] = true;
  if (record.parent) json["parent"] = *record.parent;
  if (!first_twin(record.origin.id).empty()) json["twin_key"] = twin_key(record);
  add("blocked_by", record.blocked_by);
  add("labels", record.labels);
  add("assignees", record.assignees);
  add("comments", comment_keys(record));
  for (const Link& link : record.links) json["links"].push_back(SortedJson::array({link.type, link.target}));
  add("other", SortedJson::parse(record.origin.record));
  return json;
}

void sort_names(std::vector<std::string>& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

void turn_links_round(std::vector<Record>& records) {
  std::unordered_map<std::string_view, Record*> by_id;
  for (Record& record : records) {
    Record*& newest = by_id[record.origin.id];
    if (newest == nullptr || newest->origin.updated <= record.origin.updated) newest = &record;
  }
  for (Record& record : records) {
    std::erase_if(record.links, [&](const Link& link) {
      const auto other = by_id.find(link.target);
      if (other == by_id.end()) return false;
      if (link.type == kBlocksLink) other->second->blocked_by.push_back(record.origin.id);
      if (link.type == kChildLink && !other->second->parent) other->second->parent = record.origin.id;
      return link.type == kBlocksLink || link.type == kChildLink;
    });
  }
}

/// Deferring an epic that is in progress would defer all of its stories. They hold it back as it is.
void free_busy_parents(std::vector<Record>& records) {
  std::unordered_set<std::string_view> parents;
  for (const Record& record : records) {
    if (record.parent && !record.closed) parents.insert(*record.parent);
  }
  for (Record& record : records) {
    if (record.under_way && parents.contains(record.origin.id)) record.deferred = false;
  }
}

}  // namespace

void check_line_count(std::string_view text, const Remarks& remarks) {
  constexpr std::int64_t kMostLines = 10'000'000;
  if (std::count(text.begin(), text.end(), '\n') <= kMostLines) return;
  remarks.refuse(kMostLines + 1, fmt::format("the file is over the limit of {} lines", kMostLines),
                 "split it, and import the parts");
}

std::string TitleIds::next(std::string_view title) {
  constexpr std::size_t kSlugSize = 24;
  std::string id = fmt::format("{}{}-{}", kTitleIdMark, keyword_of(title).substr(0, kSlugSize),
                               short_hash(ascii_lower(title)));
  const int count = ++seen_[id];
  return count == 1 ? id : fmt::format("{}~{}", id, count);
}

std::string_view first_twin(std::string_view id) {
  id.remove_prefix(std::min(id.find('#'), id.size()));
  return id.starts_with(kTitleIdMark) ? id.substr(0, id.find('~', kTitleIdMark.size())) : "";
}

std::string twin_key(const Record& record) {
  std::string_view parent = record.parent ? std::string_view(*record.parent) : "";
  parent = first_twin(parent).empty() ? parent.substr(std::min(parent.find('#'), parent.size()))
                                      : first_twin(parent);
  return short_hash(parent) + short_hash(fmt::format("{}", fmt::join(record.labels, "\n"))) +
         short_hash(record.body) +
         short_hash(fmt::format("{} {} {} {}", record.priority, unix_ms(record.origin.updated),
                                fmt::join(record.assignees, "\n"), record.origin.record));
}

std::vector<Record> settle_plain(std::vector<Record> records, Remarks& remarks) {
  std::vector<Record> settled;
  std::unordered_map<std::string, std::size_t> places;
  for (Record& record : records) {
    try {
      check_record_limits(record);
    } catch (const Error& error) {
      remarks.invalid(record.line, error.what());
      continue;
    }
    sort_names(record.labels);
    sort_names(record.assignees);
    const std::string& id = record.origin.id;
    if (const auto [place, fresh] = places.try_emplace(id, settled.size()); !fresh) {
      const Record& first = settled[place->second];
      // Only an id that names its repository is sure to be one task, at two times.
      const bool versions = id.find('#') != std::string::npos && !id.starts_with('#') &&
                            first.origin.updated != record.origin.updated;
      if (!versions && described(first) != described(record)) {
        remarks.invalid(record.line,
                        fmt::format("the id {} is also on line {}, with other content",
                                    quoted_value(id.substr(id.starts_with('#') ? 1 : 0)), first.line));
        continue;
      }
    }
    settled.push_back(std::move(record));
  }
  turn_links_round(settled);
  free_busy_parents(settled);
  for (Record& record : settled) {
    record.stray_dependencies += static_cast<std::int64_t>(std::erase(record.blocked_by, record.origin.id));
    if (record.parent != record.origin.id) continue;
    record.parent.reset();
    ++record.stray_dependencies;
  }
  return settled;
}

void seal_plain(Record& record) {
  const std::string& id = record.origin.id;
  if (const std::size_t mark = id.find('#'); !first_twin(id).empty()) {
    record.aliases.emplace();
  } else if (mark != std::string::npos) {
    const std::string own = id.substr(mark + 1);
    record.aliases = {own, id};
    if (is_digits(own)) record.aliases->push_back('#' + own);
    sort_names(*record.aliases);
  }
  sort_names(record.blocked_by);
  record.origin.record = described(record).dump();
}

Origin plain_origin_after(const Origin& last, const Record& record) {
  static const std::unordered_map<std::string_view, std::string> renamed{
      {"body", "body_hash"}, {"deferral", "deferred"}, {"blockers", "blocked_by"}, {"state", "closed_ts"}};
  const SortedJson before = SortedJson::parse(last.record, nullptr, false);
  SortedJson after = SortedJson::parse(record.origin.record);
  for (const std::string_view part : record.unsaid) {
    const std::string member = renamed.contains(part) ? renamed.at(part) : std::string(part);
    if (before.contains(member)) after[member] = before.at(member);
  }
  return {record.origin.format, record.origin.id, std::max(last.updated, record.origin.updated),
          after.dump()};
}

Record restore_plain(const Origin& origin) {
  using Names = std::vector<std::string>;
  const SortedJson json = parse_json_record(origin.record);
  try {
    Record record{.origin = origin,
                  .title = json.at("title"),
                  .body = json.value(kPlainBody, ""),
                  .priority = json.at("priority"),
                  .deferred = json.value("deferred", false),
                  .blocked_by = json.value("blocked_by", Names{}),
                  .labels = json.value("labels", Names{}),
                  .assignees = json.value("assignees", Names{})};
    if (json.contains("closed_ts")) record.closed = RecordClose{.at = from_unix_ms(json.at("closed_ts"))};
    if (json.contains("parent")) record.parent = json.at("parent").get<std::string>();
    for (const SortedJson& link : json.value("links", SortedJson::array()))
      record.links.push_back({link.at(0), link.at(1)});
    return record;
  } catch (const SortedJson::exception& error) {
    throw Error(Exit::bad_input, error.what());
  }
}

}  // namespace grite
