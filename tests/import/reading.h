#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "grite/base/error.h"
#include "grite/import/decoding.h"
#include "grite/import/planner.h"

namespace grite::test {

struct FileRead {
  std::vector<Record> records;
  ImportReport report;
};

/// All that an import does before it looks at the log.
inline FileRead read_backlog(std::string_view bytes, bool skip_invalid = false) {
  const ImportOptions options{.file_name = "issues.jsonl", .skip_invalid = skip_invalid};
  Remarks remarks(options);
  const std::string text = decode_text(bytes, remarks);
  FileRead read{newest_records(choose_format(options, text).read(text, remarks), remarks)};
  remarks.report_to(read.report);
  return read;
}

/// The message and the hint with which the file is refused as bad input; empty if it is not.
inline std::string refusal_of(std::string_view bytes, bool skip_invalid = false) {
  try {
    read_backlog(bytes, skip_invalid);
  } catch (const Error& error) {
    if (error.exit() == Exit::bad_input) return error.what() + ("\n" + error.hint());
  }
  return "";
}

/// The line of an issue that has `members` too.
inline std::string issue_with(const std::string& members, const std::string& id = "t-1") {
  return R"({"id":")" + id + R"(","title":"Task")" + (members.empty() ? "" : "," + members) + "}\n";
}

inline Record record_with(const std::string& members) {
  return read_backlog(issue_with(members)).records.at(0);
}

}  // namespace grite::test
