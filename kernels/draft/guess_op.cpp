#include "kernels/draft/guess_op.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace grite::kernels::drafting {
namespace {

struct OpSign {
  /// Found anywhere among a name's letters and digits, or only as a word of it.
  std::string_view text;
  bool is_word;
  std::string_view op;
};

/// The first that fits counts. An empty op is one that is not built in, though its name holds one that is.
constexpr auto kOpSigns = std::to_array<OpSign>({
    {"backward", false, ""},
    {"bwd", true, ""},
    {"grad", true, ""},
    {"logsoftmax", false, ""},
    {"logsigmoid", false, ""},
    {"hardsigmoid", false, ""},
    {"hardtanh", false, ""},
    {"hardswish", false, ""},
    {"relu6", false, ""},
    {"entropy", false, ""},
    {"fused", true, ""},
    {"softmax", false, "softmax"},
    {"layernorm", false, "layernorm"},
    {"rmsnorm", false, "rmsnorm"},
    {"l2norm", false, "l2norm"},
    {"attention", false, "attention"},
    {"attn", true, "attention"},
    {"flash", true, "attention"},
    {"sdpa", true, "attention"},
    {"matmul", false, "matmul"},
    {"gemm", false, "matmul"},
    {"matrixmul", false, "matmul"},
    {"mm", true, "matmul"},
    {"leakyrelu", false, "leaky_relu"},
    {"lrelu", true, "leaky_relu"},
    {"gelu", false, "gelu"},
    {"silu", true, "silu"},
    {"swish", true, "silu"},
    {"sigmoid", false, "sigmoid"},
    {"tanh", true, "tanh"},
    {"relu", true, "relu"},
    {"elu", true, "elu"},
});

const OpSign* sign_in(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0) letters += static_cast<char>(std::tolower(byte));
  }
  const auto* sign = std::ranges::find_if(kOpSigns, [&](const OpSign& one) {
    return one.is_word ? has_word(name, {one.text}) || letters.starts_with(one.text)
                       : letters.find(one.text) != std::string::npos;
  });
  return sign == kOpSigns.end() ? nullptr : sign;
}

bool takes_all(const Routine& kernel, WordList names, bool pointers) {
  return std::ranges::all_of(names, [&](std::string_view name) {
    return std::ranges::any_of(kernel.formals, [&](const Formal& formal) {
      return formal.is_pointer() == pointers && has_word(formal.name, {name});
    });
  });
}

}  // namespace

std::string guess_op(const Pipeline& pipeline, std::string_view file_stem) {
  const Routine& last = *pipeline.sites.back().kernel;
  Tokens names;
  for (const Site& site : pipeline.sites) names.insert(names.begin(), site.kernel->scope + site.kernel->name);
  // Of several launches each does a part, and the host function has the name of the whole.
  if (pipeline.host != nullptr)
    names.insert(names.size() > 1 ? names.begin() : names.end(), pipeline.host->name);
  for (const std::string& name : names) {
    if (const OpSign* sign = sign_in(name)) return std::string(sign->op);
  }
  if (takes_all(last, {"q", "k", "v"}, true)) return "attention";
  if (takes_all(last, {"m", "n", "k"}, false)) return "matmul";
  const OpSign* sign = sign_in(file_stem);
  return sign == nullptr ? "" : std::string(sign->op);
}

}  // namespace grite::kernels::drafting
