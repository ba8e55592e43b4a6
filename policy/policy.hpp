#pragma once

#include <string>
#include <vector>

#include "policy/places.hpp"
#include "policy/rules.hpp"

namespace autogate::policy {

/// The user's advice to the classifier.
struct Hints {
  std::vector<std::string> allow;
  std::vector<std::string> soft_deny;
  std::vector<std::string> hard_deny;
  std::vector<std::string> environment;
};

/// The settings that a decision depends on.
struct Policy {
  Places places;
  RuleSet rules;
  Hints hints;
  bool classify_all_shell = false;
  bool forward_arguments = true;
};

}  // namespace autogate::policy
