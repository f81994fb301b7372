#include "tests/support/sandbox.h"

#include <fmt/core.h>

namespace grite::test {

Sandbox::Sandbox() {
  isolate_environment();
}

Path Sandbox::remote() {
  Path bare = scratch_ / "remote.git";
  if (!std::filesystem::exists(bare)) {
    git(path(), {"clone", "-q", "--bare", repository("remote.seed").path(), bare});
  }
  return bare;
}

Checkout Sandbox::repository(const std::string& name) {
  git(path(), {"init", "-q", name});
  Checkout checkout(scratch_ / name);
  checkout.commit("README.md", "A project.\n");
  return checkout;
}

Checkout Sandbox::clone(const std::string& name) {
  git(path(), {"clone", "-q", remote(), name});
  return Checkout(scratch_ / name);
}

Checkout Sandbox::worktree(const Checkout& of, const std::string& name) {
  of.git({"worktree", "add", "-q", "-b", name, scratch_ / name});
  return Checkout(scratch_ / name);
}

Checkout Sandbox::joined_clone(const std::string& name) {
  Checkout checkout = clone(name).as(name);
  checkout.ok({"sync"});
  return checkout;
}

std::vector<Checkout> Sandbox::joined_clones(int count) {
  std::vector<Checkout> clones;
  clones.reserve(count);
  for (int i = 0; i < count; ++i) clones.push_back(joined_clone(fmt::format("clone-{}", i)));
  return clones;
}

void sync_all(const std::vector<Checkout>& clones) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const Checkout& clone : clones) clone.ok({"sync"});
  }
}

}  // namespace grite::test
