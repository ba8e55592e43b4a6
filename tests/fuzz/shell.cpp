#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "tests/policy/shell/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using autogate::policy::Effect;
  const auto analysis = autogate::test::analysis_of({reinterpret_cast<const char*>(data), size});
  if (analysis.abandoned && analysis.understood) std::abort();
  const auto only_looks = [](const Effect& effect) {
    return effect.known && effect.target.starts_with('/') &&
           (effect.access == Effect::Access::read || effect.access == Effect::Access::list);
  };
  for (const auto& part : analysis.parts) {
    if (!analysis.understood || !part.read_only) continue;
    if (part.danger || part.redirects_to_file) std::abort();
    if (!std::ranges::all_of(part.effects, only_looks)) std::abort();
  }
  return 0;
}
