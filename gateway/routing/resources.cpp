#include "gateway/routing/resources.hpp"

#include <charconv>

#include "gateway/gate/local_files.hpp"
#include "gateway/routing/clearance.hpp"
#include "gateway/routing/merging.hpp"
#include "policy/text.hpp"

namespace autogate::routing {
namespace {

/// Lenient where a URL parser is strict, since a server may be too.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return decoded;
}

/// A read of `files` by `server`, or by no server, so that only rules on paths apply to it.
policy::Call read_of(const std::vector<std::string>& files, std::string server,
                     const config::Settings& settings) {
  Entries paths;
  for (const std::string& file : files) paths.push_back(mcp::Json::string(file));
  mcp::Object arguments;
  arguments.set("paths", mcp::Json::array(paths));
  policy::Tool tool{.server = std::move(server),
                    .name = "resources/read",
                    .profile = {.kind = policy::Kind::read, .paths = {"paths"}},
                    .shares_file_system = true,
                    .base_directory = settings.policy.places.start_directory};
  return {std::make_shared<const policy::Tool>(std::move(tool)),
          policy::Arguments(std::string(arguments.to_json().text()))};
}

bool is_restricted(const std::vector<std::string>& files, const config::Settings& settings) {
  if (!settings.lockdown.empty()) return true;
  // In this mode all that is left are the rules and the protection of autogate's own files.
  return !files.empty() && policy::decide(settings.policy, read_of(files, "", settings),
                                          {.mode = policy::Mode::yolo}, gate::local_files())
                                   .verdict != policy::Verdict::run;
}

std::string as_wildcard(std::string_view uri_template) {
  std::string pattern;
  bool in_expression = false;
  for (const char letter : uri_template) {
    if (letter == '{') pattern += '*';
    in_expression = in_expression || letter == '{';
    if (!in_expression) pattern += letter;
    in_expression = in_expression && letter != '}';
  }
  return pattern;
}

Backend* lister_of(const Backends& backends, const std::string& uri) {
  for (const List list : {List::resources, List::templates}) {
    for (const auto& backend : backends) {
      for (const mcp::Json& entry : backend->entries(list)) {
        const std::string listed =
            mcp::Object(entry).string_at(names_of(list).identity).value_or("");
        if (listed == uri) return backend.get();
        if (list == List::templates && policy::matches_wildcard(as_wildcard(listed), uri)) {
          return backend.get();
        }
      }
    }
  }
  return nullptr;
}

/// The server that lists it. A link in a tool's result may be in no list: then all that could.
mcp::Task<std::vector<Backend*>> possible_owners(const Passage& passage, std::string uri) {
  const Backends& backends = *passage.backends;
  Backend* owner = passage.lone_backend();
  if (owner == nullptr) owner = lister_of(backends, uri);
  if (owner == nullptr) {
    co_await refresh(backends, List::resources, passage.stop);
    co_await refresh(backends, List::templates, passage.stop);
    owner = lister_of(backends, uri);
  }
  std::vector<Backend*> owners;
  for (const auto& backend : backends) {
    const bool could = backend->description() && backend->may_offer("resources");
    if (owner == nullptr ? could : owner == backend.get()) owners.push_back(backend.get());
  }
  co_return owners;
}

/// The first reply that is no error. `continuation` holds a retry to the server that asked for it.
mcp::Task<mcp::Reply> try_owners(const Passage& passage, std::vector<Backend*> owners,
                                 Continuation continuation) {
  mcp::Reply reply = mcp::Error{.code = mcp::error_code::unknown_resource,
                                .message = "Resource not found: no server offers it"};
  mcp::Request request = passage.request;
  request.state = continuation.server_state;
  for (Backend* owner : owners) {
    if (continuation.server.value_or(owner->name()) != owner->name()) continue;
    reply = co_await owner->forward(request, passage.caller, passage.stop);
    if (std::holds_alternative<mcp::Error>(reply)) continue;
    continuation.server = owner->name();
    continuation.wrap(reply);
    break;
  }
  co_return reply;
}

}  // namespace

std::vector<std::string> files_named_by(std::string_view uri) {
  // URL parsers drop tabs and line breaks, and read a backslash as a slash.
  std::string text(policy::trim(uri));
  std::erase_if(text,
                [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; });
  std::ranges::replace(text, '\\', '/');
  std::string_view rest = text;
  std::vector<std::string_view> spellings;
  if (policy::equal_ignoring_case(rest.substr(0, 5), "file:")) {
    rest.remove_prefix(5);
    if (rest.starts_with("//")) {
      rest.remove_prefix(2);
      // Some servers take what stands in the host's place as the start of a relative path.
      if (!rest.starts_with('/')) spellings.push_back(rest);
      rest.remove_prefix(std::min(rest.find('/'), rest.size()));
    }
  } else if (rest.find(':') < rest.find('/')) {
    return {};
  }
  spellings.push_back(rest);

  std::vector<std::string> files;
  for (const std::string_view spelling : spellings) {
    for (const std::string_view path :
         {spelling.substr(0, spelling.find_first_of("?#")), spelling}) {
      for (std::string file : {percent_decoded(path), std::string(path)}) {
        if (!file.empty() && std::ranges::count(files, file) == 0) files.push_back(std::move(file));
      }
    }
  }
  return files;
}

mcp::Task<mcp::Reply> read_resource(Passage passage) {
  const std::optional<std::string> uri = passage.request.params.string_at("uri");
  if (!uri) co_return bad_params("resources/read needs params.uri, a string");
  const std::vector<std::string> files = files_named_by(*uri);
  std::vector<Backend*> owners = co_await possible_owners(passage, *uri);
  const Continuation continuation = Continuation::of(passage.request);
  if (owners.empty() || (!continuation.approval && !is_restricted(files, *passage.settings))) {
    co_return co_await try_owners(passage, std::move(owners), continuation);
  }

  gate::Request ticket{.settings = passage.settings,
                       .call = read_of(files, owners.front()->name(), *passage.settings)};
  Clearance clearance =
      co_await clear(passage.scope, std::move(ticket), passage.request, passage.stop);
  if (auto* refusal = std::get_if<Refusal>(&clearance)) co_return bad_params(refusal->message);
  if (auto* question = std::get_if<mcp::InputRequired>(&clearance)) co_return std::move(*question);

  const auto& cleared = std::get<Continuation>(clearance);
  const mcp::Deadline sent = mcp::Clock::now();
  mcp::Reply reply = mcp::Error{.message = "Not run: a hook cannot rewrite a resource's URI.",
                                .origin = mcp::Error::Origin::not_sent};
  if (!cleared.rewritten) reply = co_await try_owners(passage, std::move(owners), cleared);
  record_outcome(*passage.scope, *cleared.call, reply, sent, passage.stop);
  co_return reply;
}

mcp::Task<mcp::Reply> route_to_resource(Passage passage, std::string uri) {
  std::vector<Backend*> owners = co_await possible_owners(passage, std::move(uri));
  co_return co_await try_owners(passage, std::move(owners), Continuation());
}

}  // namespace autogate::routing
