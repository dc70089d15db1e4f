/* A run as one SQLite file, which can be read while it grows. See docs/run-file.md. */
#pragma once

#include "core/base/buffer.h"
#include "core/profile/run_cost.h"
#include "store/database.h"

#define RUN_FORMAT_VERSION 1
#define RUN_APPLICATION_ID 0x50657266 /* "Perf" */

/* Reads and validates a whole run. The caller owns *out. Any thread may call it. */
struct error *run_file_load(const char *path, struct profile **out);

/* The same, but a run that would take more memory is ERROR_TOO_LARGE. Zero is no limit. */
struct error *run_file_load_within(const char *path, uint64_t memory_limit_bytes,
				   struct profile **out);

/* Whether the file is a run, of any version. */
bool run_file_is_run(const char *path);

/* Opens a run file as untrusted input, and checks that it is one. For use within store/. */
struct error *run_file_connect(const char *path, sqlite3 **out);

/* Adds what a whole run file costs. For use within store/. */
struct error *run_file_measure(const char *path, struct run_cost *cost);

/* Rolls back what a killed writer left half done, so that the file's bytes alone are the run. */
struct error *run_file_recover(const char *path);

/* Writes a whole run, as a writer does, and empties the profile's bulk tables. */
struct error *run_file_save(const char *path, struct profile *profile);

/* Copies a run as of its latest batch into an empty file, and there replaces these facts. */
struct error *run_file_copy(const char *path, const char *copy_path, const json_t *facts);

/* Takes the text of all source files out of such a copy, and leaves no trace of it. */
struct error *run_file_strip_source(const char *copy_path);

enum run_durability {
	RUN_SURVIVES_KILL,	/* leaves writing back to the kernel, so commits never wait */
	RUN_SURVIVES_POWER_LOSS /* each commit waits for the disk */
};

struct run_writer;

/*
 * Prepares to write a run at `path`. The file appears, replacing an older run, with the first
 * batch, so a recording that cannot start loses nothing. A file that is no run is never replaced.
 */
struct error *run_writer_create(const char *path, enum run_durability durability,
				struct run_writer **out);

/* Goes on with a run that an earlier writer began. */
struct error *run_writer_resume(const char *path, enum run_durability durability,
				struct run_writer **out);

/* From now on, refuses a batch after which the run could not be loaded within this limit. */
void run_writer_limit_memory(struct run_writer *writer, uint64_t limit_bytes);

/*
 * Commits a batch. One that was stored before is ignored; a gap in the numbers is an error. So is a
 * batch that claims more than run_cost.h allows, and the file then stays as it was.
 */
struct error *run_writer_append(struct run_writer *writer, const struct buffer *batch_bytes);

/* Keeps the file from appearing until run_writer_publish(). */
void run_writer_hold(struct run_writer *writer);

/* With `replaces_original`, it first waits for the disk, and checks that the run can be loaded. */
struct error *run_writer_publish(struct run_writer *writer, bool replaces_original);

/* Whether the file exists yet. */
bool run_writer_has_batches(const struct run_writer *writer);

void run_writer_destroy(struct run_writer *writer);
DEFINE_AUTO_DESTROY(run_writer)
