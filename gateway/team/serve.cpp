#include "gateway/team/serve.hpp"

#include <charconv>
#include <csignal>
#include <cstdlib>
#include <functional>
#include <thread>

#include <boost/asio/ip/host_name.hpp>
#include <sys/resource.h>

#include "gateway/team/routes.hpp"
#include "gateway/team/signals.hpp"
#include "gateway/team/workers.hpp"
#include "mcp/log.hpp"

namespace autogate::team {
namespace {

/// The usual soft limit of 1,024 descriptors would end at a few hundred sessions.
void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

mcp::http::ServerOptions listening_options(const config::Settings& settings,
                                           const ListenAddress& address) {
  const config::Serve& serve = settings.team->serve;
  const config::Auth& auth = settings.team->auth;
  mcp::http::ServerOptions options{.host = address.host,
                                   .port = address.port,
                                   .certificate_file = serve.certificate_file,
                                   .key_file = serve.key_file,
                                   .allowed_hosts = serve.allowed_hosts,
                                   .allowed_origins = serve.allowed_origins,
                                   .body_limit = settings.limits.message_bytes};
  // Checking Host stops DNS rebinding, which gains nothing where each request needs a credential;
  // and balancers and probes use names that we cannot know.
  if (!config::is_loopback(address.host) && serve.allowed_hosts.empty()) {
    options.allowed_hosts.emplace_back("*");
  }
  for (const std::string& text : {settings.public_url, auth.oidc ? auth.oidc->audience : ""}) {
    if (const auto url = mcp::http::Url::parse(text)) {
      options.allowed_hosts.push_back(url->host);
      options.allowed_origins.push_back(url->origin);
    }
  }
  return options;
}

/// Every part of `serve`, in the order in which they depend on each other.
class Gateway {
 public:
  Gateway(LiveSettings& settings, const std::vector<mcp::Executor>& workers,
          const mcp::http::ServerOptions& options)
      : settings_(settings),
        options_(options),
        store_(std::make_shared<store::Store>(*settings.current())),
        identities_(std::make_shared<Identities>(workers.front(), settings.current()->team->auth,
                                                 operator_token_)),
        hub_({.settings =
                  [this](const mcp::Client& client) {
                    return settings_.of(client.principal, client.groups);
                  },
              .store = store_,
              .observer = std::bind_front(&Metrics::count_decision, &metrics_)}),
        endpoint_(workers, hub_.factory(), routing::shared_state(store_),
                  routing::limits_of(*settings.current()),
                  settings.current()->team->serve.sessions_per_principal),
        console_({.store = store_,
                  .settings = std::bind_front(&LiveSettings::of, &settings_),
                  .authenticator = identities_,
                  .health = std::bind_front(&routing::Hub::health, &hub_)}),
        routes_{settings_, *identities_, *store_, hub_, endpoint_, console_, metrics_},
        server_(workers, options, std::bind_front(&Routes::handle, &routes_)) {}

  mcp::Task<> run() {
    settings_.set_own_url(own_url());
    const std::stop_token stop = finished_.get_token();
    std::vector<mcp::Task<>> duties;
    duties.push_back(handle_signals(
        {SIGTERM, SIGINT}, [this] { on_signal(); }, stop));
    duties.push_back(settings_.follow([this] { on_new_settings(); }, stop));
    duties.push_back(identities_->follow(stop));
    duties.push_back(serve_until_signalled());
    co_await mcp::all_of(std::move(duties));
  }

 private:
  void on_new_settings() {
    identities_->configure(settings_.current()->team->auth);
    hub_.settings_changed();
  }

  void on_signal() {
    // Audit records are already with the kernel, and the servers die with us.
    if (signalled_.raised()) std::_Exit(1);
    signalled_.raise();
  }

  mcp::Task<> serve_until_signalled() {
    // Whoever reads that we listen may signal us at once, so the handlers get to start first.
    co_await mcp::sleep_for(std::chrono::milliseconds(0));
    announce();
    co_await signalled_.wait();

    const std::chrono::seconds patience = settings_.current()->team->serve.drain;
    log::info("draining: calls under way have " + std::to_string(patience.count()) + " seconds");
    std::vector<mcp::Task<>> draining;
    draining.push_back(server_.drain(mcp::Clock::now() + patience));
    draining.push_back(endpoint_.end_idle_streams());
    co_await mcp::all_of(std::move(draining));
    finished_.request_stop();
    co_await endpoint_.close();
    co_await hub_.close();
  }

  [[nodiscard]] std::string origin_at(const std::string& host) const {
    return (options_.certificate_file.empty() ? "http://" : "https://") +
           (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" +
           std::to_string(server_.port());
  }

  /// Never from a request's Host: a caller could then send approvers to a page of its own.
  [[nodiscard]] std::string own_url() const {
    const std::optional<config::Oidc> oidc = settings_.current()->team->auth.oidc;
    if (const auto url = mcp::http::Url::parse(oidc ? oidc->audience : "")) return url->origin;
    const bool everywhere = options_.host == "0.0.0.0" || options_.host == "::";
    return origin_at(everywhere ? boost::asio::ip::host_name() : options_.host);
  }

  void announce() const {
    const std::string origin = origin_at(options_.host);
    if (settings_.current()->servers.empty()) log::warn("the settings name no server");
    if (!identities_->required()) log::info("console: " + origin + "/#token=" + operator_token_);
    log::info("listening on " + origin);
  }

  LiveSettings& settings_;
  const mcp::http::ServerOptions options_;
  const std::string operator_token_ = make_operator_token();
  mcp::Signal signalled_;
  std::stop_source finished_;

  Metrics metrics_;
  std::shared_ptr<store::Store> store_;
  std::shared_ptr<Identities> identities_;
  routing::Hub hub_;
  mcp::HttpEndpoint endpoint_;
  Console console_;
  Routes routes_;
  mcp::http::Server server_;
};

}  // namespace

ListenAddress parse_listen_address(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  ListenAddress address{.host = text.substr(0, colon)};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data() + (colon + 1), last, address.port);
  const bool bracketed = address.host.starts_with('[') && address.host.ends_with(']');
  if (bracketed) address.host = address.host.substr(1, address.host.size() - 2);
  if (colon == std::string::npos || error != std::errc() || end != last || address.host.empty() ||
      (!bracketed && address.host.find(':') != std::string::npos)) {
    throw std::invalid_argument("cannot listen on \"" + text +
                                "\": write HOST:PORT, such as 127.0.0.1:8740 or [::1]:8740");
  }
  return address;
}

ListenAddress listen_address(const config::Settings& settings, std::optional<std::string> flag) {
  const config::Serve& wishes = settings.team->serve;
  if (flag && wishes.listen_is_managed) {
    log::warn("serve.listen is managed, so --listen is ignored");
    flag.reset();
  }
  ListenAddress address = parse_listen_address(flag.value_or(wishes.listen));
  if (!config::is_loopback(address.host) && !settings.team->auth.required()) {
    throw std::runtime_error("without \"auth\" in the settings, serve listens only on loopback; " +
                             address.host + " would let anybody in");
  }
  return address;
}

void serve(config::Overrides overrides, const std::optional<std::string>& listen) {
  overrides.serving = true;
  LiveSettings settings(std::move(overrides));
  mcp::run_to_end(settings.prepare());
  const auto first = settings.current();
  const config::Serve& wishes = first->team->serve;
  const auto options = listening_options(*first, listen_address(*first, listen));
  raise_descriptor_limit();

  Workers workers(wishes.threads.value_or(std::max(std::thread::hardware_concurrency(), 1U)));
  Gateway gateway(settings, workers.executors(), options);
  workers.run(gateway.run());
}

}  // namespace autogate::team
