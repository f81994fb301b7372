#include "miner/board/admission.h"

#include <sodium.h>

#include <algorithm>
#include <charconv>

#include "grite/base/text.h"

namespace grite::board {
namespace {

/// A `%` without two hex digits stands for itself, as it does in a browser.
std::string form_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    unsigned char byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i] == '+' ? ' ' : text[i];
    }
  }
  return plain;
}

/// With any port, since a tunnel may end at another.
bool names_loopback(std::string host) {
  const std::size_t last = host.find_last_not_of("0123456789");
  if (last != std::string::npos && host[last] == ':') host.resize(last);
  host = ascii_lower(host);
  return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

}  // namespace

Target::Target(std::string_view text) : path(text.substr(0, text.find('?'))) {
  for (const std::string_view pair : split(text.substr(std::min(path.size() + 1, text.size())), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos)
      query.emplace(form_decoded(pair.substr(0, equals)), form_decoded(pair.substr(equals + 1)));
  }
}

std::string Target::get(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? "" : found->second;
}

std::optional<HttpResponse> turn_away(const HttpRequest& request, std::string_view token) {
  if (!names_loopback(request.host))
    return HttpResponse{403, "The board answers only as localhost, 127.0.0.1 or [::1].\n"};
  const std::string given = Target(request.target).get("token");
  if (given.size() != token.size() || sodium_memcmp(given.data(), token.data(), token.size()) != 0)
    return HttpResponse{403,
                        "The token is missing or wrong. Open the whole URL that `grite board` printed.\n"};
  if (request.method != "GET" && request.method != "HEAD")
    return HttpResponse{405, "The board is read-only.\n"};
  return std::nullopt;
}

}  // namespace grite::board
