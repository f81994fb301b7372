#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/host/settings.h"

namespace grite {

/// Where a remote is, after `insteadOf` and `pushInsteadOf`. Either may hold a credential.
struct RemoteUrls {
  std::string fetch;
  /// The repository there decides claims. Of several push URLs it is the one that is also fetched from, else
  /// the first: a second could accept a claim that the first refuses.
  std::string push;
};

RemoteUrls resolve_urls(const RemoteChoice& remote, const std::vector<ConfigEntry>& config);

/// Whether two URLs name one path on one host, perhaps by different protocols.
bool is_same_repository(std::string_view one, std::string_view other);

/// `scheme://login@host/path`, or `login@host:path` for ssh, or a path alone. The parts point into the URL.
struct UrlParts {
  std::string_view scheme;
  /// `user` or `user:password`, percent-encoded.
  std::string_view login;
  /// With its port.
  std::string_view host;
  std::string_view path;
};

UrlParts split_url(std::string_view url);

std::string percent_decoded(std::string_view text);

/// The secret login of an HTTP URL, decoded, and the URL without it.
struct UrlLogin {
  std::string user;
  std::string password;
  /// `scheme://host`.
  std::string origin;
  std::string url;
};

/// Nothing unless `url` is HTTP and holds a password, or a token in place of the user.
std::optional<UrlLogin> take_login(std::string_view url);

}  // namespace grite
