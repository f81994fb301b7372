#include "grite/remote/credential_mask.h"

#include <algorithm>

#include "grite/base/secrets.h"
#include "grite/base/text.h"
#include "grite/remote/remote_url.h"

namespace grite {
namespace {

constexpr std::size_t kShortestSecret = 4;
/// Some hosts take a token in place of the user's name.
constexpr std::size_t kShortestToken = 20;

std::string base64_decoded(std::string_view text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  unsigned count = 0;
  for (const char digit : text.substr(0, text.find_first_not_of(kDigits))) {
    bits = bits << 6U | static_cast<unsigned>(kDigits.find(digit));
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

}  // namespace

void CredentialMask::add(std::string_view secret) {
  if (secret.size() < kShortestSecret || std::ranges::count(secrets_, secret) > 0) return;
  secrets_.emplace(
      std::ranges::find_if(secrets_, [&](const std::string& known) { return known.size() < secret.size(); }),
      secret);
}

void CredentialMask::add_login(std::string_view login) {
  const std::size_t colon = login.find(':');
  if (colon != std::string_view::npos) add(login.substr(colon + 1));
  if (const std::string_view user = login.substr(0, colon); user.size() >= kShortestToken) add(user);
}

void CredentialMask::add_url(std::string_view url) {
  const UrlParts parts = split_url(url);
  add_login(parts.login);
  add_login(percent_decoded(parts.login));
  const std::size_t query = parts.path.find('?');
  if (query == std::string_view::npos) return;
  for (const std::string_view pair : split(parts.path.substr(query + 1), '&')) {
    const std::string_view value = pair.substr(pair.find('=') + 1);
    add(value);
    add(percent_decoded(value));
  }
}

void CredentialMask::add_header(std::string_view header) {
  const std::string_view value = trim(header.substr(header.find(':') + 1));
  const std::string_view token = value.substr(value.rfind(' ') + 1);
  add(token);
  for (const char* scheme : {"Basic ", "basic ", "BASIC "}) {
    if (value.starts_with(scheme)) add_login(base64_decoded(token));
  }
}

std::string CredentialMask::operator()(std::string_view text) const {
  std::string masked;
  while (!text.empty()) {
    const auto secret =
        std::ranges::find_if(secrets_, [&](const std::string& known) { return text.starts_with(known); });
    const bool found = secret != secrets_.end();
    masked += found ? "[masked]" : text.substr(0, 1);
    text.remove_prefix(found ? secret->size() : 1);
  }
  return mask_secrets(masked);
}

}  // namespace grite
