#include "gateway/models/providers.hpp"

#include <algorithm>
#include <array>

namespace autogate::models {
namespace {

using boost::json::array;
using boost::json::object;
using boost::json::value;
using config::ModelEndpoint;
using mcp::http::Headers;

long count_at(const value& root, std::string_view pointer) {
  const value& count = value_at(root, pointer);
  return count.is_int64() ? std::clamp<long>(count.get_int64(), 0, 1'000'000'000) : 0;
}

/// Puts `path` under the user's base URL, which may have a query, or some of the path already.
std::string url_under(std::string_view base, std::string_view version, const std::string& path) {
  const std::string_view query = base.substr(std::min(base.find('?'), base.size()));
  base.remove_suffix(query.size());
  while (base.ends_with('/')) base.remove_suffix(1);
  if (base.ends_with(path)) return std::string(base).append(query);
  const bool has_version =
      base.substr(base.rfind('/')).starts_with("/v1") && base.rfind('/') > base.find("//") + 1;
  return std::string(base).append(has_version ? "" : version).append(path).append(query);
}

std::string_view base_or(const ModelEndpoint& endpoint, std::string_view usual) {
  return endpoint.base_url.empty() ? usual : endpoint.base_url;
}

Headers json_headers(std::string_view key_header, std::string_view scheme, const std::string& key) {
  Headers headers{{"Content-Type", "application/json"}};
  if (!key.empty()) headers.emplace_back(key_header, std::string(scheme) + key);
  return headers;
}

void set_finish(Completion& completion, std::string_view name, std::string_view normal,
                std::string_view truncated) {
  completion.finish_name = name;
  if (name == normal) completion.finish = Completion::Finish::normal;
  if (name == truncated) completion.finish = Completion::Finish::truncated;
}

/// Joins the parts that are the answer, and notes whether there are others.
void take_parts(Completion& completion, const value& parts, bool (*is_answer)(const value&)) {
  if (!parts.is_array()) return;
  for (const value& part : parts.get_array()) {
    if (is_answer(part)) {
      completion.text += string_at(part, "/text");
    } else {
      completion.reasoned = true;
    }
  }
}

bool is_text_block(const value& block) { return string_at(block, "/type") == "text"; }

object message_of(std::string_view role, std::string_view content) {
  return {{"role", role}, {"content", content}};
}

// OpenAI, and all that copy its chat completions.

std::string chat_url(const ModelEndpoint& endpoint) {
  return url_under(base_or(endpoint, "https://api.openai.com/v1"), "", "/chat/completions");
}

Headers chat_headers(const std::string& key) {
  return json_headers("Authorization", "Bearer ", key);
}

object chat_body(const std::string& model, std::string_view system, std::string_view user) {
  return {{"model", model},
          {"messages", array{message_of("system", system), message_of("user", user)}}};
}

Completion read_chat(const value& reply) {
  const value& message = value_at(reply, "/choices/0/message");
  Completion completion{.text = std::string(string_at(message, "/content")),
                        .input_tokens = count_at(reply, "/usage/prompt_tokens"),
                        .output_tokens = count_at(reply, "/usage/completion_tokens")};
  completion.reasoned = completion.text.starts_with("<think>") ||
                        !string_at(message, "/reasoning").empty() ||
                        !string_at(message, "/reasoning_content").empty() ||
                        count_at(reply, "/usage/completion_tokens_details/reasoning_tokens") > 0;
  take_parts(completion, value_at(message, "/content"), is_text_block);
  const bool refuses = !string_at(message, "/refusal").empty();
  set_finish(completion, refuses ? "refusal" : string_at(reply, "/choices/0/finish_reason"), "stop",
             "length");
  return completion;
}

// Anthropic.

std::string messages_url(const ModelEndpoint& endpoint) {
  return url_under(base_or(endpoint, "https://api.anthropic.com"), "/v1", "/messages");
}

Headers messages_headers(const std::string& key) {
  Headers headers = json_headers("x-api-key", "", key);
  headers.emplace_back("anthropic-version", "2023-06-01");
  return headers;
}

object messages_body(const std::string& model, std::string_view system, std::string_view user) {
  object body{{"model", model}};
  body["system"].emplace_array().push_back(
      object{{"type", "text"}, {"text", system}, {"cache_control", {{"type", "ephemeral"}}}});
  body["messages"].emplace_array().push_back(message_of("user", user));
  return body;
}

Completion read_messages(const value& reply) {
  Completion completion{.input_tokens = count_at(reply, "/usage/input_tokens") +
                                        count_at(reply, "/usage/cache_read_input_tokens") +
                                        count_at(reply, "/usage/cache_creation_input_tokens"),
                        .output_tokens = count_at(reply, "/usage/output_tokens")};
  take_parts(completion, value_at(reply, "/content"), is_text_block);
  set_finish(completion, string_at(reply, "/stop_reason"), "end_turn", "max_tokens");
  return completion;
}

// Gemini.

std::string gemini_url(const ModelEndpoint& endpoint) {
  const std::string folder = endpoint.model.find('/') == std::string::npos ? "/models/" : "/";
  return url_under(base_or(endpoint, "https://generativelanguage.googleapis.com"), "/v1beta",
                   folder + endpoint.model + ":generateContent");
}

Headers gemini_headers(const std::string& key) { return json_headers("x-goog-api-key", "", key); }

object gemini_body(const std::string& /*model*/, std::string_view system, std::string_view user) {
  const auto content_of = [](std::string_view text) {
    object content;
    content["parts"].emplace_array().push_back(object{{"text", text}});
    return content;
  };
  object body;
  body["systemInstruction"] = content_of(system);
  body["contents"].emplace_array().emplace_back(content_of(user)).get_object()["role"] = "user";
  return body;
}

Completion read_gemini(const value& reply) {
  const long thoughts = count_at(reply, "/usageMetadata/thoughtsTokenCount");
  Completion completion{
      .reasoned = thoughts > 0,
      .input_tokens = count_at(reply, "/usageMetadata/promptTokenCount"),
      .output_tokens = count_at(reply, "/usageMetadata/candidatesTokenCount") + thoughts};
  take_parts(completion, value_at(reply, "/candidates/0/content/parts"),
             [](const value& part) { return value_at(part, "/thought") != true; });
  set_finish(completion, string_at(reply, "/candidates/0/finishReason"), "STOP", "MAX_TOKENS");
  if (completion.finish_name.empty()) {
    completion.finish_name = string_at(reply, "/promptFeedback/blockReason");
  }
  return completion;
}

}  // namespace

const Provider& provider_of(const ModelEndpoint& endpoint) {
  // In the order of ModelEndpoint::Provider.
  static constexpr std::array<Provider, 3> providers{{
      {"openai", chat_url, chat_headers, chat_body, read_chat},
      {"anthropic", messages_url, messages_headers, messages_body, read_messages},
      {"gemini", gemini_url, gemini_headers, gemini_body, read_gemini},
  }};
  return providers.at(static_cast<std::size_t>(endpoint.provider));
}

const value& value_at(const value& root, std::string_view pointer) {
  static const value nothing;
  boost::json::error_code absent;
  const value* found = root.find_pointer(pointer, absent);
  return found == nullptr ? nothing : *found;
}

std::string_view string_at(const value& root, std::string_view pointer) {
  const value& found = value_at(root, pointer);
  if (!found.is_string()) return {};
  return found.get_string();
}

}  // namespace autogate::models
