#include "store/catalog_audit.h"

#include <pwd.h>
#include <sched.h>
#include <string.h>

#include "store/catalog_private.h"

/* How many entries a search goes through before it lets go of the catalog. */
#define ENTRIES_AT_ONCE 2000

static char *shorten(const char *text)
{
	if (!text)
		return NULL;

	size_t size = strnlen(text, AUDIT_TEXT_LIMIT_BYTES);

	while (size && ((unsigned char)text[size] & 0xc0) == 0x80)
		size--;

	AUTO_FREE char *valid = text_to_utf8(text, size);

	return text_format("%s%s", valid, text[size] ? "…" : "");
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

struct error *audit_insert(struct catalog *catalog, const struct audit_entry *entry)
{
	AUTO_FREE char *via = shorten(entry->via);
	AUTO_FREE char *subject = shorten(entry->subject);
	AUTO_FREE char *refusal = shorten(entry->refusal);
	AUTO_FREE char *all = text_format("%s\n%s\n%s\n%s\n%s\n%s", or_empty(entry->user_name),
					  or_empty(via), or_empty(entry->address), entry->action,
					  or_empty(subject), or_empty(refusal));
	/* Its first line is the user's name, which a filter looks for there. */
	AUTO_FREE char *search_text = catalog_fold_case(catalog, all);

	TRY(database_run(catalog->database,
			 "INSERT INTO audit_log (at, user_name, via, address, action, subject,"
			 " refusal, search_text) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			 SQL_VALUES(sql_integer(clock_unix_ms()), sql_text(entry->user_name),
				    sql_text(via), sql_text(entry->address),
				    sql_text(entry->action), sql_text(subject), sql_text(refusal),
				    sql_text(search_text))));
	if (!refusal)
		return NULL;
	return database_run(
		catalog->database,
		"DELETE FROM audit_log WHERE id IN (SELECT id FROM audit_log"
		" WHERE refusal IS NOT NULL AND user_name IS ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
		SQL_VALUES(sql_text(entry->user_name), sql_integer(AUDIT_REFUSALS_KEPT)));
}

struct error *catalog_add_audit(struct catalog *catalog, const struct audit_entry *entry)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, audit_insert(catalog, entry));
}

static char *describe_shell(void)
{
	const struct passwd *account = getpwuid(geteuid());
	AUTO_FREE char *name = account ? text_copy(account->pw_name) : text_format("%u", geteuid());
	const char *caller = getenv("SUDO_USER");

	return caller ? text_format("shell %s (sudo by %s)", name, caller)
		      : text_format("shell %s", name);
}

struct error *catalog_audit_shell(struct catalog *catalog, const char *action, const char *format,
				  ...)
{
	va_list arguments;

	va_start(arguments, format);

	AUTO_FREE char *subject = text_vformat(format, arguments);
	AUTO_FREE char *via = describe_shell();

	va_end(arguments);
	return catalog_add_audit(
		catalog, &(struct audit_entry){.via = via, .action = action, .subject = subject});
}

static struct audit_entry read_entry(sqlite3_stmt *row)
{
	return (struct audit_entry){
		.id = sqlite3_column_int64(row, 0),
		.at = sqlite3_column_int64(row, 1),
		.user_name = statement_text(row, 2),
		.via = statement_text(row, 3),
		.address = statement_text(row, 4),
		.action = statement_text(row, 5),
		.subject = statement_text(row, 6),
		.refusal = statement_text(row, 7),
	};
}

/* Reads the entries just below filter->before_id, and lowers that: to zero at the end. */
static struct error *read_part(struct catalog *catalog, struct audit_filter *filter,
			       audit_reader *read, void *context)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;
	int64_t newest_id = 0;

	TRY(database_query_integer(catalog->database, "SELECT max(id) FROM audit_log WHERE id < ?",
				   SQL_VALUES(sql_integer(filter->before_id)), &newest_id));
	filter->before_id = newest_id > ENTRIES_AT_ONCE ? newest_id - ENTRIES_AT_ONCE + 1 : 0;
	TRY(database_prepare(
		catalog->database,
		"SELECT id, at, user_name, via, address, action, subject, refusal"
		" FROM audit_log NOT INDEXED WHERE id BETWEEN ?1 AND ?2"
		" AND (?3 IS NULL OR instr(search_text, ?3 || char(10)) = 1)"
		" AND (?4 IS NULL OR instr(action || '.', ?4 || '.') = 1)"
		" AND (?5 IS NULL OR instr(search_text, ?5))"
		" AND iif(refusal IS NULL, ?6, ?7) AND at >= ?8 AND (?9 = 0 OR at < ?9)"
		" ORDER BY id DESC",
		SQL_VALUES(sql_integer(filter->before_id), sql_integer(newest_id),
			   sql_text(filter->user_name), sql_text(filter->action),
			   sql_text(filter->search), sql_integer(filter->outcome != AUDIT_REFUSED),
			   sql_integer(filter->outcome != AUDIT_DONE), sql_integer(filter->since),
			   sql_integer(filter->until)),
		&statement));
	while (statement_next(statement, &error)) {
		const struct audit_entry entry = read_entry(statement);

		if (!read(&entry, context)) {
			filter->before_id = 0;
			break;
		}
	}
	return error;
}

static char *fold_typed(const struct catalog *catalog, const char *text)
{
	AUTO_FREE char *trimmed = text ? text_trim(text) : NULL;

	return trimmed ? catalog_fold_case(catalog, trimmed) : NULL;
}

struct error *catalog_read_audit(struct catalog *catalog, const struct audit_filter *filter,
				 audit_reader *read, void *context)
{
	AUTO_FREE char *user_name = fold_typed(catalog, filter->user_name);
	AUTO_FREE char *action = fold_typed(catalog, filter->action);
	AUTO_FREE char *search = fold_typed(catalog, filter->search);
	struct audit_filter rest = *filter;

	rest.user_name = user_name;
	rest.action = action;
	rest.search = search;
	if (!rest.before_id)
		rest.before_id = INT64_MAX;
	while (rest.before_id) {
		TRY(read_part(catalog, &rest, read, context));
		/* A mutex is not fair: without this, a thread that waits might not get it. */
		sched_yield();
	}
	return NULL;
}

struct error *catalog_list_audit_actions(struct catalog *catalog, struct text_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	/* One step through the index for each action, however long the log is. */
	TRY(database_prepare(catalog->database,
			     "WITH RECURSIVE found (name) AS (SELECT min(action) FROM audit_log"
			     " UNION ALL SELECT (SELECT min(action) FROM audit_log"
			     "  WHERE action > name) FROM found WHERE name IS NOT NULL)"
			     " SELECT name FROM found WHERE name IS NOT NULL",
			     NULL, &statement));
	while (statement_next(statement, &error))
		text_list_add(out, statement_text(statement, 0));
	return error;
}
