#include <gtest/gtest.h>

#include "gateway/models/parameters.hpp"
#include "gateway/models/providers.hpp"
#include "policy/text.hpp"

// Nothing here is sent: these are the addresses and parameters that a request would have.
namespace autogate::models {
namespace {

using Api = config::ModelEndpoint::Provider;

std::string url_for(Api api, const std::string& base, const std::string& model = "m") {
  const config::ModelEndpoint endpoint{.provider = api, .base_url = base, .model = model};
  return provider_of(endpoint).url(endpoint);
}

std::string first_stage_body(const Parameters& parameters) {
  boost::json::object body;
  parameters.add_to(body, policy::ReviewStage::first, false);
  body.erase("response_format");
  return policy::print_json(body);
}

Parameters parameters_at(std::string_view url, std::string_view model = "m",
                         std::string_view provider = "openai") {
  return {provider, *mcp::http::Url::parse(url), model};
}

TEST(ModelRequest, GoesUnderTheBaseUrlHoweverThatIsWritten) {
  EXPECT_EQ(url_for(Api::openai, ""), "https://api.openai.com/v1/chat/completions");
  EXPECT_EQ(url_for(Api::openai, "http://h/v1/chat/completions"), "http://h/v1/chat/completions");
  EXPECT_EQ(url_for(Api::anthropic, ""), "https://api.anthropic.com/v1/messages");
  EXPECT_EQ(url_for(Api::anthropic, "http://h/x/v1/"), "http://h/x/v1/messages");
  EXPECT_EQ(url_for(Api::anthropic, "http://v1.example"), "http://v1.example/v1/messages");
  EXPECT_EQ(url_for(Api::gemini, "http://h/v1beta", "models/m"),
            "http://h/v1beta/models/m:generateContent");
}

TEST(ModelRequest, KnownServicesGetTheirOwnSwitches) {
  EXPECT_EQ(first_stage_body(parameters_at("https://api.openai.com/v1")),
            R"({"reasoning_effort":"none","max_completion_tokens":256})");
  EXPECT_EQ(first_stage_body(parameters_at("https://dashscope.aliyuncs.com/compatible-mode/v1")),
            R"({"enable_thinking":false,"max_tokens":256})");
  EXPECT_EQ(first_stage_body(parameters_at("https://openrouter.ai/api/v1")),
            R"({"reasoning":{"effort":"none"},"max_tokens":256})");
  EXPECT_EQ(first_stage_body(parameters_at("http://127.0.0.1:11434/v1")),
            R"({"reasoning_effort":"none","max_tokens":256})");
}

TEST(ModelRequest, KnownModelsStartWithWhatTheyAccept) {
  const auto has = [](const char* provider, const char* model, const char* part) {
    return first_stage_body(parameters_at("http://h", model, provider)).find(part) !=
           std::string::npos;
  };
  EXPECT_TRUE(has("anthropic", "claude-sonnet-5-5", "between_tools"));
  EXPECT_TRUE(has("anthropic", "claude-opus-5-5", R"("effort":"low")"));
  EXPECT_TRUE(has("gemini", "gemini-3-flash", "minimal"));
  EXPECT_TRUE(has("gemini", "gemini-3.8-flash", R"("thinkingLevel":"low")"));
}

TEST(ModelRequest, AnUnknownParameterIsDroppedInOneStep) {
  Parameters parameters = parameters_at("https://api.openai.com/v1");
  const char* complaint = "Unrecognized request argument supplied: reasoning_effort";
  EXPECT_TRUE(parameters.step_down(complaint, false));
  EXPECT_EQ(first_stage_body(parameters), R"({"max_completion_tokens":2048})");
  EXPECT_FALSE(parameters.step_down(complaint, false));
}

}  // namespace
}  // namespace autogate::models
