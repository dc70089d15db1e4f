#include "store/plain_tables.h"

#include <string.h>

#include "store/database.h"

static const char schema[] =
	"CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT);"
	"CREATE TABLE metrics (id INTEGER PRIMARY KEY, name TEXT, unit TEXT, source TEXT);"
	"CREATE TABLE modules (id INTEGER PRIMARY KEY, name TEXT, path TEXT, build_id TEXT);"
	"CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT, text TEXT);"
	"CREATE TABLE functions (id INTEGER PRIMARY KEY, name TEXT, signature TEXT,"
	" module INTEGER REFERENCES modules, file INTEGER REFERENCES files, line INTEGER);"
	"CREATE TABLE stacks (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES stacks,"
	" function INTEGER REFERENCES functions, file INTEGER REFERENCES files, line INTEGER,"
	" inlined INTEGER, address INTEGER);"
	"CREATE TABLE threads (id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, name TEXT,"
	" process TEXT);"
	"CREATE TABLE labels (label_set INTEGER, key TEXT, value TEXT);"
	"CREATE INDEX labels_by_set ON labels (label_set);"
	"CREATE TABLE counters (execution INTEGER, name TEXT, value INTEGER, unit TEXT, source "
	"TEXT);"
	"CREATE TABLE samples (metric INTEGER REFERENCES metrics, value NUMERIC,"
	" stack INTEGER REFERENCES stacks, execution INTEGER, time_ns INTEGER,"
	" thread INTEGER REFERENCES threads, cpu INTEGER, label_set INTEGER);"
	"CREATE VIEW self_costs AS SELECT metrics.name AS metric, functions.name AS function,"
	" modules.name AS module, sum(value) AS self FROM samples"
	" JOIN metrics ON metrics.id = samples.metric JOIN stacks ON stacks.id = samples.stack"
	" JOIN functions ON functions.id = stacks.function"
	" JOIN modules ON modules.id = functions.module GROUP BY metrics.id, functions.id;";

/* After a failure it does nothing more, so that rows need no check of their own. */
struct table_writer {
	sqlite3 *database;
	const struct profile *profile;
	const char *sql;
	sqlite3_stmt *statement;
	struct error *error;
};

static void insert(struct table_writer *writer, const char *sql, const struct sql_value *values)
{
	if (sql != writer->sql)
		sqlite3_finalize(TAKE(writer->statement));
	writer->sql = sql;
	if (!writer->error)
		writer->error = database_reuse(writer->database, sql, values, &writer->statement);
	if (!writer->error)
		statement_next(writer->statement, &writer->error);
}

static struct sql_value known(bool is_known, int64_t number)
{
	return is_known ? sql_integer(number) : sql_text(NULL);
}

static struct sql_value link_to(uint32_t row)
{
	return known(row != NO_INDEX, row);
}

static struct sql_value string(const struct table_writer *writer, uint32_t index)
{
	return sql_text(index ? profile_string(writer->profile, index) : NULL);
}

static void write_facts(struct table_writer *writer)
{
	const char *name;
	json_t *value;

	json_object_foreach(writer->profile->facts, name, value) {
		AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

		insert(writer, "INSERT INTO facts VALUES (?, ?)",
		       SQL_VALUES(sql_text(name), sql_text(text)));
	}
	VECTOR_EACH(row, &writer->profile->counters)
		insert(writer, "INSERT INTO counters VALUES (?, ?, ?, ?, ?)",
		       SQL_VALUES(sql_integer(row->execution + 1), string(writer, row->name),
				  known(row->source != SOURCE_UNAVAILABLE, row->value),
				  string(writer, row->unit),
				  sql_text(value_source_names[row->source])));
}

static void write_code(struct table_writer *writer, bool has_source)
{
	const struct profile *profile = writer->profile;

	VECTOR_EACH(row, &profile->modules)
		insert(writer, "INSERT INTO modules VALUES (?, ?, ?, ?)",
		       SQL_VALUES(sql_integer(row - profile->modules.items),
				  string(writer, row->name), string(writer, row->path),
				  string(writer, row->build_id)));
	VECTOR_EACH(row, &profile->files)
		insert(writer, "INSERT INTO files VALUES (?, ?, NULL)",
		       SQL_VALUES(sql_integer(row - profile->files.items),
				  string(writer, row->path)));
	VECTOR_EACH(row, &profile->sources) {
		AUTO_FREE char *text = has_source && row->text.size
					       ? text_to_utf8(row->text.bytes, row->text.size)
					       : NULL;

		insert(writer, "UPDATE files SET text = ? WHERE id = ?",
		       SQL_VALUES(sql_text(text), sql_integer(row->file)));
	}
	VECTOR_EACH(row, &profile->functions)
		insert(writer, "INSERT INTO functions VALUES (?, ?, ?, ?, ?, ?)",
		       SQL_VALUES(sql_integer(row - profile->functions.items),
				  string(writer, row->name), string(writer, row->signature),
				  sql_integer(row->module), link_to(row->file),
				  known(row->line, row->line)));
}

/* A row for each frame, so that inlined functions need no table of their own. */
static void write_stacks(struct table_writer *writer, const struct call_table *table,
			 bool has_addresses)
{
	const struct profile *profile = writer->profile;
	const uint32_t *starts = table->starts.items;

	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.items[i];
		uint32_t parent =
			stack->parent == NO_INDEX ? NO_INDEX : starts[stack->parent + 1] - 1;
		uint64_t address =
			has_addresses ? profile->locations.items[stack->location].credited_address
				      : 0;

		for (uint32_t call = starts[i]; call < starts[i + 1]; parent = call++) {
			const struct frame *frame =
				&profile->frames.items[table->calls.items[call].frame];

			insert(writer, "INSERT INTO stacks VALUES (?, ?, ?, ?, ?, ?, ?)",
			       SQL_VALUES(sql_integer(call), link_to(parent),
					  sql_integer(frame->function), link_to(frame->file),
					  known(frame->line, frame->line),
					  sql_integer(table->calls.items[call].is_inlined),
					  known(address, (int64_t)address)));
		}
	}
}

static void write_threads_and_labels(struct table_writer *writer)
{
	const struct profile *profile = writer->profile;
	const struct label_set *sets = profile->label_sets.items;

	VECTOR_EACH(row, &profile->threads)
		insert(writer, "INSERT INTO threads VALUES (?, ?, ?, ?, ?)",
		       SQL_VALUES(sql_integer(row - profile->threads.items), sql_integer(row->pid),
				  sql_integer(row->tid), string(writer, row->name),
				  string(writer, row->process_name)));
	for (uint32_t set = 0; set < profile->label_sets.count; set++) {
		for (uint32_t part = set; part != NO_INDEX; part = sets[part].rest)
			insert(writer, "INSERT INTO labels VALUES (?, ?, ?)",
			       SQL_VALUES(sql_integer(set), string(writer, sets[part].key),
					  string(writer, sets[part].value)));
	}
}

static void write_metric(struct table_writer *writer, struct weighing weighing,
			 const struct call_table *table, uint32_t metric)
{
	weighing.scale = scale_of_metric(weighing.filter.run, metric);
	insert(writer, "INSERT INTO metrics VALUES (?, ?, ?, ?)",
	       SQL_VALUES(sql_integer(metric), sql_text(weighing.scale.name),
			  sql_text(weighing.scale.unit),
			  sql_text(value_source_names[weighing.scale.source])));
	VECTOR_EACH(sample, &weighing.profile->samples) {
		if (weighing_takes(&weighing, sample))
			insert(writer, "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			       SQL_VALUES(sql_integer(metric),
					  sql_real(weighing_value(&weighing, sample)),
					  sql_integer(table->starts.items[weighing_stack(&weighing,
											 sample) +
									  1] -
						      1),
					  sql_integer(sample->execution + 1),
					  known(sample->time_ns >= 0, sample->time_ns),
					  link_to(sample->thread), link_to(sample->cpu),
					  link_to(sample->labels)));
	}
}

struct error *plain_tables_write(const struct weighing *weighing, bool has_source, FILE *stream)
{
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(weighing->profile, &owned);
	AUTO(database) sqlite3 *database = NULL;
	sqlite3_int64 size = 0;

	if (sqlite3_open(":memory:", &database) != SQLITE_OK)
		return database_error(database);
	TRY(database_execute(database, schema));
	TRY(database_execute(database, "BEGIN"));

	struct table_writer writer = {database, weighing->profile};

	write_facts(&writer);
	write_code(&writer, has_source);
	write_stacks(&writer, table, !weighing->filter.reshaped);
	write_threads_and_labels(&writer);
	for (uint32_t metric = 0; metric < weighing->profile->metrics.count; metric++)
		write_metric(&writer, *weighing, table, metric);
	sqlite3_finalize(writer.statement);
	TRY(database_conclude(database, writer.error));

	unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);

	if (!bytes)
		return error_create(ERROR_TOO_LARGE, "Select a part of the run.",
				    "The tables would be larger than 2 GiB");
	fwrite(bytes, 1, (size_t)size, stream);
	sqlite3_free(bytes);
	return NULL;
}
