#include "mcp/mirror.hpp"

#include <gtest/gtest.h>

namespace autogate::mcp {
namespace {

Result<std::vector<MirroredParameter>> mirrored_in(const std::string& properties) {
  return mirrored_parameters(
      *Json::parse(R"({"type":"object","properties":{)" + properties + "}}"));
}

TEST(Mirror, EveryNameSurvivesItsHeader) {
  for (const char* name : {"plain", "naïve", " padded ", "a\r\nb: c", "=?base64?YQ==?=", ""}) {
    Request request{.method = "tools/call"};
    request.params.set("name", Json::string(name));
    const http::Headers headers = request_headers(request.method, request.params);
    EXPECT_EQ(headers.back().second.find_first_of("\r\n \xC3"), std::string::npos);
    EXPECT_FALSE(check_request_headers(headers, request)) << name;
    request.params.set("name", Json::string("other"));
    EXPECT_TRUE(check_request_headers(headers, request)) << name;
  }
}

TEST(Mirror, ParameterHeadersMustEqualTheArguments) {
  const auto parameters = *mirrored_in(
      R"("in":{"type":"object","properties":{"n":{"type":"integer","x-mcp-header":"N"}}})");
  const auto accepts = [&](const http::Headers& headers, const char* arguments) {
    return !check_parameter_headers(headers, parameters, *Json::parse(arguments));
  };
  const char* seven = R"({"in":{"n":7}})";
  EXPECT_TRUE(accepts(parameter_headers(parameters, *Json::parse(seven)), seven));
  EXPECT_TRUE(accepts({{"mcp-param-n", "7.0"}}, seven));
  EXPECT_TRUE(accepts({}, R"({"in":{"n":null}})"));
  EXPECT_FALSE(accepts({}, seven));
  EXPECT_FALSE(accepts({{"Mcp-Param-N", "7"}, {"Mcp-Param-N", "8"}}, seven));
  EXPECT_FALSE(accepts({{"Mcp-Param-N", "=?base64?Nw?="}}, seven));
  EXPECT_FALSE(accepts({{"Mcp-Param-N", "7"}}, "{}"));
}

TEST(Mirror, AnnotationsOutsideTheRulesAreRefused) {
  for (const char* properties : {
           R"("a":{"type":"number","x-mcp-header":"A"})",
           R"("a":{"type":"string","x-mcp-header":"A b"})",
           R"("a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"})",
           R"("a":{"type":"array","items":{"type":"string","x-mcp-header":"A"}})",
       }) {
    EXPECT_FALSE(mirrored_in(properties)) << properties;
  }
  EXPECT_TRUE(mirrored_in(R"("x-mcp-header":{"type":"object","default":{"x-mcp-header":"A"}})"));
}

}  // namespace
}  // namespace autogate::mcp
