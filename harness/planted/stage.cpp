#include "harness/planted/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "grite/os/file.h"
#include "grite/os/system_world.h"
#include "harness/cli/stop.h"
#include "harness/planted/lock_history.h"
#include "kernels/ops/random.h"

namespace grite::harness::planted {
namespace {

/// An episode that is being played.
struct Playing {
  Episode* episode = nullptr;
  std::size_t next = 0;
  std::vector<std::string> tasks;
  std::vector<std::future<void>> waits;

  const Step& step() const { return episode->steps[next]; }
  bool due(std::size_t act, bool offline) const {
    return next < episode->steps.size() && step().act == act && step().offline == offline;
  }
  bool held_up() const {
    return !step().waits && std::ranges::any_of(waits, [](const auto& wait) {
      return wait.wait_for(Duration{}) != std::future_status::ready;
    });
  }
  void end_waits() {
    for (auto& wait : std::exchange(waits, {})) wait.get();
  }
  std::string resolved(const std::string& word) const {
    return word.starts_with('@') ? tasks.at(std::stoul(word.substr(1))) : word;
  }
};

Json run_step(const Workplace& place, const Words& words, const Episode& episode, const Step& step) {
  Answer answer = place.ask(words);
  if (answer.exit == step.exit) return std::move(answer.data);
  throw_if_interrupted();
  throw Error(Exit::failure,
              fmt::format("in episode {} ({}, {}), `grite {}` by {} ended with {} and not {}{}", episode.name,
                          episode.way, episode.venue, fmt::join(words, " "), step.actor,
                          static_cast<int>(answer.exit), static_cast<int>(step.exit),
                          answer.ok() ? "" : ": " + answer.error.value("message", "")),
              "nothing was scored; the same --seed and --episodes play it again");
}

class Stage {
 public:
  Stage(std::vector<Episode>& episodes, const Lab& lab, std::uint64_t seed, const StepsDone& progress)
      : lab_(lab), random_(seed), progress_(progress) {
    for (Episode& episode : episodes) {
      playing_.push_back({&episode});
      total_ += episode.steps.size();
      acts_ = std::max(acts_, episode.steps.back().act + 1);
    }
    // The log ends about now.
    opening_ = SystemWorld().now() - static_cast<std::int64_t>(acts_) * kActLength;
    for (std::size_t i = 0; i <= kLoneClone; ++i) {
      clones_.push_back(lab.clone(fmt::format("clone-{}", i)));
      clones_.back().git({"config", fmt::format("check.{}.command", kCheck), R"(test "$1" = good)"});
    }
  }

  std::string perform() {
    clones_[kLoneClone].git({"config", "grite.remote", "none"});
    set_clocks(0);
    sync(kLoneClone);
    for (std::size_t act = 0; act < acts_; ++act) {
      set_clocks(act);
      play_steps(act, false);
      play_steps(act, true);
      sync(kLoneClone);
    }
    set_clocks(acts_);
    // A lease has run out only if the log goes on past its end.
    timed(0).grite({"task", "create", "--title", "Mine this log"});
    clones_[kLoneClone].git({"config", "--unset", "grite.remote"});
    sync(clones_.size());
    for (const Playing& playing : playing_) {
      for (Fault& fault : playing.episode->faults) {
        for (std::string& subject : fault.subjects) subject = playing.resolved(subject);
      }
    }
    const std::filesystem::path file = lab_.dir() / "log.jsonl";
    timed(0).grite({"export", "--format", "jsonl", "--out", file});
    return read_file(file);
  }

 private:
  void set_clocks(std::size_t act) {
    skew_ = opening_ + static_cast<std::int64_t>(act) * kActLength - SystemWorld().now();
  }

  Workplace timed(std::size_t clone, Duration ahead = {}) const {
    return clones_[clone].with("GRITE_CLOCK_SKEW", fmt::format("{}ms", (skew_ + ahead).count()));
  }

  /// Afterwards the first `count` clones have the same events.
  void sync(std::size_t count) const {
    for (bool pushed = true; std::exchange(pushed, false);) {
      for (std::size_t i = 0; i < count; ++i) {
        throw_if_interrupted();
        if (timed(i).grite({"sync"}).at("pushed").get<bool>()) pushed = true;
      }
    }
  }

  void play_steps(std::size_t act, bool offline) {
    std::vector<Playing*> due;
    for (Playing& playing : playing_) {
      if (playing.due(act, offline)) due.push_back(&playing);
    }
    while (!due.empty()) {
      throw_if_interrupted();
      auto pick = due.begin() + random_.between(0, std::ssize(due) - 1);
      if ((*pick)->held_up()) {
        const auto other = std::ranges::find_if(due, [](const Playing* one) { return !one->held_up(); });
        if (other != due.end()) pick = other;
      }
      play_step(**pick);
      if (!(*pick)->due(act, offline)) due.erase(pick);
      if (progress_) progress_(++done_, total_);
    }
    for (Playing& playing : playing_) playing.end_waits();
  }

  void play_step(Playing& playing) {
    const Step& step = playing.step();
    const Episode& episode = *playing.episode;
    ++playing.next;
    const Workplace place = timed(step.clone, step.ahead).as(step.actor);
    Words words;
    for (const std::string& word : step.words) words.push_back(playing.resolved(word));
    if (!step.history.empty()) words.push_back(commit_history(episode.name, step.history));
    if (step.offline && step.clone != kLoneClone) words.emplace_back("--offline");
    if (step.waits) {
      playing.waits.push_back(
          std::async(std::launch::async, [=, &episode, &step] { run_step(place, words, episode, step); }));
      return;
    }
    playing.end_waits();
    const Json data = run_step(place, words, episode, step);
    if (words[0] == "task" && words[1] == "create") playing.tasks.push_back(data.at("task").at("id"));
  }

  /// Returns the new repository's path from a clone.
  std::string commit_history(const std::string& name, const std::vector<LockCommit>& history) const {
    const Workplace& clone = clones_[kLoneClone];
    const std::string path = "../../" + name + ".git";
    clone.git({"init", "-q", "--bare", "--template=", path});
    clone.git({"-C", path, "fast-import", "--quiet"},
              fast_import_stream(history, SystemWorld().now() + skew_));
    return path;
  }

  const Lab& lab_;
  kernels::Random random_;
  const StepsDone& progress_;
  std::vector<Workplace> clones_;
  std::vector<Playing> playing_;
  std::size_t acts_ = 0;
  Timestamp opening_;
  Duration skew_{};
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

std::string play(std::vector<Episode>& episodes, const Lab& lab, std::uint64_t seed,
                 const StepsDone& progress) {
  return Stage(episodes, lab, seed, progress).perform();
}

Json mine_log(const Lab& lab, const std::string& log, const Words& flags) {
  Words words = {"mine", "--log", "-", "--long-wait", fmt::format("{}ms", kLongWait.count())};
  words.insert(words.end(), flags.begin(), flags.end());
  return std::move(lab.remote().in(lab.dir()).grite(words, log).at("findings"));
}

}  // namespace grite::harness::planted
