#include "agent/binary/source_search.h"

#include <string.h>
#include <sys/stat.h>

#include "agent/process/owned_path.h"
#include "core/base/file.h"
#include "core/base/path.h"

bool source_search_take(struct source_search *search, int fd, const char *path, time_t built_at,
			struct found_source *found)
{
	AUTO(buffer) struct buffer text = {0};
	struct stat status;

	/* The files of /proc, which tell of this very process, claim to be empty. */
	if (fd < 0 || fstat(fd, &status) != 0 || status.st_size == 0)
		return false;
	if (status.st_size > SOURCE_FILE_LIMIT_BYTES ||
	    search->total_bytes + (size_t)status.st_size > SOURCE_TOTAL_LIMIT_BYTES) {
		*found = (struct found_source){SOURCE_TEXT_TOO_LARGE, text_copy(path)};
		return true;
	}

	AUTO(error) struct error *error = file_read_fd(fd, path, SOURCE_FILE_LIMIT_BYTES, &text);

	if (error || memchr(buffer_text(&text), '\0', text.size))
		return false;
	search->total_bytes += text.size;
	found->status = status.st_mtime > built_at ? SOURCE_TEXT_NEWER : SOURCE_TEXT_FOUND;
	found->path = text_copy(path);
	found->text = text;
	text = (struct buffer){0};
	return true;
}

/* Returns false if there is no such text file, so that the search goes on. */
static bool try_path(struct source_search *search, const char *path,
		     const struct wanted_source *request, struct found_source *found)
{
	AUTO_FD int fd = owned_path_open(request->owner, request->root, path);

	return source_search_take(search, fd, path, request->built_at, found);
}

static bool try_under(struct source_search *search, const char *directory,
		      const struct wanted_source *request, struct found_source *found)
{
	AUTO_FREE char *joined = text_format("%s/%s", directory, request->path);
	AUTO_FREE char *path = request->root ? TAKE(joined) : path_normalize(joined);

	return try_path(search, path, request, found);
}

static bool try_as_compiled(struct source_search *search, const struct wanted_source *request,
			    struct found_source *found)
{
	if (request->path[0] == '/')
		return (request->root && try_under(search, request->root, request, found)) ||
		       try_path(search, request->path, request, found);

	/* With -fdebug-prefix-map the compile directory is relative, and often the binary's own. */
	AUTO_FREE char *binary_directory = path_directory(request->binary_path);

	return (search->source_dir && try_under(search, search->source_dir, request, found)) ||
	       try_under(search, binary_directory, request, found);
}

static bool have_same_bytes(const struct file_owner *owner, const char *left_path,
			    const char *right_path)
{
	AUTO(buffer) struct buffer left = {0};
	AUTO(buffer) struct buffer right = {0};
	AUTO_FD int left_fd = owned_path_open(owner, NULL, left_path);
	AUTO_FD int right_fd = owned_path_open(owner, NULL, right_path);

	error_destroy(file_read_fd(left_fd, left_path, SOURCE_FILE_LIMIT_BYTES, &left));
	error_destroy(file_read_fd(right_fd, right_path, SOURCE_FILE_LIMIT_BYTES, &right));
	return left.size == right.size &&
	       memcmp(buffer_text(&left), buffer_text(&right), left.size) == 0;
}

void source_search_index(struct source_search *search)
{
	if (!search->is_indexed && search->source_dir)
		directory_index_init(&search->files, search->source_dir);
	search->is_indexed = true;
}

static void try_by_suffix(struct source_search *search, const struct wanted_source *request,
			  struct found_source *found)
{
	AUTO(text_list) struct text_list candidates = {0};
	const char *best = NULL;
	unsigned best_parts = 0;
	bool is_tied = false;

	source_search_index(search);
	directory_index_find(&search->files, path_base(request->path), &candidates);
	VECTOR_EACH(candidate, &candidates) {
		unsigned parts = path_common_suffix(*candidate, request->path);

		if (parts > best_parts) {
			best = *candidate;
			best_parts = parts;
			is_tied = false;
		} else if (parts == best_parts && !is_tied) {
			is_tied = !have_same_bytes(request->owner, best, *candidate);
		}
	}
	if (!best || best_parts < request->parts_to_match)
		return;
	/* Moved or freshly checked out sources are always newer, so their time says nothing. */
	if (is_tied)
		found->status = SOURCE_TEXT_AMBIGUOUS;
	else
		try_path(search, best,
			 &(struct wanted_source){.owner = request->owner, .built_at = INT64_MAX},
			 found);
}

struct found_source source_search_find(struct source_search *search,
				       const struct wanted_source *request)
{
	struct found_source found = {.status = SOURCE_TEXT_MISSING};

	if ((request->is_hearsay || !try_as_compiled(search, request, &found)) &&
	    search->source_dir)
		try_by_suffix(search, request, &found);
	return found;
}

unsigned source_parts_to_match(const char *binary_path, const char *path)
{
	bool is_system_library =
		text_starts_with(binary_path, "/usr/lib") || text_starts_with(binary_path, "/lib");

	return is_system_library && strchr(path, '/') ? 2 : 1;
}

void source_search_deinit(struct source_search *search)
{
	directory_index_deinit(&search->files);
}

void found_source_deinit(struct found_source *source)
{
	free(source->path);
	buffer_deinit(&source->text);
}
