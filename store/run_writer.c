#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/profile/batch.h"
#include "store/run_file.h"

static const char schema[] =
	"CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;"
	"CREATE TABLE chunks (id INTEGER PRIMARY KEY, batch INTEGER NOT NULL,"
	" table_name TEXT NOT NULL, first_row INTEGER NOT NULL, row_count INTEGER NOT NULL,"
	" data BLOB NOT NULL);";

/* The journal mode is SQLite's default, a rollback journal, so a run at rest is one file. */
struct run_writer {
	char *path;
	char *draft_path; /* where the file is until its first batch; NULL after that */
	enum run_durability durability;
	sqlite3 *database;
	uint64_t batch_count;
	struct run_cost cost;
	bool is_held;
};

static struct error *check_replaceable(const char *path)
{
	AUTO(database) sqlite3 *database = NULL;
	struct stat status;

	if (stat(path, &status) != 0)
		return NULL;
	if (S_ISREG(status.st_mode) && access(path, W_OK) != 0)
		return error_from_errno(errno, "Choose another file name, or remove it first.",
					"Cannot replace %s", path);
	if (S_ISREG(status.st_mode) && status.st_size == 0)
		return NULL;

	AUTO(error) struct error *error = run_file_connect(path, &database);

	if (!error)
		return NULL;
	return error_create(ERROR_INVALID, "Choose another file name, or remove it first.",
			    "%s exists and is %s, so it is not replaced", path,
			    S_ISDIR(status.st_mode) ? "a folder" : "not a run that can be read");
}

static struct error *create_draft(struct run_writer *writer)
{
	AUTO_FREE char *draft_path = text_format("%s.%d.new", writer->path, getpid());
	/* A run holds source text, so the umask decides who may read it, as for any other file. */
	AUTO_FD int fd = open(draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return error_from_errno(errno, "Choose a folder that exists and can be written to.",
					"Cannot create %s", writer->path);
	writer->draft_path = TAKE(draft_path);

	struct stat older;

	/* A run that was kept private stays so. */
	if (stat(writer->path, &older) == 0)
		fchmod(fd, (older.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
	return NULL;
}

struct error *run_writer_create(const char *path, enum run_durability durability,
				struct run_writer **out)
{
	AUTO(run_writer) struct run_writer *writer = NEW(struct run_writer);
	char *resolved = realpath(path, NULL);

	/* Writing through a symbolic link replaces its target, not the link. */
	writer->path = resolved ? resolved : text_copy(path);
	writer->durability = durability;
	TRY(check_replaceable(path));
	TRY(create_draft(writer));
	*out = TAKE(writer);
	return NULL;
}

static struct error *connect_writer(struct run_writer *writer)
{
	const char *path = writer->draft_path ? writer->draft_path : writer->path;
	AUTO(database) sqlite3 *database = NULL;

	TRY(database_open(path, SQLITE_OPEN_READWRITE, &database));
	if (writer->durability == RUN_SURVIVES_KILL)
		TRY(database_execute(database, "PRAGMA synchronous = OFF"));
	writer->database = TAKE(database);
	return NULL;
}

struct error *run_writer_resume(const char *path, enum run_durability durability,
				struct run_writer **out)
{
	AUTO(run_writer) struct run_writer *writer = NEW(struct run_writer);
	int64_t batch_count = 0;

	writer->path = text_copy(path);
	writer->durability = durability;
	TRY(run_file_measure(path, &writer->cost));
	TRY(connect_writer(writer));
	TRY(database_query_integer(writer->database,
				   "SELECT value FROM facts WHERE name = 'batches'", NULL,
				   &batch_count));
	writer->batch_count = (uint64_t)batch_count;
	*out = TAKE(writer);
	return NULL;
}

static struct error *publish_draft(struct run_writer *writer)
{
	AUTO_FREE char *stale_journal = text_format("%s-journal", writer->path);

	/* The journal is found by the file's name, so the connection cannot follow the rename. */
	sqlite3_close_v2(TAKE(writer->database));
	unlink(stale_journal);
	if (rename(writer->draft_path, writer->path) != 0)
		return error_from_errno(errno, "Choose another file name.", "Cannot create %s",
					writer->path);
	text_replace(&writer->draft_path, NULL);
	if (writer->durability == RUN_SURVIVES_POWER_LOSS) {
		AUTO_FREE char *folder = path_directory(writer->path);

		file_sync_directory(folder);
	}
	/* At once, while the name is still this file's. */
	return connect_writer(writer);
}

/* Another recording may have taken the name, and with it the journal's. */
static struct error *check_still_there(const struct run_writer *writer)
{
	int has_moved = 0;

	sqlite3_file_control(writer->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
	if (!has_moved)
		return NULL;
	return error_create(
		ERROR_CONFLICT,
		"Give each recording a file of its own, and leave it in place until the end.",
		"%s was removed or replaced during the recording", writer->path);
}

static struct error *store_schema(sqlite3 *database)
{
	AUTO_FREE char *stamp = text_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
					    RUN_APPLICATION_ID, RUN_FORMAT_VERSION);

	TRY(database_execute(database, stamp));
	return database_execute(database, schema);
}

static struct error *store_fact(sqlite3 *database, const char *name, const json_t *value)
{
	AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

	return database_run(database, "INSERT OR REPLACE INTO facts VALUES (?, ?)",
			    SQL_VALUES(sql_text(name), sql_text(text)));
}

static struct error *store_chunk(sqlite3 *database, uint64_t number, const struct chunk *chunk)
{
	AUTO_FREE char *table_name = text_to_utf8(chunk->table_name.next, chunk->table_name.left);

	return database_run(database, "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)",
			    SQL_VALUES(sql_integer((int64_t)number), sql_text(table_name),
				       sql_integer((int64_t)chunk->first_row),
				       sql_integer((int64_t)chunk->row_count),
				       sql_blob(chunk->data.next, chunk->data.left)));
}

static struct error *check_stored_facts(sqlite3 *database)
{
	int64_t count = 0;
	int64_t size_bytes = 0;

	TRY(database_query_integer(database, "SELECT count(*) FROM facts", NULL, &count));
	TRY(database_query_integer(database,
				   "SELECT sum(length(CAST(name || value AS BLOB))) FROM facts",
				   NULL, &size_bytes));
	return run_cost_check_facts((size_t)count, (size_t)size_bytes);
}

static struct error *store_batch(sqlite3 *database, const struct batch *batch)
{
	AUTO_JSON json_t *batch_count = json_integer((json_int_t)batch->number + 1);
	const char *name;
	json_t *value;

	if (batch->number == 0)
		TRY(store_schema(database));
	json_object_foreach(batch->facts, name, value)
		TRY(store_fact(database, name, value));
	TRY(store_fact(database, "batches", batch_count));
	TRY(check_stored_facts(database));
	VECTOR_EACH(chunk, &batch->chunks)
		TRY(store_chunk(database, batch->number, chunk));
	return NULL;
}

void run_writer_limit_memory(struct run_writer *writer, uint64_t limit_bytes)
{
	writer->cost.limit_bytes = limit_bytes;
}

struct error *run_writer_append(struct run_writer *writer, const struct buffer *batch_bytes)
{
	AUTO(batch) struct batch batch = {0};
	struct run_cost cost = writer->cost;

	TRY(batch_parse(batch_bytes, &batch));
	if (batch.number < writer->batch_count)
		return NULL;
	if (batch.number > writer->batch_count)
		return error_create(ERROR_CONFLICT, "Send the batches in order.",
				    "Batch %llu of the run is missing",
				    (unsigned long long)writer->batch_count);
	VECTOR_EACH(chunk, &batch.chunks)
		TRY(run_cost_add(&cost, chunk));
	TRY(run_cost_check(&cost));
	if (!writer->database)
		TRY(connect_writer(writer));
	TRY(check_still_there(writer));
	TRY(database_execute(writer->database, "BEGIN IMMEDIATE"));
	TRY(database_conclude(writer->database, store_batch(writer->database, &batch)));
	writer->cost = cost;
	writer->batch_count++;
	return writer->draft_path && !writer->is_held ? publish_draft(writer) : NULL;
}

void run_writer_hold(struct run_writer *writer)
{
	writer->is_held = true;
}

struct error *run_writer_publish(struct run_writer *writer, bool replaces_original)
{
	AUTO(profile) struct profile *checked = NULL;
	AUTO_FD int fd = open(writer->draft_path, O_RDONLY | O_CLOEXEC);

	if (!replaces_original)
		return publish_draft(writer);
	TRY(run_file_load_within(writer->draft_path, writer->cost.limit_bytes, &checked));
	if (fsync(fd) != 0)
		return error_from_errno(errno, "Check the disk.", "Cannot write %s", writer->path);
	return publish_draft(writer);
}

bool run_writer_has_batches(const struct run_writer *writer)
{
	return writer->batch_count > 0 && !writer->draft_path;
}

void run_writer_destroy(struct run_writer *writer)
{
	if (!writer)
		return;
	sqlite3_close_v2(writer->database);
	if (writer->draft_path)
		unlink(writer->draft_path);
	free(writer->draft_path);
	free(writer->path);
	free(writer);
}

struct error *run_file_save(const char *path, struct profile *profile)
{
	AUTO(run_writer) struct run_writer *writer = NULL;
	AUTO(batch_encoder) struct batch_encoder encoder = {0};
	AUTO(buffer) struct buffer batch = {0};

	TRY(run_writer_create(path, RUN_SURVIVES_POWER_LOSS, &writer));
	batch_encode(&encoder, profile, &batch);
	return run_writer_append(writer, &batch);
}

struct error *run_file_copy(const char *path, const char *copy_path, const json_t *facts)
{
	AUTO(database) sqlite3 *original = NULL;
	AUTO(database) sqlite3 *copy = NULL;
	const char *name;
	json_t *value;

	TRY(run_file_connect(path, &original));
	TRY(database_open(copy_path, SQLITE_OPEN_READWRITE, &copy));
	TRY(database_execute(copy, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY"));

	sqlite3_backup *backup = sqlite3_backup_init(copy, "main", original, "main");
	/* In one step, which holds off the writer meanwhile. */
	int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;

	sqlite3_backup_finish(backup);
	if (result != SQLITE_DONE)
		return database_error(copy);
	json_object_foreach((json_t *)facts, name, value)
		TRY(store_fact(copy, name, value));
	return NULL;
}

struct error *run_file_strip_source(const char *copy_path)
{
	AUTO(database) sqlite3 *copy = NULL;

	TRY(database_open(copy_path, SQLITE_OPEN_READWRITE, &copy));
	return database_execute(copy, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;"
				      "DELETE FROM chunks WHERE table_name = 'sources'; VACUUM");
}
