#include "agent/import/binary_finder.h"

#include <sys/param.h>

#include "agent/binary/vdso.h"
#include "agent/process/owned_path.h"
#include "core/base/path.h"

void binary_finder_init(struct binary_finder *finder, const char *symbol_dir,
			const char *source_dir, bool is_sealed)
{
	*finder = (struct binary_finder){.source_dir = source_dir, .is_sealed = is_sealed};
	debug_search_init(&finder->search, symbol_dir);
	debug_search_index_build_ids(&finder->search);
}

void binary_finder_deinit(struct binary_finder *finder)
{
	debug_search_deinit(&finder->search);
}

static struct elf_file *open_candidate(const struct binary_finder *finder, const char *path)
{
	if (text_equals(path, "[vdso]"))
		return finder->is_sealed ? NULL : vdso_open_own();

	AUTO_FD int fd = path[0] == '/' ? owned_path_open(NULL, NULL, path) : -1;

	return elf_file_open(fd);
}

static int merit(const struct elf_file *file)
{
	return file ? 1 + 2 * elf_file_has_code(file) + elf_file_has_debug_section(file, "info")
		    : 0;
}

struct elf_file *binary_finder_by_id(const struct binary_finder *finder, const char *path,
				     const char *build_id)
{
	AUTO(text_list) struct text_list paths = {0};
	const char *home = getenv("HOME");
	struct elf_file *best = NULL;

	if (strlen(build_id) <= 2 || build_id[strspn(build_id, "0123456789abcdef")])
		return NULL;
	text_list_add(&paths, path);
	debug_search_list_by_build_id(&finder->search, build_id, &paths);
	if (home)
		text_list_adopt(&paths, text_format("%s/.debug/.build-id/%.2s/%s/elf", home,
						    build_id, build_id + 2));
	VECTOR_EACH(candidate, &paths) {
		AUTO(elf_file) struct elf_file *file = open_candidate(finder, *candidate);

		if (file && text_equals(file->build_id, build_id) && merit(file) > merit(best)) {
			elf_file_destroy(best);
			best = TAKE(file);
		}
	}
	return best;
}

struct elf_file *binary_finder_by_name(const struct binary_finder *finder, const char *path)
{
	AUTO(text_list) struct text_list paths = {0};
	const char *best = NULL;
	unsigned most_parts = 0;

	directory_index_find(&finder->search.symbol_files, path_base(path), &paths);
	VECTOR_EACH(candidate, &paths) {
		unsigned parts = path_common_suffix(*candidate, path);

		if (parts >= most_parts)
			best = parts > most_parts ? *candidate : NULL;
		most_parts = MAX(most_parts, parts);
	}
	return best ? open_candidate(finder, best) : NULL;
}
