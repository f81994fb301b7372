// grite-kernel-cpu [--batch] MODULE [BUFFER ELEMENT_SIZE]...: runs the jobs of a WorkerPool on a compiled
// candidate. For a batch, a job's note is the slot of its kernel.

#include <fmt/format.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "kernels/cpu/worker/confine.h"
#include "kernels/cpu/worker/device.h"
#include "kernels/cpu/worker/signals.h"

namespace grite::kernels::cpu {
namespace {

/// In a batch most kernels are wrong, so a fault that was caught before it did harm does not end the process.
[[gnu::noinline]] void answer(const Job& job) {
  static std::jmp_buf here;
  if (setjmp(here) != 0) {  // NOLINT(cert-err52-cpp): a fiber's stack cannot be unwound.
    device.running = false;
    device.scheduler.abandon();
    return;
  }
  if (device.screening) resume_point = &here;
  device.run(device.memory.select(job.note), job);
  judge().finish();
}

void serve(std::vector<std::string> arguments) {
  device.screening = arguments.at(0) == "--batch";
  if (device.screening) arguments.erase(arguments.begin());
  const std::string& path = arguments.at(0);
  std::vector<BufferName> buffers;
  for (std::size_t i = 1; i + 1 < arguments.size(); i += 2)
    buffers.push_back({arguments[i], std::stoul(arguments[i + 1])});
  std::ostringstream elf;
  elf << std::ifstream(path, std::ios::binary).rdbuf();

  // With a buffer of its own, a kernel's printf needs no system call but write.
  static std::array<char, BUFSIZ> discarded;
  std::setvbuf(stdout, discarded.data(), _IOFBF, discarded.size());
  watch_for_signals();
  confine_for_loading();

  bool loaded = false;
  while (const std::optional<Job> job = judge().next()) {
    // Within a job, so that what a constructor does is the candidate's fault, and under its deadline.
    if (!std::exchange(loaded, true)) {
      device.memory.load(path, elf.view(), buffers);
      confine_for_running();
    }
    answer(*job);
  }
}

}  // namespace
}  // namespace grite::kernels::cpu

int main(int argc, char** argv) {
  const grite::kernels::WorkerLink& judge = grite::kernels::cpu::judge();
  try {
    grite::kernels::cpu::serve({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    judge.fail("there is not enough memory to run the kernel");
  } catch (const std::exception& error) {
    judge.fail(error.what());
  }
  ::_exit(0);
}
