#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "store/catalog_private.h"
#include "store/data_folder.h"

/* SQLite would create the file readable by all, and it gives the journal the file's mode. */
static struct error *create_private_file(const char *path)
{
	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 && errno != EEXIST)
		return error_from_errno(errno,
					"Give --data a folder that this account can write to.",
					"Cannot create %s", path);
	return NULL;
}

static struct error *open_file(const char *folder, enum catalog_mode mode, struct catalog *catalog)
{
	AUTO_FREE char *path = data_folder_catalog_path(folder);

	if (mode == CATALOG_CREATE) {
		TRY(data_folder_create(folder));
		TRY(data_folder_check_not_restoring(folder));
		TRY(create_private_file(path));
	}
	if (access(path, R_OK | W_OK) != 0)
		return error_from_errno(errno,
					"Run this as the server's account, and give --data the "
					"server's data folder.",
					"Cannot open %s", path);
	TRY(database_open(path, SQLITE_OPEN_READWRITE, &catalog->database));
	return catalog_log_open(folder, catalog->database, &catalog->log);
}

struct error *catalog_open(const char *folder, enum catalog_mode mode, struct catalog **out)
{
	AUTO(catalog) struct catalog *catalog = NEW(struct catalog);

	pthread_mutex_init(&catalog->lock, NULL);
	catalog->utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	if (mode == CATALOG_IN_MEMORY)
		TRY(database_open("catalog", SQLITE_OPEN_READWRITE | SQLITE_OPEN_MEMORY,
				  &catalog->database));
	else
		TRY(open_file(folder, mode, catalog));
	catalog->task_reader.database = catalog->database;
	/* A deleted task's environment must not linger in free pages. */
	TRY(database_execute(catalog->database, "PRAGMA secure_delete = ON"));
	if (mode != CATALOG_AS_IT_IS) {
		TRY(catalog_migrate(catalog->database));
		TRY(catalog_log_start(&catalog->log, catalog->database));
	}
	*out = TAKE(catalog);
	return NULL;
}

void catalog_destroy(struct catalog *catalog)
{
	if (!catalog)
		return;
	task_reader_deinit(&catalog->task_reader);
	sqlite3_close_v2(catalog->database);
	catalog_log_deinit(&catalog->log);
	if (catalog->utf8_locale)
		freelocale(catalog->utf8_locale);
	pthread_mutex_destroy(&catalog->lock);
	free(catalog);
}

struct catalog *catalog_enter(struct catalog *catalog)
{
	pthread_mutex_lock(&catalog->lock);
	return catalog;
}

void catalog_leave(struct catalog **entered)
{
	struct catalog *catalog = *entered;

	task_reader_rest(&catalog->task_reader);

	bool must_sync = catalog_log_tend(&catalog->log, catalog->database);

	pthread_mutex_unlock(&catalog->lock);
	if (must_sync)
		catalog_log_sync(&catalog->log);
}

struct error *catalog_check_no_write_lost(struct catalog *catalog)
{
	if (!catalog->log.has_failed)
		return NULL;
	return error_create(ERROR_FAILED,
			    "Check the disk of the data folder, and then restart the server.",
			    "The disk has failed to store a change, so this one may be lost");
}

struct error *catalog_get_identity(struct catalog *catalog, int64_t *out)
{
	CATALOG_SCOPE(catalog);

	return database_query_integer(
		catalog->database, "SELECT value FROM settings WHERE name = 'identity'", NULL, out);
}

struct error *catalog_get_server_address(struct catalog *catalog, char **url, char **pin)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     "SELECT (SELECT value FROM settings WHERE name = 'url'),"
			     " (SELECT nullif(value, '') FROM settings WHERE name = 'pin')",
			     NULL, &statement));
	if (!statement_next(statement, &error))
		return error;
	*url = text_copy(statement_text(statement, 0));
	if (pin)
		*pin = text_copy(statement_text(statement, 1));
	return NULL;
}

struct error *catalog_set_server_address(struct catalog *catalog, const char *url, const char *pin)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "INSERT INTO settings VALUES ('url', ?), ('pin', ?) ON CONFLICT (name)"
			    " DO UPDATE SET value = excluded.value WHERE value != excluded.value",
			    SQL_VALUES(sql_text(url), sql_text(pin ? pin : "")));
}

/* Under a UTF-8 locale. Going through upper case joins forms such as the two Greek sigmas. */
static char *fold_utf8(const char *text)
{
	size_t capacity = strlen(text) + 1;
	AUTO_FREE wchar_t *wide = NEW_ARRAY(wchar_t, capacity);
	char *folded = memory_allocate(capacity, MB_CUR_MAX);

	mbstowcs(wide, text, capacity);
	for (wchar_t *next = wide; *next; next++)
		*next = (wchar_t)towlower(towupper((wint_t)*next));
	wcstombs(folded, wide, capacity * MB_CUR_MAX);
	return folded;
}

char *catalog_fold_case(const struct catalog *catalog, const char *text)
{
	char *folded = text_to_utf8(text, strlen(text));

	if (!catalog->utf8_locale) {
		for (char *next = folded; *next; next++)
			*next = (char)tolower((unsigned char)*next);
		return folded;
	}

	locale_t previous = uselocale(catalog->utf8_locale);

	text_replace(&folded, fold_utf8(folded));
	uselocale(previous);
	return folded;
}

json_t *id_list_to_json(const struct id_list *list)
{
	json_t *array = json_array();

	VECTOR_EACH(id, list)
		json_array_append_new(array, json_integer(*id));
	return array;
}

char *id_list_to_json_text(const struct id_list *list)
{
	AUTO_JSON json_t *array = id_list_to_json(list);

	return json_dumps(array, JSON_COMPACT);
}

bool id_list_has(const struct id_list *list, int64_t id)
{
	VECTOR_EACH(item, list) {
		if (*item == id)
			return true;
	}
	return false;
}
