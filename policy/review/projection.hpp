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

enum class Purpose {
  record,  ///< For the audit log, and later transcripts.
  review,  ///< For the verdict on this very call: a write shows far more of what it writes.
};

[[nodiscard]] Projection project(const Call& call, Purpose purpose = Purpose::record);

}  // namespace autogate::policy
