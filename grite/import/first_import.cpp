#include "grite/import/first_import.h"

#include <map>
#include <mutex>

#include "grite/base/error.h"
#include "grite/base/parallel.h"

namespace grite {
namespace {

/// One signer for each author, since making one costs as much as a signature. Any thread may call.
class ImportSigners {
 public:
  const Signer& of(const std::string& author) {
    const std::scoped_lock lock(mutex_);
    auto signer = signers_.find(author);
    if (signer == signers_.end()) signer = signers_.emplace(author, Signer::for_import(author)).first;
    return signer->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Signer> signers_;
};

std::vector<Event> first_events(const Record& record, ImportSigners& signers) {
  const Subject subject = subject_of(imported_task_id(record.origin.format, record.origin.id));
  std::vector<Event> events;
  const auto add = [&](Payload payload, const std::string& author, Timestamp time) {
    Draft draft{.subject = subject, .payload = std::move(payload), .ts = time, .via = Via::import};
    if (!events.empty()) draft.after = {events.back().id};
    events.push_back(sign(std::move(draft), signers.of(author)));
  };
  add(create_of(record), record.author, record.created);
  const std::vector<std::string> keys = comment_keys(record);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const RecordComment& comment = record.comments[i];
    add(Comment{.body = comment.body, .key = keys[i]}, comment.author, comment.written);
  }
  if (record.closed) add(Close{.reason = record.closed->reason}, record.closed->author, record.closed->at);
  return events;
}

}  // namespace

std::vector<FirstImport> sign_first_imports(std::span<const Record* const> records) {
  ImportSigners signers;
  std::vector<FirstImport> imports(records.size());
  parallel_for(records.size(), [&](std::size_t i) {
    try {
      imports[i].events = first_events(*records[i], signers);
    } catch (const Error& error) {
      imports[i].fault = error.what();
    }
  });
  return imports;
}

}  // namespace grite
