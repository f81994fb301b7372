#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grite {

/// Hides the credentials of a connection in what a server or git said, whatever their shape.
class CredentialMask {
 public:
  /// Learns the login and the query's values, as written and decoded.
  void add_url(std::string_view url);
  /// Learns the value of an HTTP header `Name: value`, and the password within a Basic one.
  void add_header(std::string_view header);

  /// `text` with `[masked]` for each of them, and for all that is shaped like a token. One of fewer than four
  /// characters stays, since hiding it in every word that holds it would give it away.
  std::string operator()(std::string_view text) const;

 private:
  void add(std::string_view secret);
  void add_login(std::string_view login);

  /// The longest first, since one may hold another.
  std::vector<std::string> secrets_;
};

}  // namespace grite
