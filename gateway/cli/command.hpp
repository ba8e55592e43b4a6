#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/load.hpp"

namespace autogate::cli {

/// An option (`--json`) or an operand (`ID`).
struct Parameter {
  std::string name;
  std::string help;
  std::string value;  ///< What an option takes, such as `FILE`; empty for a switch.
  bool repeats = false;
  bool required = false;
  std::vector<std::string> choices;
};

/// What the user typed.
class Invocation {
 public:
  explicit Invocation(std::map<std::string, std::vector<std::string>, std::less<>> given)
      : given_(std::move(given)) {}

  void set(const std::string& name, std::vector<std::string> values) {
    given_[name] = std::move(values);
  }

  /// The words after `--` are the values of `--`.
  [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }
  [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view name) const;

  /// From `--config`, which every command takes, and the options of `policy_options`.
  [[nodiscard]] config::Overrides overrides() const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
};

/// One description serves parsing, help, the manual page and shell completion.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  /// Returns the exit status. An exception is printed, and gives status 1.
  int (*run)(const Invocation&) = nullptr;
};

[[nodiscard]] std::vector<std::string> mode_choices();

/// `--workspace`, `--mode` and `--task`, followed by `more`.
[[nodiscard]] std::vector<Parameter> policy_options(std::vector<Parameter> more = {});

}  // namespace autogate::cli
