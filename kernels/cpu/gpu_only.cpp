#include "kernels/cpu/gpu_only.h"

#include <fmt/format.h>

#include <array>

#include "grite/base/text.h"
#include "kernels/cpu/words.h"
#include "kernels/format/tokens.h"

namespace grite::kernels::cpu {

bool has_inline_assembly(std::string_view code) {
  bool in_statement = false;
  for (const std::string_view word : own_words(code)) {
    if (word == "asm" || word == "__asm" || word == "__asm__") in_statement = true;
    // An empty one is a fence for the compiler.
    if (word == ":" || word == ")") in_statement = false;
    if (in_statement && word.starts_with('"') && word != R"("")") return true;
  }
  return false;
}

std::optional<std::string> gpu_only_feature(std::string_view code) {
  // The names are as for `matches`.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kFeatures{{
      {"tensor cores", "wmma"},
      {"CUB or Thrust", "cub thrust"},
      {"asynchronous copies", "__pipeline_* memcpy_async __mbarrier_*"},
      {"textures", "cudaTextureObject_t cudaSurfaceObject_t tex1D* tex2D* tex3D*"},
      {"clusters", "this_cluster cluster_group __cluster*"},
      {"8-bit floats", "__nv_fp8* __nv_fp6* __nv_fp4*"},
      {"address spaces", "__cvta_* __isShared __isGlobal __isLocal __isConstant"},
      {"SIMD video intrinsics",
       "__vabs* __vadd* __vavg* __vcmp* __vmax* __vmin* __vsad* __vset* __vsub* __dp2a*"},
      {"more of cooperative groups than blocks and tiles",
       "labeled_partition binary_partition block_tile_memory invoke_one* reduce_store_async "
       "reduce_update_async"},
  }};
  const Words words = own_words(code);
  for (const auto& [feature, patterns] : kFeatures) {
    for (const std::string_view word : words) {
      if (matches(word, patterns)) return std::string(feature);
    }
  }
  return std::nullopt;
}

std::optional<std::string> gpu_only_header(std::string_view said) {
  constexpr std::string_view kMissing = "fatal error: ";
  const std::size_t at = said.find(kMissing);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view header = said.substr(at + kMissing.size());
  if (header.starts_with('\'')) header.remove_prefix(1);
  header = header.substr(0, header.find_first_of(":'\n"));
  for (const std::string_view prefix :
       split("cub/ thrust/ cuda/ cutlass/ cute/ cooperative_groups/ curand cublas "
             "cudnn cuComplex cuda_awbarrier cuda_fp cuda_texture nv/",
             ' ')) {
    if (header.starts_with(prefix)) return fmt::format("<{}>", header);
  }
  return std::nullopt;
}

}  // namespace grite::kernels::cpu
