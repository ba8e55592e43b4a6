#include "policy/review/redaction.hpp"

#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "policy/review/secrets.hpp"
#include "tests/support/repeated.hpp"

namespace autogate::policy {
namespace {

using test::repeated;

/// Made here, so that no scanner takes this file for a leak.
std::string random_looking(std::size_t length) {
  return repeated("a1B2c3D4", 16).substr(0, length);
}

/// In each text, what stands between `«` and `»` must become a placeholder of this type.
void expect_redacted(const std::string& type, const std::vector<std::string>& marked_texts) {
  for (const std::string& marked : marked_texts) {
    std::string text;
    std::string expected;
    std::size_t at = 0;
    for (std::size_t open = 0; (open = marked.find("«", at)) != std::string::npos;) {
      const std::size_t close = marked.find("»", open);
      text += marked.substr(at, open - at) + marked.substr(open + 2, close - open - 2);
      expected += marked.substr(at, open - at) + "[REDACTED:" + type + "]";
      at = close + 2;
    }
    EXPECT_EQ(redact(text + marked.substr(at)), expected + marked.substr(at));
    EXPECT_EQ(redact(expected + marked.substr(at)), expected + marked.substr(at));
  }
}

TEST(Redaction, KnowsTokensByTheirFormat) {
  const std::vector<std::pair<std::string, std::string>> tokens{
      {"github-token", "ghp_" + random_looking(36)},
      {"github-token", "github_pat_" + random_looking(22) + "_" + random_looking(59)},
      {"gitlab-token", "glpat-" + random_looking(20)},
      {"aws-access-key", "AKIA" + repeated("Q7", 8)},
      {"google-api-key", "AIza" + random_looking(35)},
      {"google-token", "ya29." + random_looking(60)},
      {"anthropic-key", "sk-ant-api03-" + random_looking(80)},
      {"openai-key", "sk-proj-" + random_looking(48)},
      {"api-key", "sk-" + random_looking(32)},
      {"stripe-key", "sk_live_" + random_looking(24)},
      {"slack-token", "xoxb-1234-5678-" + random_looking(24)},
      {"npm-token", "npm_" + random_looking(36)},
      {"huggingface-token", "hf_" + random_looking(34)},
      {"sendgrid-key", "SG." + random_looking(22) + "." + random_looking(43)},
      {"jwt", "eyJ" + random_looking(17) + ".eyJ" + random_looking(30) + "." + random_looking(43)}};
  for (const auto& [type, token] : tokens) {
    const std::string marked = "«" + token + "»";
    expect_redacted(type, {marked, "use " + marked + ", please", "X=\"" + marked + "\"; ls",
                           "a\\n" + marked, "?next%3D" + marked + "&a=1", "old_" + marked,
                           "https://" + marked + "@example.com/a.git", "API_TOKEN=" + marked,
                           "Authorization: Bearer " + marked, "密钥" + marked + "。"});
  }
}

TEST(Redaction, KnowsValuesByTheirName) {
  expect_redacted("password", {"DB_PASSWORD=«hunter2» ./run",
                               "PGPASSWORD=«supersecret» psql -h db",
                               "password: «hunter2»\n",
                               "  POSTGRES_PASSWORD: «opensesame» # dev",
                               "password = «hunter2»",
                               "{\"password\": \"«abcd»\"}",
                               R"(curl -d "{\"password\":\"«hunter2»\"}")",
                               "login --password «hunter2» --user me",
                               "login --password='«hunter2»'",
                               "Server=db;Pwd=«Tr0ub4dor»;",
                               "'db_pass' => '«x9Kq2mLp7Zr»'",
                               "config[\"password\"] = \"«p@ss!word»\"",
                               "ALTER ROLE a WITH PASSWORD '«hunter2»'",
                               "CREATE USER a IDENTIFIED BY '«hunter2»'",
                               "mysql -u root -p«hunter2» shop",
                               "sshpass -p '«hunter2»' ssh host",
                               "curl -u admin:«hunter2» https://example.com",
                               "my password is «hunter2».",
                               "postgres://app:«p@ss»@db:5432/shop",
                               "redis://:«hunter2»@cache",
                               "PASSWORD='«Tr0ub»&«4dor»'",
                               "amqp://me:«Tr0ub»&«4dor»@queue",
                               "<password>«opensesame»</password>",
                               "ENV DB_PASSWORD «hunter2»",
                               "docker login -u me -p «opensesame»",
                               "mariadb -p'«hunter2»'",
                               "curl --user me:«hunter2» h",
                               "PASSPHRASE=«opensesame»"});
  expect_redacted(
      "secret", {"aws_secret_access_key = «" + random_looking(20) + "/" + random_looking(19) + "»",
                 "clientSecret: '«opensesame»',", "STRIPE_KEY=«" + random_looking(20) + "»"});
  expect_redacted("api-key", {"curl -H 'X-Api-Key: «" + random_looking(20) + "»' example.com",
                              "https://example.com/?api_key=«abc123xyz»&q=1"});
  expect_redacted("token", {"-H \"Authorization: Basic «dXNlcjpwYXNz»\"", "Bearer «abc.def-123»",
                            "//registry.example.com/:_authToken=«" + random_looking(12) + "»",
                            "const token = \"«" + random_looking(32) + "»\";"});
  expect_redacted("token", {"https://example.com/a?sv=1&sig=«" + random_looking(30) + "%3D»"});
  expect_redacted("cookie", {"Cookie: «id=" + random_looking(30) + "»"});
  expect_redacted("secret", {"credentials=«" + random_looking(30) + "»"});
  expect_redacted("webhook-secret",
                  {"https://hooks.slack.com/services/T01/B02/«" + random_looking(24) + "»"});
}

TEST(Redaction, TakesAPrivateKeyHoweverItIsLaidOut) {
  const std::string begin = "-----BEGIN RSA " + std::string("PRIVATE KEY-----");
  const std::string end = "-----END RSA PRIVATE KEY-----";
  const std::string line = random_looking(64);
  expect_redacted("private-key",
                  {begin + "\n«" + line + "\n" + line + "\nAb1=»\n" + end + "\nls",
                   begin + "\r\n  «" + line + "\r\n  Ab1»\r\n  " + end,
                   begin + "\\n«" + line + "\\n" + line + "»\\n" + end,
                   begin + " «" + line + " " + line + " Ab1» " + end, begin + "\n«" + line + "»",
                   begin + "\nProc-Type: 4,ENCRYPTED\n\n«" + line + "»\n" + end,
                   '"' + begin + "\\n\" +\n\"«" + line + "»\\n\" +\n\"«Ab1=»\\n" + end});
}

TEST(Redaction, LeavesOrdinaryCodeAlone) {
  for (const char* code : {"const token = lexer.nextToken();",
                           "password = request.form['password']",
                           "token: string;",
                           "def login(user, password: str = None):",
                           "connect(user=user, password=password)",
                           "connect(\n  password=settings.DB_PASSWORD\n)",
                           "self.api_key = api_key",
                           "token = token2",
                           "secret: Uint8Array",
                           "if (password == other1) {}",
                           "Token::Type1 type;",
                           "apiKey: process.env.API_KEY,",
                           "export TOKEN=$GITHUB_TOKEN",
                           "PASSWORD=\"${DB_PASSWORD}\"",
                           "token: ${{ secrets.GITHUB_TOKEN }}",
                           "API_KEY=your-api-key",
                           "API_KEY=<key>",
                           "PASSWORD=",
                           "password: \"Password is required\"",
                           "RESET_PASSWORD = 'reset-password'",
                           "credentials: 'include'",
                           "{ token: 'keyword.operator' }",
                           "max_tokens=4096",
                           "privateKey: './certs/server.key'",
                           "postgres://app:${PASSWORD}@db/shop",
                           "PWD=/home/dev",
                           "git clone ssh://git@example.com:22/a.git",
                           "http://localhost:3000/@scope/name",
                           "docker run -u 1000:1000 -p 8080:80 mysql",
                           "mkdir -p build2024",
                           "sk-spinner-fading-circle-2",
                           "git show 3f786850e387550fdab836ed7e6dc881de23001b",
                           "npm_config_registry_is_a_long_name",
                           "grep -rn 'password' src",
                           "rg \"api_key\" --type py",
                           "Authorization: Bearer $TOKEN",
                           "the Bearer scheme",
                           "pem.startsWith('-----BEGIN PRIVATE KEY-----') && isValid(pem)",
                           "?pageToken=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA",
                           "bypass=everything1",
                           "sort --key 2",
                           "mysql -u root -p shop",
                           "#define CKO_SECRET_KEY 0x00000004UL",
                           "\"@octokit/auth-token\": \"^6.0.0\"",
                           "Bearer realm=\"a\"",
                           "perldoc -u Some::Module",
                           "mysql shop; mkdir -p build2024"}) {
    EXPECT_EQ(redact(code), code);
  }
}

TEST(Redaction, HidesNoCommand) {
  for (const std::string command :
       {"PASSWORD=\"$(make evil)\"", "PASSWORD=hunter2$(make evil)", "PASSWORD=hunter2;make evil",
        "echo 'password='hunter2; make evil; echo ''", "TOKEN=\"a1b2c3d4e5`make evil`\"",
        "echo http://a:b;make evil;@c",
        ": -----BEGIN PRIVATE KEY-----\nmake evil\n-----END PRIVATE KEY-----"}) {
    EXPECT_NE(redact(command).find("make evil"), std::string::npos) << redact(command);
  }
  EXPECT_EQ(redact("echo 'password='Ab1c|sh;''"), "echo 'password='[REDACTED:password]|sh;''");
}

TEST(Redaction, GoesByTheNamesOfArguments) {
  const auto redacted = [](const std::string& json) { return redact(Arguments(json)); };
  EXPECT_EQ(
      redacted(R"({"db":{"Password":"two words","port":1.5},"password":123456})"),
      R"({"db":{"Password":"[REDACTED:password]","port":1.5},"password":"[REDACTED:password]"})");
  EXPECT_EQ(redacted(R"({"env":[{"name":"API_KEY","value":"opensesame"}]})"),
            R"({"env":[{"name":"API_KEY","value":"[REDACTED:api-key]"}]})");
  EXPECT_EQ(redacted(R"({"args":["--password","opensesame","next"]})"),
            R"({"args":["--password","[REDACTED:password]","next"]})");
  EXPECT_EQ(redacted("{\"ghp_" + random_looking(36) + "\":1,\"ghs_" + random_looking(36) + "\":2}"),
            R"({"[REDACTED:github-token]":1,"[REDACTED:github-token]#1":2})");
  const std::string harmless =
      R"({"token":"USDC", "key":"SHOP-1234","secret":true,"nextPageToken":"a1B2c3D4e5F6","n":1.0})";
  EXPECT_EQ(redacted(harmless), harmless);
}

RC_GTEST_PROP(Redaction, FindsAreInOrderAndHoldNoOperator, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "password", "TOKEN", "--secret", "Bearer", "mysql", "-p", "-u", "=", ":", " ", "'", "\"",
      "\\", "hunter2", "a1B2c3D4e5F6g7H8", "ghp_", "sk-", "eyJ", ".", "://", "@", ";", "|", "$(",
      "`", "&", "\n", ">", "é"));
  std::string text;
  for (const std::string& piece : pieces) text += piece;
  const char* end = text.data();
  for (const secrets::Secret& secret : secrets::find_all(text)) {
    RC_ASSERT(secret.text.data() - end >= 0);
    RC_ASSERT(secret.text.find_first_of(" \n;|&`'\"()<>\\") == std::string_view::npos);
    end = secret.text.data() + secret.text.size();
  }
}

}  // namespace
}  // namespace autogate::policy
