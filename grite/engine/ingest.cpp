#include "grite/engine/ingest.h"

#include <future>
#include <utility>

#include "grite/base/parallel.h"
#include "grite/log/message.h"
#include "grite/view/database.h"
#include "grite/view/view_writer.h"

namespace grite {
namespace {

constexpr std::size_t kBatchLines = 4096;
constexpr std::size_t kBatchBytes = std::size_t{4} << 20;

struct LineBatch {
  std::vector<CommitId> commits;
  std::vector<std::string> lines;
  std::size_t bytes = 0;
  std::vector<std::variant<Event, Malformed>> decoded;
};

LineBatch decode_batch(LineBatch batch) {
  batch.decoded.resize(batch.lines.size());
  parallel_for(batch.lines.size(), [&](std::size_t i) { batch.decoded[i] = decode(batch.lines[i]); });
  return batch;
}

}  // namespace

std::int64_t ingest(Store& store, Database& database, const CommitId& head, Timestamp now,
                    const EventVisitor& on_event) {
  ViewWriter view(database);
  std::vector<CommitId> known;
  if (const auto reflected = view.commit()) known.push_back(*reflected);

  std::int64_t added = 0;
  const auto fold_in = [&](LineBatch batch, bool last) {
    Transaction transaction(database);
    std::vector<Event> events;
    for (std::size_t i = 0; i < batch.lines.size(); ++i) {
      if (const auto* malformed = std::get_if<Malformed>(&batch.decoded[i])) {
        view.put_aside(batch.commits[i], batch.lines[i], malformed->reason);
        continue;
      }
      events.push_back(std::get<Event>(std::move(batch.decoded[i])));
      if (on_event) on_event(events.back());
    }
    added += view.add_batch(std::move(events), now, last);
    if (last) view.set_commit(head);
    transaction.commit();
  };

  // One batch is verified while the one before it is folded and the one after it is read.
  LineBatch reading;
  std::future<LineBatch> verifying;
  store.walk(head, known, [&](const CommitId& commit, std::string_view message) {
    for (const std::string_view line : message_lines(message)) {
      reading.commits.push_back(commit);
      reading.lines.emplace_back(line);
      reading.bytes += line.size();
      if (reading.lines.size() < kBatchLines && reading.bytes < kBatchBytes) continue;
      auto earlier =
          std::exchange(verifying, std::async(std::launch::async, decode_batch, std::exchange(reading, {})));
      if (earlier.valid()) fold_in(earlier.get(), false);
    }
  });
  LineBatch rest = decode_batch(std::move(reading));
  if (verifying.valid()) fold_in(verifying.get(), false);
  fold_in(std::move(rest), true);
  return added;
}

}  // namespace grite
