#include "tests/kernels/ops/forms.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace grite::kernels::test {
namespace {

using Row = std::span<const float>;
using Sum = float (*)(Row);
constexpr float kLog2e = 1.44269504f;

float round_through(Element element, float x) {
  std::array<std::byte, 8> bytes{};
  store(element, bytes.data(), 0, x);
  return static_cast<float>(load(element, bytes.data(), 0));
}

template <class Function>
Floats mapped(Row row, Function f) {
  Floats out(row.size());
  std::ranges::transform(row, out.begin(), f);
  return out;
}

float in_turn(Row row) {
  float sum = 0;
  for (const float x : row) sum += x;
  return sum;
}

float by_tree(Row row) {
  return row.size() == 1 ? row[0] : by_tree(row.first(row.size() / 2)) + by_tree(row.subspan(row.size() / 2));
}

/// The order in which partial sums grow most.
float descending(Row row) {
  Floats sorted(row.begin(), row.end());
  std::ranges::sort(sorted, std::greater());
  return in_turn(sorted);
}

float in_half(Row row) {
  float sum = 0;
  for (const float x : row) sum = to_half(sum + x);
  return sum;
}

float but_last(Row row) {
  return in_turn(row.size() > 1024 ? row.first(row.size() - 1) : row);
}

float length(Row row) {
  return static_cast<float>(row.size());
}

Form each(const char* op, const char* name, float (*f)(float, Intrinsics&)) {
  return {op, name, [f](auto, const auto& in, Intrinsics& m) {
            return mapped(in[0], [&](float x) { return f(x, m); });
          }};
}

using RowForm = std::function<Floats(Row, Intrinsics&)>;

Form rows(const char* op, const std::string& name, const RowForm& f) {
  return {op, name, [f](auto sizes, const auto& in, Intrinsics& m) {
            Floats out;
            for (std::size_t at = 0; at < in[0].size(); at += sizes[2]) {
              const Floats row = f(Row(in[0]).subspan(at, sizes[2]), m);
              out.insert(out.end(), row.begin(), row.end());
            }
            return out;
          }};
}

float tanh_by_exp(float x, Intrinsics& m) {
  return 1 - m.divide(2, m.exp(2 * x) + 1);
}

float gelu_inner(float x) {
  return 0.797885f * std::fma(0.044715f * x * x, x, x);
}

RowForm softmax(Sum sum, float least_top = -INFINITY, float most_top = INFINITY) {
  return [=](Row x, Intrinsics& m) {
    const float top = std::clamp(std::ranges::max(x), least_top, most_top);
    const Floats weights = mapped(x, [&](float v) { return m.exp(v - top); });
    const float inverse = 1 / sum(weights);
    return mapped(weights, [&](float w) { return w * inverse; });
  };
}

Floats softmax_online(Row x, Intrinsics& m) {
  float top = -INFINITY;
  float total = 0;
  for (const float v : x) {
    const float next = std::max(top, v);
    total = total * m.exp(top - next) + m.exp(v - next);
    top = next;
  }
  return mapped(x, [&](float v) { return m.divide(m.exp(v - top), total); });
}

Floats softmax_folded(Row x, Intrinsics& m) {
  const float top = std::ranges::max(x) * kLog2e;
  const Floats weights = mapped(x, [&](float v) { return m.exp2(v * kLog2e - top); });
  const float total = in_turn(weights);
  return mapped(weights, [&](float w) { return w / total; });
}

Floats softmax_logsumexp(Row x, Intrinsics& m) {
  const float top = std::ranges::max(x);
  const float shift = top + m.log(by_tree(mapped(x, [&](float v) { return m.exp(v - top); })));
  return mapped(x, [&](float v) { return m.exp(v - shift); });
}

Floats softmax_staged(Row x, Intrinsics& m) {
  const float top = std::ranges::max(x);
  const Floats weights = mapped(x, [&](float v) { return m.to_scalar(m.exp(v - top)); });
  const float total = by_tree(weights);
  return mapped(weights, [&](float w) { return w / total; });
}

RowForm layernorm(Sum sum, float inside = 1e-5f, float outside = 0) {
  return [=](Row x, Intrinsics& m) {
    const float mean = sum(x) * m.divide(1, length(x));
    const float variance = sum(mapped(x, [&](float v) { return (v - mean) * (v - mean); })) / length(x);
    const float scale = m.divide(1, std::sqrt(variance + inside) + outside);
    return mapped(x, [&](float v) { return v * scale - mean * scale; });
  };
}

Floats layernorm_welford(Row x, Intrinsics& m) {
  float mean = 0;
  float squares = 0;
  float count = 0;
  for (const float v : x) {
    const float delta = v - mean;
    mean += m.divide(delta, ++count);
    squares += delta * (v - mean);
  }
  const float scale = m.rsqrt(squares / count + 1e-5f);
  return mapped(x, [&](float v) { return (v - mean) * scale; });
}

Floats layernorm_one_pass(Row x, Intrinsics& m) {
  const float mean = by_tree(x) / length(x);
  const float variance = by_tree(mapped(x, [](float v) { return v * v; })) / length(x) - mean * mean;
  const float scale = m.rsqrt(std::max(variance, 0.0f) + 1e-5f);
  return mapped(x, [&](float v) { return (v - mean) * scale; });
}

RowForm by_root(bool mean, Sum sum, float inside, float outside = 0) {
  return [=](Row x, Intrinsics& m) {
    const float squares = sum(mapped(x, [](float v) { return v * v; })) / (mean ? length(x) : 1) + inside;
    const float root = squares * m.rsqrt(squares) + outside;
    return mapped(x, [&](float v) { return m.divide(v, root); });
  };
}

Form matmul(const std::string& name, Sum sum) {
  return {"matmul", name, [sum](auto sizes, const auto& in, Intrinsics&) {
            Floats out;
            Floats terms(sizes[2]);
            for (int i = 0; i < sizes[0] * sizes[1]; ++i) {
              for (int k = 0; k < sizes[2]; ++k) {
                terms[k] = in[0][i / sizes[1] * sizes[2] + k] * in[1][k * sizes[1] + i % sizes[1]];
              }
              out.push_back(sum(terms));
            }
            return out;
          }};
}

using Mix = std::function<float(Row scores, Row values, Intrinsics&)>;

Mix after(const RowForm& weigh, Sum sum) {
  return [=](Row scores, Row values, Intrinsics& m) {
    Floats terms = weigh(scores, m);
    for (std::size_t n = 0; n < terms.size(); ++n) terms[n] *= values[n];
    return sum(terms);
  };
}

Mix flash(bool rescales) {
  return [=](Row scores, Row values, Intrinsics& m) {
    float top = -INFINITY;
    float total = 0;
    float out = 0;
    for (std::size_t n = 0; n < scores.size(); ++n) {
      const float next = std::max(top, scores[n]);
      const float kept = m.exp(top - next) * total;
      const float weight = m.exp(scores[n] - next);
      out = m.divide((rescales ? kept : total) * out + m.to_scalar(weight) * values[n], kept + weight);
      total = kept + weight;
      top = next;
    }
    return out;
  };
}

Form attention(const std::string& name, bool scale_first, const Mix& mix) {
  return {"attention", name, [=](auto sizes, const auto& in, Intrinsics& m) {
            const int width = sizes[2];
            const float scale = m.rsqrt(static_cast<float>(width));
            Floats out;
            for (int row = 0; row < sizes[0]; ++row) {
              Floats scores(sizes[1]);
              for (int i = 0; i < sizes[1] * width; ++i) {
                scores[i / width] += in[0][row * width + i % width] * (scale_first ? scale : 1) * in[1][i];
              }
              for (float& score : scores) score *= scale_first ? 1 : scale;
              Floats column(sizes[1]);
              for (int d = 0; d < width; ++d) {
                for (int n = 0; n < sizes[1]; ++n) column[n] = in[2][n * width + d];
                out.push_back(mix(scores, column, m));
              }
            }
            return out;
          }};
}

}  // namespace

float to_half(float x) {
  return round_through(Element::f16, x);
}

float Intrinsics::to_scalar(float x) const {
  return round_through(dtype_, x);
}

float Intrinsics::off_by(double exact, double ulps) {
  const auto rounded = static_cast<float>(exact);
  if (!std::isnormal(rounded)) return std::abs(rounded) < 1 ? 0 : rounded;
  const double sign = lean_ != 0 ? lean_ : static_cast<double>(random_.between(-1, 1));
  return static_cast<float>(rounded + sign * std::ldexp(ulps, std::ilogb(rounded) - 23));
}

// clang-format off
float Intrinsics::exp(float x) { return x == 0 ? 1 : off_by(std::exp(double{x}), 2 + std::floor(std::abs(1.173 * x))); }
float Intrinsics::exp2(float x) { return off_by(std::exp2(double{x}), 2); }
float Intrinsics::log(float x) { return off_by(std::log(double{x}), 3); }
float Intrinsics::tanh(float x) { return off_by(std::tanh(double{x}), 2); }
float Intrinsics::rsqrt(float x) { return off_by(1 / std::sqrt(double{x}), 2); }

// `__fdividef` multiplies by a reciprocal, which is exact for 1.
float Intrinsics::divide(float x, float y) {
  return std::abs(y) > 0x1p126f ? x * 0 : off_by(double{x} / y, y == 1 ? 0 : 2);
}

std::vector<Form> sound_forms() {
  using M = Intrinsics&;
  std::vector<Form> forms{
      each("relu", "by_abs", [](float x, M) { return 0.5f * (x + std::abs(x)); }),
      each("leaky_relu", "by_max", [](float x, M) { return std::max(x, 0.01f * x); }),
      each("leaky_relu", "scalar_slope", [](float x, M m) { return x < 0 ? x * m.to_scalar(0.01f) : x; }),
      each("elu", "exp", [](float x, M m) { return x > 0 ? x : m.exp(x) - 1; }),
      each("elu", "expm1", [](float x, M) { return x >= 0 ? x : std::expm1(x); }),
      each("sigmoid", "exp", [](float x, M m) { return m.divide(1, 1 + m.exp(-x)); }),
      each("sigmoid", "complement", [](float x, M m) { return 1 - m.divide(1, 1 + m.exp(x)); }),
      each("sigmoid", "tanh", [](float x, M m) { return 0.5f + 0.5f * m.tanh(0.5f * x); }),
      each("sigmoid", "tanh_by_exp", [](float x, M m) { return 0.5f + 0.5f * tanh_by_exp(0.5f * x, m); }),
      each("tanh", "tanh", [](float x, M m) { return m.tanh(x); }),
      each("tanh", "exp", tanh_by_exp),
      each("tanh", "sigmoid", [](float x, M m) { return 2 * m.divide(1, 1 + m.exp(-2 * x)) - 1; }),
      each("silu", "exp", [](float x, M m) { return m.divide(x, 1 + m.exp(-x)); }),
      each("silu", "tanh", [](float x, M m) { return std::fma(0.5f * x, m.tanh(0.5f * x), 0.5f * x); }),
      each("silu", "scalar_gate", [](float x, M m) { return x * m.to_scalar(1 / (1 + m.exp(-x))); }),
      each("gelu", "tanh", [](float x, M m) { return 0.5f * x * (1 + m.tanh(gelu_inner(x))); }),
      each("gelu", "exp", [](float x, M m) { return 0.5f * x * (1 + tanh_by_exp(gelu_inner(x), m)); }),
      each("gelu", "sigmoid", [](float x, M m) { return m.divide(x, 1 + m.exp(-2 * gelu_inner(x))); }),
      rows("softmax", "online", softmax_online),
      rows("softmax", "folded", softmax_folded),
      rows("softmax", "logsumexp", softmax_logsumexp),
      rows("softmax", "staged", softmax_staged),
      rows("layernorm", "welford", layernorm_welford),
      attention("scale_first", true, after(softmax_staged, in_turn)),
      attention("scale_last", false, after(softmax_folded, by_tree)),
      attention("flash", false, flash(true)),
  };
  for (const auto& [name, sum] : {std::pair("in_turn", &in_turn), {"tree", by_tree}, {"descending", descending}}) {
    forms.push_back(rows("softmax", name, softmax(sum)));
    forms.push_back(rows("layernorm", name, layernorm(sum)));
    forms.push_back(rows("rmsnorm", name, by_root(true, sum, 1e-5f)));
    forms.push_back(rows("l2norm", name, by_root(false, sum, 1e-12f)));
    forms.push_back(matmul(name, sum));
  }
  return forms;
}

std::vector<Form> wrong_forms() {
  using M = Intrinsics&;
  return {
      each("leaky_relu", "slope", [](float x, M) { return std::max(x, 0.0102f * x); }),
      each("tanh", "overflows", [](float x, M m) { return (m.exp(2 * x) - 1) / (m.exp(2 * x) + 1); }),
      each("gelu", "erf", [](float x, M) { return 0.5f * x * (1 + std::erf(x * 0.70710678f)); }),
      each("gelu", "in_half", [](float x, M m) { return 0.5f * x * to_half(1 + to_half(m.tanh(gelu_inner(x)))); }),
      rows("softmax", "no_max", softmax(by_tree, 0, 0)),
      rows("softmax", "max_from_zero", softmax(by_tree, 0)),
      rows("softmax", "half_sum", softmax(in_half)),
      rows("softmax", "loses_a_long_tail", softmax(but_last)),
      rows("layernorm", "one_pass", layernorm_one_pass),
      rows("layernorm", "epsilon_outside", layernorm(by_tree, 0, 1e-5f)),
      rows("layernorm", "other_epsilon", layernorm(by_tree, 1e-6f)),
      rows("layernorm", "half_sum", layernorm(in_half)),
      rows("rmsnorm", "epsilon_outside", by_root(true, by_tree, 1e-30f, 1e-5f)),
      rows("rmsnorm", "loses_a_long_tail", by_root(true, but_last, 1e-5f)),
      rows("l2norm", "no_epsilon", by_root(false, by_tree, 1e-30f)),
      matmul("half_sum", in_half),
      attention("no_max", false, after(softmax(by_tree, 0, 0), by_tree)),
      attention("max_from_zero", false, after(softmax(by_tree, 0), by_tree)),
      attention("half_sum", false, after(softmax(by_tree), in_half)),
      attention("no_rescale", false, flash(false)),
  };
}
// clang-format on

}  // namespace grite::kernels::test
