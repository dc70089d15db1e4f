#include "agent/import/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <sys/stat.h>

#include "agent/import/unpack.h"
#include "core/base/file.h"
#include "core/base/path.h"

#define ARCHIVE_FUNCTIONS(each)                                                                    \
	each(read_new) each(read_free) each(read_open_fd) each(read_next_header) each(read_data)   \
		each(read_support_filter_gzip) each(read_support_filter_zstd)                      \
			each(read_support_filter_xz) each(read_support_format_tar)                 \
				each(read_support_format_zip) each(read_support_format_raw)        \
					each(format) each(filter_bytes) each(error_string)         \
						each(entry_pathname) each(entry_filetype)
#define DECLARE(name) typeof(archive_##name) *(name);
#define FIND(name) is_whole &= (library.name = dlsym(handle, "archive_" #name)) != NULL;

#define TOTAL_LIMIT_BYTES (8ULL << 30)

enum {
	FILE_LIMIT = 50000
};

static struct {
	ARCHIVE_FUNCTIONS(DECLARE)
} library;

struct error *bundle_prepare(void)
{
	void *handle = dlopen("libarchive.so.13", RTLD_LAZY);
	bool is_whole = handle;

	/* It converts the names in an archive to the locale's encoding. */
	setlocale(LC_CTYPE, "C.UTF-8");
	if (handle) {
		ARCHIVE_FUNCTIONS(FIND)
	}
	if (is_whole)
		return NULL;
	return error_create(ERROR_UNSUPPORTED, "Ask an admin to install libarchive.",
			    "The server cannot load libarchive, which reads such uploads");
}

static struct error *damaged(struct archive *archive)
{
	return error_create(ERROR_CORRUPT, "Send the files themselves, or a tar or zip archive.",
			    "The file cannot be read: %.200s",
			    library.error_string(archive) ?: "it is empty");
}

/* Whatever the name is, the file lies below the folder. It is -1 for one that cannot be made. */
static int create_below(const char *folder, const char *name)
{
	AUTO_FREE char *parts = text_copy(name ?: "");
	AUTO(buffer) struct buffer path = {0};

	buffer_append_text(&path, folder);
	for (char *rest = parts, *part; (part = strsep(&rest, "/\\"));) {
		if (*part && !text_equals(part, ".") && !text_equals(part, ".."))
			buffer_format(&path, "/%s", part);
	}

	AUTO_FREE char *parent = path_directory(path.bytes);

	error_destroy(file_make_directories(parent, 0700));
	return open(path.bytes, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

static struct error *copy_entry(struct archive *archive, int fd, uint64_t *total_bytes)
{
	char piece[UNPACK_PIECE_BYTES];
	ssize_t size = 0;

	while ((size = library.read_data(archive, piece, sizeof(piece))) > 0) {
		*total_bytes += (uint64_t)size;
		TRY(format_check_expansion((uint64_t)library.filter_bytes(archive, -1),
					   *total_bytes));
		if (*total_bytes > TOTAL_LIMIT_BYTES)
			return error_create(ERROR_TOO_LARGE, "Send only what the run needs.",
					    "The file unpacks to more than 8 GiB");
		if (fd >= 0 && !file_write_all(fd, piece, (size_t)size))
			return error_from_errno(errno,
						"Ask an admin to free some space on the server.",
						"Cannot unpack the file");
	}
	/* When a file was uploaded says nothing of whether it is newer than its binary. */
	futimens(fd, (struct timespec[2]){0});
	return size < 0 ? damaged(archive) : NULL;
}

static struct error *copy_entries(struct archive *archive, const char *name, const char *folder)
{
	struct archive_entry *entry = NULL;
	uint64_t total_bytes = 0;

	for (size_t count = 0; count <= FILE_LIMIT; count++) {
		int result = library.read_next_header(archive, &entry);

		if (result == ARCHIVE_EOF)
			return NULL;
		if (result < ARCHIVE_WARN)
			return damaged(archive);

		bool is_alone = library.format(archive) == ARCHIVE_FORMAT_RAW;
		AUTO_FD int fd =
			library.entry_filetype(entry) == AE_IFREG
				? create_below(folder,
					       is_alone ? name : library.entry_pathname(entry))
				: -1;

		TRY(copy_entry(archive, fd, &total_bytes));
	}
	return error_create(ERROR_TOO_LARGE, "Send only what the run needs.",
			    "The file holds more than %d files", FILE_LIMIT);
}

struct error *bundle_unpack(int fd, const char *name, const char *folder)
{
	struct archive *archive = library.read_new();

	library.read_support_filter_gzip(archive);
	library.read_support_filter_zstd(archive);
	library.read_support_filter_xz(archive);
	library.read_support_format_tar(archive);
	library.read_support_format_zip(archive);
	library.read_support_format_raw(archive);

	struct error *error = library.read_open_fd(archive, fd, UNPACK_PIECE_BYTES) == ARCHIVE_OK
				      ? copy_entries(archive, name, folder)
				      : damaged(archive);

	library.read_free(archive);
	return error;
}
