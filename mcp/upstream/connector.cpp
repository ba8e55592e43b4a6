#include "mcp/upstream/connector.hpp"

#include "mcp/upstream/remote_server.hpp"

namespace autogate::mcp::upstream {
namespace {

/// How long a process may ignore `server/discover` before it is also sent `initialize`.
constexpr std::chrono::seconds probe_patience{3};

Era other_than(Era era) { return era == Era::session ? Era::stateless : Era::session; }

bool failed(const Greeting& greeting) { return std::holds_alternative<Error>(greeting); }

bool only_rules_out_the_era(const Error& error) {
  return error.code == error_code::unknown_method || error.code == error_code::unsupported_version;
}

}  // namespace

struct Connector::Attempt {
  Transport transport;
  Deadline deadline;
  std::shared_ptr<Link> link;
  bool worth_another_era = false;  ///< After the last greeting.
  unsigned initialize_refusal = 0;
};

Connector::Connector(std::shared_ptr<Context> context)
    : context_(std::move(context)), likely_era_(context_->client.era) {}

Connector::Transport Connector::first_transport() const {
  const auto* remote = std::get_if<Remote>(&context_->options.target);
  if (remote == nullptr) return Transport::stdio;
  return remote->transport == Remote::Transport::sse ? Transport::sse : Transport::streamable;
}

bool Connector::may_fall_back_to_sse(const Attempt& attempt) const {
  const unsigned status = attempt.initialize_refusal;
  return (status == 400 || status == 404 || status == 405) &&
         std::get<Remote>(context_->options.target).transport == Remote::Transport::detect;
}

std::shared_ptr<Link> Connector::make_link(Transport transport) const {
  if (transport == Transport::stdio) return make_stdio_link(context_);
  return transport == Transport::sse ? make_sse_link(context_, remote_)
                                     : make_streamable_link(context_, remote_);
}

Task<Greeting> Connector::connect() {
  if (const auto* remote = std::get_if<Remote>(&context_->options.target); remote && !remote_) {
    Result<http::Url> url = http::Url::parse(remote->url);
    if (!url) {
      co_return context_->error("cannot be reached: " + url.error().message,
                                Error::Origin::not_sent);
    }
    remote_ = std::make_shared<RemoteServer>(context_, std::move(*url));
  }
  Attempt attempt{first_transport(), Clock::now() + context_->options.start_timeout};
  Greeting greeting = co_await find_era(attempt);
  if (failed(greeting) && may_fall_back_to_sse(attempt)) {
    attempt.link->end("was given up");
    attempt.transport = Transport::sse;
    Greeting older = co_await greet(attempt, Era::session, attempt.deadline);
    if (!failed(older)) {
      greeting = std::move(older);
    } else {
      std::get<Error>(greeting).message += "; on HTTP+SSE, " + std::get<Error>(older).message;
    }
  }
  if (failed(greeting) && attempt.link) attempt.link->end("was given up");
  co_return greeting;
}

Task<Greeting> Connector::find_era(Attempt& attempt) {
  if (const auto pinned = context_->options.era) {
    co_return co_await greet(attempt, *pinned, attempt.deadline);
  }
  const Era first = attempt.transport == Transport::sse ? Era::session : likely_era_;
  const bool probes = first == Era::stateless && attempt.transport == Transport::stdio;
  const Deadline patience =
      probes ? Clock::now() +
                   std::min<Clock::duration>(probe_patience, context_->options.start_timeout / 2)
             : attempt.deadline;
  Greeting greeting = co_await greet(attempt, first, patience);
  if (!failed(greeting) || !attempt.worth_another_era) co_return greeting;

  const bool was_silent = Clock::now() >= patience;
  Greeting second = co_await greet(attempt, other_than(first), attempt.deadline);
  if (failed(second) && was_silent && attempt.worth_another_era) {
    // It was only slow to start: it has since died of the probe, or is stateless after all.
    const Era third = attempt.link->loss() ? Era::session : Era::stateless;
    co_return co_await greet(attempt, third, attempt.deadline);
  }
  if (!failed(second)) co_return second;
  Greeting& of_session = first == Era::session ? greeting : second;
  Greeting& of_stateless = first == Era::session ? second : greeting;
  const bool is_no_session = only_rules_out_the_era(std::get<Error>(of_session));
  co_return std::move(is_no_session ? of_stateless : of_session);
}

Task<Greeting> Connector::greet(Attempt& attempt, Era era, Deadline deadline) {
  attempt.worth_another_era = false;
  if (context_->closing().stop_requested()) {
    co_return context_->error("was shut down", Error::Origin::not_sent);
  }
  if (!attempt.link || attempt.link->loss()) {
    attempt.link = make_link(attempt.transport);
    const std::optional<Failure> failure = co_await attempt.link->open(attempt.deadline);
    if (failure) co_return context_->error(failure->message, Error::Origin::not_sent);
  }
  const auto greet_in_era = era == Era::session ? greet_in_session : greet_statelessly;
  Greeting greeting = co_await greet_in_era(context_, attempt.link, deadline);
  auto* error = std::get_if<Error>(&greeting);
  if (error == nullptr) {
    likely_era_ = era;
    co_return greeting;
  }

  const unsigned refusal = attempt.link->last_refusal();
  const bool was_answered = error->origin == Error::Origin::peer;
  if (era == Era::session) attempt.initialize_refusal = refusal;
  attempt.worth_another_era =
      Clock::now() < attempt.deadline &&
      (was_answered || refusal != 0 || attempt.transport == Transport::stdio ||
       (era == Era::stateless && error->origin == Error::Origin::outcome_unknown));
  if (was_answered) error->message = context_->about("refused the handshake: " + error->message);
  error->origin = Error::Origin::not_sent;
  co_return greeting;
}

}  // namespace autogate::mcp::upstream
