#pragma once

#include <optional>
#include <string>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {

/// The HTTP server's password, and the same as a URL holds it. It has no shape that gives it away.
inline const std::string kPassword = "open sesame@4/5";
inline const std::string kPasswordInUrl = "open%20sesame%404%2F5";

/// Two clones that know one open task, and their remote behind `git http-backend` and sshd on loopback.
class Hosted : public testing::Test {
 protected:
  Hosted();

  /// `login` is empty, or ends with `@`.
  std::string http_url(const std::string& login = "") const;
  /// Gives `clone` a short URL that `insteadOf` expands, and a credential helper for that host.
  void use_http(const Checkout& clone) const;
  /// The same with `core.sshCommand`, a key and a known host. False if the machine has no sshd.
  [[nodiscard]] bool use_ssh(const Checkout& clone);

  /// Lines `TEXT FAULT`, as front.py reads them. `POST/remote.git/git-receive-pack` is the request that moves
  /// refs.
  void arm(const std::string& faults) const;
  /// The times, in milliseconds, of the requests whose line holds `text`.
  std::vector<long long> requests(const std::string& text) const;

  /// The holder's name as a new clone sees it, or "nobody".
  std::string holder();

  Sandbox box;
  Path server = box / "server";
  Checkout alice = box.joined_clone("alice");
  std::string task = alice.create("Fix the parser");
  Checkout bob = box.clone("bob").as("bob");

 private:
  void set_up_ssh() const;

  std::optional<Child> front_;
  std::string http_port_;
  std::string ssh_port_;
  int witnesses_ = 0;
};

}  // namespace grite::test
