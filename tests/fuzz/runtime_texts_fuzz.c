/* What a sampled program can write for the recorder: a perf map, and Valgrind's log and dumps. */
#include "agent/analyses/simulate/dump.h"
#include "agent/analyses/simulate/log_line.h"
#include "agent/runtime/jit_name.h"
#include "agent/runtime/perf_map.h"
#include "tests/fuzz/fuzz.h"

static uint32_t latest_entry_at(const struct perf_map *map, uint64_t runtime_addr)
{
	for (size_t i = map->entries.count; i-- > 0;) {
		if (runtime_addr - map->entries.items[i].start < map->entries.items[i].size)
			return (uint32_t)i;
	}
	return NO_INDEX;
}

static void check_entry(const struct perf_map *map, uint32_t index)
{
	const struct perf_map_entry *entry = &map->entries.items[index];
	uint64_t end = entry->start + entry->size;
	const uint64_t edges[] = {entry->start - 1, entry->start, end - 1, end};
	AUTO(jit_name) struct jit_name name =
		jit_name_parse(perf_map_name(map, index), RUNTIME_JVM);

	if (!name.function.name)
		abort();
	for (size_t i = 0; i < ARRAY_LENGTH(edges); i++) {
		if (perf_map_find(map, edges[i]) != latest_entry_at(map, edges[i]))
			abort();
	}
}

static void read_perf_map(const struct buffer *text)
{
	AUTO_FREE char *lines = text_copy(buffer_text(text));
	struct perf_map map = {0};

	for (char *rest = lines; rest;)
		perf_map_add_line(&map, strsep(&rest, "\n"));
	for (uint32_t i = 0; i < map.entries.count; i++)
		check_entry(&map, i);
	perf_map_deinit(&map);
}

static void read_log(const struct buffer *text)
{
	AUTO_FREE char *lines = text_copy(buffer_text(text));

	for (char *rest = lines; rest;) {
		const char *line = strsep(&rest, "\n");
		struct log_line parsed = log_line_parse(line);

		if (parsed.text < line || parsed.text > line + strlen(line))
			abort();
	}
}

static struct error *read_dump(const struct buffer *text)
{
	AUTO(dump) struct dump dump = {0};

	TRY(dump_parse(text, &dump));
	VECTOR_EACH(row, &dump.rows) {
		for (enum cost cost = 0; cost < COST_COUNT; cost++) {
			if (row->costs.of[cost] < 0 || row->costs.of[cost] > COST_LIMIT)
				abort();
		}
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO(buffer) struct buffer text = {0};

	buffer_append(&text, bytes, size);
	read_perf_map(&text);
	read_log(&text);
	error_destroy(read_dump(&text));
	return 0;
}
