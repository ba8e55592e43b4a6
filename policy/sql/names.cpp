#include "policy/sql/names.hpp"

#include <algorithm>
#include <vector>

#include "policy/text.hpp"

namespace autogate::policy::sql {
namespace {

constexpr std::string_view postgres_functions =
    // Aggregates and window functions.
    "any_value array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop "
    "covar_samp cume_dist dense_rank every first_value json_agg json_object_agg jsonb_agg "
    "jsonb_object_agg lag last_value lead max min mode nth_value ntile percent_rank "
    "percentile_cont percentile_disc range_agg rank regr_avgx regr_avgy regr_count regr_intercept "
    "regr_r2 regr_slope regr_sxx regr_sxy regr_syy row_number stddev stddev_pop stddev_samp "
    "string_agg sum var_pop var_samp variance "
    // Numbers.
    "abs acos asin atan atan2 cbrt ceil ceiling cos cosh cot degrees div exp floor gcd lcm ln log "
    "log10 mod num_nonnulls num_nulls pi pow power radians random round scale sign sin sinh sqrt "
    "tan tanh trim_scale trunc width_bucket acosd acosh asind asinh atan2d atand atanh bit_count "
    "cosd cotd factorial min_scale sind tand "
    // Text and bytes.
    "ascii bit_length btrim char_length character_length chr concat concat_ws convert_from "
    "convert_to decode encode format gen_random_uuid get_bit get_byte initcap is_normalized left "
    "length like_escape lower lpad ltrim md5 normalize octet_length overlay position quote_ident "
    "quote_literal quote_nullable regexp_count regexp_instr regexp_like regexp_match "
    "regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr "
    "repeat replace reverse right rpad rtrim sha224 sha256 sha384 sha512 similar_to_escape "
    "split_part starts_with string_to_array string_to_table strpos substr substring to_char to_hex "
    "to_number translate upper levenshtein pg_collation_for similarity to_ascii unaccent unistr "
    // Searching text.
    "phraseto_tsquery plainto_tsquery setweight to_tsquery to_tsvector ts_headline ts_rank "
    "ts_rank_cd websearch_to_tsquery "
    // Time.
    "age clock_timestamp date date_bin date_part date_trunc extract isfinite justify_days "
    "justify_hours justify_interval make_date make_interval make_time make_timestamp "
    "make_timestamptz now overlaps statement_timestamp timeofday timezone to_date to_timestamp "
    "transaction_timestamp "
    // Arrays, ranges, addresses and conversions.
    "array_append array_cat array_dims array_length array_lower array_ndims array_position "
    "array_positions array_prepend array_remove array_replace array_to_string array_upper "
    "cardinality daterange enum_first enum_last enum_range family float8 generate_series "
    "generate_subscripts host int4 int4range int8 int8range isempty lower_inc lower_inf masklen "
    "network numrange point text tsrange tstzrange unnest upper_inc upper_inf array_fill bool "
    "float4 int2 trim_array "
    // JSON.
    "array_to_json json_array_elements json_array_elements_text json_array_length json_build_array "
    "json_build_object json_each json_each_text json_extract_path json_extract_path_text "
    "json_object json_object_keys json_populate_record json_populate_recordset json_strip_nulls "
    "json_to_record json_to_recordset json_typeof jsonb_array_elements jsonb_array_elements_text "
    "jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text "
    "jsonb_exists jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object "
    "jsonb_object_keys jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array "
    "jsonb_path_query_first jsonb_populate_record jsonb_populate_recordset jsonb_pretty jsonb_set "
    "jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof row_to_json to_json "
    "to_jsonb "
    // Facts about the server and its schemas.
    "col_description current_database current_schema current_schemas format_type "
    "has_column_privilege has_database_privilege has_function_privilege has_schema_privilege "
    "has_sequence_privilege has_table_privilege inet_client_addr inet_server_addr inet_server_port "
    "obj_description pg_backend_pid pg_blocking_pids pg_column_size pg_current_wal_lsn "
    "pg_database_size pg_encoding_to_char pg_function_is_visible pg_get_constraintdef pg_get_expr "
    "pg_get_function_arguments pg_get_function_identity_arguments pg_get_function_result "
    "pg_get_functiondef pg_get_indexdef pg_get_partkeydef pg_get_ruledef pg_get_serial_sequence "
    "pg_get_triggerdef pg_get_userbyid pg_get_viewdef pg_has_role pg_indexes_size "
    "pg_is_in_recovery pg_last_wal_receive_lsn pg_last_wal_replay_lsn "
    "pg_last_xact_replay_timestamp pg_partition_tree pg_postmaster_start_time pg_relation_size "
    "pg_size_bytes pg_size_pretty pg_table_is_visible pg_table_size pg_tablespace_size "
    "pg_total_relation_size pg_type_is_visible pg_typeof pg_wal_lsn_diff shobj_description "
    "to_regclass to_regtype version pg_client_encoding pg_conf_load_time pg_is_wal_replay_paused "
    "pg_relation_filepath";

// Besides those that they share with PostgreSQL.
constexpr std::string_view sqlite_and_mysql_functions =
    "adddate bin_to_uuid changes convert convert_tz crc32 curdate curtime database date_add "
    "date_format date_sub datediff datetime day dayname dayofmonth dayofweek dayofyear field "
    "find_in_set from_unixtime group_concat hex hour if ifnull iif instr json json_array "
    "json_arrayagg json_contains json_extract json_group_array json_group_object json_keys "
    "json_length json_objectagg json_quote json_tree json_type json_unquote json_valid julianday "
    "last_day last_insert_rowid lcase locate log2 mid minute month monthname printf quarter quote "
    "rand schema second sha1 sha2 sqlite_version std str_to_date strftime subdate substring_index "
    "timediff timestampadd timestampdiff total truncate typeof ucase unhex unicode unix_timestamp "
    "unixepoch utc_timestamp uuid week weekday year yearweek";

constexpr std::string_view guarded_relations =
    "pg_authid pg_shadow pg_user_mapping pg_user_mappings _pg_user_mappings user_mapping_options "
    "pg_foreign_server _pg_foreign_servers foreign_server_options pg_subscription "
    "pg_db_role_setting pg_file_settings pg_hba_file_rules pg_ident_file_mappings pg_statistic "
    "decrypted_secrets global_priv sql_logins fsdir zipfile";

constexpr std::string_view guarded_schemas = "mysql vault pgsodium";

constexpr std::string_view pragmas_about_an_object =
    "foreign_key_check foreign_key_list index_info index_list index_xinfo integrity_check "
    "quick_check table_info table_list table_xinfo";

constexpr std::string_view pragmas_with_a_value =
    "application_id auto_vacuum busy_timeout cache_size collation_list compile_options "
    "data_version database_list encoding foreign_keys freelist_count function_list journal_mode "
    "module_list page_count page_size pragma_list schema_version synchronous user_version";

class NameSet {
 public:
  explicit NameSet(std::string_view names) : names_(split(names, ' ')) {
    std::ranges::sort(names_);
  }

  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::binary_search(names_, name);
  }

 private:
  std::vector<std::string_view> names_;
};

/// SQLite also offers its pragmas as tables and functions.
constexpr std::string_view pragma_prefix = "pragma_";

}  // namespace

bool is_harmless_in_postgres(std::string_view function) {
  static const NameSet functions(postgres_functions);
  return functions.has(function);
}

bool is_harmless_in_sqlite_or_mysql(std::string_view function) {
  static const NameSet functions(sqlite_and_mysql_functions);
  if (function.starts_with(pragma_prefix)) {
    return is_reporting_pragma(function.substr(pragma_prefix.size()), false);
  }
  return functions.has(function) || is_harmless_in_postgres(function);
}

bool is_guarded_relation(std::string_view schema, std::string_view name) {
  static const NameSet relations(guarded_relations);
  static const NameSet schemas(guarded_schemas);
  return relations.has(name) || schemas.has(schema) ||
         (name.starts_with(pragma_prefix) &&
          !is_reporting_pragma(name.substr(pragma_prefix.size()), false));
}

bool is_guarded_setting(std::string_view name) {
  // Applications keep their own keys in settings with a dot.
  return name.find('.') != std::string_view::npos || name.ends_with("conninfo") ||
         name.ends_with("_command");
}

bool is_reporting_pragma(std::string_view name, bool has_argument) {
  static const NameSet about_an_object(pragmas_about_an_object);
  static const NameSet with_a_value(pragmas_with_a_value);
  return about_an_object.has(name) || (!has_argument && with_a_value.has(name));
}

}  // namespace autogate::policy::sql
