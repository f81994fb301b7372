#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "grite/view/view.h"

namespace grite {

/// Changes the view. The caller holds the store lock and a transaction.
class ViewWriter : public View {
 public:
  using View::View;

  /// Folds in those of `events` that are new, which this clone first sees at `now`. Returns how many were.
  std::int64_t add(std::span<const Event> events, Timestamp now);
  /// `add`, for one of many batches. After a batch that had much of the view read again, it holds events back
  /// until they are worth another such reading, so that all cost linear time. The `last` adds all that is
  /// held.
  std::int64_t add_batch(std::vector<Event> events, Timestamp now, bool last);
  void put_aside(const CommitId& commit, std::string_view line, std::string_view reason);
  void set_commit(const CommitId& commit);

  /// Where a lease was first seen after `now`, this clone's clock has been wrong: it is first seen now.
  void forget_future_sightings(Timestamp now);

  /// What SQLite finds wrong with the file.
  std::vector<std::string> check_file() const;

 private:
  struct SubjectChange;

  void load(SubjectChange& change) const;
  /// Returns how many stored events it read.
  std::size_t refold(SubjectChange& change, Timestamp now) const;
  void write(const SubjectChange& change);

  /// How many stored events and tasks the last `add` read.
  std::size_t read_again_ = 0;
  std::vector<Event> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace grite
