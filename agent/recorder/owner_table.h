/*
 * On the draining thread: whose process made a mapping. /proc tells only whose it is by now, and
 * a process can run a setuid program before its records are read, or be gone.
 */
#pragma once

#include "agent/perf/record.h"
#include "agent/process/file_owner.h"
#include "core/base/map.h"
#include "core/profile/task_spec.h"

/* What is known of one process. A child starts with its parent's `owner`. All zeros is nothing. */
struct known_owner {
	const struct file_owner *owner;
	int64_t holds_before_ns; /* for mappings made before then; an exec sets it to 0 */
};

/* Whose rights hold for a mapped file, and for all that it names. */
struct mapper {
	uint32_t pid;
	const struct file_owner *owner; /* NULL if they have every right that the recorder has */

	/* The process is gone, and `author` stands in for its owner if the file is really theirs.
	 */
	bool is_by_author;
	uid_t author;
};

struct owner_table {
	enum target_kind target;
	int opener; /* for mapped_file_open_maps() */
	VECTOR(struct file_owner *) owners;
	struct map by_account;
};

/* For a RECORD_MAPPING of a file. Equal owners are one object, which lives as long as the table. */
struct mapper owner_table_find(struct owner_table *table, struct known_owner *known,
			       const struct perf_record *record);

void owner_table_deinit(struct owner_table *table);
