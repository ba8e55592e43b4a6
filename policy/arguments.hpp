#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include <boost/json/object.hpp>

namespace autogate::policy {

/// Arguments that are no object, or that could be read in two ways.
class BadArguments : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A call's arguments, parsed once. Copies share the tree.
class Arguments {
 public:
  /// `{}`.
  Arguments();
  /// Throws BadArguments.
  explicit Arguments(std::string text);
  /// The same, for a part of a larger text that `owner` keeps alive.
  Arguments(std::string_view text, std::shared_ptr<const std::string> owner);

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] const boost::json::object& tree() const;

  /// Keys sorted, no spacing, numbers as written: equal only for the same arguments.
  [[nodiscard]] std::string canonical() const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace autogate::policy
