#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <memory>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {

/// Starts `grite mcp` and speaks to it line by line, so that a test can also say what no SDK would.
class McpClient {
 public:
  explicit McpClient(const Path& directory, const Env& env = {})
      : input_(open_fifo(scratch_ / "input")),
        server_({.argv = {"sh", "-c", R"(exec "$0" mcp <"$1")", grite_program(), scratch_ / "input"},
                 .directory = directory,
                 .env = env}) {}

  Child& server() { return server_; }
  void close_input() { input_.reset(); }

  void send(const std::string& line) const {
    std::fputs((line + "\n").c_str(), input_.get());
    std::fflush(input_.get());
  }

  /// All that the server has written. Throws if a line is not JSON.
  std::vector<Json> messages() const {
    const std::string text = server_.out();
    std::vector<Json> all;
    for (const std::string& line : lines_in(text.substr(0, text.rfind('\n') + 1)))
      all.push_back(Json::parse(line));
    return all;
  }

  /// Sends `line`, and returns the next message.
  Json exchange(const std::string& line) const {
    const std::size_t before = messages().size();
    send(line);
    wait_until("a message", [&] { return messages().size() > before; });
    return messages().at(before);
  }

  /// Returns the request's id.
  int ask(const std::string& method, const Json& params = Json::object()) {
    send(Json{{"jsonrpc", "2.0"}, {"id", ++asked_}, {"method", method}, {"params", params}}.dump());
    return asked_;
  }

  /// Null while there is none.
  Json response_to(int id) const {
    for (const Json& message : messages()) {
      if (message.contains("id") && message.at("id") == id) return message;
    }
    return nullptr;
  }

  Json await(int id) const {
    wait_until("a response", [&] { return !response_to(id).is_null(); });
    return response_to(id);
  }

  Json initialize(const std::string& revision = "2025-11-25") {
    return await(ask("initialize", {{"protocolVersion", revision}})).at("result");
  }

  int start(const std::string& tool, const Json& arguments = Json::object()) {
    return ask("tools/call", {{"name", tool}, {"arguments", arguments}});
  }

  /// What the model reads. It has `error` if and only if the result has `isError`.
  Json reply_to(int id) const {
    const Json result = await(id).at("result");
    Json reply = Json::parse(result.at("content").at(0).at("text").get<std::string>());
    EXPECT_EQ(result.at("isError"), reply.contains("error"));
    return reply;
  }

  Json call(const std::string& tool, const Json& arguments = Json::object()) {
    return reply_to(start(tool, arguments));
  }

  void cancel(int id) const {
    send(Json{{"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", {{"requestId", id}}}}
             .dump());
  }

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  static File open_fifo(const Path& path) {
    ::mkfifo(path.c_str(), S_IRWXU);
    return {std::fopen(path.c_str(), "r+e"), std::fclose};
  }

  Scratch scratch_;
  File input_;
  Child server_;
  int asked_ = 0;
};

}  // namespace grite::test
