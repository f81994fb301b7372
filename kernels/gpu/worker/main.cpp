#include <cstdio>
#include <string_view>

#include "grite/base/error.h"
#include "kernels/gpu/worker/nvrtc.h"
#include "kernels/gpu/worker/serve.h"

/// See kWorker in protocol.h.
int main(int argc, char** argv) {
  constexpr int kFirstOption = 5;
  try {
    if (argc >= kFirstOption && std::string_view(argv[1]) == "compile")
      grite::kernels::gpu::run_nvrtc(argv[2], argv[3], argv[4], {argv + kFirstOption, argv + argc});
    else
      grite::kernels::gpu::serve();
    return 0;
  } catch (const grite::Error& error) {
    std::puts(error.what());
    return static_cast<int>(error.exit());
  }
}
