#pragma once

#include <string>
#include <vector>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/wire.h"

// The words that the stories about claims are told in.

namespace grite::test {

/// Two clones of one remote that both know one open task. Alice's clone is behind a wire.
class TwoClones : public testing::Test {
 protected:
  TwoClones();

  /// Creates a task that both know, at another gate than `task`.
  std::string task_at_another_gate() const;

  /// Syncs both, and expects them and a fresh clone to have one digest and to be sound. Returns that clone.
  Checkout settle();

  Sandbox box;
  Wire wire{box / "wire"};
  Checkout alice = wire.attach(box.joined_clone("alice"));
  Checkout bob = box.joined_clone("bob");
  std::string task = alice.create("Fix the parser");

 private:
  int witnesses_ = 0;
};

/// The name of the task's holder as `checkout` sees it, or "nobody".
std::string holder_of(const Checkout& checkout, const std::string& task);

/// The ref of the remote that decides the task's claims.
std::string gate_of(const std::string& task);

/// Claims the task, and returns once the lease has run out.
void claim_and_let_expire(const Checkout& checkout, const std::string& task);

/// The names of the actors whose events of this kind passed the task's gate, in order.
std::vector<std::string> gated(const Checkout& checkout, std::string_view kind, const std::string& task);

/// A Reply with exit 4, whose details name `holder`.
MATCHER_P(IsRefusedFor, holder, "") {
  return arg.exit == static_cast<int>(Exit::conflict) &&
         arg.error.value(Json::json_pointer("/details/holder/actor_name"), Json()) == Json(holder);
}

}  // namespace grite::test
