#include <fcntl.h>
#include <stdio.h>
#include <zstd.h>

#include "core/base/file.h"
#include "core/base/path.h"
#include "core/profile/batch.h"
#include "tests/fuzz/fuzz.h"

void must_succeed(struct error *error)
{
	if (!error)
		return;
	fprintf(stderr, "%s\n", error->message);
	abort();
}

static void remove_folder(void)
{
	file_remove_tree(fuzz_folder());
}

const char *fuzz_folder(void)
{
	static char *folder;

	if (folder)
		return folder;
	folder = path_join(getenv("TMPDIR") ?: "/tmp", "perfboard-fuzz-XXXXXX");
	if (!mkdtemp(folder))
		abort();
	atexit(remove_folder);
	return folder;
}

char *fuzz_fresh_path(const char *name)
{
	char *path = path_join(fuzz_folder(), name);

	file_remove_tree(path);
	return path;
}

void fuzz_write_file(const char *path, const void *bytes, size_t size)
{
	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (!file_write_all(fd, bytes, size))
		abort();
}

static void append_data(struct cursor data, enum chunk_form wanted, struct buffer *out)
{
	bool packs = wanted == CHUNKS_PACKED;
	size_t room = packs ? ZSTD_compressBound(data.left)
			    : ZSTD_getFrameContentSize(data.next, data.left);
	AUTO_FREE char *bytes = memory_allocate(room, 1);
	size_t size = packs ? ZSTD_compress(bytes, room, data.next, data.left, 1)
			    : ZSTD_decompress(bytes, room, data.next, data.left);

	buffer_append_sized(out, bytes, size);
}

struct error *batch_convert(const struct buffer *batch, enum chunk_form wanted, struct buffer *out)
{
	AUTO(batch) struct batch parsed = {0};

	TRY(batch_parse(batch, &parsed));

	AUTO_FREE char *facts = json_dumps(parsed.facts, JSON_COMPACT);

	buffer_append_uleb(out, parsed.number);
	buffer_append_sized(out, facts, strlen(facts));
	VECTOR_EACH(chunk, &parsed.chunks) {
		buffer_append_sized(out, chunk->table_name.next, chunk->table_name.left);
		buffer_append_uleb(out, chunk->first_row);
		buffer_append_uleb(out, chunk->row_count);
		append_data(chunk->data, wanted, out);
	}
	return NULL;
}
