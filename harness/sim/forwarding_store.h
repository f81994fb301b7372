#pragma once

#include "grite/log/store.h"

namespace grite::harness::sim {

/// Passes each call on. A wrapper overrides the calls that it cares about.
class ForwardingStore : public Store {
 public:
  explicit ForwardingStore(Store& inner) : inner_(inner) {}

  std::unique_ptr<Lock> lock(LockName name) override { return inner_.lock(name); }
  std::optional<CommitId> head() override { return inner_.head(); }
  void set_head(const CommitId& commit) override { inner_.set_head(commit); }
  CommitId write_commit(std::span<const CommitId> parents, std::string_view message) override {
    return inner_.write_commit(parents, message);
  }
  std::string message(const CommitId& commit) override { return inner_.message(commit); }
  bool is_commit(const CommitId& id) override { return inner_.is_commit(id); }
  bool reaches(const CommitId& from, const CommitId& to) override { return inner_.reaches(from, to); }
  std::vector<CommitId> independent(std::span<const CommitId> commits) override {
    return inner_.independent(commits);
  }
  void walk(const CommitId& tip, std::span<const CommitId> known, const CommitVisitor& visit) override {
    inner_.walk(tip, known, visit);
  }
  Tips fetched() override { return inner_.fetched(); }
  std::string note(std::string_view name) override { return inner_.note(name); }
  void set_note(std::string_view name, std::string_view text, Durability durability) override {
    inner_.set_note(name, text, durability);
  }

 private:
  Store& inner_;
};

}  // namespace grite::harness::sim
