// A worker that does what a job's note says, and puts a number that it has found in the first buffer.

#include <fcntl.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "kernels/backend/worker_link.h"

namespace {

using namespace grite::kernels;

constexpr int kLine = 3;
constexpr int kMemory = 4;

int inherited_things() {
  int count = std::getenv("API_TOKEN") != nullptr ? 1 : 0;
  for (int fd = kMemory + 1; fd < 256; ++fd) count += ::fcntl(fd, F_GETFD) >= 0 ? 1 : 0;
  return count;
}

int obey(const WorkerLink& link, const Job& job) {
  if (job.note == "sum")
    return job.dims[1] + static_cast<int>(job.launches[0].shared_bytes + job.seed + job.buffers[1].size());
  if (job.note == "inherited") return inherited_things();
  if (job.note == "trap") link.trap(Fault::race, "two\x1b[2J writers", 7);
  if (job.note == "fail") link.fail("needs a GPU");
  if (job.note == "exit") ::_exit(0);
  if (job.note == "crash") {
    ::signal(SIGSEGV, SIG_DFL);  // A sanitizer's handler would make an exit of it.
    ::raise(SIGSEGV);
  }
  if (job.note == "babble") return static_cast<int>(::write(kLine, "pass", 4));
  if (job.note == "truncate" && ::ftruncate(kMemory, 0) == 0) link.finish();
  if (job.note == "sleep" || job.note == "truncate") ::pause();
  for (const volatile bool spin = job.note == "spin"; spin;) continue;
  if (job.note != "fork") return ::getpid();
  const pid_t child = ::fork();
  if (child == 0) ::pause();
  return child;
}

}  // namespace

int main() {
  WorkerLink link;
  while (const std::optional<Job> job = link.next()) {
    const int result = obey(link, *job);
    std::memcpy(job->buffers[0].data(), &result, sizeof result);
    link.finish();
  }
}
