#include "grite/mcp/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "grite/base/text.h"
#include "grite/event/limits.h"
#include "grite/mcp/schema.h"

namespace grite::mcp {
namespace {

/// The newest first. All but that one open with `initialize`.
constexpr std::array kRevisions =
    std::to_array<std::string_view>({"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"});
constexpr std::string_view kRevisionWithBatches = "2025-03-26";
constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kMethodNotFound = -32601;
constexpr int kInvalidParams = -32602;
constexpr int kInternalError = -32603;
constexpr int kUnsupportedVersion = -32022;

constexpr std::size_t kMostValues = 10'000;
constexpr Duration kBetweenProgress = std::chrono::seconds{2};

/// A fault of the message, as against a failure of the tool.
struct ProtocolError : std::runtime_error {
  ProtocolError(int number, const std::string& message, std::string version = {})
      : std::runtime_error(message), code(number), requested(std::move(version)) {}

  int code;
  std::string requested;
};

bool is_id(const Json& id) {
  return id.is_string() || id.is_number_integer();
}

/// Null if `owner` is no object or lacks it.
const Json& member(const Json& owner, const char* name) {
  static const Json absent;
  return owner.contains(name) ? owner.at(name) : absent;
}

Json error_response(const Json& id, const ProtocolError& error) {
  Json response = {{"jsonrpc", "2.0"}};
  if (is_id(id)) response["id"] = id;
  response["error"] = {{"code", error.code}, {"message", error.what()}};
  if (error.code == kUnsupportedVersion)
    response["error"]["data"] = {{"supported", kRevisions}, {"requested", error.requested}};
  return response;
}

/// The limits keep a line from overflowing the stack, or taking time that grows with its square.
Json parse_message(std::string_view line) {
  std::size_t values = 0;
  try {
    return Json::parse(line, [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (std::cmp_less_equal(depth, limits::kNesting) && ++values <= kMostValues) return true;
      throw ProtocolError(kInvalidRequest, fmt::format("a message may nest {} deep, and have {} parts",
                                                       limits::kNesting, kMostValues));
    });
  } catch (const Json::exception&) {
    throw ProtocolError(kParseError, "the line is not JSON in UTF-8; send one message a line");
  }
}

}  // namespace

void Session::receive(std::string_view line) {
  if (trim(line).empty()) return;
  try {
    const Json message = parse_message(line);
    if (message.is_array()) return receive_batch(message);
    handle(message, [this](std::optional<Json> response) {
      if (response) send_(*response);
    });
  } catch (const ProtocolError& error) {
    send_(error_response({}, error));
  }
}

void Session::refuse_long_line(std::size_t limit) const {
  send_(error_response({}, {kInvalidRequest, fmt::format("a message may have {} bytes at most", limit)}));
}

void Session::receive_batch(const Json& batch) {
  if (batch.empty() || revision_ != kRevisionWithBatches) {
    throw ProtocolError(kInvalidRequest,
                        fmt::format("a batch needs revision {}, and a message in it", kRevisionWithBatches));
  }
  const auto responses = std::make_shared<Json>(Json::array());
  const auto awaited = std::make_shared<std::size_t>(batch.size());
  for (const Json& message : batch) {
    handle(message, [this, responses, awaited](std::optional<Json> response) {
      if (response) responses->push_back(*std::move(response));
      if (--*awaited == 0 && !responses->empty()) send_(*responses);
    });
  }
}

void Session::handle(const Json& message, const Respond& respond) {
  const Json& id = member(message, "id");
  const Json& method = member(message, "method");
  // Answering a response could start an endless exchange of errors.
  if (method.is_null() && (message.contains("result") || message.contains("error")))
    return respond(std::nullopt);
  try {
    if (member(message, "jsonrpc") != "2.0" || !method.is_string())
      throw ProtocolError(kInvalidRequest, R"(a message is an object with "jsonrpc":"2.0" and a method)");
    if (message.contains("id")) return serve(message, respond);
    if (method == "notifications/cancelled") {
      const Json& cancelled = member(member(message, "params"), "requestId");
      toolbox_.cancel(cancelled);
      progress_.erase(cancelled.dump());
    }
    respond(std::nullopt);
  } catch (const ProtocolError& error) {
    respond(error_response(id, error));
  } catch (const std::exception& error) {
    respond(error_response(id, {kInternalError, error.what()}));
  }
}

void Session::serve(const Json& request, const Respond& respond) {
  const Json& id = request.at("id");
  const std::string method = request.at("method");
  const Json& params = member(request, "params");
  if (!is_id(id)) throw ProtocolError(kInvalidRequest, "an id is a string or an integer");
  if (toolbox_.has(id)) throw ProtocolError(kInvalidRequest, "a request with this id is still under way");
  if (!params.is_null() && !params.is_object()) throw ProtocolError(kInvalidParams, "params is an object");
  const bool stateless = is_stateless(method, member(params, "_meta"));
  if (method == "tools/call") return call_tool(id, params, stateless, respond);
  respond(response(id, answer(method, params, stateless), stateless));
}

bool Session::is_stateless(const std::string& method, const Json& meta) const {
  if (method == "initialize") return false;
  const Json& named = member(meta, kVersionKey);
  if (named.is_string()) {
    const std::string revision = named;
    if (std::ranges::count(kRevisions, revision) == 0)
      throw ProtocolError(kUnsupportedVersion, "Unsupported protocol version", revision);
    if (member(meta, kCapabilitiesKey).is_object()) return true;
  }
  if (!meta.contains(kVersionKey) && (!revision_.empty() || method == "ping")) return false;
  throw ProtocolError(kInvalidParams, fmt::format("give {} and {} in _meta, or neither after `initialize`",
                                                  kVersionKey, kCapabilitiesKey));
}

Json Session::answer(const std::string& method, const Json& params, bool stateless) {
  const Json capabilities = {{"tools", Json::object()}};
  if (method == "ping") return Json::object();
  if (method == "initialize") {
    const Json& wanted = member(params, "protocolVersion");
    if (!wanted.is_string()) throw ProtocolError(kInvalidParams, "initialize needs protocolVersion");
    const auto* known = std::find(kRevisions.begin() + 1, kRevisions.end(), wanted.get<std::string>());
    revision_ = known != kRevisions.end() ? *known : kRevisions[1];
    return {{"protocolVersion", revision_},
            {"capabilities", capabilities},
            {"serverInfo", server_info()},
            {"instructions", toolbox_.instructions()}};
  }
  if (method == "server/discover" && stateless) {
    // The instructions name this process's actor, so they may not be kept for another.
    return {{"supportedVersions", kRevisions},
            {"capabilities", capabilities},
            {"instructions", toolbox_.instructions()},
            {"ttlMs", 0},
            {"cacheScope", "private"}};
  }
  if (method != "tools/list") throw ProtocolError(kMethodNotFound, "Method not found: " + method);
  if (!member(params, "cursor").is_null())
    throw ProtocolError(kInvalidParams, "the list has one page, so no cursor is valid");
  Json result;
  for (const Tool& tool : tools()) result["tools"].push_back(describe(tool));
  if (stateless)
    result.update({{"ttlMs", Duration(std::chrono::hours{1}).count()}, {"cacheScope", "public"}});
  return result;
}

void Session::call_tool(const Json& id, const Json& params, bool stateless, const Respond& respond) {
  const Json& name = member(params, "name");
  const Json& arguments = member(params, "arguments");
  if (!name.is_string() || !(arguments.is_null() || arguments.is_object()))
    throw ProtocolError(kInvalidParams, "tools/call takes a name, and arguments in an object");
  const Tool* tool = find_tool(name.get<std::string>());
  if (tool == nullptr) throw ProtocolError(kInvalidParams, "Unknown tool: " + name.get<std::string>());

  if (const Json& token = member(member(params, "_meta"), "progressToken"); is_id(token))
    progress_[id.dump()] = {token, Clock::now(), Clock::now()};
  toolbox_.call(id, *tool, arguments, [this, id, stateless, respond](std::optional<Json> result) {
    progress_.erase(id.dump());
    respond(result ? std::optional(response(id, *std::move(result), stateless)) : std::nullopt);
  });
}

void Session::report_progress() {
  const Clock::time_point now = Clock::now();
  for (auto& [id, progress] : progress_) {
    if (now - progress.told < kBetweenProgress) continue;
    progress.told = now;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(now - progress.began).count();
    send_({{"jsonrpc", "2.0"},
           {"method", "notifications/progress"},
           {"params", {{"progressToken", progress.token}, {"progress", seconds}}}});
  }
}

Json Session::response(const Json& id, Json result, bool stateless) const {
  if (stateless) {
    result["resultType"] = "complete";
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
  }
  return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

Json Session::server_info() const {
  return {{"name", "grite"}, {"version", version_}};
}

}  // namespace grite::mcp
