#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "miner/board/http.h"

namespace grite::board {

/// What a request asks for, decoded.
struct Target {
  explicit Target(std::string_view text);

  /// Empty if the query lacks it.
  std::string get(const std::string& name) const;

  std::string path;
  std::map<std::string, std::string> query;
};

/// The refusal, unless the request is a GET or HEAD that names a loopback host and has `token` in its query.
std::optional<HttpResponse> turn_away(const HttpRequest& request, std::string_view token);

}  // namespace grite::board
