#include "store/backup.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "store/catalog_audit.h"
#include "store/catalog_private.h"
#include "store/data_folder.h"
#include "store/snapshot.h"

struct backup {
	const char *folder;
	struct archive *archive;
	struct backup_summary *summary;
	sqlite3 *live_catalog;
	sqlite3 *saved_catalog;
};

void backup_summary_deinit(struct backup_summary *summary)
{
	text_replace(&summary->aside, NULL);
	text_list_deinit(&summary->warnings);
}

static struct error *add_label(const struct backup *backup)
{
	AUTO_JSON json_t *label =
		json_pack("{si ss sI}", "format", BACKUP_FORMAT_VERSION, "version",
			  PERFBOARD_VERSION, "created_at", (json_int_t)backup->summary->created_at);
	AUTO_FD int fd = memfd_create(BACKUP_LABEL_NAME, MFD_CLOEXEC);

	if (fd < 0 || json_dumpfd(label, fd, 0) != 0)
		return error_from_errno(errno, NULL, "Cannot make the backup's label");
	return archive_add(backup->archive, BACKUP_LABEL_NAME, fd);
}

/* A file that is not there is left out. */
static struct error *add_as_it_is(const struct backup *backup, const char *name)
{
	AUTO_FREE char *path = path_join(backup->folder, name);
	AUTO_FD int fd = file_open_regular(path);

	if (fd >= 0)
		return archive_add(backup->archive, name, fd);
	if (access(path, F_OK) != 0)
		return NULL;
	return error_create(ERROR_FAILED, "Give it to the server's account.", "Cannot read %s",
			    path);
}

/* A task has at least one run, so one that lives on keeps the row of its last, without data. */
static struct error *leave_out_run(const struct backup *backup, int64_t id)
{
	const struct sql_value *run = SQL_VALUES(sql_integer(id));
	sqlite3 *saved = backup->saved_catalog;
	int64_t bare_task_id = 0;
	int64_t lives_on = 0;

	TRY(database_query_integer(
		saved,
		"SELECT task_id FROM runs AS this WHERE id = ?1 AND NOT EXISTS"
		" (SELECT 1 FROM runs WHERE task_id = this.task_id AND id != ?1)",
		run, &bare_task_id));
	if (!bare_task_id)
		return database_run(saved, "DELETE FROM runs WHERE id = ?", run);

	const struct sql_value *task = SQL_VALUES(sql_integer(bare_task_id));

	TRY(database_query_integer(backup->live_catalog, "SELECT 1 FROM tasks WHERE id = ?", task,
				   &lives_on));
	if (lives_on)
		return database_run(saved, "UPDATE runs SET has_data = 0 WHERE id = ?", run);
	return database_run(saved, "DELETE FROM tasks WHERE id = ?", task);
}

/* The server deletes a run from its catalog first, so a file without a row there was not lost. */
static struct error *account_for_missing_run(const struct backup *backup, int64_t id)
{
	int64_t is_listed = 0;

	TRY(database_query_integer(backup->live_catalog, "SELECT 1 FROM runs WHERE id = ?",
				   SQL_VALUES(sql_integer(id)), &is_listed));
	if (!is_listed)
		return leave_out_run(backup, id);
	text_list_adopt(&backup->summary->warnings,
			text_format("The file of run %" PRId64
				    " is missing, so the backup lacks it too.",
				    id));
	return NULL;
}

/* Through a snapshot, so that a slow reader of the archive never holds up the run's writer. */
static struct error *add_run(const struct backup *backup, int64_t id)
{
	AUTO_FREE char *name = data_folder_run_path(NULL, id);
	AUTO_FREE char *path = data_folder_run_path(backup->folder, id);
	AUTO(snapshot) struct snapshot snapshot = {0};
	AUTO(error) struct error *error = snapshot_take(path, backup->folder, &snapshot);

	if (error && access(path, F_OK) != 0 && errno == ENOENT)
		return account_for_missing_run(backup, id);
	if (error && error->kind != ERROR_CORRUPT)
		return TAKE(error);
	backup->summary->run_count++;
	if (!error)
		return archive_add(backup->archive, name, snapshot.fd);
	text_list_adopt(&backup->summary->warnings,
			text_format("%s. It is saved as it is.", error->message));
	return add_as_it_is(backup, name);
}

/* One query a run, since the table may lose rows in between. */
static struct error *add_runs(const struct backup *backup)
{
	for (int64_t id = 0;;) {
		TRY(database_query_integer(
			backup->saved_catalog,
			"SELECT id FROM runs WHERE id > ? AND has_data ORDER BY id LIMIT 1",
			SQL_VALUES(sql_integer(id)), &id));
		if (!id)
			return NULL;
		TRY(add_run(backup, id));
	}
}

/* The server may be older than this program. */
static struct error *open_live_catalog(const char *folder, struct catalog **out)
{
	return catalog_open(folder, CATALOG_AS_IT_IS, out);
}

/* Only to read: an open catalog would keep the server from its checkpoints to the backup's end. */
static struct error *connect_to_live_catalog(const char *folder, const char *path, sqlite3 **out)
{
	AUTO(catalog) struct catalog *checked = NULL;

	TRY(open_live_catalog(folder, &checked));
	return database_open(path, SQLITE_OPEN_READWRITE, out);
}

static struct error *audit_backup(const char *folder, const struct archive *archive)
{
	AUTO(catalog) struct catalog *live = NULL;

	TRY(open_live_catalog(folder, &live));
	return catalog_audit_shell(live, "backup.create", "%s", archive->name);
}

struct error *backup_write(const char *folder, struct archive *archive, struct backup_summary *out)
{
	AUTO_FREE char *path = data_folder_catalog_path(folder);
	AUTO(database) sqlite3 *live = NULL;
	AUTO(snapshot) struct snapshot saved = {0};

	TRY(connect_to_live_catalog(folder, path, &live));
	TRY(snapshot_take(path, folder, &saved));
	out->created_at = clock_unix_ms();
	TRY(catalog_verify(saved.database, path));

	const struct backup backup = {folder, archive, out, live, saved.database};

	TRY(add_label(&backup));
	TRY(add_runs(&backup));
	for (const char *const *name = data_folder_key_names; *name; name++)
		TRY(add_as_it_is(&backup, *name));
	TRY(archive_add(archive, CATALOG_NAME, saved.fd));
	TRY(archive_finish(archive));

	AUTO(error) struct error *error = audit_backup(folder, archive);

	if (error)
		text_list_adopt(&out->warnings, text_format("The audit log lacks this backup. %s.",
							    error->message));
	return NULL;
}
