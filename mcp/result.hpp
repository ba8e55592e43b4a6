#pragma once

#include <string>

#include <boost/system/result.hpp>

namespace autogate::mcp {

/// An expected failure, with a message that names the cause.
struct Failure {
  std::string message;
};

/// Read a checked result with `*` and `->`.
template <typename T>
using Result = boost::system::result<T, Failure>;

}  // namespace autogate::mcp
