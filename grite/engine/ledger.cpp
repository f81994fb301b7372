#include "grite/engine/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "grite/base/error.h"
#include "grite/engine/ingest.h"
#include "grite/log/damage.h"
#include "grite/log/message.h"
#include "grite/remote/knowledge.h"
#include "grite/view/schema.h"

namespace grite {
namespace {

/// A large append is cut into commits of about this size, so that no reader needs it whole in memory.
constexpr std::size_t kCommitBytes = std::size_t{2} << 20;
constexpr std::size_t kLargeBatch = 1000;
constexpr std::size_t kIdleReaders = 8;

class RaisedFlag {
 public:
  explicit RaisedFlag(std::atomic<bool>& flag) : flag_(flag) { flag_ = true; }
  RaisedFlag(const RaisedFlag&) = delete;
  RaisedFlag& operator=(const RaisedFlag&) = delete;
  ~RaisedFlag() { flag_ = false; }

 private:
  std::atomic<bool>& flag_;
};

Error beyond_repair(const DamagedView& damage) {
  return {Exit::environment, fmt::format("the view is damaged even when built afresh: {}", damage.what()),
          "check the disk, then run `grite doctor`"};
}

/// A push to a gate trusts that the log reaches the tip that it expects.
void check_reaches_tips(Store& store, const std::optional<CommitId>& head) {
  std::vector<CommitId> commits = RemoteTips::load(store).commits();
  if (commits.empty()) return;
  // A ref of the remote may name an object of another type.
  for (const auto& [ref, id] : store.fetched()) {
    if (std::ranges::count(commits, id) > 0 && !store.is_commit(id)) std::erase(commits, id);
  }
  if (head) commits.push_back(*head);
  for (const CommitId& tip : store.independent(commits)) {
    if (tip != head) throw DamagedStore("the log has lost commit " + tip.hex() + ", which the remote had");
  }
}

/// The head only moves forward, and before the view does. So a view that is ahead is right.
void check_not_ahead(Store& store, const std::optional<CommitId>& reflected,
                     const std::optional<CommitId>& head) {
  if (!reflected) return check_reaches_tips(store, head);
  if (reflected != head && !(head && store.reaches(*head, *reflected)))
    throw DamagedStore("the log no longer reaches commit " + reflected->hex() + ", which the view reflects");
}

/// Returns whether it was built from nothing.
bool bring_up_to_log(Store& store, Database& database, Timestamp now) {
  ViewWriter view(database);
  const auto head = store.head();
  const auto reflected = view.commit();
  check_not_ahead(store, reflected, head);
  if (head && reflected != head) ingest(store, database, *head, now);
  view.forget_future_sightings(now);
  return !reflected;
}

}  // namespace

Ledger::Writer::Writer(Store& store, Database& database, World& world)
    : store_(store), database_(database), world_(world), view_(database) {}

Ledger::Writer::~Writer() = default;

void Ledger::Writer::add(std::vector<Event> events) {
  if (events.empty()) return;
  if (!transaction_) transaction_ = std::make_unique<Transaction>(database_);
  const std::size_t count = events.size();
  added_.insert(added_.end(), std::make_move_iterator(events.begin()), std::make_move_iterator(events.end()));
  // Compressing a large batch takes about as long as folding it.
  std::future<void> storing;
  if (count >= kLargeBatch) storing = std::async(std::launch::async, [this] { write_commits(); });
  view_.add(std::span(added_).last(count), world_.now());
  if (!storing.valid()) return;
  storing.get();
  added_.clear();
}

void Ledger::Writer::write_commits() {
  for (std::span<const Event> rest = added_; !rest.empty();) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < rest.size() && bytes < kCommitBytes; ++count)
      bytes += rest[count].line.size();
    std::vector<CommitId> parents;
    if (const auto parent = written_ ? written_ : store_.head()) parents = {*parent};
    written_ = store_.write_commit(parents, commit_message(rest.first(count)));
    rest = rest.subspan(count);
  }
}

void Ledger::Writer::flush() {
  write_commits();
  added_.clear();
  const std::optional<CommitId> head = std::exchange(written_, std::nullopt);
  if (!head) return;
  view_.set_commit(*head);
  store_.set_head(*head);
  const auto transaction = std::move(transaction_);
  try {
    transaction->commit();
  } catch (const std::runtime_error&) {
    // The events are in the log, so the write has succeeded. The view is behind, and its next use says why.
  }
}

std::int64_t Ledger::Writer::absorb(std::vector<CommitId> commits, const EventVisitor& on_event) {
  flush();
  const auto old = store_.head();
  if (old) commits.insert(commits.begin(), *old);
  const std::vector<CommitId> parents = store_.independent(commits);
  if (parents.empty() || (parents.size() == 1 && parents.front() == old)) return 0;
  const CommitId head =
      parents.size() == 1 ? parents.front() : store_.write_commit(parents, commit_message({}));
  store_.set_head(head);
  return ingest(store_, database_, head, world_.now(), on_event);
}

Ledger::Ledger(Store& store, std::string view_path, World& world)
    : store_(store), view_path_(std::move(view_path)), world_(world) {}

Ledger::~Ledger() = default;

void Ledger::discard_view() {
  {
    const std::lock_guard guard(readers_mutex_);
    idle_readers_.clear();
  }
  writer_.reset();
  retire_view(view_path_);
}

void Ledger::catch_up() {
  if (writer_ && writer_->moved()) writer_.reset();
  if (!writer_) {
    writer_ = open_view(view_path_);
    // Event ids are random, so a large batch touches index pages all over.
    writer_->execute("PRAGMA cache_size = -24000");
  }
  if (bring_up_to_log(store_, *writer_, world_.now()) && is_view_file(view_path_))
    delete_view(retired_view(view_path_));
}

void Ledger::write_locked(const std::function<void(Writer&)>& work) {
  catch_up();
  Writer writer(store_, *writer_, world_);
  const RaisedFlag writing(writing_);
  work(writer);
  writer.flush();
  // The cache is sized for one large batch. Kept, it would grow with the log in a daemon.
  writer_->execute("PRAGMA shrink_memory");
}

void Ledger::write(const std::function<void(Writer&)>& work) {
  const auto lock = store_.lock(LockName::store);
  try {
    return write_locked(work);
  } catch (const DamagedView&) {
    discard_view();
  }
  try {
    write_locked(work);
  } catch (const DamagedView& damage) {
    throw beyond_repair(damage);
  }
}

void Ledger::rebuild() {
  const auto lock = store_.lock(LockName::store);
  std::optional<CommitId> reflected;
  try {
    if (is_view_file(view_path_)) reflected = View(*inspect_view(view_path_)).commit();
  } catch (const std::runtime_error&) {
    // A view that cannot be read says nothing against the log.
  }
  if (reflected) check_not_ahead(store_, reflected, store_.head());
  discard_view();
  try {
    catch_up();
  } catch (const DamagedView& damage) {
    throw beyond_repair(damage);
  }
}

std::unique_ptr<Database> Ledger::take_reader() {
  std::unique_ptr<Database> database;
  if (const std::lock_guard guard(readers_mutex_); !idle_readers_.empty()) {
    database = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  if (database && database->moved()) database.reset();
  if (database && database->path() != view_path_ && View(*database).commit() != store_.head())
    database.reset();
  if (database && (writing_ || View(*database).commit() == store_.head())) return database;
  try {
    write([&](Writer& /*current*/) {
      if (!database || database->moved() || database->path() != view_path_) database = open_view(view_path_);
    });
  } catch (const Error& error) {
    if (error.exit() != Exit::environment || !is_view_file(view_path_)) throw;
    // The disk is full or read-only, and reading needs neither.
    const auto lock = store_.lock(LockName::store);
    database = copy_view_to_memory(view_path_);
    bring_up_to_log(store_, *database, world_.now());
  }
  return database;
}

void Ledger::read(const std::function<void(const View&)>& reader) {
  const auto attempt = [&] {
    std::unique_ptr<Database> database = take_reader();
    {
      const Transaction snapshot(*database);
      reader(View(*database));
    }
    const std::lock_guard guard(readers_mutex_);
    if (idle_readers_.size() < kIdleReaders) idle_readers_.push_back(std::move(database));
  };
  try {
    return attempt();
  } catch (const DamagedView&) {
    rebuild();
  }
  try {
    attempt();
  } catch (const DamagedView& damage) {
    throw beyond_repair(damage);
  }
}

}  // namespace grite
