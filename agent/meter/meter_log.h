/* What a supervisor's meters have found and not yet sent to the recorder. All zeros is empty. */
#pragma once

#include "core/base/buffer.h"
#include "core/profile/profile.h"

/* What is the same for all subjects of a series. */
struct series_type {
	const char *name;
	const char *unit;
	enum series_kind kind;
};

struct logged_series {
	const struct series_type *type;
	char *subject;
	enum value_source source;
	char *note;
	bool is_sent;
	bool was_read;

	/* Of its latest reading in this execution. */
	bool has_total;
	int64_t total;
	int64_t time_ns;
};

struct meter_log {
	uint32_t execution;
	int64_t time_ns; /* since the execution began: what is logged now is of this moment */

	struct string_pool keys; /* in step with `series` */
	VECTOR(struct logged_series) series;
	VECTOR(struct series_reading) readings;
	json_t *counters; /* by name; all of this execution's */
	json_t *facts;
	bool has_new_processes;
	VECTOR(struct process_use) processes; /* this execution's */
	struct string_pool process_texts;     /* what their strings index */
};

void meter_log_begin_execution(struct meter_log *log, uint32_t execution);
void meter_log_deinit(struct meter_log *log);

/* Finds a series, or adds it as measured. `type` must outlive the log; `subject` may be NULL. */
uint32_t meter_log_series(struct meter_log *log, const struct series_type *type,
			  const char *subject);

/* Says that a series is estimated or unavailable, or what it leaves out. The latest word holds. */
void meter_log_mark(struct meter_log *log, uint32_t series, enum value_source source,
		    const char *note);

/* A level; or the amount since the series' previous reading, or since the execution began. */
void meter_log_add(struct meter_log *log, uint32_t series, int64_t value);

/* The same for a series that may have rested: nothing was added to it before `from_ns`. */
void meter_log_add_since(struct meter_log *log, uint32_t series, int64_t from_ns, int64_t value);

/*
 * Logs how far a running total has grown. Its first value in an execution only sets the start, and
 * one that fell, as when a device was reset, leaves a gap.
 */
void meter_log_add_total(struct meter_log *log, uint32_t series, int64_t total);

/*
 * Logs a level or a running total, as its type has it. A negative value could not be read: a series
 * that never had another is unavailable.
 */
void meter_log_note(struct meter_log *log, const struct series_type *type, const char *subject,
		    int64_t value);

/* Sets a counter of this execution. `note` may be NULL. */
void meter_log_set_counter(struct meter_log *log, const char *name, const char *unit,
			   enum value_source source, int64_t value, const char *note);

/* Sets a fact of the run, and consumes `value`. */
void meter_log_set_fact(struct meter_log *log, const char *name, json_t *value);

/* Moves what is new into a message's header, and to the end of its payload. */
void meter_log_flush(struct meter_log *log, json_t *header, struct buffer *payload);
