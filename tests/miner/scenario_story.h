#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

// The words that the miner's scenarios are told in.

namespace grite::test {

/// A finding in words: actors by name, and each piece of evidence as `ACTOR KIND`.
struct Told {
  std::string subject;
  std::vector<std::string> actors;
  std::vector<std::string> evidence;
  Json finding;
};

std::ostream& operator<<(std::ostream& stream, const Told& told);

/// The findings of one mode. Throws if one cites an event or an actor that the log lacks.
std::vector<Told> mined(const Checkout& checkout, const std::string& mode, Args flags = {});

/// Exactly one finding, with all of `actors` and `evidence` among its own.
testing::Matcher<std::vector<Told>> finds(const std::string& subject, const std::vector<std::string>& actors,
                                          const std::vector<std::string>& evidence);

/// Expects exit 4.
void refused(const Checkout& agent, const Args& args);

/// Claims the task, and returns once the lease has run out.
void claim_and_vanish(const Checkout& agent, const std::string& task);

void claim_and_close(const Checkout& agent, const std::string& task);
void claim_and_release(const Checkout& agent, const std::string& task);

/// Four agents in one clone, and an open task.
class Scenario : public testing::Test {
 protected:
  std::vector<Told> found(const std::string& mode, const Args& flags = {}) const {
    return mined(ann, mode, flags);
  }
  Json all_findings() const { return ann.ok({"mine"}).at("findings"); }

  Sandbox box;
  Checkout ann = box.repository().as("ann");
  Checkout bob = ann.as("bob");
  Checkout cy = ann.as("cy");
  Checkout di = ann.as("di");
  std::string task = ann.create("Fix the parser");
};

/// Two agents in clones of one remote, and an open task that both know.
class ScenarioApart : public testing::Test {
 protected:
  ScenarioApart() { sync_all({ann, bob}); }

  /// Syncs first, and expects both clones to give the same findings and metrics.
  std::vector<Told> found(const std::string& mode) const;

  Sandbox box;
  Checkout ann = box.joined_clone("ann");
  Checkout bob = box.joined_clone("bob");
  std::string task = ann.create("Fix the parser");
};

}  // namespace grite::test
