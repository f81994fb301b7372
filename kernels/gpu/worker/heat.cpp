#include "kernels/gpu/worker/heat.h"

#include <fmt/format.h>

#include <cstring>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/gpu/heat_protocol.h"
#include "kernels/gpu/worker/deadline.h"
#include "kernels/gpu/worker/stopwatch.h"

namespace grite::kernels::gpu {
namespace {

constexpr Duration kLongestRun{3'000};
/// The most that a kernel's arguments can take, and their size.
constexpr std::size_t kPackedBytes = 32'768 + sizeof(std::uint64_t);

class Heat {
 public:
  Heat(const WorkerLink& link, const Driver& driver, const Job& job)
      : link_(link),
        driver_(driver),
        job_(job),
        paths_(split(job.note, '\0')),
        probes_(load(read_file(paths_.at(1)))),
        stopwatch_(driver),
        picks_(uploaded(job.buffers[HeatBuffer::picks])),
        sampled_rows_(uploaded(job.buffers[HeatBuffer::sampled_rows])),
        packed_(allocate(kPackedBytes)),
        dims_(job.dims.begin(), job.dims.end()) {
    for (const HeatTensor& tensor : section<HeatTensor>(HeatBuffer::tensors)) {
      const std::span<std::byte> given = job.buffers.at(HeatBuffer::first_tensor + tensors_.size());
      tensors_.push_back({tensor, allocate(tensor.rows * tensor.row_bytes), uploaded(given), given});
    }
  }

  std::optional<Trap> enter_all() {
    std::span<const Geometry> launches = job_.launches;
    std::span<const HeatFill> fills = section<HeatFill>(HeatBuffer::fills);
    for (const HeatEntrant& entrant : section<HeatEntrant>(HeatBuffer::entrants)) {
      if (auto trap = enter(launches.first(entrant.launches), fills.first(entrant.buffers))) return trap;
      launches = launches.subspan(entrant.launches);
      fills = fills.subspan(entrant.buffers);
    }
    return std::nullopt;
  }

  void run() {
    HeatPlan& plan = section<HeatPlan>(HeatBuffer::plan)[0];
    // The probes also bring the card's clocks up.
    plan.flops_per_second = stopwatch_.flops_per_second(probes_);
    plan.copy_bytes_per_second = stopwatch_.copy_bytes_per_second(probes_);
    for (Entrant& entrant : entrants_) time(entrant, 0);
    const std::span<float> times = section<float>(HeatBuffer::times);
    const std::size_t count = entrants_.size();
    double spent = 0;
    std::uint32_t& round = plan.rounds;
    for (; round < plan.least_rounds || (round < plan.most_rounds && spent < plan.budget_us); ++round) {
      for (std::size_t turn = 0; turn < count; ++turn) {
        const std::size_t who = (turn + round) % count;
        spent += times[(round * count) + who] = time(entrants_[who], round);
        if (round == plan.checked_round) sample_outputs(who);
      }
    }
  }

  void release() const {
    for (const DeviceAddress address : allocations_) driver_.release(address);
    for (Module module : modules_) driver_.unload(module);
    stopwatch_.release();
  }

 private:
  struct Placed {
    HeatTensor layout;
    DeviceAddress whole;
    /// The job's buffer, and its like on the card.
    DeviceAddress staged;
    std::span<std::byte> given;
  };

  struct Call {
    Function function;
    Geometry geometry;
    /// Absent: it is an entry, which takes the dims and the buffers.
    std::optional<std::vector<std::byte>> packed;
  };

  struct Entrant {
    std::span<const HeatFill> fills;
    std::vector<DeviceAddress> buffers;
    std::vector<Call> calls;
  };

  template <typename T>
  std::span<T> section(std::size_t index) const {
    return {reinterpret_cast<T*>(job_.buffers[index].data()), job_.buffers[index].size() / sizeof(T)};
  }

  Module load(const std::string& cubin) { return modules_.emplace_back(driver_.load(cubin)); }

  DeviceAddress allocate(std::size_t bytes) {
    return allocations_.emplace_back(driver_.allocate(std::max<std::size_t>(bytes, 1)));
  }

  DeviceAddress uploaded(std::span<const std::byte> bytes) {
    const DeviceAddress address = allocate(bytes.size());
    driver_.upload(address, bytes);
    return address;
  }

  std::vector<void*> arguments_of(Entrant& entrant) {
    std::vector<void*> arguments;
    arguments.reserve(dims_.size() + entrant.buffers.size() + 1);
    for (std::int32_t& dim : dims_) arguments.push_back(&dim);
    for (DeviceAddress& address : entrant.buffers) arguments.push_back(&address);
    arguments.push_back(&packed_);
    return arguments;
  }

  std::vector<std::byte> pack(Module module, Entrant& entrant) {
    const Deadline deadline(link_, kLongestRun);
    driver_.launch(module, entry_name(entrant.calls.size()), {{1, 1, 1}, {1, 1, 1}},
                   arguments_of(entrant).data());
    std::uint64_t size = 0;
    driver_.download(std::as_writable_bytes(std::span(&size, 1)), packed_);
    std::vector<std::byte> bytes(std::min(size, kPackedBytes - sizeof size));
    if (!bytes.empty()) driver_.download(bytes, packed_ + sizeof size);
    return bytes;
  }

  std::optional<Trap> enter(std::span<const Geometry> launches, std::span<const HeatFill> fills) {
    const std::string file = read_file(paths_.at(2 + entrants_.size()));
    const std::size_t line = file.starts_with(' ') ? file.find('\n') : 0;
    const std::vector<std::string_view> symbols = split(std::string_view(file).substr(0, line), ' ');
    Module module = load(file.substr(line == 0 ? 0 : line + 1));
    Entrant& entrant = entrants_.emplace_back(Entrant{fills});
    for (std::size_t i = 0; i < fills.size(); ++i)
      entrant.buffers.push_back(i < tensors_.size() ? tensors_[i].whole : allocate(fills[i].bytes));
    for (std::size_t i = 0; i < launches.size(); ++i) {
      Call call{driver_.find(module, symbols.empty() ? entry_name(i) : std::string(symbols.at(i))),
                launches[i]};
      const std::int64_t threads =
          std::int64_t{call.geometry.block[0]} * call.geometry.block[1] * call.geometry.block[2];
      if (const int most = driver_.most_threads(call.function); threads > most) {
        return Trap{
            Fault::unwritten_output,
            fmt::format(
                "the launch has {} threads in a block, and the kernel's registers or launch bounds allow {}",
                threads, most)};
      }
      try {
        driver_.reserve_shared(call.function, call.geometry.shared_bytes);
      } catch (const Error& error) {
        return Trap{Fault::unwritten_output, error.what()};
      }
      if (!symbols.empty()) call.packed = pack(module, entrant);
      entrant.calls.push_back(std::move(call));
    }
    return std::nullopt;
  }

  void gather(DeviceAddress to, DeviceAddress from, DeviceAddress picks, std::size_t row_bytes,
              std::size_t rows) const {
    std::array<void*, 5> arguments{&to, &from, &picks, &row_bytes, &rows};
    driver_.start(driver_.find(probes_, "grite_gather"), {{4096, 1, 1}, {256, 1, 1}}, arguments.data());
  }

  /// Every run starts from inputs and poison that are laid out anew, so none gains from the one before.
  float time(Entrant& entrant, std::uint32_t round) {
    for (const Placed& tensor : tensors_) {
      if (tensor.layout.is_output) continue;
      gather(tensor.whole, tensor.staged, picks_ + (round * sizeof(std::int32_t)), tensor.layout.row_bytes,
             tensor.layout.rows);
    }
    for (std::size_t i = 0; i < entrant.fills.size(); ++i) {
      if (entrant.fills[i].bytes > 0)
        driver_.fill(entrant.buffers[i], entrant.fills[i].value, entrant.fills[i].bytes);
    }
    std::vector<void*> arguments = arguments_of(entrant);
    const Deadline deadline(link_, kLongestRun);
    return stopwatch_.time([&] {
      for (Call& call : entrant.calls) {
        if (call.packed)
          driver_.start_packed(call.function, call.geometry, *call.packed);
        else
          driver_.start(call.function, call.geometry, arguments.data());
      }
    });
  }

  void sample_outputs(std::size_t who) const {
    const std::size_t rows = section<std::int32_t>(HeatBuffer::sampled_rows).size();
    for (const Placed& tensor : tensors_) {
      if (!tensor.layout.is_output) continue;
      const std::size_t bytes = rows * tensor.layout.row_bytes;
      gather(tensor.staged, tensor.whole, sampled_rows_, tensor.layout.row_bytes, rows);
      driver_.download(tensor.given.subspan(who * bytes, bytes), tensor.staged);
    }
  }

  const WorkerLink& link_;
  const Driver& driver_;
  const Job& job_;
  std::vector<DeviceAddress> allocations_;
  std::vector<Module> modules_;
  std::vector<std::string_view> paths_;
  Module probes_;
  Stopwatch stopwatch_;
  DeviceAddress picks_;
  DeviceAddress sampled_rows_;
  DeviceAddress packed_;
  std::vector<std::int32_t> dims_;
  std::vector<Placed> tensors_;
  std::vector<Entrant> entrants_;
};

}  // namespace

std::optional<Trap> serve_heat(const WorkerLink& link, const Driver& driver, const Job& job) {
  Heat heat(link, driver, job);
  std::optional<Trap> trap = heat.enter_all();
  if (!trap) heat.run();
  heat.release();
  return trap;
}

}  // namespace grite::kernels::gpu
