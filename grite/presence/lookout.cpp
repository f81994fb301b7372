#include "grite/presence/lookout.h"

#include <algorithm>

#include "grite/base/error.h"
#include "grite/log/git_store.h"

namespace grite {
namespace {

constexpr Duration kLookEvery = std::chrono::seconds{1};
constexpr Duration kNewsAge = std::chrono::seconds{2};
constexpr Duration kLongestFetchPause = std::chrono::seconds{30};

std::vector<std::filesystem::path> with_log(std::vector<std::filesystem::path> folders, const Site& site) {
  folders.push_back(log_head_folder(site.grite_dir));
  return folders;
}

}  // namespace

std::filesystem::path log_head_folder(const std::filesystem::path& grite_dir) {
  return (store_path(grite_dir) / kHeadRef).parent_path();
}

Lookout::Lookout(Site site, Caller caller, std::vector<std::filesystem::path> folders)
    : site_(std::move(site)),
      caller_(std::move(caller)),
      watch_(with_log(std::move(folders), site_)),
      pause_(kLookEvery) {}

void Lookout::wait(std::optional<Timestamp> until, std::vector<pollfd> others) {
  keep_fetching();
  watch_.wait(until ? std::min(*until - site_.world.now(), kLookEvery) : kLookEvery, std::move(others));
  if (!exists(store_path(site_.grite_dir))) {
    throw Error(Exit::environment, site_.grite_dir.string() + " has been deleted",
                "run the command again in a clone that exists");
  }
}

void Lookout::keep_fetching() {
  const Timestamp now = site_.world.now();
  if (fetching_.valid()) {
    if (fetching_.wait_for(Duration{}) != std::future_status::ready) return;
    try {
      fetching_.get();
      trouble_.clear();
      pause_ = kLookEvery;
    } catch (const Error& error) {
      trouble_ = error.what();
      next_fetch_ = now + pause_;
      pause_ = std::min(2 * pause_, kLongestFetchPause);
    }
  }
  if (now < next_fetch_ || !site_.is_shared(caller_)) return;
  next_fetch_ = now + kLookEvery;
  fetching_ = std::async(std::launch::async,
                         [this, caller = caller_]() mutable { site_.engine.fetch(caller, kNewsAge); });
}

}  // namespace grite
