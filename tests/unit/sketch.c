#include "tests/unit/sketch.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

/* The index of an equal row, which is added if there is none. Rows must have no padding. */
#define INTERN_ROW(table, ...)                                                                     \
	({                                                                                         \
		__typeof__(*(table)->items) row_ = (__VA_ARGS__);                                  \
		size_t at_ = 0;                                                                    \
		while (at_ < (table)->count &&                                                     \
		       memcmp(&(table)->items[at_], &row_, sizeof(row_)) != 0)                     \
			at_++;                                                                     \
		(uint32_t)(at_ < (table)->count ? at_ : VECTOR_PUSH(table, row_));                 \
	})

struct profile *sketch_create(void)
{
	struct profile *profile = profile_create();

	sketch_add_metric(profile, "cpu-time", "ns", 0, 1);
	VECTOR_PUSH(&profile->executions, (struct execution){.ending = ENDING_EXITED});
	return profile;
}

void sketch_add_metric(struct profile *profile, const char *name, const char *unit, uint32_t base,
		       double scale)
{
	VECTOR_PUSH(&profile->metrics,
		    (struct metric){profile_intern(profile, name), profile_intern(profile, unit),
				    base, scale == 1 ? SOURCE_MEASURED : SOURCE_ESTIMATED, scale});
}

static uint32_t add_module(struct profile *profile, const char *name)
{
	AUTO_FREE char *path =
		text_format("%s/%s", text_starts_with(name, "libc") ? "/usr/lib" : "/opt", name);
	uint32_t kind = name[0] == '[' ? MODULE_SYNTHETIC : MODULE_FILE;

	if (text_equals(name, "[kernel]"))
		kind = MODULE_KERNEL;
	return INTERN_ROW(&profile->modules,
			  (struct module){profile_intern(profile, name),
					  profile_intern(profile, path), 0, kind, NAMES_DEBUG});
}

static uint32_t add_file(struct profile *profile, const char *path)
{
	if (text_equals(path, "-"))
		return NO_INDEX;

	uint32_t file =
		INTERN_ROW(&profile->files, (struct source_file){profile_intern(profile, path)});

	if (file == profile->sources.count)
		VECTOR_PUSH(&profile->sources,
			    (struct source_text){file, 0, SOURCE_TEXT_FOUND, {text_copy(""), 0}});
	return file;
}

static const char *next_field(char **rest, const char *fallback)
{
	const char *field = *rest ? strsep(rest, "|") : "";

	return *field ? field : fallback;
}

static uint32_t add_frame(struct profile *profile, char *text, uint32_t caller)
{
	const char *signature = next_field(&text, "");
	bool is_marker = text_equals(signature, TRUNCATED_NAME);
	uint32_t file = add_file(profile, next_field(&text, is_marker ? "-" : "app.c"));
	uint32_t line =
		(uint32_t)strtoul(next_field(&text, file == NO_INDEX ? "0" : "1"), NULL, 10);
	AUTO_FREE char *name = memory_copy(signature, strcspn(signature, "("));
	struct function function = {
		.name = profile_intern(profile, name),
		.signature = profile_intern(profile, strchr(signature, '(') ? signature : ""),
		.module = add_module(profile, next_field(&text, is_marker ? "[unknown]" : "app")),
		.file = file,
		.line = file != NO_INDEX,
		.flags = (is_marker ? FUNCTION_MARKER : 0) |
			 (strstr(name, "+0x") ? FUNCTION_UNNAMED : 0),
	};
	uint32_t index = INTERN_ROW(&profile->functions, function);

	return INTERN_ROW(&profile->frames, (struct frame){index, file, line, caller});
}

/* Like strsep(), with a separator of several characters. */
static char *split_off(char **rest, const char *separator)
{
	char *part = *rest;
	char *end = strstr(part, separator);

	*rest = end ? end + strlen(separator) : NULL;
	if (end)
		*end = '\0';
	return part;
}

static uint32_t add_location(struct profile *profile, char *text)
{
	uint32_t frame = NO_INDEX;

	do
		frame = add_frame(profile, split_off(&text, " + "), frame);
	while (text);

	uint32_t module = profile->functions.items[profile->frames.items[frame].function].module;

	VECTOR_EACH(known, &profile->locations) {
		if (known->frame == frame)
			return (uint32_t)(known - profile->locations.items);
	}
	return (uint32_t)VECTOR_PUSH(&profile->locations,
				     (struct location){module, frame, frame, frame});
}

void sketch_add(struct profile *profile, const char *stack, unsigned count)
{
	AUTO_FREE char *copy = text_copy(stack);
	struct execution *execution = &VECTOR_LAST(&profile->executions);
	uint32_t leaf = NO_INDEX;

	for (char *rest = copy; rest;) {
		uint32_t location = add_location(profile, split_off(&rest, " > "));

		leaf = INTERN_ROW(&profile->stacks, (struct stack){location, leaf});
	}
	for (unsigned i = 0; i < count; i++) {
		VECTOR_PUSH(&profile->samples,
			    (struct sample){SKETCH_PERIOD_NS, execution->elapsed_ns,
					    (uint32_t)profile->executions.count - 1, 0, leaf,
					    NO_INDEX, NO_INDEX, NO_INDEX});
		execution->elapsed_ns += SKETCH_PERIOD_NS;
	}
}

static json_t *parse_quoted(const char *text)
{
	AUTO_FREE char *copy = text_copy(text);

	for (char *quote = copy; (quote = strchr(quote, '\''));)
		*quote = '"';

	json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);

	if (!json)
		fail_msg("Not JSON: %s", copy);
	return json;
}

void sketch_set_fact(struct profile *profile, const char *name, const char *json)
{
	json_object_set_new(profile->facts, name, parse_quoted(json));
}

void sketch_set_source(struct profile *profile, const char *path, enum source_status status,
		       const char *text)
{
	uint32_t file = add_file(profile, path);
	struct source_text *source = &profile->sources.items[file];

	source->status = status;
	source->text.size = strlen(text);
	text_replace(&source->text.bytes, text_copy(text));
}

uint32_t sketch_function(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		if (text_equals(profile_string(profile, profile->functions.items[i].name), name))
			return i;
	}
	fail_msg("No function %s", name);
	return NO_INDEX;
}

static char *random_stack(uint64_t *seed)
{
	static const char *const functions[][3] = {
		{"main", "app.c", "app"},   {"parse", "app.c", "app"},	 {"step", "a.c", "app"},
		{"step", "b.c", "app"},	    {"step.cold", "b.c", "app"}, {"add", "sum.h", "app"},
		{"copy", "-", "libc.so.6"}, {"fault", "-", "[kernel]"},
	};
	struct buffer stack = {0};

	for (uint64_t depth = 1 + random_below(seed, 8); depth > 0; depth--) {
		const char *const *function =
			functions[random_below(seed, ARRAY_LENGTH(functions))];

		if (stack.size)
			buffer_append_text(&stack, random_below(seed, 4) ? " > " : " + ");
		buffer_format(&stack, "%s|%s|%d|%s", function[0], function[1],
			      (int)random_below(seed, 4), function[2]);
	}
	return buffer_take(&stack);
}

struct profile *sketch_random(uint64_t *seed)
{
	struct profile *profile = sketch_create();

	sketch_add(profile, "main", 1);
	for (uint64_t left = random_below(seed, 40); left > 0; left--) {
		AUTO_FREE char *stack = random_stack(seed);

		sketch_add(profile, stack, (unsigned)random_below(seed, 4));
	}
	for (uint32_t tid = 1; tid <= 3; tid++)
		VECTOR_PUSH(&profile->threads, (struct thread){.pid = 1, .tid = tid});
	VECTOR_EACH(sample, &profile->samples) {
		sample->weight = 1 + (int64_t)random_below(seed, SKETCH_PERIOD_NS);
		sample->thread = (uint32_t)random_below(seed, 4) - 1; /* or NO_INDEX */
	}
	assert_succeeds(profile_validate(profile));
	return profile;
}

json_t *json_at(const json_t *json, const char *path)
{
	AUTO_FREE char *copy = text_copy(path);

	for (char *rest = *path ? copy : NULL; rest;) {
		const char *key = strsep(&rest, ".");

		json = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10))
					   : json_object_get(json, key);
		if (!json)
			fail_msg("There is no %s", path);
	}
	return (json_t *)json;
}

static bool json_fits(const json_t *actual, json_t *expected)
{
	const char *key;
	json_t *part;
	size_t index;

	if (!actual || json_typeof(actual) != json_typeof(expected) ||
	    json_array_size(actual) != json_array_size(expected))
		return false;
	json_object_foreach(expected, key, part) {
		if (!json_fits(json_object_get(actual, key), part))
			return false;
	}
	json_array_foreach(expected, index, part) {
		if (!json_fits(json_array_get(actual, index), part))
			return false;
	}
	return json_is_object(expected) || json_is_array(expected) || json_equal(actual, expected);
}

void assert_json(const json_t *json, const char *path, const char *expected)
{
	AUTO_JSON json_t *wanted = parse_quoted(expected);
	const json_t *actual = json_at(json, path);

	if (!json_fits(actual, wanted))
		fail_msg("Expected %s at \"%s\", not %s", expected, path,
			 json_dumps(actual, JSON_ENCODE_ANY));
}

void assert_json_contains(const json_t *json, const char *path, const char *part)
{
	const char *text = json_string_value(json_at(json, path));

	if (!text || !strstr(text, part))
		fail_msg("Expected \"%s\" at \"%s\", in \"%s\"", part, path, text ? text : "");
}
