#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "grite/base/json_fwd.h"
#include "tests/support/child.h"

namespace grite::test {

/// What `grite --json` said. Of `data` and `error`, the one that it did not print is null.
struct Reply : Output {
  explicit Reply(Output output);

  Json data;
  Json error;
};

/// A folder that somebody runs git and grite in. It owns nothing, so copies are cheap.
class Checkout {
 public:
  explicit Checkout(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  /// grite's folder in the clone, which holds `store.git` and `view.db`.
  Path grite_dir() const;

  /// The same folder, with another environment variable.
  Checkout with(const std::string& name, const std::string& value) const;
  Checkout as(const std::string& actor) const { return with("GRITE_ACTOR", actor); }

  /// Throws unless git exits with 0.
  std::string git(Args args) const;
  /// Writes a file and commits it.
  void commit(const std::string& file, std::string_view text) const;

  /// Runs grite with exactly these arguments.
  Output human(const Args& args, std::string input = {}) const;
  /// Runs `grite --json`.
  Reply grite(Args args, std::string input = {}) const;
  /// Runs `grite --json` and returns its `data`. Throws unless it exits with 0.
  Json ok(const Args& args) const;
  /// Starts `grite --json`. `Reply(child.wait())` is its answer.
  Child start(Args args) const;

  /// Creates a task and returns its id.
  std::string create(const std::string& title, Args flags = {}) const;
  /// The `task` of `task show`.
  Json task(const std::string& id) const;
  /// The events of one kind in the log: those of one task, or without `id` all.
  std::vector<Json> events(std::string_view kind, const std::string& id = {}) const;
  std::string digest() const;

 private:
  Command command(Args args, std::string input) const;

  Path path_;
  Env env_;
};

/// Runs one `grite --json` command in all of `checkouts` at once. The replies are in their order.
std::vector<Reply> race(const std::vector<Checkout>& checkouts, const Args& args);

/// Starts a command that has `--wait`, and returns once it is in the queue.
Child start_waiting(const Checkout& agent, const Args& args);

}  // namespace grite::test
