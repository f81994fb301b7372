#include "grite/event/texts.h"

#include "grite/event/schema.h"

namespace grite {
namespace {

class TextWalker {
 public:
  explicit TextWalker(const TextVisitor& visit) : visit_(visit) {}

  void need(std::string_view name, auto& value) { may(name, value); }

  void may(std::string_view name, std::string& text) { visit_(name, text); }

  template <class T>
  void may(std::string_view name, std::optional<T>& value) {
    if (value) may(name, *value);
  }

  template <class T>
  void may(std::string_view name, std::vector<T>& values) {
    for (T& value : values) may(name, value);
  }

  template <class T>
  void may(std::string_view /*name*/, T& value) {
    if constexpr (requires { members(*this, value); }) members(*this, value);
  }

 private:
  const TextVisitor& visit_;
};

}  // namespace

void each_text(Payload payload, const TextVisitor& visit) {
  TextWalker walker(visit);
  std::visit([&](auto& data) { members(walker, data); }, payload);
}

}  // namespace grite
