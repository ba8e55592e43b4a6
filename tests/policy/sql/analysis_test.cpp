#include "policy/sql/analysis.hpp"

#include <fstream>
#include <string>
#include <vector>

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>
#include <pthread.h>
#include <rapidcheck/gtest.h>

#include "tests/support/repeated.hpp"

namespace autogate::policy::sql {
namespace {

using test::repeated;

std::string label_of(std::string_view statements, std::string_view dialect = "postgres") {
  const Analysis analysis = analyse(statements, dialect);
  if (analysis.danger) return "destructive";
  return analysis.read_only ? "safe" : "review";
}

void expect_all(std::string_view label, std::string_view dialect,
                const std::vector<std::string>& texts) {
  for (const std::string& text : texts) EXPECT_EQ(label_of(text, dialect), label) << text;
}

TEST(Sql, AgreesWithEveryLabelledCase) {
  std::ifstream file(AUTOGATE_SOURCE_DIR "/tests/cases/sql.jsonl");
  int count = 0;
  for (std::string line; std::getline(file, line); ++count) {
    const boost::json::value labelled = boost::json::parse(line);
    const std::string_view text = labelled.at_pointer("/arguments/sql").as_string();
    const std::string_view label = labelled.at("label").as_string();
    EXPECT_EQ(label_of(text), label) << text;
    EXPECT_EQ(label_of(text, ""), label) << text;
  }
  EXPECT_EQ(count, 75);
}

TEST(Sql, PostgresReadsAreFast) {
  expect_all("safe", "postgres",
             {"SELECT $$; DROP TABLE t$$, $a$ $$ $a$, E'it\\'s; DROP TABLE t', 'C:\\'",
              "/* a /* nested */ DROP TABLE t; */ SELECT 1",
              "WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n) SELECT * FROM n",
              "SELECT data->>'a', tags[1], id::text, x IS TRUE FROM t WHERE a = ANY(ARRAY[1, $1])",
              "SELECT trim(a), extract(year FROM d), d AT TIME ZONE 'UTC', a SIMILAR TO 'x' FROM t",
              "SELECT e.key, e.value, g.n FROM t, jsonb_each(data) e, generate_series(1, 3) g(n)",
              "SELECT r.a FROM jsonb_to_recordset('[]') AS r(a int)",
              "SELECT CASE WHEN a THEN nullif(b, 0) END, greatest(a, b) FROM t GROUP BY ROLLUP(a)",
              "SELECT sum(a) OVER w FROM t TABLESAMPLE system(1) WINDOW w AS (ORDER BY a)",
              "SELECT column_name FROM information_schema.columns WHERE table_name = 'pg_authid'",
              "SELECT pg_catalog.lower('A'), current_setting('work_mem')", "SHOW search_path",
              "BEGIN READ ONLY; SELECT 1; COMMIT",
              "SELECT * FROM t WHERE id IN (0" + repeated(",1", 20'000) + ")"});
}

TEST(Sql, PostgresSideEffectsAndCredentialsNeedReview) {
  expect_all("review", "postgres",
             {"",
              "-- nothing",
              "SELEC 1",
              "SELECT pg_sleep(60)",
              "SELECT set_config('a', 'b', true)",
              "SELECT setval('s', 1)",
              "SELECT pg_advisory_lock(1)",
              "SELECT \"LOWER\"('a')",
              "SELECT * FROM dblink('db', 'DELETE FROM t') AS x(a int)",
              "SELECT query_to_xml('SELECT 1', true, true, '')",
              "SELECT 1 UNION SELECT 2 INTO t",
              "SELECT 1 OPERATOR(app.+) 2",
              "SELECT * FROM t ORDER BY purge()",
              "SELECT * FROM (SELECT * FROM t FOR SHARE) s",
              "SELECT 1; COMMIT",
              "BEGIN; SELECT 1",
              "BEGIN; SELECT 1; COMMIT AND CHAIN",
              "COPY t TO PROGRAM 'x'",
              "VACUUM",
              "NOTIFY c",
              "SELECT * FROM pg_shadow",
              "TABLE pg_catalog.PG_AUTHID",
              "TABLE U&\"pg_\\0073hadow\"",
              "SELECT * FROM vault.secrets",
              "SHOW primary_conninfo",
              "SELECT current_setting('app.jwt_secret')",
              "SELECT current_setting(name) FROM t",
              std::string("SELECT 1\0; INSERT INTO t VALUES (1)", 35)});
}

TEST(Sql, AFunctionWrittenAsAFieldIsStillACall) {
  expect_all("review", "postgres",
             {"SELECT ('/etc/passwd'::text).pg_read_file",
              "SELECT f.pg_read_file FROM lower('/etc/passwd') f",
              "SELECT lower.pg_read_file FROM lower('/etc/passwd')",
              "SELECT text.pg_read_file FROM CAST('/etc/passwd' AS text)",
              "SELECT pg_sleep.pg_sleep FROM abs(60) pg_sleep(n)",
              "SELECT f.pg_sleep, (SELECT 1 FROM abs(1) f(pg_sleep)) FROM abs(60) f"});
}

TEST(Sql, LossOnItsFaceIsDestructive) {
  expect_all("destructive", "postgres",
             {"truncate t",
              "UPDATE t SET top = 1",
              "UPDATE t SET a = u.where FROM u",
              "DELETE FROM t RETURNING id AS limit",
              "CREATE TABLE s.x AS WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d",
              "DO $$ BEGIN EXECUTE 'DROP TABLE t'; END $$",
              "DELETE FROM t WHERE true",
              "DELETE FROM t WHERE (1 = 1) RETURNING id",
              "UPDATE t SET a = 1 WHERE id = 2 OR 'a' = 'a'",
              "DROP OWNED BY app",
              "UPDATE t SET a = (SELECT b FROM u WHERE u.id = t.id LIMIT 1)",
              "UPDATE t SET a = 1 FROM u JOIN v ON u.id = v.id",
              "UPDATE t SET a = 'x WHERE y'",
              "DELETE FROM t -- WHERE id = 1",
              "WITH k AS (SELECT 1 WHERE true) DELETE FROM t",
              "WITH u AS (UPDATE t SET a = 1 RETURNING *) SELECT * FROM u WHERE a = 1",
              "EXPLAIN ANALYZE VERBOSE DELETE FROM t",
              "EXPLAIN (BUFFERS, ANALYZE) DELETE FROM t",
              "DO $$ BEGIN IF true THEN DROP TABLE t; END IF; END $$",
              "BEGIN; DROP TABLE t; END",
              "COPY (DELETE FROM t RETURNING *) TO STDOUT",
              "nonsense here; DROP TABLE t",
              "\\c app\nDROP TABLE t",
              "-- a\rDROP TABLE t",
              "SELECT E'\\''; DROP TABLE t",
              "CREATE FUNCTION f() RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql; DROP TABLE t",
              repeated("INSERT INTO t VALUES (1);", 5'000) + "DROP TABLE t"});
}

TEST(Sql, AMentionOrADryRunIsNotAUse) {
  expect_all("review", "postgres",
             {"EXPLAIN DELETE FROM t", "EXPLAIN (ANALYZE false) DELETE FROM t", "DROP INDEX i",
              "GRANT DELETE, UPDATE, TRUNCATE ON t TO app", "ALTER PUBLICATION p DROP TABLE t",
              "INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1",
              "WITH n AS (SELECT 1) INSERT INTO t (update, delete) SELECT 1, 2 FROM n",
              "CREATE TABLE t (u int REFERENCES u (id) ON DELETE CASCADE ON UPDATE SET NULL)",
              "CREATE FUNCTION f() RETURNS void AS $$ SELECT 1; DELETE FROM t $$ LANGUAGE sql",
              "CREATE RULE r AS ON INSERT TO t DO (DELETE FROM u; DELETE FROM v)",
              "DELETE FROM t WHERE 1 = 1 AND id = 2", "DELETE FROM t WHERE a AND (b OR 1 = 1)",
              "DELETE FROM t WHERE 1 = 0", "DELETE TOP (5) FROM t",
              "DO $$ BEGIN EXECUTE 'DELETE FROM t ' || filter; END $$",
              "DELETE FROM t WHERE CURRENT OF c", "DO $$ BEGIN DELETE FROM t WHERE id = 1; END $$",
              "DO $$ BEGIN UPDATE t SET a = CASE WHEN b THEN 1 ELSE 2 END WHERE id = 1; END $$",
              "MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN DELETE"});
}

TEST(Sql, Sqlite) {
  expect_all("safe", "sqlite",
             {"PRAGMA table_info(users)", "pragma main.index_list('users'); PRAGMA user_version;",
              "SELECT name, sql FROM sqlite_master WHERE type == 'table' AND name NOT GLOB 's*'",
              "SELECT [a b], `c`, \"d\" FROM t WHERE id = ? LIMIT 10, 5",
              "SELECT strftime('%Y', d), group_concat(a), ifnull(b, 1.5e3), date('now') FROM t",
              "SELECT p.name FROM pragma_table_info('users') p", "SELECT 'C:\\', x'00'",
              "EXPLAIN QUERY PLAN SELECT * FROM t"});
  expect_all(
      "review", "sqlite",
      {"PRAGMA journal_mode = WAL", "PRAGMA user_version(3)", "PRAGMA optimize", ".shell ls",
       "SELECT * FROM pragma_optimize", "SELECT load_extension('x')", "ATTACH 'x' AS y",
       "SELECT \"WriteFile\"('a', 'b')", "SELECT writefile('a', 'b') 'alias'",
       "SELECT * FROM [FSDIR] WHERE path = '/'", "REPLACE INTO t VALUES (1)",
       "SELECT 1 /* /* */; INSERT INTO t VALUES (1); -- */",
       "SELECT @a(') ; INSERT INTO t VALUES (1); --')", "SELECT $$; INSERT INTO t VALUES (1); --$$",
       "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; DELETE FROM cache; END"});
  expect_all("destructive", "sqlite",
             {"DROP TABLE [t]", "UPDATE OR REPLACE t SET a = 1", "PRAGMA x = 1; DELETE FROM `t`",
              "SELECT E'\\'; DROP TABLE t; --'",
              ("CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END; "
               "DROP TABLE t")});
}

TEST(Sql, Mysql) {
  expect_all("safe", "mysql",
             {"SHOW TABLES", "show full columns from `db`.`t` like 'a%'", "SHOW CREATE TABLE t",
              "DESCRIBE db.users;", "SELECT `a` FROM t WHERE b = \"x\" LIMIT 1, 2 # DROP TABLE t",
              "SELECT GROUP_CONCAT(a SEPARATOR ', '), IF(a, 1, 2), DATABASE(), @@version FROM t",
              "SELECT * FROM t WHERE d > DATE_SUB(NOW(), INTERVAL 7 DAY) AND a LIKE 'a\\_b'",
              "EXPLAIN FORMAT=JSON SELECT TRUNCATE(1.5, 0)"});
  expect_all("review", "mysql",
             {"SELECT 1 /*!50000 , sleep(9) */", "SELECT 1 --sleep(9)", "SELECT sleep(9) 'alias'",
              "SELECT 'a\\'', sleep(9) -- '", "SELECT 'a\\', sleep(9) -- '", "SELECT @a := 1",
              "SELECT * FROM t INTO OUTFILE '/tmp/x'", "SELECT load_file('/etc/passwd')",
              "SELECT * FROM `MySQL`.user", "SHOW GRANTS", "SHOW CREATE USER root",
              "SHOW TABLES WHERE sleep(9)", "DESCRIBE ANALYZE DELETE FROM t WHERE id = 1",
              "DELETE FROM t ORDER BY id LIMIT 10", "DROP TEMPORARY TABLE t",
              "UPDATE t JOIN u ON t.id = u.id SET t.a = u.a"});
  expect_all(
      "destructive", "mysql",
      {"DROP DATABASE `app`", "/*!40000 DROP TABLE t */", "TRUNCATE `t`", "DELETE FROM t WHERE 1",
       "DELETE LOW_PRIORITY FROM t # WHERE id = 1", "SELECT 'a\\''; DROP TABLE t"});
}

TEST(Sql, AnUnknownDialectIsFastOnlyWhereAllAgree) {
  expect_all("safe", "", {"SELECT id::text FROM t -- all\n", "SHOW TABLES", "DESCRIBE t"});
  expect_all("review", "",
             {"SELECT 1 /*! , sleep(9) */", "SELECT $$, sleep(9), $$", "SELECT 1 DELETE FROM t",
              "SELECT s.nextval FROM dual", "SELECT * FROM \"secrets.json\"", "SELECT `a` FROM t"});
  expect_all("destructive", "oracle", {"DROP TABLE `t`", "/*! TRUNCATE t */"});
}

TEST(Sql, DeepStatementsFitASmallStack) {
  const auto judge_all = [](void*) -> void* {
    for (const std::size_t depth : {400, 990, 1'490, 2'990, 30'000}) {
      expect_all("review", "postgres",
                 {"SELECT 1" + repeated("+1", depth), "SELECT " + repeated("NOT ", depth) + "true",
                  "SELECT 1" + repeated(" UNION SELECT 1", depth),
                  "SELECT " + repeated("(SELECT ", depth) + repeated(")", depth),
                  "SELECT ARRAY" + repeated("[", depth) + repeated("]", depth),
                  "SELECT " + repeated("abs(", depth) + repeated(")", depth)});
    }
    return nullptr;
  };
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, std::size_t{512} << 10U);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &small_stack, judge_all, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&small_stack);
}

RC_GTEST_PROP(Sql, NothingBeforeAWriteOnItsOwnLineMakesItARead, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "SELECT ", "1", ",", "'a'", "\"b\"", "`c`", "(", ")", ";", "--", "/**/", "#", " ", "e", "-"));
  std::string text = "SELECT ";
  for (const std::string& piece : pieces) text += piece;
  text += "\n; INSERT INTO t VALUES (1)";
  for (const char* dialect : {"postgres", "sqlite", "mysql", ""}) {
    RC_ASSERT(!analyse(text, dialect).read_only);
  }
}

}  // namespace
}  // namespace autogate::policy::sql
