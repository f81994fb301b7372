#include "kernels/backend/worker_link.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdio>

#include "grite/base/error.h"
#include "kernels/backend/wire.h"

namespace grite::kernels {
namespace {

void answer(int line, wire::Reply reply, std::string_view message = {}, std::string_view hint = {}) {
  message.copy(reply.message.data(), reply.message.size());
  hint.copy(reply.hint.data(), reply.hint.size());
  while (::write(line, &reply, sizeof reply) < 0) {
    if (errno != EINTR) ::_exit(1);
  }
}

/// Takes the next section off `rest`.
template <typename T>
std::span<T> take_section(std::span<std::byte>& rest, std::size_t count) {
  const std::span<T> section(reinterpret_cast<T*>(rest.data()), count);
  rest = rest.subspan(wire::section_size(section.size_bytes()));
  return section;
}

}  // namespace

WorkerLink::WorkerLink()
    : line_(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      memory_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  int type = 0;
  socklen_t size = sizeof type;
  if (::getsockopt(line_.get(), SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_SEQPACKET) {
    std::fputs("error: this program is started by `grite kernel`\n", stderr);
    ::_exit(static_cast<int>(Exit::bad_input));
  }
  ::dup2(STDERR_FILENO, STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
}

std::optional<Job> WorkerLink::next() {
  if (!std::exchange(ready_, true)) answer(line_.get(), {wire::Answer::ready});
  wire::Request request{};
  ssize_t count = -1;
  while ((count = ::read(line_.get(), &request, sizeof request)) < 0 && errno == EINTR) continue;
  if (count != sizeof request) return std::nullopt;
  if (request.file_bytes != mapped_.size()) {
    if (!mapped_.empty()) ::munmap(mapped_.data(), mapped_.size());
    void* start = ::mmap(nullptr, request.file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.get(), 0);
    if (start == MAP_FAILED) fail("there is not enough memory for the kernel's buffers");
    mapped_ = {static_cast<std::byte*>(start), request.file_bytes};
  }
  std::span<std::byte> rest = mapped_;
  Job job{.dtype = static_cast<Element>(request.dtype),
          .seed = request.seed,
          .track_races = request.track_races != 0,
          .work = request.work,
          .keep_variables = request.keep_variables != 0};
  const auto sizes = take_section<const std::uint64_t>(rest, request.buffers);
  job.dims = take_section<const std::int32_t>(rest, request.dims);
  job.launches = take_section<const Geometry>(rest, request.launches);
  job.note = {take_section<const char>(rest, request.note_bytes).data(), request.note_bytes};
  for (const std::uint64_t bytes : sizes) job.buffers.push_back(take_section<std::byte>(rest, bytes));
  return job;
}

void WorkerLink::finish(const std::optional<Trap>& trap) const {
  if (trap)
    answer(line_.get(), {wire::Answer::trapped, static_cast<std::uint8_t>(trap->fault), trap->line},
           trap->message);
  else
    answer(line_.get(), {wire::Answer::done});
}

void WorkerLink::trap(Fault fault, std::string_view message, int line) const {
  answer(line_.get(), {wire::Answer::trapped_and_ended, static_cast<std::uint8_t>(fault), line}, message);
  ::_exit(0);
}

void WorkerLink::fail(std::string_view message, std::string_view hint) const {
  answer(line_.get(), {wire::Answer::failed}, message, hint);
  ::_exit(1);
}

}  // namespace grite::kernels
