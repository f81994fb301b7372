#include "harness/files/file_tracker.h"

#include <gmock/gmock.h>

#include <barrier>
#include <deque>
#include <future>
#include <random>

#include "harness/lab/lab.h"

namespace grite::harness {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class TrackerInAFile : public ::testing::Test {
 protected:
  /// Tasks `t0`, `t1`, ... of which the last needs the first.
  void start(int agent_count, int task_count) {
    std::vector<FileTask> tasks;
    tasks.reserve(task_count);
    for (int i = 0; i < task_count; ++i) tasks.push_back({.id = "t" + std::to_string(i), .title = "A task"});
    tasks.back().needs = {"t0"};
    seed_file_tracker(lab.clone("seed"), tasks);
    for (int i = 0; i < agent_count; ++i) {
      const std::string name = "a" + std::to_string(i);
      agents.emplace_back(clones.emplace_back(lab.clone(name)), name, i);
    }
  }

  std::vector<FileRecord> records() const {
    std::vector<FileRecord> all;
    all.reserve(agents.size());
    for (const FileTracker& agent : agents) all.push_back(Json(agent.record()).get<FileRecord>());
    return all;
  }

  FileAudit settle() {
    for (FileTracker& agent : agents) EXPECT_TRUE(agent.sync());
    for (FileTracker& agent : agents) EXPECT_TRUE(agent.pull());
    FileAudit audit = audit_file_tracker(lab.remote(), clones, records());
    EXPECT_TRUE(audit.converged);
    EXPECT_THAT(audit.discrepancies, IsEmpty());
    return audit;
  }

  /// In each round all agents at once pick a task and try to take it; then the winners edit and close.
  void race(int rounds) {
    std::barrier together(std::ssize(agents));
    const auto work = [&](FileTracker& agent, std::mt19937 random) {
      const std::shared_ptr<void> leave(nullptr, [&](void*) { together.arrive_and_drop(); });
      for (int round = 0; round < rounds; ++round) {
        agent.pull();
        const auto ready = agent.ready();
        const std::string id = ready.empty() ? "" : ready[random() % ready.size()].id;
        together.arrive_and_wait();
        const bool won = !id.empty() && agent.take(id) == Take::won;
        together.arrive_and_wait();
        if (won) agent.edit(id, agent.record().agent);
        if (won) agent.close(id);
        together.arrive_and_wait();
      }
    };
    std::vector<std::future<void>> running;
    running.reserve(agents.size());
    for (FileTracker& agent : agents)
      running.push_back(std::async(std::launch::async, work, std::ref(agent), std::mt19937(running.size())));
    for (auto& done : running) done.get();
  }

  Lab lab;
  std::vector<Workplace> clones;
  std::deque<FileTracker> agents;
};

TEST_F(TrackerInAFile, AConflictOfNeighbouringLinesLosesNothing) {
  start(2, 6);
  EXPECT_EQ(agents[0].take("t0"), Take::won);
  EXPECT_EQ(agents[1].take("t1"), Take::won);
  EXPECT_EQ(agents[0].take("t4"), Take::won);
  const FileAudit audit = settle();
  EXPECT_EQ(audit.conflicts, 1);
  EXPECT_EQ(audit.writes, 3);
  EXPECT_EQ(audit.lost_writes, 0);
  EXPECT_EQ(audit.tasks[0].assignee, "a0");
  EXPECT_EQ(audit.tasks[1].assignee, "a1");
}

TEST_F(TrackerInAFile, TheSecondToPushATakeBacksOff) {
  start(2, 3);
  EXPECT_EQ(agents[0].take("t0"), Take::won);
  EXPECT_EQ(agents[1].take("t0"), Take::lost);
  EXPECT_EQ(agents[1].record().back_offs, 1);
  EXPECT_THAT(agents[1].ready(), ElementsAre(Field(&FileTask::id, "t1")));
  agents[0].close("t0");
  EXPECT_THAT(agents[0].ready(), SizeIs(2));
  EXPECT_EQ(agents[1].take_over("t0", "a0"), Take::lost);
  const FileAudit audit = settle();
  EXPECT_EQ(audit.writes, 2);
  EXPECT_EQ(audit.lost_writes, 0);
  EXPECT_EQ(audit.tasks[0].assignee, "a0");
}

TEST_F(TrackerInAFile, WorkBehindAPartitionIsDoneTwiceAndLosesAPushedEdit) {
  start(2, 3);
  cut_off(clones[1]);
  EXPECT_EQ(agents[0].take("t0"), Take::won);
  EXPECT_EQ(agents[1].take("t0"), Take::unconfirmed);
  for (FileTracker& agent : agents) agent.edit("t0", "by " + agent.record().agent);
  EXPECT_TRUE(agents[0].close("t0"));
  EXPECT_FALSE(agents[1].close("t0"));
  const FileAudit apart = audit_file_tracker(lab.remote(), clones, records());
  EXPECT_EQ(apart.lost_writes, 3);
  EXPECT_FALSE(apart.converged);

  heal(clones[1]);
  const FileAudit audit = settle();
  EXPECT_EQ(audit.tasks[0].body, "by a1");
  EXPECT_EQ(audit.lost_writes, 1);
  EXPECT_EQ(audit.completions, 2);
  EXPECT_EQ(audit.distinct, 1);
  EXPECT_EQ(audit.overwrites, 1);

  agents[0].edit("t0", "a later edit does not hide the loss");
  EXPECT_EQ(settle().lost_writes, 1);
}

TEST_F(TrackerInAFile, WhatWasSeenOrIsInAnotherFieldIsNotLost) {
  start(2, 3);
  agents[0].take("t0");
  agents[0].edit("t0", "first", Share::now);
  agents[1].pull();
  agents[0].edit("t0", "second", Share::now);
  EXPECT_EQ(agents[1].take_over("t0", "a0"), Take::won);
  EXPECT_EQ(agents[1].tasks()[0].body, "second");
  agents[1].edit("t0", "third");
  const FileAudit audit = settle();
  EXPECT_EQ(audit.conflicts, 1);
  EXPECT_EQ(audit.overwrites, 1);
  EXPECT_EQ(audit.lost_writes, 0);
}

TEST_F(TrackerInAFile, TheAuditNoticesARecordThatTheBranchContradicts) {
  start(1, 3);
  agents[0].close("t0");
  const FileRecord wrong{.agent = "a0", .closed = {"t1"}, .conflicts = 2};
  EXPECT_THAT(audit_file_tracker(lab.remote(), clones, {wrong}).discrepancies,
              ElementsAre(HasSubstr("a0/1"), HasSubstr("closes"), HasSubstr("2 conflicts")));
}

TEST_F(TrackerInAFile, ARemoteThatRefusesEverythingIsAnError) {
  start(1, 3);
  lab.remote().git({"config", "receive.hideRefs", "refs/heads/main"});
  EXPECT_THROW(agents[0].take("t0"), Error);
}

TEST_F(TrackerInAFile, AgentsWhoPushTheirTakesNeverShareATask) {
  start(4, 6);
  const Traffic before = lab.traffic();
  race(3);
  const FileAudit audit = settle();
  EXPECT_GE(audit.distinct, 3);
  EXPECT_EQ(audit.completions, audit.distinct);
  EXPECT_EQ(audit.lost_writes, 0);
  std::int64_t pushes = 0;
  for (const FileRecord& record : records()) pushes += record.pushes;
  EXPECT_EQ((lab.traffic() - before).pushes, pushes);
}

}  // namespace
}  // namespace grite::harness
