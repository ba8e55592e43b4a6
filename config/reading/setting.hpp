#pragma once

#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/jsonc.hpp"
#include "config/load.hpp"

namespace autogate::config::reading {

/// An unset variable or an unreadable key file: the settings are sound, but this process lacks
/// something that they refer to.
class MissingValue : public SettingsError {
  using SettingsError::SettingsError;
};

/// A parsed settings file. Settings point into it.
struct Source {
  /// Throws SettingsError.
  Source(std::string named, std::string content);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  std::string path;
  std::string text;
  jsonc::Node root;
};

/// A value that fits the schema, with only our keys below it; or the absence of one.
struct Setting {
  const Source* source = nullptr;
  const jsonc::Node* node = nullptr;
  const boost::json::object* schema = nullptr;
  std::string name;  ///< Such as `permissions.deny[2]`.
  std::vector<Setting> children;

  explicit operator bool() const { return node != nullptr; }
  [[nodiscard]] const std::string& key() const { return node->key; }
  [[nodiscard]] bool is(jsonc::Node::Type type) const { return *this && node->type == type; }
  [[nodiscard]] const Setting& operator[](std::string_view member) const;

  /// `message`, after the file, line, column and name.
  [[nodiscard]] std::string about(const std::string& message) const;
  [[noreturn]] void fail(const std::string& problem) const;

  // Each of these is empty for an absent setting. Those that expand variables throw MissingValue.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string expanded() const;
  /// Expanded, and absolute: a relative path starts at the directory of its settings file.
  [[nodiscard]] std::string path() const;
  /// Expanded, and checked to be HTTP or HTTPS.
  [[nodiscard]] std::string url() const;
  /// A list's strings without repeats, or a lone string.
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::vector<std::string> expanded_list() const;
  [[nodiscard]] StringMap environment() const;
  [[nodiscard]] StringMap headers() const;

  [[nodiscard]] bool is_true() const { return text() == "true"; }
  [[nodiscard]] double number() const;

  // Each of these leaves `target` at its default if the setting is absent.
  void into(std::string& target) const;
  void into(bool& target) const;
  void into(std::size_t& target) const;
  void into(std::optional<int>& target) const;
  template <typename Count, typename Unit>
  void into(std::chrono::duration<Count, Unit>& target) const {
    if (*this) target = std::chrono::duration<Count, Unit>(std::llround(std::ceil(number())));
  }
};

/// What every part of one load needs.
struct Context {
  const Overrides& overrides;
  std::string start_directory;
  std::vector<std::string>& notices;

  /// Runs `read`. In a tolerant load, a missing value ends it with a notice only.
  template <typename Read>
  void if_available(Read read) const {
    try {
      read();
    } catch (const MissingValue& missing) {
      if (!overrides.tolerant) throw;
      notices.emplace_back(missing.what());
    }
  }
};

[[nodiscard]] bool is_web_url(std::string_view text);

/// Why that header cannot be sent, without quoting its value.
[[nodiscard]] std::optional<std::string> header_problem(std::string_view name,
                                                        std::string_view value);
/// Puts `more` in place of the headers with the same names in any letter case.
void override_headers(StringMap& headers, const StringMap& more);

/// Adds those of `more` that `list` lacks.
void append_new(std::vector<std::string>& list, const std::vector<std::string>& more);

}  // namespace autogate::config::reading
