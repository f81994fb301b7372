#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/id.h"

namespace grite {

/// Tips by the name of their ref, less a common prefix.
using Tips = std::map<std::string, CommitId>;

/// Held until it is destroyed.
class Lock {
 public:
  virtual ~Lock() = default;
};

enum class LockName : std::uint8_t {
  /// Held for each use of commits and of the head. Never held across the network.
  store,
  /// Held for each fetch and push. Taken before `store`, never while holding it.
  remote,
};

enum class Durability : std::uint8_t {
  /// Survives a power cut once the call returns.
  synced,
  /// Survives the process. After a power cut the note may be older, empty or cut short.
  cached,
};

/// The clone's private commits, and small files beside them. Failures throw Error.
///
/// `lock`, `head`, `note` and `set_note` may be called by any thread at any time; the others need the store
/// lock.
class Store {
 public:
  virtual ~Store() = default;

  /// Waits for it. It excludes other threads and other processes, and dies with its process.
  virtual std::unique_ptr<Lock> lock(LockName name) = 0;

  /// The commit that reaches the whole log, or nothing while the log is empty.
  virtual std::optional<CommitId> head() = 0;
  /// Atomic, and durable on return.
  virtual void set_head(const CommitId& commit) = 0;

  /// Writes a commit over the empty tree. It is durable on return, but not yet in the log.
  /// Its date is one second past its newest parent's, so git's walks by date are exact whatever the clocks
  /// say.
  virtual CommitId write_commit(std::span<const CommitId> parents, std::string_view message) = 0;

  virtual std::string message(const CommitId& commit) = 0;

  /// False if the object is missing or of another type.
  virtual bool is_commit(const CommitId& id) = 0;
  /// Whether `to` is `from` or an ancestor of it. False if either is no commit here.
  virtual bool reaches(const CommitId& from, const CommitId& to) = 0;
  /// Those of `commits` that no other of them reaches, once each, in the order given.
  virtual std::vector<CommitId> independent(std::span<const CommitId> commits) = 0;

  using CommitVisitor = std::function<void(const CommitId&, std::string_view message)>;
  /// Visits, parents first, every commit that `tip` reaches and none of `known` does. It costs what it
  /// visits, not the length of the log. Members of `known` that are no commit here are ignored.
  virtual void walk(const CommitId& tip, std::span<const CommitId> known, const CommitVisitor& visit) = 0;

  /// What the last fetch found on the remote, as `lanes/3` and `gates/a7`. Not yet part of the log.
  virtual Tips fetched() = 0;

  /// A note that was never set is empty. A name may have one folder: `keys/a7`.
  virtual std::string note(std::string_view name) = 0;
  /// Replaces it in one step. Only the owner can read it. Writers of one note must exclude each other.
  /// One exception: a crash while an emptied note is being filled may leave only the start of the text.
  virtual void set_note(std::string_view name, std::string_view text, Durability durability) = 0;
};

}  // namespace grite
