#include "kernels/cpu/worker/signals.h"

#include <fmt/format.h>
#include <sys/time.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>

#include "kernels/cpu/worker/device.h"

// These handlers allocate, which is safe enough: they do so only on the way out, they all but never interrupt
// the allocator, and the judge has a deadline of its own.

namespace grite::kernels::cpu {
namespace {

int tick_microseconds() {
  return device.screening ? 4'000 : 50'000;
}

Site interrupted_site(void* context) {
  [[maybe_unused]] const mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
  std::uintptr_t address = 0;
#if defined(__x86_64__)
  address = registers.gregs[REG_RIP];
#elif defined(__aarch64__)
  address = registers.pc;
#endif
  const Site site = device.memory.site_of(reinterpret_cast<void*>(address));  // NOLINT(*-int-to-ptr)
  return site != 0 ? site : device.last_site;
}

void on_fatal_signal(int signal, siginfo_t* info, void* context) {
  resume_point = nullptr;
  const Site site = interrupted_site(context);
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  switch (signal) {
    case SIGXCPU:
      blame_thread(Fault::hang, "was still running", site, " when the time was up");
    case SIGSYS:
      blame_thread(Fault::mismatch,
                   fmt::format("made system call {}, which a kernel may not", info->si_syscall), 0);
    case SIGFPE:
      blame_thread(Fault::mismatch, "divides an integer by zero", site);
    case SIGSEGV:
    case SIGBUS:
      if (device.scheduler.on_stack(address, Scheduler::kStackBytes))
        blame_thread(Fault::out_of_bounds, "overflows its stack", site);
      if (device.memory.nearest(address) != nullptr) device.memory.report_stray(address, 0, "accesses", site);
      [[fallthrough]];
    default:
      blame_thread(Fault::out_of_bounds, fmt::format("crashed with signal {}", signal), site);
  }
}

/// Ticks count this process's time in user mode, so a busy machine does not hasten them.
void on_tick(int, siginfo_t*, void* context) {
  // A step takes about a twentieth of this, and a sound thread is never long without one.
  const std::int64_t steps_per_tick = std::int64_t{tick_microseconds()} * 5;
  static std::uint64_t block = 0;
  static std::int64_t steps_left = 0;
  static std::int64_t ticks = 0;
  static std::int64_t idle_ticks = 0;
  if (!device.running) return;
  if (std::exchange(block, device.blocks_begun) != device.blocks_begun) ticks = idle_ticks = 0;
  if (std::exchange(steps_left, device.steps_left) != device.steps_left) idle_ticks = 0;
  const std::int64_t most_ticks = device.block_budget / steps_per_tick;
  if (++ticks <= most_ticks && ++idle_ticks <= std::max<std::int64_t>(most_ticks / 10, 4)) return;
  resume_point = nullptr;
  device.report_endless_loop(interrupted_site(context));
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  ::sigfillset(&action.sa_mask);
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void watch_for_signals() {
  constexpr std::size_t kHandlerStack = std::size_t{256} << 10;
  const stack_t stack{.ss_sp = GuardedPages(kHandlerStack).resize(kHandlerStack), .ss_size = kHandlerStack};
  ::sigaltstack(&stack, nullptr);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT, SIGFPE, SIGSYS, SIGXCPU})
    handle(signal, on_fatal_signal);
  handle(SIGVTALRM, on_tick);
  const itimerval timer{{0, tick_microseconds()}, {0, tick_microseconds()}};
  ::setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace grite::kernels::cpu
