#include "grite/import/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <unordered_map>
#include <unordered_set>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/json_passages.h"
#include "grite/import/plain_record.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

constexpr std::size_t kLongestSource = 100;

/// The source, and the rest from `#` on. Both are empty if the id needs no source.
std::pair<std::string, std::string> source_and_rest(const std::string& id) {
  const std::size_t mark = id.find('#');
  if (mark == std::string::npos) return {};
  return {id.substr(0, mark), id.substr(mark)};
}

std::string source_name(std::string_view name) {
  std::string source = ascii_lower(to_utf8(on_one_line(name.substr(0, kLongestSource))));
  std::ranges::replace_if(
      source, [](char byte) { return byte == '#' || byte == ' '; }, '-');
  return source.empty() ? "file" : source;
}

template <class Rename>
void rename_ids(std::vector<Record>& records, const Rename& rename) {
  for (Record& record : records) {
    rename(record.origin.id);
    if (record.parent) rename(*record.parent);
    for (std::string& id : record.blocked_by) rename(id);
    for (Link& link : record.links) rename(link.target);
  }
}

class SourceChooser {
 public:
  SourceChooser(const std::vector<KnownRecord>& known, Remarks& remarks) : remarks_(remarks) {
    for (const KnownRecord& task : known) {
      auto [source, rest] = source_and_rest(task.id);
      if (source.empty()) continue;
      ++sizes_[source];
      by_rest_[rest].emplace_back(std::move(source), &task);
    }
  }

  /// For the records that name the source `named`, or none.
  std::string choose(const std::string& named, const std::vector<const Record*>& records) {
    const ImportOptions& options = remarks_.options();
    if (!options.source.empty()) return named.empty() ? source_name(options.source) : named;
    const std::string own =
        named.empty() ? source_name(std::filesystem::path(options.file_name).stem().string()) : named;
    std::map<std::string, Overlap> overlaps = overlaps_of(records);
    const Overlap in_own = overlaps[own];
    std::string best = own;
    for (const auto& [source, overlap] : overlaps) {
      // Two repositories are never one source, however much they have in common.
      if (!named.empty() && source.find('/') != std::string::npos) continue;
      const auto [fewer, more] = std::minmax({records.size(), sizes_[source]});
      const bool most =
          overlap.same * 2 > (overlap.same > 2 ? fewer : more) && overlap.same > overlap.different;
      if (most && overlap.same > overlaps[best].same) best = source;
    }
    if (best != own) {
      remarks_.warn("taken for a new version of an earlier import; --source NAME keeps a file apart", best);
    } else if (named.empty() && in_own.different > in_own.same) {
      remarks_.refuse(
          in_own.record->line,
          fmt::format("{} is {} here, but was {} in an earlier file of this name", in_own.record->origin.id,
                      quoted_value(in_own.record->title), quoted_value(in_own.task->title)),
          fmt::format("if the files are unrelated, give this one a name with --source NAME; to update the "
                      "earlier tasks, use --source {}",
                      own));
    }
    return best;
  }

 private:
  /// How many of the file's ids a source has with the same title and with another, and the first of the
  /// latter.
  struct Overlap {
    std::size_t same = 0;
    std::size_t different = 0;
    const Record* record = nullptr;
    const KnownRecord* task = nullptr;
  };

  std::map<std::string, Overlap> overlaps_of(const std::vector<const Record*>& records) {
    std::map<std::string, Overlap> overlaps;
    for (const Record* record : records) {
      for (const auto& [source, task] : by_rest_[source_and_rest(record->origin.id).second]) {
        Overlap& overlap = overlaps[source];
        if (ascii_lower(task->title) == ascii_lower(record->title)) {
          ++overlap.same;
        } else if (overlap.different++ == 0) {
          overlap.record = record;
          overlap.task = task;
        }
      }
    }
    return overlaps;
  }

  Remarks& remarks_;
  std::map<std::string, std::size_t> sizes_;
  std::unordered_map<std::string, std::vector<std::pair<std::string, const KnownRecord*>>> by_rest_;
};

/// The ids of the twins of one title, by their twin keys.
struct Twins {
  std::multimap<std::string, std::string> in_file;
  std::multimap<std::string, std::string> in_log;
};

/// Pairs those with equal keys, then the others in the order of their keys, and numbers those that are left.
void pair_twins(const std::string& first, Twins twins,
                std::unordered_map<std::string, std::string>& renamed) {
  std::unordered_set<std::string> taken;
  for (const auto& [key, id] : twins.in_log) taken.insert(id);
  std::vector<std::string> unpaired;
  for (const auto& [key, id] : twins.in_file) {
    const auto known = twins.in_log.lower_bound(key);
    if (known != twins.in_log.end() && known->first == key) {
      renamed[id] = twins.in_log.extract(known).mapped();
    } else {
      unpaired.push_back(id);
    }
  }
  int number = 0;
  for (const std::string& id : unpaired) {
    std::string& chosen = renamed[id];
    if (!twins.in_log.empty()) chosen = twins.in_log.extract(twins.in_log.begin()).mapped();
    while (chosen.empty()) {
      chosen = ++number == 1 ? first : fmt::format("{}~{}", first, number);
      if (taken.contains(chosen)) chosen.clear();
    }
  }
}

void identify_twins(std::vector<Record>& records, const std::vector<KnownRecord>& known, Remarks& remarks) {
  const auto first_of = [](const std::string& id) {
    return source_and_rest(id).first.append(first_twin(id));
  };
  std::unordered_map<std::string, Twins> groups;
  std::string source;
  for (const Record& record : records) {
    if (first_twin(record.origin.id).empty()) continue;
    groups[first_of(record.origin.id)].in_file.emplace(twin_key(record), record.origin.id);
    source = source_and_rest(record.origin.id).first;
  }
  std::vector<const KnownRecord*> earlier;
  for (const KnownRecord& task : known) {
    if (!first_twin(task.id).empty() && source_and_rest(task.id).first == source) earlier.push_back(&task);
  }
  std::ranges::sort(earlier, {}, [](const KnownRecord* task) {
    return std::pair(task->id.size(), std::string_view(task->id));
  });
  for (const KnownRecord* task : earlier) {
    if (const auto group = groups.find(first_of(task->id)); group != groups.end()) {
      group->second.in_log.emplace(task->twin_key, task->id);
    } else if (!task->closed) {
      remarks.warn("no longer in the file, or there under another title; they stay open",
                   quoted_value(task->title));
    }
  }
  std::unordered_map<std::string, std::string> renamed;
  for (auto& [first, twins] : groups) pair_twins(first, std::move(twins), renamed);
  rename_ids(records, [&](std::string& id) {
    if (const auto to = renamed.find(id); to != renamed.end()) id = to->second;
  });
}

}  // namespace

std::vector<KnownRecord> known_records(const View& view, std::string_view format) {
  std::vector<KnownRecord> known;
  view.each_task({.which = TaskFilter::Which::all}, [&](const Entry& entry) {
    const std::optional<Origin>& origin = entry.task.origin;
    if (!origin || origin->format != format) return true;
    const SortedJson record = SortedJson::parse(origin->record, nullptr, false);
    const auto text = [&](const char* key) {
      const auto member = record.find(key);
      return member != record.end() && member->is_string() ? member->get<std::string>() : "";
    };
    known.push_back({origin->id, text("title"), text("twin_key"), entry.closed()});
    return true;
  });
  return known;
}

void place_in_sources(std::vector<Record>& records, const std::vector<KnownRecord>& known, Remarks& remarks) {
  std::map<std::string, std::vector<const Record*>> groups;
  for (const Record& record : records) {
    if (auto [source, rest] = source_and_rest(record.origin.id); !rest.empty())
      groups[source].push_back(&record);
  }
  SourceChooser chooser(known, remarks);
  std::map<std::string, std::string> chosen;
  for (const auto& [named, group] : groups) chosen[named] = chooser.choose(named, group);
  rename_ids(records, [&](std::string& id) {
    const auto [named, rest] = source_and_rest(id);
    if (const auto source = chosen.find(named); !rest.empty() && source != chosen.end())
      id = source->second + rest;
  });
  identify_twins(records, known, remarks);
}

}  // namespace grite
