#pragma once

#include <string>
#include <vector>

#include "tests/support/checkout.h"

namespace grite::test {

/// The network between grite and its remote: a `git` that comes first on PATH, notes each push, and hands
/// everything to the real git. A fault is armed for the next push alone.
class Wire {
 public:
  /// `folder` must be new, and within a scratch folder.
  explicit Wire(Path folder);

  /// The same checkout, with its pushes and fetches on this wire.
  Checkout attach(const Checkout& checkout) const;

  /// The command line of each push so far.
  std::vector<std::string> pushes() const;

  /// The push does not leave until `proceed`.
  void hold_push() const;
  /// The push lands, but grite does not hear so until `proceed`.
  void hold_reply() const;
  /// The push lands, and git says that it failed.
  void lose_reply() const;
  /// The same, and the wire is cut.
  void lose_reply_and_cut() const;
  /// git falls silent, and the push stays on its way until `deliver`.
  void delay_push() const;

  /// Returns once the armed push is held or delayed.
  void await_push() const;
  void proceed() const;
  /// Lets the delayed push reach the remote. True if the remote took it.
  bool deliver() const;

  /// Until `mend`, nothing reaches the remote.
  void cut() const;
  /// Returns once any push or fetch has failed on this wire.
  void await_hang_up() const;
  void mend() const;

 private:
  void arm(std::string_view script) const;

  Path folder_;
};

}  // namespace grite::test
