#include "harness/repair/private_log.h"

#include "grite/base/text.h"
#include "grite/log/git_store.h"
#include "grite/log/message.h"

namespace grite::harness {

PrivateLog::PrivateLog(Store& store, const std::filesystem::path& grite_dir, const Workplace& place,
                       std::filesystem::path remote)
    : store_(store),
      git_(place.in(grite_dir)
               .with("GIT_CONFIG_GLOBAL", "/dev/null")
               .with("GIT_DIR", store_path(grite_dir).native())),
      remote_(std::move(remote)) {}

void PrivateLog::publish() const {
  const Workplace remote = git_.with("GIT_DIR", remote_.native());
  remote.git({"init", "-q", "--bare", "--template=", "--object-format=sha1"});
  remote.git({"config", "receive.autogc", "false"});
  if (const auto head = store_.head()) git_.git({"push", "-q", remote_, head->hex() + ":refs/grite/lanes/0"});
}

void PrivateLog::take_in() const {
  if (!exists(remote_ / "refs/grite")) return;
  const std::string listed =
      git_.with("GIT_DIR", remote_.native()).git({"for-each-ref", "--format=%(objectname)", "refs/grite"});
  const auto lock = store_.lock(LockName::store);
  const auto head = store_.head();
  std::vector<CommitId> tips;
  std::string wanted;
  for (const std::string_view line : split(listed, '\n')) {
    const auto tip = CommitId::parse(line);
    if (!tip || (head && store_.reaches(*head, *tip))) continue;
    tips.push_back(*tip);
    wanted += tip->hex() + "\n";
  }
  if (tips.empty()) return;
  git_.git({"-c", "protocol.version=2", "-c", "core.fsync=all", "fetch", "-q", "--no-tags",
            "--no-write-fetch-head", "--no-auto-maintenance", "--stdin", remote_},
           wanted);
  if (head) tips.insert(tips.begin(), *head);
  tips = store_.independent(tips);
  store_.set_head(tips.size() == 1 ? tips.front() : store_.write_commit(tips, commit_message({})));
}

}  // namespace grite::harness
