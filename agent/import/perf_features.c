/* The optional sections of a perf.data file. */
#include <sys/param.h>

#include "agent/binary/elf_file.h"
#include "agent/import/perf_file.h"

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_MODEL = 8,
	FEATURE_MEMORY = 10,
	FEATURE_COMMAND = 11,
	FEATURE_EVENTS = 12,
	FEATURE_FOLDER = 24,

	HAS_BUILD_ID_SIZE = 1 << 15,
	BUILD_ID_BYTES = 20,
	TEXT_LIMIT_BYTES = 4096,
};

/* It has its size before it, and padding after it. The caller frees it. */
static char *take_text(struct cursor *body)
{
	uint32_t size = cursor_u32(body);
	const char *bytes = cursor_bytes(body, size);

	return text_format("%.*s", bytes ? (int)MIN(size, TEXT_LIMIT_BYTES) : 0, bytes ?: "");
}

void perf_file_read_build_id(struct perf_file *file, struct cursor record)
{
	struct perf_event_header header = CURSOR_READ(&record, struct perf_event_header);

	cursor_u32(&record); /* a process id */

	const uint8_t *bytes = cursor_bytes(&record, BUILD_ID_BYTES);
	size_t size = (uint8_t)cursor_u32(&record);
	const char *path = cursor_string(&record);

	if (record.failed)
		return;
	/* Older files pad a short one with zeros. */
	if (!(header.misc & HAS_BUILD_ID_SIZE)) {
		for (size = BUILD_ID_BYTES; size && memcmp(bytes + size - 4, "\0\0\0", 4) == 0;)
			size -= 4;
	}

	AUTO_FREE char *build_id = build_id_format(cursor_over(bytes, MIN(size, BUILD_ID_BYTES)));

	json_object_set_new_nocheck(file->build_ids, path, json_text(build_id));
}

static void read_command(struct perf_file *file, struct cursor body)
{
	struct buffer command = {0};

	for (uint32_t count = cursor_u32(&body);
	     count && body.left && command.size < TEXT_LIMIT_BYTES; count--) {
		AUTO_FREE char *word = take_text(&body);

		buffer_format(&command, "%s%s", command.size ? " " : "", word);
	}
	text_replace(&file->command, command.bytes);
}

static void read_event_names(struct perf_file *file, struct cursor body)
{
	uint32_t count = cursor_u32(&body);
	uint32_t attr_size = cursor_u32(&body);

	for (size_t i = 0; i < count && i < file->events.count; i++) {
		cursor_bytes(&body, attr_size);

		uint64_t id_count = cursor_u32(&body);
		AUTO_FREE char *name = take_text(&body);

		cursor_bytes(&body, id_count * sizeof(uint64_t));
		if (!body.failed && *name)
			text_replace(&file->events.items[i].name, TAKE(name));
	}
}

static void read_machine(json_t *machine, uint64_t feature, struct cursor body)
{
	static const char *const texts[] = {[FEATURE_HOSTNAME] = "hostname",
					    [FEATURE_RELEASE] = "kernel",
					    [FEATURE_ARCH] = "arch",
					    [FEATURE_CPU_MODEL] = "cpu_model"};

	if (feature == FEATURE_CPU_COUNT) {
		cursor_u32(&body); /* with those that are offline */
		json_set_integer(machine, "cpus", cursor_u32(&body));
	} else if (feature == FEATURE_MEMORY) {
		json_set_quantity(machine, "memory_bytes", 1024 * (double)cursor_u64(&body));
	} else if (feature < ARRAY_LENGTH(texts) && texts[feature]) {
		AUTO_FREE char *text = take_text(&body);

		json_set_text(machine, texts[feature], text);
	}
}

void perf_file_read_feature(struct perf_file *file, uint64_t feature, struct cursor body)
{
	struct cursor record;
	uint32_t type = 0;

	switch (feature) {
	case FEATURE_BUILD_ID:
		while (perf_file_take_record(&body, &record, &type))
			perf_file_read_build_id(file, record);
		break;
	case FEATURE_COMMAND:
		read_command(file, body);
		break;
	case FEATURE_EVENTS:
		read_event_names(file, body);
		break;
	case FEATURE_FOLDER:
		file->is_folder = true;
		break;
	default:
		read_machine(file->machine, feature, body);
	}
}
