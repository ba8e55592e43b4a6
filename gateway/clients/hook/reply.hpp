#pragma once

#include "gateway/clients/client.hpp"

namespace autogate::clients {

/// What a hook has to say about a call.
struct Stance {
  /// `none` leaves the call to the client's own rules, and `allow` spares the person its prompt.
  enum class Type { none, allow, ask, deny };

  Type type = Type::none;
  std::string reason;
};

struct HookReply {
  int status = 0;
  std::string out;
  std::string err;
};

/// Each client runs the call if the answer is in another's dialect, or has a key too many.
[[nodiscard]] HookReply reply_in_dialect(const HookForm& form, const Stance& stance);

}  // namespace autogate::clients
