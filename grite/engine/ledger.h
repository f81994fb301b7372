#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "grite/base/world.h"
#include "grite/log/store.h"
#include "grite/view/view_writer.h"

namespace grite {

class Transaction;

/// The store and its view, kept in step. Any thread may call.
class Ledger {
 public:
  /// The right to change the log. While it exists the store lock is held and the view is current.
  class Writer {
   public:
    Writer(Store& store, Database& database, World& world);
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    ~Writer();

    const ViewWriter& view() const { return view_; }
    Store& store() { return store_; }

    /// The view shows `events` at once; they enter the log, with all others added, at the next `flush`.
    void add(std::vector<Event> events);
    /// Appends what was added in one atomic step. On return it is durable.
    void flush();
    /// Makes `commits` part of the log. Returns the number of new events; `on_event` sees at least those.
    std::int64_t absorb(std::vector<CommitId> commits, const EventVisitor& on_event = {});

   private:
    void write_commits();

    Store& store_;
    Database& database_;
    World& world_;
    ViewWriter view_;
    std::unique_ptr<Transaction> transaction_;
    /// What was added: in commits that the head does not reach yet, and after those in none.
    std::optional<CommitId> written_;
    std::vector<Event> added_;
  };

  Ledger(Store& store, std::string view_path, World& world);
  ~Ledger();

  /// Runs `work`, then flushes. If it throws, what it had not flushed is undone.
  /// If the view turns out to be damaged, it is rebuilt and `work` runs again.
  void write(const std::function<void(Writer&)>& work);
  /// As Engine::read. Must not be called from within `write`.
  void read(const std::function<void(const View&)>& reader);
  void rebuild();

  Store& store() { return store_; }
  World& world() { return world_; }

 private:
  void write_locked(const std::function<void(Writer&)>& work);
  void catch_up();
  void discard_view();
  std::unique_ptr<Database> take_reader();

  Store& store_;
  std::string view_path_;
  World& world_;
  /// Used under the store lock.
  std::unique_ptr<Database> writer_;
  /// A thread of this process holds the store lock, so the view has all that anyone has been told of.
  std::atomic<bool> writing_ = false;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Database>> idle_readers_;
};

}  // namespace grite
