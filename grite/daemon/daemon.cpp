#include "grite/daemon/daemon.h"

#include <sys/socket.h>

#include "grite/client/rendezvous.h"
#include "grite/daemon/session.h"
#include "grite/log/git_store.h"
#include "grite/log/maintenance.h"

namespace grite {
namespace {

constexpr timeval kTimeToSayHello{.tv_sec = 10};
constexpr Duration kPatienceToStop = std::chrono::seconds{3};
constexpr Duration kPatienceWhenReplaced = std::chrono::minutes{1};
constexpr Duration kAfterFailedRepack = std::chrono::minutes{10};

/// Where the daemon's program was installed, with the build that is running.
Program running_program() {
  return {find_sibling(kCoreProgram).value_or(Program{}).path,
          program_at("/proc/self/exe").value_or(find_sibling(kCoreProgram).value_or(Program{})).build};
}

void answer(FrameSocket& link, FrameKind kind) {
  link.queue(kind);
  link.send();
}

}  // namespace

/// Work that the daemon waits for before it exits. False if it is too late to start any.
class Daemon::Busy {
 public:
  explicit Busy(Daemon& daemon) : daemon_(daemon) {
    const std::scoped_lock guard(daemon_.mutex_);
    ++daemon_.busy_;
    admitted_ = !daemon_.closing_;
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    const std::scoped_lock guard(daemon_.mutex_);
    if (--daemon_.busy_ == 0) daemon_.done_.notify_all();
  }

  explicit operator bool() const { return admitted_; }

 private:
  Daemon& daemon_;
  bool admitted_ = false;
};

Daemon::Daemon(Home& home, World& world)
    : home_(home),
      clones_(world, home.path()),
      clone_(clones_.open(home.path())),
      store_(store_path(home.path())),
      sync_(clone_, world, home),
      program_(running_program()),
      confinement_(confinement(Environment::of_process())) {}

void Daemon::serve(Fd socket) {
  if (!peer_is_own_user(socket.get())) return;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &kTimeToSayHello, sizeof kTimeToSayHello);
  FrameSocket link(std::move(socket));
  const auto frame = link.receive();
  if (frame && frame->kind == FrameKind::stop) stop("asked to");
  if (!frame || frame->kind != FrameKind::hello) return;

  exit_if_displaced();
  const auto build = build_in_hello(frame->payload);
  if (build && *build != program_.build) return answer_other_build(link, *build);
  auto hello = decode_hello(frame->payload);
  if (!hello) return;
  if (hello->confinement != confinement_ || hello->grite_dir != home_.path().native())
    return answer(link, FrameKind::own_process);
  run_command(link, *std::move(hello));
}

void Daemon::exit_if_displaced() {
  if (!store_.in_place()) ::_exit(0);
}

void Daemon::answer_other_build(FrameSocket& link, const Build& build) {
  // Of two builds that are both installed the newer keeps the daemon, so they do not take turns at it.
  const bool still_installed = program_at(program_.path).value_or(Program{}).build == program_.build;
  if (still_installed && build.modified_ns <= program_.build.modified_ns)
    return answer(link, FrameKind::own_process);
  close_doors("another build takes over");
  home_.vacate();
  answer(link, FrameKind::again);
  exit_when_done(kPatienceWhenReplaced);
}

void Daemon::run_command(FrameSocket& link, Hello hello) {
  const Busy busy(*this);
  if (!busy) return answer(link, FrameKind::again);
  std::shared_ptr<const Visit> visit = serve_command(link, std::move(hello), clones_);
  sync_.note(visit);
  const std::scoped_lock guard(mutex_);
  last_command_ = Clock::now();
  unchecked_.swap(visit);
}

bool Daemon::is_idle() {
  const Duration idle = idle_override(clone_.store(), ::getpid()).value_or(sync_.settings().idle);
  if (idle == Duration::zero()) return false;
  const std::scoped_lock guard(mutex_);
  return busy_ == 0 && std::chrono::floor<Duration>(Clock::now() - last_command_) >= idle;
}

void Daemon::tend() {
  exit_if_displaced();
  if (!home_.in_place()) ::_exit(0);
  const std::unique_lock alone(tending_, std::try_to_lock);
  if (!alone) return;
  if (const Busy busy(*this); busy) {
    sync_.step();
  } else {
    return;
  }
  if (!home_.has_socket()) stop("its socket was removed");
  if (!is_idle()) return;
  if (const Busy busy(*this); busy) sync_.flush();
  if (is_idle()) stop("idle");
}

void Daemon::repack_if_needed() {
  const std::unique_lock alone(repacking_, std::try_to_lock);
  if (!alone || Clock::now() < next_repack_) return;
  std::shared_ptr<const Visit> visit;
  {
    const std::scoped_lock guard(mutex_);
    visit.swap(unchecked_);
  }
  if (!visit || !needs_repack(home_.path())) return;
  const Busy busy(*this);
  if (!busy) return;
  next_repack_ = Clock::now() + kAfterFailedRepack;
  repack(home_.path(), visit->env);
  next_repack_ = {};
}

void Daemon::close_doors(std::string_view reason) {
  const std::scoped_lock guard(mutex_);
  if (std::exchange(closing_, true)) return;
  home_.remove_socket();
  home_.log("stopping: " + std::string(reason));
}

void Daemon::exit_when_done(Duration patience) {
  std::unique_lock guard(mutex_);
  done_.wait_for(guard, patience, [&] { return busy_ == 0; });
  ::_exit(0);
}

void Daemon::stop(std::string_view reason) {
  close_doors(reason);
  exit_when_done(kPatienceToStop);
}

}  // namespace grite
