#include "mcp/downstream/shapes.hpp"

#include "mcp/crypto.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::downstream {
namespace {

Json text_block(std::string_view text) {
  Object block;
  block.set("type", Json::string("text"));
  block.set("text", Json::string(text));
  return block.to_json();
}

std::optional<Json> older_block(const Json& content, std::string_view version) {
  const Object block(content);
  const auto type = block.string_at("type");
  if (type == "resource_link") return text_block("Resource link: " + std::string(content.text()));
  if (type == "audio" && version < revision::with_audio) {
    return text_block("Audio (" + block.string_at("mimeType").value_or("unknown type") +
                      ") that this client's protocol revision cannot carry.");
  }
  return std::nullopt;
}

/// Replaces each element of the array at `key` for which `change` gives another.
template <typename Change>
bool change_elements(Object& holder, std::string_view key, Change change) {
  const Json* array = holder.find(key);
  if (array == nullptr) return false;
  std::vector<Json> elements = array->elements();
  bool changed = false;
  for (Json& element : elements) {
    if (std::optional<Json> replacement = change(element)) {
      element = std::move(*replacement);
      changed = true;
    }
  }
  if (changed) holder.set(key, Json::array(elements));
  return changed;
}

bool fit_content(Object& result, std::string_view version) {
  const auto fit_block = [version](const Json& block) { return older_block(block, version); };
  const auto fit_message = [version](const Json& json) -> std::optional<Json> {
    Object message(json);
    const Json* content = message.find("content");
    auto block = content != nullptr ? older_block(*content, version) : std::nullopt;
    if (!block) return std::nullopt;
    message.set("content", std::move(*block));
    return message.to_json();
  };
  return change_elements(result, "content", fit_block) ||
         change_elements(result, "messages", fit_message);
}

/// The session era allows only objects there; the value lives on as text.
bool fit_structured_content(Object& result) {
  const Json* structured = result.find("structuredContent");
  if (structured == nullptr || structured->is_object()) return false;
  const Json value = *result.take("structuredContent");
  if (value.is_null()) return true;  // How some libraries leave a member out.
  const Json* content = result.find("content");
  std::vector<Json> blocks = content != nullptr ? content->elements() : std::vector<Json>();
  const auto is_text = [](const Json& block) { return Object(block).string_at("type") == "text"; };
  if (std::ranges::none_of(blocks, is_text)) blocks.push_back(text_block(value.text()));
  result.set("content", Json::array(blocks));
  return true;
}

std::optional<Json> without_foreign_output_schema(const Json& json) {
  Object tool(json);
  const std::optional<Json> schema = tool.take("outputSchema");
  if (!schema || Object(*schema).string_at("type") == "object") return std::nullopt;
  return tool.to_json();
}

bool is_cacheable(std::string_view method) {
  return method == "tools/list" || method == "prompts/list" || method == "resources/list" ||
         method == "resources/templates/list" || method == "resources/read" ||
         method == "server/discover";
}

bool is_url_question(const Request& question) {
  return question.method == "elicitation/create" && question.params.string_at("mode") == "url";
}

}  // namespace

Json session_result(std::string_view method, Json result, std::string_view version) {
  const bool is_call = method == "tools/call";
  const bool older = version < revision::with_elicitation && (is_call || method == "prompts/get");
  const bool is_list = method == "tools/list";
  if (!older && !is_call && !is_list) return result;

  Object fields(result);
  bool changed = older && fit_content(fields, version);
  changed |= is_call && fit_structured_content(fields);
  changed |= is_list && change_elements(fields, "tools", without_foreign_output_schema);
  return changed ? fields.to_json() : result;
}

Request session_question(Request question, std::string_view version) {
  if (is_url_question(question)) {
    if (question.params.find("elicitationId") == nullptr) {
      question.params.set("elicitationId", Json::string(to_hex(random_bytes(12))));
    }
  } else if (question.method == "elicitation/create" && version < revision::latest_session) {
    question.params.take("mode");
  }
  return question;
}

Object stateless_result(std::string_view method, const Json& result) {
  Object fields(result);
  fields.set("resultType", Json::trusted(R"("complete")"));
  if (is_cacheable(method)) {
    if (fields.find("ttlMs") == nullptr) fields.set("ttlMs", Json::number(0));
    // What a client may see depends on who it is, whatever the server thinks.
    fields.set("cacheScope", Json::string("private"));
  }
  return fields;
}

Json stateless_question(Request question) {
  if (is_url_question(question)) question.params.take("elicitationId");
  if (!question.meta.empty()) question.params.set("_meta", question.meta.to_json());
  Object entry;
  entry.set("method", Json::string(question.method));
  entry.set("params", question.params.to_json());
  return entry.to_json();
}

Request question_from(const Json& entry) {
  const Object fields(entry);
  return {.method = fields.string_at("method").value_or(""), .params = fields.object_at("params")};
}

Object url_questions(const Error& error) {
  Object questions;
  if (error.code != error_code::url_elicitation_required || !error.data) return questions;
  const Object data(*error.data);
  const Json* visits = data.find("elicitations");
  if (visits == nullptr) return questions;
  constexpr std::size_t most_visits = 64;
  for (const Json& visit : visits->elements(most_visits)) {
    questions.set("url-" + std::to_string(questions.members().size() + 1),
                  stateless_question({.method = "elicitation/create", .params = Object(visit)}));
  }
  return questions;
}

bool may_ask(const ClientProfile& client, const Request& question) {
  const Object declared(client.capabilities);
  if (is_url_question(question)) return declared.object_at("elicitation").find("url") != nullptr;
  if (question.method == "elicitation/create") return client.shows_forms();
  if (question.method == "sampling/createMessage") return declared.find("sampling") != nullptr;
  return question.method == "roots/list" && declared.find("roots") != nullptr;
}

void set_meta(Object& holder, std::string_view key, Json value) {
  Object meta = holder.object_at("_meta");
  meta.set(key, std::move(value));
  holder.set("_meta", meta.to_json());
}

}  // namespace autogate::mcp::downstream
