#include "mcp/downstream/subscriptions.hpp"

#include <algorithm>
#include <array>

#include <boost/asio/this_coro.hpp>

#include "mcp/downstream/shapes.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::downstream {
namespace {

constexpr std::array<const char*, 3> changing_lists = {"tools", "prompts", "resources"};

bool is_set(const Object& object, std::string_view key) {
  const Json* flag = object.find(key);
  return flag != nullptr && flag->is_true();
}

}  // namespace

bool Subscriptions::Listener::wants(const Notification& notification) const {
  if (notification.method != "notifications/resources/updated") {
    return methods.contains(notification.method);
  }
  // An update may name something inside the resource that was subscribed to.
  const std::string updated = notification.params.string_at("uri").value_or("");
  return std::ranges::any_of(uris, [&updated](const std::string& uri) {
    return updated == uri || updated.starts_with(uri.ends_with('/') ? uri : uri + '/');
  });
}

void Subscriptions::Listener::send(Notification notification) const {
  set_meta(notification.params, meta_key::subscription, id);
  outlet->notify(notification);
}

void Subscriptions::notify(Notification notification) {
  for (const auto& listener : listeners_) {
    if (listener->wants(notification)) listener->send(notification);
  }
}

Task<Reply> Subscriptions::ask(Request request, std::stop_token) {
  if (request.method == "roots/list") {
    roots_wanted_ = true;
    roots_fetched_.raise();
    if (roots_) co_return Success{*roots_};
  }
  co_return Error{error_code::unknown_method, "This client can be asked only during a call"};
}

Task<> Subscriptions::supply_roots(std::shared_ptr<Service> service, Json roots,
                                   std::stop_token stop) {
  constexpr std::chrono::seconds time_to_ask{1};
  constexpr std::chrono::milliseconds time_to_apply{100};
  roots_ = roots.detached();
  roots_fetched_.reset();
  service->notify({.method = "notifications/roots/list_changed"});
  const Wake wake = co_await roots_fetched_.wait(stop, Clock::now() + time_to_ask);
  if (wake == Wake::raised) co_await sleep_for(time_to_apply, stop);
}

Task<Reply> Subscriptions::listen(std::shared_ptr<Service> service, RequestMessage message,
                                  std::shared_ptr<Outlet> outlet, std::stop_token stop) {
  const Json* filter = message.request.params.find("notifications");
  if (filter == nullptr || !filter->is_object()) {
    co_return Error{error_code::invalid_params, R"("notifications" must be an object)"};
  }
  Reply description = co_await service->describe(stop);
  const auto* described = std::get_if<Success>(&description);
  if (described == nullptr) co_return description;

  const auto listener = std::make_shared<Listener>(Listener{message.id, std::move(outlet)});
  const Object capabilities = Object(described->result).object_at("capabilities");
  const Object granted = co_await grant(service, listener, Object(*filter), capabilities, stop);
  Notification acknowledgement{.method = "notifications/subscriptions/acknowledged"};
  acknowledgement.params.set("notifications", granted.to_json());
  if (!stop.stop_requested()) listener->send(std::move(acknowledgement));

  listeners_.insert(listener);
  co_await ended_.wait(stop);
  listeners_.erase(listener);
  const Executor executor = co_await boost::asio::this_coro::executor;
  spawn(executor, release(service, listener, shared_from_this()));

  Object result;
  set_meta(result, meta_key::subscription, message.id);
  co_return Success{result.to_json()};
}

Task<Object> Subscriptions::grant(std::shared_ptr<Service> service,
                                  std::shared_ptr<Listener> listener, Object wanted,
                                  Object capabilities, std::stop_token stop) {
  Object granted;
  for (const std::string list : changing_lists) {
    const std::string key = list + "ListChanged";
    if (!is_set(wanted, key) || !is_set(capabilities.object_at(list), "listChanged")) continue;
    granted.set(key, *wanted.find(key));
    listener->methods.insert("notifications/" + list + "/list_changed");
  }
  const Json* uris = wanted.find("resourceSubscriptions");
  if (uris == nullptr || !is_set(capabilities.object_at("resources"), "subscribe")) {
    co_return granted;
  }
  std::vector<Json> watched;
  for (const Json& element : uris->elements()) {
    const std::optional<std::string> uri = element.as_string();
    if (!uri || listener->uris.contains(*uri) || stop.stop_requested()) continue;
    if (!watchers_.contains(*uri)) {
      const bool agreed = co_await tell_service(service, "resources/subscribe", *uri, stop);
      if (!agreed) continue;
    }
    ++watchers_[*uri];
    listener->uris.insert(*uri);
    watched.push_back(element);
  }
  granted.set("resourceSubscriptions", Json::array(watched));
  co_return granted;
}

Task<> Subscriptions::release(std::shared_ptr<Service> service, std::shared_ptr<Listener> listener,
                              [[maybe_unused]] std::shared_ptr<Subscriptions> keep_alive) {
  for (const std::string& uri : listener->uris) {
    if (--watchers_[uri] > 0) continue;
    watchers_.erase(uri);
    if (ended_.raised()) continue;
    co_await tell_service(service, "resources/unsubscribe", uri, std::stop_token());
  }
}

Task<bool> Subscriptions::tell_service(std::shared_ptr<Service> service, std::string method,
                                       std::string uri, std::stop_token stop) {
  Request request{.method = std::move(method)};
  request.params.set("uri", Json::string(uri));
  const Reply reply = co_await service->handle(std::move(request), shared_from_this(), stop);
  co_return std::holds_alternative<Success>(reply);
}

}  // namespace autogate::mcp::downstream
