#include "kernels/backend/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/cache.h"

namespace grite::kernels {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr Duration kTimeToStart{60'000};
constexpr Duration kTimeToCompile{300'000};
constexpr Duration kTimeToReport{250};
constexpr Duration kBetweenLooks{20};
/// How much slower than its processor time a worker's wall time may pass.
constexpr int kMostSlowdown = 20;
constexpr const char* kSharedMemory = "a worker's memory";

/// As text that is safe in a terminal.
std::string printable(std::span<const char> field) {
  std::string text = to_utf8(std::string(field.begin(), std::ranges::find(field, '\0')));
  std::ranges::replace_if(
      text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; }, ' ');
  return text;
}

Trap death_trap(int status) {
  constexpr int kSignalBase = 128;
  const int signal = status - kSignalBase;
  if (signal <= 0 || signal >= NSIG)
    return {Fault::mismatch, fmt::format("the kernel ended its process, with status {}", status)};
  return {signal == SIGSEGV || signal == SIGBUS ? Fault::out_of_bounds : Fault::mismatch,
          fmt::format("the kernel's process died of signal {} ({})", signal, ::strsignal(signal))};
}

/// Not through a mapping, which a worker could make fault. False if the file has been cut short.
bool read_section(int file, std::span<std::byte> bytes, std::size_t offset) {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

void write_section(int file, std::span<const std::byte> bytes, std::size_t offset) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0) throw file_error("write", kSharedMemory, errno);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

}  // namespace

WorkerProcess::WorkerProcess(const WorkerSpec& spec)
    : clock_(spec.clock),
      is_interpreter_(spec.is_interpreter),
      memory_(::memfd_create("grite-kernel", MFD_CLOEXEC)) {
  if (!memory_) throw file_error("create", kSharedMemory, errno);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw file_error("create", "a socket", errno);
  line_.reset(ends[0]);
  start(spec, Fd(ends[1]).get());
}

WorkerProcess::~WorkerProcess() {
  child_.reset();
  dismissed_.set_value();
  keeper_.join();
}

void WorkerProcess::start(const WorkerSpec& spec, int line) {
  ProcessSpec process{.argv = {is_interpreter_ ? spec.program : worker_program(spec.program)},
                      .dir = is_interpreter_ ? std::filesystem::current_path() : "/",
                      .env = is_interpreter_ ? spec.env : bare_environment(spec.env),
                      .die_with_parent = true};
  process.argv.insert(process.argv.end(), spec.arguments.begin(), spec.arguments.end());
  const Fd null = open_file("/dev/null", O_WRONLY);
  std::packaged_task<void()> spawn([&] {
    child_ = std::make_unique<Child>(process, std::array{line, memory_.get(), null.get()});
  });
  std::future<void> spawned = spawn.get_future();
  keeper_ = std::thread([task = std::move(spawn), dismissed = dismissed_.get_future()]() mutable {
    task();
    dismissed.wait();
  });
  try {
    spawned.get();
  } catch (...) {
    dismissed_.set_value();
    keeper_.join();
    throw;
  }
}

std::optional<Trap> WorkerProcess::run(Execution& execution, Duration deadline, std::string_view note) {
  if (!execution.rehearsal.empty()) {
    Execution first = execution;
    first.buffers = std::exchange(first.rehearsal, {});
    if (std::optional<Trap> trap = run(first, deadline, note)) return trap;
  }
  usable_ = false;
  if (!ready_) await_ready();
  std::size_t offset = send(execution, note);
  const Heard heard = listen_until(deadline, execution);
  if (heard == Heard::end) return death_trap(reap());
  if (heard == Heard::nothing) {
    child_->signal_group(SIGXCPU);
    if (listen(kTimeToReport) == Heard::reply && reply_.answer == wire::Answer::trapped_and_ended)
      return reported_trap();
    return Trap{Fault::hang, "the kernel did not finish within " + format_duration(deadline)};
  }
  if (reply_.answer != wire::Answer::done) {
    usable_ = reply_.answer == wire::Answer::trapped;
    return reported_trap();
  }
  for (std::vector<std::byte>& buffer : execution.buffers) {
    if (!read_section(memory_.get(), buffer, offset))
      return Trap{Fault::mismatch, "the kernel destroyed the memory that held its results"};
    offset += wire::section_size(buffer.size());
  }
  usable_ = true;
  return std::nullopt;
}

void WorkerProcess::await_ready() {
  const auto until = SteadyClock::now() + kTimeToStart;
  Heard heard = Heard::nothing;
  while (heard == Heard::nothing && SteadyClock::now() < until) heard = listen(kBetweenLooks);
  ready_ = heard == Heard::reply && reply_.answer == wire::Answer::ready;
  if (ready_) return;
  const std::string cause = heard == Heard::nothing ? "it was not ready in " + format_duration(kTimeToStart)
                            : heard == Heard::end   ? fmt::format("it ended with status {}", reap())
                                                    : printable(reply_.message);
  throw Error(Exit::environment, "cannot start the process that runs the kernel: " + cause);
}

std::size_t WorkerProcess::send(const Execution& execution, std::string_view note) {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(execution.buffers.size());
  for (const auto& buffer : execution.buffers) sizes.push_back(buffer.size());
  std::vector<std::byte> head;
  for (const auto section : {std::as_bytes(std::span(sizes)), std::as_bytes(std::span(execution.dims)),
                             std::as_bytes(std::span(execution.launches)), std::as_bytes(std::span(note))}) {
    head.insert(head.end(), section.begin(), section.end());
    head.resize(wire::section_size(head.size()));
  }
  write_section(memory_.get(), head, 0);
  std::size_t end = head.size();
  for (const auto& buffer : execution.buffers) {
    write_section(memory_.get(), buffer, end);
    end += wire::section_size(buffer.size());
  }
  if (end >= memory_bytes_) {
    memory_bytes_ = 2 * end + wire::section_size(1);
    if (::ftruncate(memory_.get(), static_cast<off_t>(memory_bytes_)) != 0)
      throw file_error("grow", kSharedMemory, errno);
  }
  const wire::Request request{.file_bytes = memory_bytes_,
                              .buffers = sizes.size(),
                              .dims = execution.dims.size(),
                              .launches = execution.launches.size(),
                              .note_bytes = note.size(),
                              .seed = execution.seed,
                              .work = execution.work,
                              .dtype = static_cast<std::uint64_t>(execution.dtype),
                              .track_races = execution.track_races ? 1U : 0U,
                              .keep_variables = execution.rehearsal.empty() ? 0U : 1U};
  // A worker that does not take it shows as one that has ended or hangs.
  ::send(line_.get(), &request, sizeof request, MSG_NOSIGNAL | MSG_DONTWAIT);
  return head.size();
}

WorkerProcess::Heard WorkerProcess::listen(Duration at_most) {
  pollfd line{line_.get(), POLLIN};
  if (::poll(&line, 1, static_cast<int>(at_most.count())) <= 0 && !child_->has_exited())
    return Heard::nothing;
  if (::recv(line_.get(), &reply_, sizeof reply_, MSG_DONTWAIT) != sizeof reply_) return Heard::end;
  if (reply_.answer == wire::Answer::failed)
    throw Error(Exit::environment, printable(reply_.message), printable(reply_.hint));
  if (reply_.answer != wire::Answer::phase || !is_interpreter_) return Heard::reply;
  phase_ = static_cast<wire::Phase>(reply_.line);
  return Heard::nothing;
}

WorkerProcess::Heard WorkerProcess::listen_until(Duration deadline, Execution& execution) {
  const bool by_processor = clock_ == WorkerSpec::Clock::cpu;
  const Duration used = by_processor ? processor_time() : Duration{};
  const auto until = SteadyClock::now() + deadline * (by_processor ? kMostSlowdown : 1);
  SteadyClock::duration excused{};
  phase_ = wire::Phase::running;
  while (true) {
    const auto before = SteadyClock::now();
    const wire::Phase phase = phase_;
    // Judged before the last look, so that a judge that was itself suspended sees the answer.
    const bool late = before >= until + excused || (by_processor && processor_time() - used >= deadline);
    const Heard heard = listen(kBetweenLooks);
    const auto passed = SteadyClock::now() - before;
    if (phase != wire::Phase::running && excused < kTimeToCompile) excused += passed;
    if (phase == wire::Phase::compiling) execution.compiling += std::chrono::round<Duration>(passed);
    // What it said about its phase may stand before its answer.
    const bool has_more = phase_ != phase && before < until + excused + kTimeToCompile;
    if (heard != Heard::nothing || (late && !has_more)) return heard;
    if (execution.stop && execution.stop()) throw Stopped();
  }
}

Duration WorkerProcess::processor_time() const {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(child_->pid(), &clock) != 0 || ::clock_gettime(clock, &time) != 0) return {};
  return std::chrono::floor<Duration>(std::chrono::seconds{time.tv_sec} +
                                      std::chrono::nanoseconds{time.tv_nsec});
}

Trap WorkerProcess::reported_trap() const {
  constexpr auto kCompileError = static_cast<std::uint8_t>(Fault::compile_error);
  const bool known = reply_.fault < kCompileError || (reply_.fault == kCompileError && is_interpreter_);
  return {known ? static_cast<Fault>(reply_.fault) : Fault::mismatch, printable(reply_.message),
          std::max(reply_.line, 0)};
}

int WorkerProcess::reap() {
  // Its line closes a moment before its status is set.
  const auto until = SteadyClock::now() + kTimeToReport;
  pollfd exit{child_->exit_fd(), POLLIN};
  while (!child_->has_exited() && SteadyClock::now() < until) ::poll(&exit, 1, 1);
  child_->signal_group(SIGKILL);
  return child_->wait();
}

}  // namespace grite::kernels
