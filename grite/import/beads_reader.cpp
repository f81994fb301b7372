#include "grite/import/beads_reader.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <span>

#include "grite/base/error.h"
#include "grite/base/parallel.h"
#include "grite/import/beads_record.h"

namespace grite {
namespace {

/// Passages are read so many at a time, so that a large file with an early fault is refused quickly, and a
/// file of short lines takes no memory for each.
constexpr std::size_t kReadBatch = 2048;

struct Reading {
  std::optional<Record> record;
  /// Why there is no record, unless the line is of another `_type`.
  std::string fault;
};

Reading read_passage(const Passage& passage) {
  try {
    SortedJson object = parse_json_record(passage.text);
    if (!beads_other_type(object).empty()) return {};
    Record record = beads_record(std::move(object));
    record.line = passage.line;
    return {.record = std::move(record)};
  } catch (const Error& error) {
    return {.fault = error.what()};
  }
}

void read_batch(std::span<const Passage> passages, std::vector<Record>& records, Remarks& remarks) {
  std::vector<Reading> readings(passages.size());
  parallel_for(passages.size(), [&](std::size_t i) { readings[i] = read_passage(passages[i]); });
  for (std::size_t i = 0; i < passages.size(); ++i) {
    auto& [record, fault] = readings[i];
    if (record) {
      records.push_back(std::move(*record));
    } else if (fault.empty()) {
      remarks.warn("not tasks, by their `_type`, so left out", fmt::format("line {}", passages[i].line));
    } else {
      remarks.invalid(passages[i].line, std::move(fault));
    }
  }
}

std::vector<Record> read_beads(std::string_view text, Remarks& remarks) {
  refuse_conflict_markers(
      text, remarks,
      "resolve it; if you delete only the marker lines, the newer version of each task is imported");
  std::vector<Record> records;
  std::vector<Passage> batch;
  each_json_passage(text, [&](const Passage& passage) {
    batch.push_back(passage);
    if (batch.size() < kReadBatch) return;
    read_batch(batch, records, remarks);
    batch.clear();
  });
  read_batch(batch, records, remarks);
  return records;
}

bool looks_like_beads(std::string_view text) {
  const std::vector<Passage> first = filled_lines(text, 1);
  return first.empty() || first.front().text.starts_with('[') ||
         find_filled_line(text, [](const Passage& line) { return line.text.starts_with('{'); });
}

Record restore_beads(const Origin& origin) {
  return beads_record(parse_json_record(origin.record));
}

}  // namespace

constexpr Format kBeadsFormat{.name = kBeads,
                              .body_member = "description",
                              .detect = looks_like_beads,
                              .read = read_beads,
                              .restore = restore_beads};

}  // namespace grite
