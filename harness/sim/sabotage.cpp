#include "harness/sim/sabotage.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/log/message.h"
#include "harness/sim/forwarding_store.h"

namespace grite::harness::sim {
namespace {

class SabotagedStore final : public ForwardingStore {
 public:
  SabotagedStore(Sabotage sabotage, Store& store, std::optional<CommitId>& older_head)
      : ForwardingStore(store), sabotage_(sabotage), older_head_(older_head) {}

  void set_head(const CommitId& commit) override {
    if (sabotage_ == Sabotage::unsynced_head) older_head_ = head();
    ForwardingStore::set_head(commit);
  }

  void set_note(std::string_view name, std::string_view text, Durability durability) override {
    const bool unsynced = sabotage_ == Sabotage::unsynced_pending && name == "pending";
    ForwardingStore::set_note(name, text, unsynced ? Durability::cached : durability);
  }

  void walk(const CommitId& tip, std::span<const CommitId> known, const CommitVisitor& visit) override {
    ForwardingStore::walk(tip, known, [&](const CommitId& commit, std::string_view message) {
      if (sabotage_ != Sabotage::skipped_commits || commit.bytes[0] % 8 != 0) visit(commit, message);
    });
  }

  CommitId write_commit(std::span<const CommitId> parents, std::string_view message) override {
    if (sabotage_ != Sabotage::dropped_refusals) return ForwardingStore::write_commit(parents, message);
    std::string kept(message);
    for (const std::string_view line : message_lines(message)) {
      if (decode_trusted(line).as<Collision>() != nullptr) kept.erase(kept.find(line), line.size() + 1);
    }
    return ForwardingStore::write_commit(parents, kept);
  }

 private:
  Sabotage sabotage_;
  std::optional<CommitId>& older_head_;
};

class SabotagedTransport final : public Transport {
 public:
  SabotagedTransport(Sabotage sabotage, std::shared_ptr<Transport> inner, const MemoryRemote& remote)
      : sabotage_(sabotage), inner_(std::move(inner)), remote_(remote) {}

  std::string name() const override { return inner_->name(); }
  void fetch() override { inner_->fetch(); }

  PushResult push(std::span<const RefUpdate> updates) override {
    std::vector<RefUpdate> sent(updates.begin(), updates.end());
    for (RefUpdate& update : sent) {
      const auto tip = remote_.refs().find(update.ref);
      if (sabotage_ == Sabotage::blind_push && tip != remote_.refs().end()) update.expected = tip->second;
    }
    PushResult result = inner_->push(sent);
    if (sabotage_ != Sabotage::silence_is_yes || !result.timed_out) return result;
    for (const RefUpdate& update : sent) result.accepted.insert(update.ref);
    return {std::move(result.accepted)};
  }

 private:
  Sabotage sabotage_;
  std::shared_ptr<Transport> inner_;
  const MemoryRemote& remote_;
};

}  // namespace

Sabotage sabotage_named(std::string_view name) {
  const std::vector<std::string_view> names = split(kSabotageNames, '|');
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? Sabotage::none : static_cast<Sabotage>(found - names.begin() + 1);
}

std::unique_ptr<Store> sabotaged(Sabotage sabotage, Store& store, std::optional<CommitId>& older_head) {
  return std::make_unique<SabotagedStore>(sabotage, store, older_head);
}

std::shared_ptr<Transport> sabotaged(Sabotage sabotage, std::shared_ptr<Transport> transport,
                                     const MemoryRemote& remote) {
  return std::make_shared<SabotagedTransport>(sabotage, std::move(transport), remote);
}

}  // namespace grite::harness::sim
