#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "grite/commands/arguments.h"
#include "grite/commands/clone.h"
#include "grite/commands/encoder.h"
#include "grite/commands/invocation.h"
#include "grite/commands/output.h"

namespace grite {

/// Thrown through `run` to the daemon, whose client then runs the command again in its own process.
struct NeedsOwnProcess {};

/// What one command works with. The repository is found, and its clone opened, only when first asked for.
/// Failures throw Error.
class Context {
 public:
  Context(const Invocation& invocation, Arguments arguments, Clones& clones);

  const Arguments& args() const { return arguments_; }
  const Environment& env() const { return invocation_.env; }
  Console& console() const { return invocation_.console; }
  World& world() const { return clones_.world(); }
  Timestamp now() const { return world().now(); }
  /// The caller's directory, after -C.
  const std::filesystem::path& cwd() const { return cwd_; }

  const Invocation& invocation() const { return invocation_; }
  /// For a command that runs long, needs much memory, or uses the caller's files, terminal or rights.
  /// In the daemon it throws NeedsOwnProcess, so call it before any write and any output.
  void need_own_process() const {
    if (invocation_.in_daemon) throw NeedsOwnProcess{};
  }

  const Repository& repository();
  Clone& clone();
  const Settings& settings();
  /// The engine has greeted it.
  Caller& caller();
  /// The engine, after it has greeted the caller.
  Engine& engine();
  /// Whether the command has used the log so far.
  bool has_caller() const { return caller_.has_value(); }

  /// The task with this id, prefix or alias.
  TaskId resolve(std::string_view name) { return engine().resolve(caller(), name); }
  /// The task that the argument `id` names.
  TaskId task() { return resolve(arguments_.get("id")); }

  /// The outcome of a request that was accepted. Any other verdict throws.
  Outcome perform(const Request& request);
  /// The outcome, whatever its verdict. A refusal is not logged.
  Outcome probe(const Request& request);
  /// `subject` as `outcome` left it.
  Entry entry_after(const Outcome& outcome, const Subject& subject);
  /// For this clone at this moment.
  Encoder encoder();

  /// Lets `writer` fill `output` from one snapshot. If the view is rebuilt half way, nothing is written
  /// twice.
  void stream(Output& output, const std::function<void(const View&)>& writer);

  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  /// The command's warnings, the engine's, and the actor's lost provisional events, each once.
  std::vector<std::string> take_warnings();

 private:
  Caller make_caller();

  const Invocation& invocation_;
  Arguments arguments_;
  Clones& clones_;
  std::filesystem::path cwd_;
  std::optional<Repository> repository_;
  Clone* clone_ = nullptr;
  std::optional<Settings> settings_;
  std::optional<Caller> caller_;
  std::vector<std::string> warnings_;
};

}  // namespace grite
