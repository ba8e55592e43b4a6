#include "mcp/service.hpp"

namespace autogate::mcp {

bool ClientProfile::shows_forms() const {
  const Object declared(capabilities);
  const Json* elicitation = declared.find("elicitation");
  if (elicitation == nullptr || !elicitation->is_object()) return false;
  const Object modes(*elicitation);
  return modes.find("form") != nullptr || modes.find("url") == nullptr;
}

}  // namespace autogate::mcp
