#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "grite/mcp/toolbox.h"

namespace grite::mcp {

/// The Model Context Protocol over JSON-RPC: both the revisions that open with `initialize`, and those in
/// which each request names its version. A faulty message gets an error, and the session goes on.
class Session {
 public:
  using Send = std::function<void(const Json& message)>;

  Session(Toolbox& toolbox, std::string version, Send send)
      : toolbox_(toolbox), version_(std::move(version)), send_(std::move(send)) {}

  void receive(std::string_view line);
  void refuse_long_line(std::size_t limit) const;

  /// Tells of each slow call that asked for it, at intervals, so that the client does not give up on it.
  void report_progress();

 private:
  /// Is called once for a message: with its response, or nothing if it has none.
  using Respond = std::function<void(std::optional<Json>)>;

  struct Progress {
    Json token;
    Clock::time_point began;
    Clock::time_point told;
  };

  void receive_batch(const Json& batch);
  void handle(const Json& message, const Respond& respond);
  void serve(const Json& request, const Respond& respond);
  /// Whether the request names a revision that has no handshake. Throws if it cannot be served in any.
  bool is_stateless(const std::string& method, const Json& meta) const;
  Json answer(const std::string& method, const Json& params, bool stateless);
  void call_tool(const Json& id, const Json& params, bool stateless, const Respond& respond);
  Json response(const Json& id, Json result, bool stateless) const;
  Json server_info() const;

  Toolbox& toolbox_;
  std::string version_;
  Send send_;
  /// What `initialize` agreed on, or empty.
  std::string revision_;
  /// By the request's id, as JSON text.
  std::map<std::string, Progress> progress_;
};

}  // namespace grite::mcp
