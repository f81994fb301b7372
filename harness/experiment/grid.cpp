#include "harness/experiment/grid.h"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <list>

#include "harness/cli/stop.h"

namespace grite::harness::experiment {
namespace {

/// A trial in a thread of its own, which is asked to stop if this goes first.
class RunningTrial {
 public:
  RunningTrial(std::size_t place, const Setting& setting)
      : place_(place), result_(std::async(std::launch::async, [this, &setting] { return run(setting); })) {}
  ~RunningTrial() { abandoned_ = true; }
  RunningTrial(const RunningTrial&) = delete;
  RunningTrial& operator=(const RunningTrial&) = delete;

  std::size_t place() const { return place_; }
  std::size_t tasks_done() const { return tasks_done_; }
  bool ends_within(Duration time) const { return result_.wait_for(time) == std::future_status::ready; }
  Trial take() { return result_.get(); }

 private:
  Trial run(const Setting& setting) {
    try {
      return run_trial(setting, [&](std::size_t done) {
        tasks_done_ = done;
        if (abandoned_) throw Interrupted{};
      });
    } catch (const Error& error) {
      throw_if_interrupted();
      throw Error(
          error.exit(), fmt::format("a trial of `{}` failed: {}", setting.arm, error.what()),
          !error.hint().empty()
              ? error.hint()
              : fmt::format(
                    "run it alone with --arms {} --scenario {} --agents {} --tasks {} --seed {} --seeds 1",
                    setting.arm, setting.scenario.name, setting.agents, setting.tasks, setting.seed));
    }
  }

  std::size_t place_;
  std::atomic<std::size_t> tasks_done_ = 0;
  std::atomic<bool> abandoned_ = false;
  /// Last, because its destructor waits for the thread.
  std::future<Trial> result_;
};

}  // namespace

std::vector<Trial> run_grid(std::span<const Setting> settings, std::size_t jobs,
                            const std::function<void(const GridProgress&)>& show,
                            const std::function<void(Trial&)>& ended) {
  constexpr Duration kGlance{20};
  std::vector<Trial> trials(settings.size());
  GridProgress past;
  for (const Setting& setting : settings) past.tasks += setting.tasks;
  std::list<RunningTrial> running;
  for (std::size_t next = 0; past.trials_ended < settings.size();) {
    throw_if_interrupted();
    for (; next < settings.size() && running.size() < jobs; ++next)
      running.emplace_back(next, settings[next]);
    running.remove_if([&](RunningTrial& one) {
      if (!one.ends_within(kGlance)) return false;
      Trial& trial = trials[one.place()] = one.take();
      ++past.trials_ended;
      past.tasks_done += trial.setting.tasks;
      ended(trial);
      return true;
    });
    GridProgress now = past;
    for (const RunningTrial& one : running) now.tasks_done += one.tasks_done();
    show(now);
  }
  return trials;
}

}  // namespace grite::harness::experiment
