#include "harness/experiment/trial.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/experiment/agent_process.h"

namespace grite::harness::experiment {
namespace {

/// Either way. A lease lasts 2 hours.
constexpr std::chrono::seconds kMostSkew = std::chrono::hours{3};
constexpr std::size_t kTakesForOneCrash = 10;
constexpr int kFirstRoundCutOff = 2;
/// Clones that still push after so many are reported as not converged.
constexpr int kMostFinalSyncs = 5;
constexpr int kMostRoundsWithoutClose = 100;

/// A clone, and whoever works there now.
struct Post {
  Workplace clone;
  std::unique_ptr<AgentProcess> agent;
  std::optional<Work> work;
  std::vector<TaskNumber> done;
  bool cut = false;
};

class TrialRun {
 public:
  explicit TrialRun(const Setting& setting)
      : setting_(setting),
        arm_(arm_named(setting.arm)),
        pool_(make_pool(setting)),
        fate_(setting.seed, "fate"),
        lab_({.daemon = true}),
        site_{lab_.remote(), lab_.clone("founder")} {}
  ~TrialRun() {
    for (const Post& post : posts_) {
      if (post.agent) post.agent->dismiss();
    }
  }
  TrialRun(const TrialRun&) = delete;
  TrialRun& operator=(const TrialRun&) = delete;

  Trial run(const RoundWatcher& watch) {
    set_up();
    const Traffic traffic_before = lab_.traffic();
    const auto busy_before = busy();
    for (int round = 1; done_.size() < pool_.size(); ++round) {
      refuse_to_spin(round);
      if (setting_.scenario.partition) partition(round);
      take(round);
      if (setting_.scenario.crashes) crash(round);
      finish(round);
      watch(done_.size());
    }
    settle();
    return {.setting = setting_,
            .traffic = lab_.traffic() - traffic_before,
            .in_tracker = std::chrono::duration_cast<Duration>(busy() - busy_before),
            .crashes = crashes_};
  }

  Audit audit() {
    each(everyone, "record",
         [&](Post& /*post*/, Json record) { testimony_.records.push_back(std::move(record)); });
    return arm_.audit(site_, testimony_);
  }

 private:
  static bool everyone(const Post& /*post*/) { return true; }

  /// Gives the order to all the chosen at once, and returns when all have answered.
  void each(const std::function<bool(const Post&)>& chosen, std::string_view verb,
            const std::function<void(Post&, Json)>& heed = {}) {
    std::vector<Post*> told;
    for (Post& post : posts_) {
      if (!chosen(post)) continue;
      post.agent->tell({{"do", verb}, {"work", post.work ? note_of(*post.work) : ""}});
      told.push_back(&post);
    }
    for (Post* post : told) {
      Json answer = post->agent->hear();
      if (heed) heed(*post, std::move(answer));
    }
  }

  void set_up() {
    arm_.publish(site_, pool_);
    if (arm_.leases) {
      const Workplace& leases = site_.leases.emplace(lab_.clone("leases"));
      leases.git({"config", "grite.remote", "none"});
      leases.grite({"init"});
    }
    while (posts_.size() < setting_.agents) {
      const std::string name = next_name();
      const auto skew = std::chrono::seconds(fate_.below(2 * kMostSkew.count())) - kMostSkew;
      site_.clones.push_back(lab_.clone(name, setting_.scenario.skew ? skew : Duration{}));
      hire(posts_.emplace_back(Post{site_.clones.back()}), name);
    }
    for (Post& post : posts_) post.agent->hear();
  }

  std::string next_name() { return fmt::format("agent-{}", ++hired_); }

  void hire(Post& post, const std::string& name) {
    const Briefing briefing{.arm = setting_.arm,
                            .name = name,
                            .seed = setting_.seed,
                            .pool_size = pool_.size(),
                            .leases = site_.leases,
                            .done = post.done,
                            .abandoned = std::exchange(post.work, std::nullopt)};
    post.agent = std::make_unique<AgentProcess>(post.clone, briefing);
  }

  void refuse_to_spin(int round) const {
    const int last = testimony_.completions.empty() ? 0 : testimony_.completions.back().last_round;
    if (round - last <= kMostRoundsWithoutClose) return;
    throw Error(Exit::failure, fmt::format("no task was closed in {} rounds, with {} of {} done",
                                           kMostRoundsWithoutClose, done_.size(), pool_.size()));
  }

  void take(int round) {
    const auto idle = [](const Post& post) { return !post.work; };
    each(idle, "take", [&](Post& post, const Json& task) {
      if (task.is_null()) return;
      post.work = {post.agent->name(), task, round, round + pool_.at(task).length - 1};
    });
  }

  void finish(int round) {
    const auto due = [&](const Post& post) { return post.work && post.work->last_round == round; };
    each(due, "finish", [&](Post& post, const Json& closed) {
      const Work work = *std::exchange(post.work, std::nullopt);
      (closed == true ? testimony_.completions : testimony_.refused).push_back(work);
      if (closed != true) return;
      post.done.push_back(work.task);
      done_.insert(work.task);
    });
  }

  /// The first taker always dies, so that even the smallest trial has a crash.
  void crash(int round) {
    for (Post& post : posts_) {
      if (!post.work || post.work->first_round != round) continue;
      if (fate_.below(kTakesForOneCrash) != 0 && crashes_ > 0) continue;
      post.agent->tell({{"do", "record"}});
      testimony_.records.push_back(post.agent->hear());
      busy_of_dead_ += post.agent->busy();
      post.agent->kill();
      ++crashes_;
      hire(post, next_name());
      post.agent->hear();
    }
  }

  /// Every other agent, for half of the rounds that the pool needs at best.
  void partition(int round) {
    if (round == kFirstRoundCutOff + (fewest_rounds(pool_, posts_.size()) + 1) / 2) reconnect();
    if (round != kFirstRoundCutOff) return;
    for (std::size_t i = 1; i < posts_.size(); i += 2) {
      cut_off(posts_[i].clone);
      posts_[i].cut = true;
    }
    each(&Post::cut, "disconnect");
  }

  void reconnect() {
    for (const Post& post : posts_) {
      if (post.cut) heal(post.clone);
    }
    each(&Post::cut, "reconnect", [](Post& post, const Json& /*nothing*/) { post.cut = false; });
  }

  /// In turn, because a race of deliveries would add pushes that say nothing of the arm.
  void settle() {
    reconnect();
    for (const Post& sender : posts_) each([&](const Post& post) { return &post == &sender; }, "deliver");
    bool pushed = true;
    for (int pass = 0; pass < kMostFinalSyncs && std::exchange(pushed, false); ++pass)
      each(everyone, "catch_up", [&](Post& /*post*/, const Json& sent) { pushed = pushed || sent == true; });
  }

  std::chrono::microseconds busy() const {
    std::chrono::microseconds sum = busy_of_dead_;
    for (const Post& post : posts_) sum += post.agent->busy();
    return sum;
  }

  const Setting& setting_;
  const Arm& arm_;
  Pool pool_;
  Dice fate_;
  /// It outlives the agents that work in it.
  Lab lab_;
  Site site_;
  std::vector<Post> posts_;
  int hired_ = 0;
  Testimony testimony_;
  std::set<TaskNumber> done_;
  std::int64_t crashes_ = 0;
  std::chrono::microseconds busy_of_dead_{};
};

}  // namespace

Trial run_trial(const Setting& setting, const RoundWatcher& watch) {
  TrialRun run(setting);
  Trial trial = run.run(watch);
  trial.audit = run.audit();
  return trial;
}

}  // namespace grite::harness::experiment
