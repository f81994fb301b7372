#include "tests/e2e/story.h"

#include <fmt/core.h>

#include "grite/base/id.h"
#include "grite/event/hash.h"

namespace grite::test {

TwoClones::TwoClones() {
  alice.ok({"sync"});
  bob.ok({"sync"});
}

std::string TwoClones::task_at_another_gate() const {
  std::string other = task;
  while (gate_of(other) == gate_of(task)) other = alice.create("Fix the lexer");
  alice.ok({"sync"});
  bob.ok({"sync"});
  return other;
}

Checkout TwoClones::settle() {
  sync_all({alice, bob});
  Checkout witness = box.joined_clone(fmt::format("witness-{}", ++witnesses_));
  for (const Checkout& clone : {alice, bob}) {
    EXPECT_EQ(clone.digest(), witness.digest()) << clone.path();
    EXPECT_THAT(clone.grite({"doctor"}), Exits(Exit::ok)) << clone.path();
  }
  return witness;
}

std::string holder_of(const Checkout& checkout, const std::string& task) {
  const Json claim = checkout.task(task).at("claim");
  return claim.is_null() ? "nobody" : claim.at("actor_name").get<std::string>();
}

std::string gate_of(const std::string& task) {
  std::array<std::uint8_t, 1> first{};
  hash_into(task, first);
  return "refs/grite/gates/" + to_hex(first);
}

void claim_and_let_expire(const Checkout& checkout, const std::string& task) {
  checkout.ok({"claim", task, "--ttl", "50ms"});
  wait_until("the lease to run out", [&] { return checkout.task(task).at("ready").get<bool>(); });
}

std::vector<std::string> gated(const Checkout& checkout, std::string_view kind, const std::string& task) {
  std::vector<std::string> names;
  for (const Json& event : checkout.events(kind, task)) {
    if (event.value("via", "") == "gate") names.push_back(event.at("actor_name"));
  }
  return names;
}

}  // namespace grite::test
