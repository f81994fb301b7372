#pragma once

// scripts/lint precompiles this for clang-tidy, which would otherwise read these libraries for each folder.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>

/// Never called: the templates that it uses are instantiated once, here.
inline std::string use_the_usual_templates(const std::string& text, std::string_view view) {
  using Json = nlohmann::ordered_json;
  const std::vector<std::string> texts;
  Json json = Json::parse(text);
  json.update({{"a", text}, {"b", 1}, {"c", true}, {"d", nullptr}, {"e", texts}, {"f", 1.0}, {"g", view}});
  json["e"].push_back(Json::parse(view).at("a").get<std::string>());
  json.erase("a");
  for (const auto& [key, value] : json.items()) json[key] = value.get<std::int64_t>() > 0 && value == json;
  return fmt::format("{} {} {} {} {}", json.dump(), json.value("b", 1), 1.0, view, fmt::join(texts, ""));
}
