/*
 * The container of a backup: a tar file of plain files, whose last member lists the others' hashes
 * as `b2sum` does. It is read and written in one pass, so it may be a pipe.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

struct archive {
	int fd;		  /* borrowed */
	const char *name; /* for messages; borrowed */
	int64_t size;	  /* the bytes that have passed */
	struct buffer sums;
};

void archive_deinit(struct archive *archive);
DEFINE_AUTO_DEINIT(archive)

/* Adds the whole of a regular file, under a name of less than 100 bytes. */
struct error *archive_add(struct archive *archive, const char *name, int file_fd);

/* Until this succeeds, a reader takes the archive for one that was cut short. */
struct error *archive_finish(struct archive *archive);

struct archive_member {
	char *name; /* as the archive gives it, so not to be trusted; NULL at the end */
	int64_t size;
};

void archive_member_deinit(struct archive_member *member);
DEFINE_AUTO_DEINIT(archive_member)

/*
 * Reads the next member's header. At the end it holds every hash against the list, so nothing that
 * was read is known to be sound before that. Fails with ERROR_CORRUPT.
 */
struct error *archive_next(struct archive *archive, struct archive_member *member);

/* Must follow each archive_next() that gave a member. A `file_fd` of -1 drops the bytes. */
struct error *archive_extract(struct archive *archive, const struct archive_member *member,
			      int file_fd);
