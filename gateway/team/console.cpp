#include "gateway/team/console.hpp"

#include <array>
#include <mutex>

#include "gateway/store/background.hpp"
#include "gateway/store/json_lines.hpp"
#include "gateway/team/console/approvals.hpp"
#include "gateway/team/console/history.hpp"
#include "gateway/team/console/servers.hpp"
#include "gateway/team/console/sign_in.hpp"
#include "gateway/team/data.hpp"
#include "gateway/team/responses.hpp"
#include "policy/text.hpp"

namespace autogate::team {
namespace console {
namespace {

constexpr std::string_view one_approval = "/api/approvals/";

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> protective_headers{{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> media_types{{
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
}};

Response page_file(const Request& request) {
  const std::string path(path_of(request));
  const std::string name = path == "/" ? "/console/index.html" : path;
  const std::string_view text = name.starts_with("/console/") ? data_file(name.substr(1)) : "";
  for (const auto& [ending, type] : media_types) {
    if (request.method != "GET" || text.empty() || !name.ends_with(ending)) continue;
    return {.headers = {{"Content-Type", std::string(type)}}, .body = std::string(text)};
  }
  throw Refusal(404, "there is nothing at this path");
}

/// The API takes no cookies, so another site could not act as the person anyway.
void refuse_other_sites(const Request& request) {
  const auto site = mcp::http::find_header(request.headers, "Sec-Fetch-Site");
  if (site == "cross-site" || site == "same-site") {
    throw Refusal(403, "the API takes no requests from other sites");
  }
}

std::vector<std::string> groups_in(const mcp::Object& body) {
  std::vector<std::string> groups;
  const mcp::Json* listed = body.find("groups");
  for (const mcp::Json& group : listed == nullptr ? std::vector<mcp::Json>() : listed->elements()) {
    groups.push_back(group.as_string().value_or(""));
  }
  return groups;
}

}  // namespace
}  // namespace console

class Console::Site {
  using Request = console::Request;
  using Response = console::Response;

 public:
  explicit Site(Parts parts) : parts_(std::move(parts)) {}

  mcp::Task<Response> answer(const Request& request, std::stop_token stop) {
    const std::string path(console::path_of(request));
    if (!path.starts_with("/api/")) co_return console::page_file(request);
    console::refuse_other_sites(request);
    const std::string route = request.method + ' ' + path;
    if (path.starts_with("/api/sign-in")) co_return co_await sign_in(route, request);

    Admission admission = co_await admit(request);
    if (auto* refusal = std::get_if<Response>(&admission)) co_return std::move(*refusal);
    const Identity& identity = std::get<Identity>(admission);
    if (!identity.approver) {
      throw console::Refusal(403, identity.principal + " is in no group of auth.approvers");
    }
    if (route == "GET /api/session") co_return session(identity);
    co_return co_await for_approver(route, request, identity.principal, std::move(stop));
  }

 private:
  [[nodiscard]] std::shared_ptr<const config::Settings> settings() const {
    return parts_.settings("", {});
  }

  mcp::Task<Admission> admit(const Request& request) {
    std::string token = bearer_token(request.headers);
    if (mcp::http::find_header(request.headers, "Autogate-Credential") == "id-token") {
      return parts_.authenticator->admit_id_token(std::move(token));
    }
    return parts_.authenticator->admit(std::move(token), std::string(console::path_of(request)));
  }

  mcp::Task<Response> sign_in(const std::string& route, const Request& request) {
    std::optional<SignIn> provider = parts_.authenticator->sign_in();
    if (route == "GET /api/sign-in") {
      co_return console::json_response(provider ? R"({"oidc":true})" : R"({"oidc":false})");
    }
    if (provider && route == "POST /api/sign-in/begin") {
      co_return console::begin_sign_in(*provider, console::body_of(request));
    }
    if (provider && route == "POST /api/sign-in/finish") {
      co_return co_await console::finish_sign_in(std::move(*provider), console::body_of(request));
    }
    throw console::Refusal(404, "sign-in by OIDC needs auth.oidc.clientId and a reachable issuer");
  }

  mcp::Task<Response> for_approver(const std::string& route, const Request& request,
                                   const std::string& approver, std::stop_token stop) {
    store::Approvals& approvals = parts_.store->approvals;
    if (route == "GET /api/approvals") return console::list_approvals(approvals);
    if (route == "GET /api/queue") {
      return console::watch_queue(approvals, console::query_value(request, "seen"), stop);
    }
    if (const std::string path(console::path_of(request));
        path.starts_with(console::one_approval)) {
      const std::string id = path.substr(console::one_approval.size());
      if (request.method == "GET") return console::show_approval(approvals, id, approver);
      if (request.method == "POST") {
        return console::answer_approval(approvals, id, approver, console::body_of(request));
      }
    }
    if (route == "GET /api/decisions") {
      return reader_.run(
          [path = audit_path(), request] { return console::search_decisions(path, request); });
    }
    if (route == "GET /api/statistics") return statistics(console::query_value(request, "range"));
    if (route == "GET /api/servers") return servers(false);
    if (route == "POST /api/servers/check" && !parts_.health) return servers(true);
    if (route == "POST /api/try") {
      mcp::Object body = console::body_of(request);
      auto in_force = parts_.settings("", console::groups_in(body));
      body.take("groups");
      return console::try_call(std::move(in_force), health(), std::move(body));
    }
    throw console::Refusal(404, "the API has no " + policy::shorten(route, 100));
  }

  [[nodiscard]] Response session(const Identity& identity) const {
    std::string json;
    store::ObjectWriter object(json);
    object.text("principal", policy::printable(identity.principal));
    object.text("mode", name_of(settings()->mode));
    object.flag("serving", static_cast<bool>(parts_.health));
    object.close();
    return console::json_response(std::move(json));
  }

  [[nodiscard]] std::string audit_path() const { return store::audit_path(*settings()); }

  mcp::Task<Response> statistics(std::string range) {
    return reader_.run([this, range = std::move(range), path = audit_path()] {
      if (!statistics_) statistics_.emplace(path);
      return statistics_->report(range, store::time_now());
    });
  }

  mcp::Task<Response> servers(bool check_first) {
    if (check_first) {
      console::Health found = co_await console::check_servers(settings());
      const std::lock_guard lock(mutex_);
      checked_ = std::move(found);
    }
    co_return console::list_servers(*settings(), health());
  }

  console::Health health() {
    if (parts_.health) return parts_.health();
    const std::lock_guard lock(mutex_);
    return checked_;
  }

  const Parts parts_;
  std::mutex mutex_;
  console::Health checked_;
  std::optional<console::Statistics> statistics_;  ///< Touched only by `reader_`.
  store::Background reader_;
};

Console::Console(Parts parts) : site_(std::make_unique<Site>(std::move(parts))) {}

Console::~Console() = default;

mcp::Task<> Console::handle(mcp::http::Exchange& exchange) {
  mcp::http::Response response;
  try {
    response = co_await site_->answer(exchange.request(), exchange.disconnected());
  } catch (const console::Refusal& refusal) {
    response = responses::error(refusal.status, refusal.what());
  } catch (const store::Unavailable& error) {
    response = responses::error(503, error.what());
  }
  for (const auto& [name, value] : console::protective_headers) {
    response.headers.emplace_back(name, value);
  }
  exchange.respond(std::move(response));
}

}  // namespace autogate::team
