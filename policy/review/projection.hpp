#pragma once

#include <string>

#include "policy/call.hpp"

namespace autogate::policy {

/// A call as the classifier and the audit log see it: bounded, and without secrets.
struct Projection {
  std::string json;             ///< One object, on one line.
  bool carries_secret = false;  ///< Anywhere in the arguments, cut parts included.
  bool text_cut = false;        ///< A command or statement did not fit whole.
};

[[nodiscard]] Projection project(const Call& call);

}  // namespace autogate::policy
