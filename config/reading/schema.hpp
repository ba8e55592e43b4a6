#pragma once

#include "config/reading/setting.hpp"

// Checking and merging, both driven by data/settings.schema.json.
namespace autogate::config::reading {

/// The keys of `source` that are ours. Throws SettingsError at one that is misspelt, misplaced,
/// repeated or of the wrong type.
[[nodiscard]] Setting conform(const Source& source, std::vector<std::string>& notices);

/// Fills in from `lower` what `upper` does not say, and joins their lists.
void merge(Setting& upper, Setting lower);

/// `; did you mean "X"?`, or nothing if no candidate is near.
[[nodiscard]] std::string suggestion(std::string_view word,
                                     const std::vector<std::string_view>& candidates);

}  // namespace autogate::config::reading
