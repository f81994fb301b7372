#include "kernels/timing/heat.h"

#include <algorithm>
#include <cstring>
#include <random>

#include "kernels/gpu/heat_protocol.h"

namespace grite::kernels {
namespace {

using gpu::HeatBuffer;

constexpr Duration kLongestHeat{600'000};
/// A NaN in every floating type.
constexpr std::uint8_t kPoisonByte = 0xff;

template <typename T>
void append(Bytes& bytes, const T& value) {
  const auto added = std::as_bytes(std::span(&value, 1));
  bytes.insert(bytes.end(), added.begin(), added.end());
}

Bytes bytes_of(std::span<const std::int32_t> numbers) {
  const auto bytes = std::as_bytes(numbers);
  return {bytes.begin(), bytes.end()};
}

template <typename T>
T element_at(const Bytes& bytes, std::size_t index) {
  T value;
  std::memcpy(&value, &bytes.at(index * sizeof value), sizeof value);
  return value;
}

void add_entrant(Execution& job, const Op& op, const Workload& workload, const Entrant& entrant) {
  const KernelFile& kernel = *entrant.kernel;
  const auto add_fill = [&](const std::string& name, std::size_t bytes) {
    const bool is_zeroed = std::ranges::count(kernel.zeroed, name) > 0;
    append(job.buffers[HeatBuffer::fills], gpu::HeatFill{bytes, is_zeroed ? std::uint8_t{0} : kPoisonByte});
  };
  for (std::size_t i = 0; i < op.tensors.size(); ++i) {
    const Workload::Part& part = workload.parts()[i];
    add_fill(op.tensors[i].name, op.tensors[i].is_output ? part.rows * part.row_bytes() : 0);
  }
  for (std::size_t i = 0; i < kernel.scratch.size(); ++i)
    add_fill(kernel.scratch[i].name, entrant.scratch_bytes[i]);
  append(job.buffers[HeatBuffer::entrants],
         gpu::HeatEntrant{static_cast<std::uint32_t>(entrant.launches.size()),
                          static_cast<std::uint32_t>(op.tensors.size() + kernel.scratch.size())});
  job.launches.insert(job.launches.end(), entrant.launches.begin(), entrant.launches.end());
}

}  // namespace

std::optional<Trap> run_heat(gpu::GpuLink& link, const Op& op, const Workload& workload,
                             std::span<const Entrant> entrants, const TimingEffort& effort, Peaks& peaks) {
  const std::size_t count = entrants.size();
  std::random_device chance;
  const std::vector<std::int32_t> rows = workload.sample_rows(effort.checked_elements, chance());
  const gpu::HeatPlan plan{.least_rounds = effort.least_rounds,
                           .most_rounds = effort.most_rounds,
                           .budget_us = effort.microseconds_each * static_cast<double>(count),
                           .checked_round = chance() % effort.least_rounds};
  Execution job{.dtype = workload.test().dtype, .dims = workload.test().sizes};
  job.buffers.resize(HeatBuffer::first_tensor);
  append(job.buffers[HeatBuffer::plan], plan);
  job.buffers[HeatBuffer::picks] = bytes_of(workload.picks());
  job.buffers[HeatBuffer::sampled_rows] = bytes_of(rows);
  job.buffers[HeatBuffer::times].resize(count * plan.most_rounds * sizeof(float));
  for (const Workload::Part& part : workload.parts()) {
    const bool is_output = part.input.empty();
    append(job.buffers[HeatBuffer::tensors], gpu::HeatTensor{part.row_bytes(), part.rows, is_output});
    job.buffers.push_back(is_output ? Bytes(count * rows.size() * part.row_bytes()) : part.input);
  }
  std::string note =
      std::string(gpu::kHeatNote) + '\0' + gpu::compile_probes(link.host(), link.target()).native();
  for (const Entrant& entrant : entrants) {
    add_entrant(job, op, workload, entrant);
    note += '\0' + entrant.code.native();
  }
  if (auto trap = link.run(job, kLongestHeat, note, gpu::CardLock::Use::alone)) return trap;

  const auto answer = element_at<gpu::HeatPlan>(job.buffers[HeatBuffer::plan], 0);
  peaks = {answer.copy_bytes_per_second, answer.flops_per_second};
  for (std::size_t who = 0; who < count; ++who) {
    Timing& timing = *entrants[who].timing;
    timing.wrong.clear();
    for (std::size_t i = 0; i < op.tensors.size() && timing.wrong.empty(); ++i) {
      if (!op.tensors[i].is_output) continue;
      const std::span<const std::byte> all = job.buffers[HeatBuffer::first_tensor + i];
      timing.wrong = workload.find_wrong(i, rows, plan.checked_round, all.subspan(all.size() / count * who));
    }
    timing.samples.clear();
    for (std::size_t round = 0; round < answer.rounds; ++round)
      timing.samples.push_back(element_at<float>(job.buffers[HeatBuffer::times], (round * count) + who));
  }
  return std::nullopt;
}

}  // namespace grite::kernels
