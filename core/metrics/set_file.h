/* The files that define metrics, built in or a user's. docs/metrics.md describes them. */
#pragma once

#include "core/base/json.h"

enum {
	METRIC_FILE_LIMIT_BYTES = 256 << 10,
	METRIC_LIMIT = 256, /* also of categories; all limits count the built-in ones too */
	METRIC_EVENT_LIMIT = 512,
	METRIC_NAME_LIMIT_BYTES = 100,
	METRIC_TEXT_LIMIT_BYTES = 1000,
};

/*
 * Lays a file over `library`, which is {"set", "category", "metric", "event"}: for each kind of
 * section an object by name, in the order of definition, of objects with texts by key. A section
 * that exists keeps the keys that the file does not give. Errors name the file and the line.
 */
struct error *set_file_apply(json_t *library, const char *file_name, const char *bytes,
			     size_t size);
