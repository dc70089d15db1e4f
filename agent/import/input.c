#include "agent/import/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

#include "agent/import/unpack.h"
#include "core/base/path.h"

#define RESIDENT_BYTES (16U << 20)
#define SCRATCH_REMEDY "Free some space there, or set TMPDIR to another folder."

enum {
	WRAPPING_LIMIT = 2
};

void input_deinit(struct input *input)
{
	if (input->bytes.left)
		munmap((void *)input->bytes.next, input->bytes.left);
	input->bytes = (struct cursor){0};
}

void input_note_read(struct input *input, size_t size)
{
	input->read_bytes += size;
	if (input->read_bytes < RESIDENT_BYTES)
		return;
	madvise((void *)input->bytes.next, input->bytes.left, MADV_DONTNEED);
	input->read_bytes = 0;
}

static struct error *map_file(struct input *input, int fd, uint64_t size)
{
	void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;

	if (bytes == MAP_FAILED)
		return error_from_errno(errno, "Copy it to a local disk.", "Cannot map the file");
	input_deinit(input);
	input->bytes = cursor_over(bytes, size);
	return NULL;
}

struct error *spool_file_open(struct spool_file *spool, const struct input *input)
{
	AUTO_FREE char *path = path_join(input->scratch_dir, "spool-XXXXXX");
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(errno, SCRATCH_REMEDY, "Cannot write to %s",
					input->scratch_dir);
	unlink(path);
	spool->stream = fdopen(fd, "w+");
	return NULL;
}

static struct error *spool_failure(void)
{
	return error_from_errno(errno, SCRATCH_REMEDY, "Cannot write a temporary file");
}

struct error *spool_file_write(struct spool_file *spool, const void *bytes, size_t size)
{
	if (!spool->knows_format)
		buffer_append(&spool->head, bytes, MIN(size, FORMAT_HEAD_BYTES));
	if (!spool->knows_format && spool->head.size >= FORMAT_HEAD_BYTES) {
		TRY(format_sniff(cursor_over(spool->head.bytes, spool->head.size), &spool->format));
		spool->knows_format = true;
	}
	spool->size += size;
	TRY(format_check_size(spool->format, spool->size));
	return fwrite(bytes, 1, size, spool->stream) == size ? NULL : spool_failure();
}

struct error *spool_file_replace(struct spool_file *spool, struct input *input)
{
	if (fflush(spool->stream) != 0)
		return spool_failure();
	return map_file(input, fileno(spool->stream), spool->size);
}

void spool_file_deinit(struct spool_file *spool)
{
	if (spool->stream)
		fclose(spool->stream);
	buffer_deinit(&spool->head);
}

static struct error *drain_pipe(struct input *input, int fd)
{
	AUTO(spool_file) struct spool_file spool = {0};
	char piece[UNPACK_PIECE_BYTES];
	ssize_t size = 0;

	TRY(spool_file_open(&spool, input));
	while ((size = read(fd, piece, sizeof(piece))) > 0)
		TRY(spool_file_write(&spool, piece, (size_t)size));
	if (size < 0)
		return error_from_errno(errno, FORMATS_REMEDY, "Cannot read the file");
	input->modified_at = time(NULL);
	return spool_file_replace(&spool, input);
}

static struct error *unwrap(struct input *input)
{
	AUTO(spool_file) struct spool_file spool = {0};
	AUTO(unpacker) struct unpacker *unpacker = unpacker_create(input->format);
	struct cursor rest = input->bytes;

	TRY(spool_file_open(&spool, input));
	for (struct cursor piece; (piece = unpacker_next(unpacker, &rest)).left;) {
		TRY(spool_file_write(&spool, piece.next, piece.left));
		TRY(format_check_expansion(MIN(input->given_bytes, input->bytes.left - rest.left),
					   spool.size));
		input_note_read(input, piece.left);
	}
	if (unpacker_has_failed(unpacker) || (!spool.size && !unpacker_is_whole(unpacker)))
		return error_create(ERROR_CORRUPT, "Copy it again.",
				    "The file is damaged: it cannot be unpacked");
	input->is_cut |= !unpacker_is_whole(unpacker);
	return spool_file_replace(&spool, input);
}

struct error *input_open(struct input *input, int fd, const char *scratch_dir)
{
	struct stat status = {0};

	fstat(fd, &status);
	*input = (struct input){scratch_dir, .modified_at = status.st_mtime};
	TRY(S_ISREG(status.st_mode) ? map_file(input, fd, (uint64_t)status.st_size)
				    : drain_pipe(input, fd));
	input->given_bytes = input->bytes.left;
	for (unsigned wrappings = 0;; wrappings++) {
		TRY(format_sniff(input->bytes, &input->format));
		TRY(format_check_size(input->format, input->bytes.left));
		if (input->format != FORMAT_GZIP && input->format != FORMAT_ZSTD)
			return NULL;
		if (wrappings == WRAPPING_LIMIT)
			return error_create(ERROR_UNSUPPORTED, "Unpack it first.",
					    "The file is compressed more than twice");
		TRY(unwrap(input));
	}
}
