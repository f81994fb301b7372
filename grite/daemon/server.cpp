#include "grite/daemon/server.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/socket.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "grite/daemon/daemon.h"
#include "grite/os/system_world.h"

namespace grite {
namespace {

namespace asio = boost::asio;
using AsioFault = boost::system::error_code;

constexpr Duration kTick{500};
constexpr Duration kAfterFailedAccept{20};
constexpr int kSpareThreads = 4;

/// By default each of many threads would keep the memory of the largest request that it ever served.
void keep_heap_small() {
#ifdef __GLIBC__
  ::mallopt(M_ARENA_MAX, 4);
  // Left unset, these two rise with the largest block that was ever freed.
  ::mallopt(M_TRIM_THRESHOLD, 256 << 10);
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

/// `free` returns only the top of a heap to the system.
void return_free_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

/// Threads that all wait for events. The one that gets an event does the work itself, however long that
/// blocks, having made sure that another is left waiting. So a request changes threads nowhere.
class Server {
 public:
  Server(Daemon& daemon, Home& home, Fd listener)
      : daemon_(daemon), home_(home), listener_(io_, listener.release()) {
    listener_.non_blocking(true);
  }

  [[noreturn]] void run() {
    await_client();
    await_tick();
    signals_.async_wait([this](const AsioFault&, int) { occupy([&] { daemon_.stop("signalled"); }); });
    for (;;) io_.run();
  }

 private:
  void await_client() {
    listener_.async_wait(asio::posix::descriptor_base::wait_read, [this](const AsioFault&) {
      // Asio's own accept would leave the socket open across exec, and register it for events that never
      // come.
      Fd socket(::accept4(listener_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!socket && errno != EAGAIN) std::this_thread::sleep_for(kAfterFailedAccept);
      await_client();
      if (socket) occupy([&] { daemon_.serve(std::move(socket)); });
    });
  }

  void await_tick() {
    timer_.expires_after(kTick);
    timer_.async_wait([this](const AsioFault&) {
      await_tick();
      shed_thread_ = waiting_ > kSpareThreads;
      asio::post(io_, [this] { occupy([&] { daemon_.repack_if_needed(); }); });
      occupy([&] { daemon_.tend(); });
      return_free_memory();
    });
  }

  template <class Work>
  void occupy(const Work& work) {
    if (--waiting_ == 0) add_thread();
    try {
      work();
    } catch (const std::exception& error) {
      home_.log(error.what());
    }
    ++waiting_;
  }

  void add_thread() {
    ++waiting_;
    try {
      std::thread([this] { wait_for_events(); }).detach();
    } catch (const std::system_error& error) {
      --waiting_;
      home_.log(std::string("cannot start a thread: ") + error.what());
    }
  }

  void wait_for_events() {
    do {
      io_.run_one();
    } while (!leaves());
  }

  /// After a burst, one thread ends each tick, until only the spare ones wait.
  bool leaves() {
    if (!shed_thread_ || !shed_thread_.exchange(false)) return false;
    int waiting = waiting_;
    return waiting > kSpareThreads && waiting_.compare_exchange_strong(waiting, waiting - 1);
  }

  Daemon& daemon_;
  Home& home_;
  asio::io_context io_;
  asio::posix::stream_descriptor listener_;
  asio::steady_timer timer_{io_};
  asio::signal_set signals_{io_, SIGTERM, SIGINT, SIGHUP};
  std::atomic<int> waiting_ = 1;
  std::atomic<bool> shed_thread_ = false;
};

}  // namespace

void run_daemon(const std::filesystem::path& grite_dir, Fd lock, Fd listener) {
  for (const Fd* inherited : {&lock, &listener}) ::fcntl(inherited->get(), F_SETFD, FD_CLOEXEC);
  std::signal(SIGPIPE, SIG_IGN);
  keep_heap_small();
  try {
    Home home(grite_dir, std::move(lock));
    home.log("starting");
    SystemWorld world;
    Daemon daemon(home, world);
    Server(daemon, home, std::move(listener)).run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cannot serve: %s\n", error.what());
  }
  ::_exit(1);
}

}  // namespace grite
