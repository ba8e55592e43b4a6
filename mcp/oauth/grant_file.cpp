#include "mcp/oauth/grant_file.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "mcp/crypto.hpp"

namespace autogate::mcp::oauth {
namespace {

constexpr std::int64_t grant_format = 1;

constexpr std::array<std::pair<std::string_view, std::string Grant::*>, 9> grant_fields = {{
    {"resource", &Grant::resource},
    {"issuer", &Grant::issuer},
    {"tokenEndpoint", &Grant::token_endpoint},
    {"clientId", &Grant::client_id},
    {"clientSecret", &Grant::client_secret},
    {"authentication", &Grant::authentication},
    {"scope", &Grant::scope},
    {"accessToken", &Grant::access_token},
    {"refreshToken", &Grant::refresh_token},
}};

std::int64_t integer_at(const Object& object, std::string_view key) {
  const Json* value = object.find(key);
  return value != nullptr ? value->as_integer().value_or(0) : 0;
}

void make_private_path(const std::filesystem::path& directory) {
  if (directory.has_relative_path()) make_private_path(directory.parent_path());
  mkdir(directory.c_str(), S_IRWXU);
}

}  // namespace

GrantFile::GrantFile(const Party& party) : directory_(party.client.token_directory) {
  if (directory_.empty()) return;
  std::string identity = party.server.text();
  if (party.client.client_credentials) {
    identity += " " + party.client.client_id + " " + join_scopes(party.client.scopes);
  }
  path_ = directory_ + "/" + to_hex(sha256(identity)).substr(0, 32) + ".json";
}

std::optional<Grant> GrantFile::load() const {
  std::ostringstream text;
  text << std::ifstream(path_).rdbuf();
  const Result<Json> json = Json::parse(text.str());
  const Object stored = json ? Object(*json) : Object();
  if (integer_at(stored, "version") != grant_format) return std::nullopt;
  Grant grant{.renew_at = integer_at(stored, "renewAt")};
  for (const auto& [key, field] : grant_fields) grant.*field = stored.string_at(key).value_or("");
  return grant;
}

std::optional<Failure> GrantFile::save(const Grant& grant) const {
  if (path_.empty()) return Failure{"there is no directory for tokens"};
  Object stored;
  stored.set("version", Json::number(grant_format));
  for (const auto& [key, field] : grant_fields) stored.set(key, Json::string(grant.*field));
  stored.set("renewAt", Json::number(grant.renew_at));
  const Json json = stored.to_json();

  make_private_path(directory_);
  std::string draft = path_ + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.is_open() &&
      write(file.number(), json.text().data(), json.text().size()) == std::ssize(json.text()) &&
      fsync(file.number()) == 0 && rename(draft.c_str(), path_.c_str()) == 0) {
    return std::nullopt;
  }
  Failure failure{"cannot write " + path_ + ": " + std::generic_category().message(errno)};
  unlink(draft.c_str());
  return failure;
}

Task<Descriptor> GrantFile::lock() const {
  if (path_.empty()) co_return Descriptor();
  make_private_path(directory_);
  Descriptor file(open((path_ + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  const Deadline holder_is_stuck = Clock::now() + std::chrono::seconds(30);
  while (flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || Clock::now() > holder_is_stuck) co_return Descriptor();
    co_await sleep_for(std::chrono::milliseconds(25));
  }
  co_return file;
}

}  // namespace autogate::mcp::oauth
