#include "store/archive.h"

#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <tar.h>
#include <time.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#define SUMS_NAME "B2SUMS"
#define OTHER_COPY_REMEDY "Use another copy of it, or another backup."
#define ROOM_REMEDY "Check that there is room for it."
#define LARGEST_OCTAL_SIZE 077777777777LL

enum {
	BLOCK_BYTES = 512,
	COPY_BYTES = 256 * 1024,
	HASH_BYTES = crypto_generichash_BYTES_MAX,
	BINARY_SIZE_MARK = 0x80,
};

/* POSIX's ustar header. Numbers are octal text. */
struct header {
	char name[100];
	char mode[8];
	char uid[8];
	char gid[8];
	char size[12];
	char modified[12];
	char checksum[8];
	char type;
	char link_name[100];
	char magic[TMAGLEN];
	char version[TVERSLEN];
	char unused[247];
};
_Static_assert(sizeof(struct header) == BLOCK_BYTES, "a header is one block");

void archive_deinit(struct archive *archive)
{
	buffer_deinit(&archive->sums);
}

void archive_member_deinit(struct archive_member *member)
{
	text_replace(&member->name, NULL);
}

static size_t padding_after(int64_t size)
{
	return (size_t)(-size & (BLOCK_BYTES - 1));
}

static void stamp_checksum(struct header *header)
{
	unsigned sum = 0;

	memset(header->checksum, ' ', sizeof(header->checksum));
	for (size_t i = 0; i < sizeof(*header); i++)
		sum += ((const unsigned char *)header)[i];
	snprintf(header->checksum, sizeof(header->checksum), "%06o", sum & 0777777);
}

/* From 8 GiB on, a size is big-endian binary, as GNU tar and libarchive have it. */
static void stamp_size(struct header *header, int64_t size)
{
	if (size <= LARGEST_OCTAL_SIZE) {
		snprintf(header->size, sizeof(header->size), "%011llo", size & LARGEST_OCTAL_SIZE);
		return;
	}

	uint64_t big_endian = htobe64((uint64_t)size);

	header->size[0] = (char)BINARY_SIZE_MARK;
	memcpy(header->size + sizeof(header->size) - sizeof(size), &big_endian, sizeof(size));
}

static int64_t parse_size(const struct header *header)
{
	AUTO_FREE char *octal = memory_copy(header->size, sizeof(header->size));
	uint64_t big_endian = 0;

	if (header->size[0] != (char)BINARY_SIZE_MARK)
		return strtoll(octal, NULL, 8);
	memcpy(&big_endian, header->size + sizeof(header->size) - sizeof(big_endian),
	       sizeof(big_endian));
	return (int64_t)be64toh(big_endian);
}

static void note_sum(struct archive *archive, const char *name, crypto_generichash_state *state)
{
	unsigned char hash[HASH_BYTES];
	char hex[2 * HASH_BYTES + 1];

	crypto_generichash_final(state, hash, sizeof(hash));
	sodium_bin2hex(hex, sizeof(hex), hash, sizeof(hash));
	buffer_format(&archive->sums, "%s  %s\n", hex, name);
}

static struct error *put(struct archive *archive, const void *bytes, size_t size)
{
	if (!file_write_all(archive->fd, bytes, size))
		return error_from_errno(errno, ROOM_REMEDY, "Cannot write %s", archive->name);
	archive->size += (int64_t)size;
	return NULL;
}

static struct error *put_zeros(struct archive *archive, size_t size)
{
	static const char zeros[2 * BLOCK_BYTES];

	return put(archive, zeros, size);
}

static struct error *put_header(struct archive *archive, const char *name, int64_t size)
{
	struct header header = {
		.mode = "0000600",
		.uid = "0000000",
		.gid = "0000000",
		.type = REGTYPE,
		.magic = TMAGIC,
		.version = {'0', '0'},
	};

	snprintf(header.name, sizeof(header.name), "%s", name);
	snprintf(header.modified, sizeof(header.modified), "%011llo",
		 time(NULL) & LARGEST_OCTAL_SIZE);
	stamp_size(&header, size);
	stamp_checksum(&header);
	return put(archive, &header, sizeof(header));
}

struct error *archive_add(struct archive *archive, const char *name, int file_fd)
{
	AUTO_FREE char *bytes = memory_resize(NULL, COPY_BYTES, 1);
	crypto_generichash_state state;
	struct stat status;

	if (fstat(file_fd, &status) != 0)
		return error_from_errno(errno, "Check the disk.", "Cannot read %s", name);
	TRY(put_header(archive, name, status.st_size));
	crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
	for (off_t done = 0; done < status.st_size;) {
		size_t wanted = (size_t)MIN(status.st_size - done, COPY_BYTES);
		ssize_t got = TEMP_FAILURE_RETRY(pread(file_fd, bytes, wanted, done));

		if (got <= 0)
			return error_from_errno(got ? errno : ENODATA, "Check the disk.",
						"Cannot read %s", name);
		crypto_generichash_update(&state, (unsigned char *)bytes, (size_t)got);
		TRY(put(archive, bytes, (size_t)got));
		done += got;
	}
	note_sum(archive, name, &state);
	return put_zeros(archive, padding_after(status.st_size));
}

struct error *archive_finish(struct archive *archive)
{
	int64_t size = (int64_t)archive->sums.size;

	TRY(put_header(archive, SUMS_NAME, size));
	TRY(put(archive, archive->sums.bytes, archive->sums.size));
	TRY(put_zeros(archive, padding_after(size)));
	return put_zeros(archive, 2 * BLOCK_BYTES);
}

static struct error *take(struct archive *archive, void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got =
			TEMP_FAILURE_RETRY(read(archive->fd, (char *)bytes + done, size - done));

		if (got < 0)
			return error_from_errno(errno, "Check the path and the disk.",
						"Cannot read %s", archive->name);
		if (got == 0)
			return error_create(ERROR_CORRUPT, OTHER_COPY_REMEDY,
					    "%s is cut short: it ends after %" PRId64 " bytes",
					    archive->name, archive->size);
		done += (size_t)got;
		archive->size += got;
	}
	return NULL;
}

static struct error *damaged(const struct archive *archive, const char *reason)
{
	return error_create(ERROR_CORRUPT, OTHER_COPY_REMEDY, "%s is damaged: %s", archive->name,
			    reason);
}

static struct error *check_sums(struct archive *archive, int64_t size)
{
	const char *found = buffer_text(&archive->sums);

	if (size != (int64_t)archive->sums.size)
		return damaged(archive, "it does not hold the files that it lists");

	AUTO_FREE char *listed = memory_allocate(archive->sums.size + 3 * BLOCK_BYTES, 1);

	/* To the very end, so that whatever writes to the pipe finishes too. */
	TRY(take(archive, listed, archive->sums.size + padding_after(size) + 2 * BLOCK_BYTES));
	for (size_t at = 0, length; found[at]; at += length + 1) {
		length = strcspn(found + at, "\n");
		if (memcmp(found + at, listed + at, length + 1) == 0)
			continue;

		size_t name_at = 2 * HASH_BYTES + 2;
		AUTO_FREE char *reason = text_format("%.*s is not as it was saved",
						     (int)(length - name_at), found + at + name_at);

		return damaged(archive, reason);
	}
	return NULL;
}

static bool is_sound(const struct header *header)
{
	struct header expected = *header;

	stamp_checksum(&expected);
	return memcmp(header, &expected, sizeof(expected)) == 0 && header->type == REGTYPE &&
	       parse_size(header) >= 0 && memchr(header->name, '\0', sizeof(header->name)) &&
	       !strchr(header->name, '\n');
}

struct error *archive_next(struct archive *archive, struct archive_member *member)
{
	struct header header;

	archive_member_deinit(member);
	TRY(take(archive, &header, sizeof(header)));
	if (!is_sound(&header))
		return damaged(archive, "the header of one of its files is wrong");
	member->size = parse_size(&header);
	if (text_equals(header.name, SUMS_NAME))
		return check_sums(archive, member->size);
	member->name = text_copy(header.name);
	return NULL;
}

struct error *archive_extract(struct archive *archive, const struct archive_member *member,
			      int file_fd)
{
	AUTO_FREE char *bytes = memory_resize(NULL, COPY_BYTES, 1);
	crypto_generichash_state state;

	crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
	for (int64_t left = member->size; left > 0; left -= COPY_BYTES) {
		size_t size = (size_t)MIN(left, COPY_BYTES);

		TRY(take(archive, bytes, size));
		crypto_generichash_update(&state, (unsigned char *)bytes, size);
		if (file_fd >= 0 && !file_write_all(file_fd, bytes, size))
			return error_from_errno(errno, ROOM_REMEDY, "Cannot unpack %s",
						member->name);
	}
	note_sum(archive, member->name, &state);
	return take(archive, bytes, padding_after(member->size));
}
