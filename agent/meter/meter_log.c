#include "agent/meter/meter_log.h"

#include <string.h>

#include "core/base/clock.h"

#define UNREPORTED_NOTE "The kernel does not report it."

void meter_log_begin_execution(struct meter_log *log, uint32_t execution)
{
	log->execution = execution;
	log->time_ns = 0;
	log->processes.count = 0;
	json_decref(TAKE(log->counters));
	VECTOR_EACH(series, &log->series) {
		series->has_total = false;
		series->time_ns = 0;
	}
}

void meter_log_deinit(struct meter_log *log)
{
	VECTOR_EACH(series, &log->series) {
		free(series->subject);
		free(series->note);
	}
	string_pool_deinit(&log->keys);
	vector_deinit(&log->series);
	vector_deinit(&log->readings);
	json_decref(log->counters);
	json_decref(log->facts);
	vector_deinit(&log->processes);
	string_pool_deinit(&log->process_texts);
}

uint32_t meter_log_series(struct meter_log *log, const struct series_type *type,
			  const char *subject)
{
	AUTO_FREE char *key = text_format("%s %s", type->name, subject ? subject : "");
	uint32_t index = string_pool_intern(&log->keys, key);

	if (index == log->series.count)
		VECTOR_PUSH(&log->series,
			    (struct logged_series){.type = type, .subject = text_copy(subject)});
	return index;
}

void meter_log_mark(struct meter_log *log, uint32_t series, enum value_source source,
		    const char *note)
{
	struct logged_series *logged = &log->series.items[series];

	if (logged->source == source && text_equals(logged->note, note))
		return;
	logged->source = source;
	text_replace(&logged->note, text_copy(note));
	logged->is_sent = false;
}

/* Microseconds are fine enough, and pack into fewer bytes. */
static int64_t rounded_time_ns(const struct meter_log *log)
{
	return log->time_ns - log->time_ns % NS_PER_US;
}

void meter_log_add(struct meter_log *log, uint32_t series, int64_t value)
{
	struct logged_series *logged = &log->series.items[series];
	int64_t time_ns = rounded_time_ns(log);

	VECTOR_PUSH(&log->readings, (struct series_reading){
					    .series = series,
					    .execution = log->execution,
					    .time_ns = time_ns,
					    .interval_ns = time_ns - logged->time_ns,
					    .value = value,
				    });
	logged->time_ns = time_ns;
}

void meter_log_add_since(struct meter_log *log, uint32_t series, int64_t from_ns, int64_t value)
{
	const struct logged_series *logged = &log->series.items[series];
	int64_t now_ns = log->time_ns;

	log->time_ns = from_ns;
	if (logged->type->kind == SERIES_AMOUNT && logged->time_ns < rounded_time_ns(log))
		meter_log_add(log, series, 0);
	log->time_ns = now_ns;
	meter_log_add(log, series, value);
}

void meter_log_add_total(struct meter_log *log, uint32_t series, int64_t total)
{
	struct logged_series *logged = &log->series.items[series];

	if (logged->has_total && total >= logged->total)
		meter_log_add(log, series, total - logged->total);
	logged->has_total = true;
	logged->total = total;
	logged->time_ns = rounded_time_ns(log);
}

void meter_log_note(struct meter_log *log, const struct series_type *type, const char *subject,
		    int64_t value)
{
	uint32_t series = meter_log_series(log, type, subject);
	struct logged_series *logged = &log->series.items[series];

	if (value < 0) {
		if (!logged->was_read)
			meter_log_mark(log, series, SOURCE_UNAVAILABLE, UNREPORTED_NOTE);
		return;
	}
	if (logged->source == SOURCE_UNAVAILABLE)
		meter_log_mark(log, series, SOURCE_MEASURED, NULL);
	logged->was_read = true;
	if (type->kind == SERIES_AMOUNT)
		meter_log_add_total(log, series, value);
	else if (log->time_ns > 0)
		meter_log_add(log, series, value);
}

static void set_member(json_t **object, const char *name, json_t *value)
{
	if (!*object)
		*object = json_object();
	json_object_set_new(*object, name, value);
}

static json_t *describe(const char *unit, enum value_source source, const char *note)
{
	json_t *json = json_object();

	json_set_text(json, "unit", unit);
	json_set_integer(json, "source", source);
	json_set_text(json, "note", note);
	return json;
}

void meter_log_set_counter(struct meter_log *log, const char *name, const char *unit,
			   enum value_source source, int64_t value, const char *note)
{
	json_t *counter = describe(unit, source, note);

	json_set_integer(counter, "value", value);
	set_member(&log->counters, name, counter);
}

void meter_log_set_fact(struct meter_log *log, const char *name, json_t *value)
{
	set_member(&log->facts, name, value);
}

static json_t *take_changed_series(struct meter_log *log)
{
	json_t *changed = json_array();

	VECTOR_EACH(series, &log->series) {
		if (series->is_sent)
			continue;

		json_t *json = describe(series->type->unit, series->source, series->note);

		json_set_integer(json, "row", series - log->series.items);
		json_set_text(json, "name", series->type->name);
		json_set_text(json, "subject", series->subject);
		json_set_integer(json, "kind", series->type->kind);
		json_array_append_new(changed, json);
		series->is_sent = true;
	}
	return changed;
}

static void append_text(struct buffer *payload, const char *text)
{
	buffer_append(payload, text, strlen(text) + 1);
}

static void append_processes(const struct meter_log *log, struct buffer *payload)
{
	VECTOR_EACH(process, &log->processes) {
		buffer_append(payload, process, sizeof(*process));
		append_text(payload, string_pool_get(&log->process_texts, process->name));
		append_text(payload, string_pool_get(&log->process_texts, process->account));
	}
}

void meter_log_flush(struct meter_log *log, json_t *header, struct buffer *payload)
{
	json_object_set_new(header, "series", take_changed_series(log));
	if (log->counters)
		json_object_set(header, "counters", log->counters);
	if (log->facts)
		json_object_set_new(header, "facts", TAKE(log->facts));
	buffer_append_sized(payload, log->readings.items,
			    log->readings.count * sizeof(struct series_reading));
	log->readings.count = 0;
	if (log->has_new_processes)
		append_processes(log, payload);
	log->has_new_processes = false;
}
