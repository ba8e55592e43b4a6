#pragma once

#include "gateway/team/authenticator.hpp"
#include "gateway/team/console/http.hpp"

// OpenID Connect's authorization code flow with PKCE. The page keeps the state and the verifier, so
// any replica can finish what another began; the client's secret stays here.
namespace autogate::team::console {

/// `{"redirectUri"}` gives `{"url", "state", "verifier"}`.
[[nodiscard]] Response begin_sign_in(const SignIn& provider, const mcp::Object& body);

/// `{"redirectUri", "code", "verifier"}` gives `{"idToken"}`, which is verified on each use.
mcp::Task<Response> finish_sign_in(SignIn provider, mcp::Object body);

}  // namespace autogate::team::console
