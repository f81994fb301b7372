#include "grite/import/record_secrets.h"

#include <fmt/format.h>

#include "grite/base/parallel.h"
#include "grite/base/secrets.h"

namespace grite {
namespace {

/// What is wrong, or empty.
std::string secret_in(const Record& record) {
  std::string fault;
  const auto check = [&](std::string_view what, std::string_view text) {
    if (const auto secret = fault.empty() ? find_secret(text) : std::nullopt)
      fault = fmt::format("{} holds what looks like {} (--allow-secret lets it in)", what, secret->kind);
  };
  check("the id", record.origin.id);
  check("the title", record.title);
  check("the description", record.body);
  check("the author's name", record.author);
  check("the check's name", record.check);
  check("the check's argument", record.check_arg);
  for (const std::string& label : record.labels) check("a label", label);
  for (const std::string& name : record.assignees) check("an assignee's name", name);
  for (const std::string& path : record.paths) check("a path", path);
  for (const Link& link : record.links) check("a link", link.target);
  for (const RecordComment& comment : record.comments) check("a comment", comment.body);
  if (record.closed) check("the reason for closing", record.closed->reason);
  check("the record", record.origin.record);
  return fault;
}

}  // namespace

void drop_records_with_secrets(std::vector<Record>& records, Remarks& remarks) {
  std::vector<std::string> faults(records.size());
  parallel_for(records.size(), [&](std::size_t i) { faults[i] = secret_in(records[i]); });
  std::size_t kept = 0;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (!faults[i].empty()) {
      remarks.invalid(records[i].line, std::move(faults[i]));
    } else if (kept++ != i) {
      records[kept - 1] = std::move(records[i]);
    }
  }
  records.resize(kept);
}

}  // namespace grite
