#pragma once

#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

namespace autogate::policy {

/// Every value that a server could take for the argument `name`. Servers written in Go ignore the
/// case of keys, so there may be several. A dotted name may lead into objects.
[[nodiscard]] std::vector<const boost::json::value*> values_of(const boost::json::object& arguments,
                                                               std::string_view name);

/// Whether an argument of this name may say which file, directory or host a call acts on.
[[nodiscard]] bool may_name_a_place(std::string_view argument);

}  // namespace autogate::policy
