// Any settings file is either taken, and can be merged with itself, or gets a SettingsError.
#include <cstdint>

#include "config/reading/schema.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace autogate::config;
  try {
    const reading::Source source("settings.json", {reinterpret_cast<const char*>(data), size});
    std::vector<std::string> notices;
    reading::Setting upper = reading::conform(source, notices);
    reading::merge(upper, upper);
  } catch (const SettingsError&) {
    return 0;
  }
  return 0;
}
