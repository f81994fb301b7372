#pragma once

#include <functional>
#include <list>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "grite/mcp/compact.h"
#include "grite/mcp/running_command.h"
#include "grite/mcp/seat.h"
#include "grite/mcp/tools.h"

namespace grite::mcp {

/// The calls of tools that are under way. Nothing here waits for one.
class Toolbox {
 public:
  /// Is given a call's CallToolResult, or nothing if it was cancelled. Any failure is a result with
  /// `isError`.
  using Done = std::function<void(std::optional<Json>)>;

  /// It takes a seat if it can, and else tries again at each call.
  explicit Toolbox(Context& context);

  /// How to use the tools, and as whom, for a model.
  std::string instructions() const;

  /// `arguments` is an object. `done` is called once, here or by `advance`.
  void call(const Json& id, const Tool& tool, const Json& arguments, Done done);
  /// A claim that the call has won is released. An unknown id is ignored.
  void cancel(const Json& id);
  void cancel_all();

  /// Finishes the calls whose commands have ended, and starts those that were waiting for room.
  void advance();

  bool has(const Json& id) const;
  bool idle() const { return calls_.empty(); }
  /// Each becomes readable when `advance` has work.
  std::vector<int> exit_fds() const;

 private:
  struct Call {
    Json id;
    Done done;
    std::vector<std::string> words;
    Detail detail;
    bool claims = false;
    bool cancelled = false;
    std::unique_ptr<RunningCommand> command;
  };

  Seat& seat();
  void prepare(Call& call, const Tool& tool, const Json& given);
  void start(Call& call);
  void finish(Call& call);
  Json result_of(const Json& envelope, const Detail& detail) const;
  Json result_of(const std::exception& failure) const;

  Context& context_;
  std::optional<Seat> seat_;
  std::list<Call> calls_;
  /// A call that claims has ended without telling the client what it won.
  bool has_untold_ = false;
};

}  // namespace grite::mcp
