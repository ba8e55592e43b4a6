#include "mcp/downstream/lodging.hpp"

#include <algorithm>

#include "mcp/json_text.hpp"

namespace autogate::mcp::downstream {
namespace {

Task<> answer_on_stream(std::shared_ptr<HostedSession> session, Packet packet) {
  const Answer answer = co_await session->dispatcher.receive(std::move(packet), session->stream);
  if (!answer.text.empty()) session->stream->send(answer.text);
}

Task<> end_stream_when_idle(std::shared_ptr<HostedSession> session) {
  co_await session->dispatcher.wait_until_idle(std::stop_token(), never);
  session->end_stream();
}

}  // namespace

Presence::Stay::Stay(Presence& presence, std::stop_token disconnected) : presence_(&presence) {
  ++presence.stays_;
  on_disconnect_.emplace(std::move(disconnected), Leave{this});
}

void Presence::Stay::Leave::operator()() const {
  Presence* presence = std::exchange(stay->presence_, nullptr);
  if (presence != nullptr && --presence->stays_ == 0) presence->left_ = Clock::now();
}

std::shared_ptr<HostedSession> Lodging::find(const std::string& id) const {
  const auto found = sessions_.find(id);
  return found == sessions_.end() ? nullptr : found->second;
}

std::shared_ptr<HostedSession> Lodging::host(SessionRecord record, Quota::Share share) {
  start_sweeping();
  auto& session = sessions_[record.client.session];
  if (!session) session = std::make_shared<HostedSession>(executor_, edge_, std::move(record));
  session->share = std::move(share);
  return session;
}

std::shared_ptr<HostedStateless> Lodging::stateless(const Visitor& visitor) {
  start_sweeping();
  std::string key;
  append_quoted(key, visitor.principal);
  append_quoted(key, visitor.endpoint);
  for (const std::string& group : visitor.groups) append_quoted(key, group);
  auto& hosted = stateless_[key];
  if (!hosted) {
    hosted = std::make_shared<HostedStateless>();
    hosted->client = std::make_shared<StatelessClient>(
        executor_, edge_, Client{visitor.principal, visitor.groups, visitor.endpoint});
  }
  return hosted;
}

void Lodging::end(const std::string& id) {
  if (const auto ended = sessions_.extract(id)) dismiss(ended.mapped());
}

void Lodging::deliver(const std::shared_ptr<HostedSession>& session, Packet packet) {
  spawn(executor_, answer_on_stream(session, std::move(packet)));
}

void Lodging::take_relayed(Relayed relayed) {
  const auto session = find(relayed.session);
  if (!session) return;
  if (relayed.packet.empty()) return end(relayed.session);
  Packet packet = read_packet(std::move(relayed.packet), edge_->limits);
  if (session->transport == Transport::legacy) return deliver(session, std::move(packet));
  const Message& message = packet.messages.front();
  if (refers_to_earlier(message)) session->dispatcher.settle(message);
}

void Lodging::start_sweeping() {
  if (closed_.raised()) throw std::runtime_error("the gateway is shutting down");
  if (!std::exchange(sweeping_, true)) spawn(executor_, sweep_regularly(shared_from_this()));
}

Task<> Lodging::sweep_regularly(std::shared_ptr<Lodging> self) {
  using std::chrono::milliseconds;
  const auto interval = std::clamp(milliseconds(self->edge_->limits.idle_session) / 8,
                                   milliseconds(100), milliseconds(30'000));
  while (true) {
    const Wake wake = co_await self->closed_.wait(std::stop_token(), Clock::now() + interval);
    if (wake == Wake::raised) break;
    self->sweep(Clock::now());
  }
}

void Lodging::sweep(Deadline now) {
  const Clock::duration idle_limit = edge_->limits.idle_session;
  for (const auto& [id, session] : std::unordered_map(sessions_)) {
    const Deadline seen = session->presence.last_seen(now);
    if (now - seen > idle_limit) {
      end(id);
    } else if (edge_->shared->has_replicas() && seen > session->renewed &&
               now - session->renewed > idle_limit / 4) {
      spawn(executor_, renew(shared_from_this(), session));
    }
  }
  std::erase_if(stateless_, [&](const auto& entry) {
    const HostedStateless& hosted = *entry.second;
    if (now - hosted.presence.last_seen(now) <= idle_limit) return false;
    spawn(executor_, dismiss(shared_from_this(), hosted.client));
    return true;
  });
}

Task<> Lodging::renew(std::shared_ptr<Lodging> self, std::shared_ptr<HostedSession> session) {
  const Deadline before = std::exchange(session->renewed, Clock::now());
  SessionRecord record{session->client(), session->transport};
  try {
    const bool lives = co_await renew_record(self->edge_, std::move(record));
    if (!lives) self->end(session->client().session);
  } catch (const std::exception&) {
    session->renewed = before;  // The session goes on, and the next sweep tries again.
  }
}

void Lodging::dismiss(const std::shared_ptr<HostedSession>& session) {
  session->share.reset();
  spawn(executor_,
        dismiss(shared_from_this(), std::shared_ptr<Dispatcher>(session, &session->dispatcher)));
  spawn(executor_, end_stream_when_idle(session));
}

template <typename Closable>
Task<> Lodging::dismiss(std::shared_ptr<Lodging> self, std::shared_ptr<Closable> guest) {
  ++self->leaving_;
  co_await guest->close();
  if (--self->leaving_ == 0) self->all_left_.raise();
}

Task<> Lodging::end_idle_streams() {
  draining_ = true;
  for (const auto& [id, session] : sessions_) spawn(executor_, end_stream_when_idle(session));
  for (const auto& [key, hosted] : stateless_) hosted->client->end_subscriptions();
  co_return;
}

Task<> Lodging::close() {
  closed_.raise();
  for (const auto& [id, session] : std::exchange(sessions_, {})) dismiss(session);
  for (const auto& [key, hosted] : std::exchange(stateless_, {})) {
    spawn(executor_, dismiss(shared_from_this(), hosted->client));
  }
  all_left_.reset();
  if (leaving_ > 0) co_await all_left_.wait();
}

}  // namespace autogate::mcp::downstream
