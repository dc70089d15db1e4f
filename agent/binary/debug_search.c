#include "agent/binary/debug_search.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "agent/process/owned_path.h"
#include "core/base/path.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* What proves a match: the build id if there is one, else the debug link's checksum. */
struct identity {
	const char *build_id;
	bool has_checksum;
	GElf_Word checksum;
};

void debug_search_init(struct debug_search *search, const char *symbol_dir)
{
	*search = (struct debug_search){.symbol_dir = text_copy(symbol_dir)};
	if (symbol_dir)
		directory_index_init(&search->symbol_files, symbol_dir);
}

void debug_search_deinit(struct debug_search *search)
{
	free(search->symbol_dir);
	directory_index_deinit(&search->symbol_files);
	text_list_deinit(&search->build_ids);
}

void debug_search_index_build_ids(struct debug_search *search)
{
	VECTOR_EACH(path, &search->symbol_files.paths) {
		AUTO(elf_file) struct elf_file *file = elf_file_open_path(*path);

		text_list_add(&search->build_ids, file && file->build_id ? file->build_id : "");
	}
}

void debug_match_deinit(struct debug_match *match)
{
	elf_file_destroy(match->file);
	free(match->path);
	free(match->refused_path);
	*match = (struct debug_match){0};
}

static bool has_identity(const struct elf_file *file, const struct identity *identity)
{
	size_t size = 0;

	if (identity->build_id)
		return text_equals(file->build_id, identity->build_id);

	const char *image = elf_rawfile(file->elf, &size);

	return identity->has_checksum && image &&
	       crc32_z(0, (const Bytef *)image, size) == identity->checksum;
}

/* Prefers a match with lines to one that has only symbols. */
static struct debug_match first_match(const struct text_list *paths, struct binary_place place,
				      const struct identity *identity)
{
	struct debug_match match = {0};

	VECTOR_EACH(path, paths) {
		AUTO_FD int fd = owned_path_open(place.owner, place.root, *path);
		AUTO(elf_file) struct elf_file *file = elf_file_open(fd);

		if (!file)
			continue;

		bool has_lines = elf_file_has_debug_section(file, "info") ||
				 elf_file_has_debug_section(file, "str");

		if (!has_lines && (match.file || !elf_file_section(file, ".symtab", NULL)))
			continue;
		if (!has_identity(file, identity)) {
			if (!match.file && !match.refused_path)
				match.refused_path = text_copy(*path);
			continue;
		}
		debug_match_deinit(&match);
		match = (struct debug_match){.file = TAKE(file), .path = text_copy(*path)};
		if (has_lines)
			break;
	}
	return match;
}

/* A process in a container has its own files first, and the host may have debug files for them. */
static void add_in_both_roots(struct text_list *paths, const char *root, char *owned_path)
{
	if (root)
		text_list_adopt(paths, text_format("%s%s", root, owned_path));
	text_list_adopt(paths, owned_path);
}

static void add_by_build_id(struct text_list *paths, const struct debug_search *search,
			    const char *root, const char *build_id)
{
	if (!build_id || strlen(build_id) <= 2)
		return;

	AUTO_FREE char *name = text_format("%s.debug", build_id);

	for (size_t i = 0; i < search->build_ids.count; i++) {
		if (text_equals(search->build_ids.items[i], build_id))
			text_list_add(paths, search->symbol_files.paths.items[i]);
	}
	directory_index_find(&search->symbol_files, name + 2, paths);
	directory_index_find(&search->symbol_files, name, paths);
	add_in_both_roots(paths, root,
			  text_format(SYSTEM_DEBUG_DIRECTORY "/.build-id/%.2s/%s", name, name + 2));
}

void debug_search_list_by_build_id(const struct debug_search *search, const char *build_id,
				   struct text_list *paths)
{
	add_by_build_id(paths, search, NULL, build_id);
}

static void add_by_name(struct text_list *paths, const struct debug_search *search,
			const char *name)
{
	static const char *const suffixes[] = {".debug", ".dbg", ".sym", ".unstripped", ""};

	for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
		AUTO_FREE char *candidate = text_format("%s%s", name, suffixes[i]);

		directory_index_find(&search->symbol_files, candidate, paths);
	}
}

static void add_by_link(struct text_list *paths, const struct debug_search *search,
			struct binary_place place, const char *link)
{
	AUTO_FREE char *directory = path_directory(place.path);

	directory_index_find(&search->symbol_files, link, paths);
	add_in_both_roots(paths, place.root, text_format("%s/%s", directory, link));
	add_in_both_roots(paths, place.root, text_format("%s/.debug/%s", directory, link));
	add_in_both_roots(paths, place.root,
			  text_format(SYSTEM_DEBUG_DIRECTORY "%s/%s", directory, link));
}

struct debug_match debug_search_find(const struct debug_search *search,
				     const struct elf_file *binary, struct binary_place place)
{
	AUTO(text_list) struct text_list paths = {0};
	struct identity identity = {.build_id = binary->build_id};
	const char *link = dwelf_elf_gnu_debuglink(binary->elf, &identity.checksum);

	identity.has_checksum = link;
	add_by_build_id(&paths, search, place.root, binary->build_id);
	if (link)
		add_by_link(&paths, search, place, path_base(link));
	add_by_name(&paths, search, path_base(place.path));
	return first_match(&paths, place, &identity);
}

char *debug_search_shared_build_id(const struct elf_file *file)
{
	struct cursor section = elf_file_section_bytes(file, SHARED_DEBUG_LINK_SECTION);

	while (cursor_u8(&section))
		continue;
	return build_id_format(section);
}

struct debug_match debug_search_find_shared(const struct debug_search *search,
					    const struct elf_file *file, struct binary_place place)
{
	AUTO(text_list) struct text_list paths = {0};
	AUTO_FREE char *build_id = debug_search_shared_build_id(file);

	if (!build_id)
		return (struct debug_match){0};

	/* It ends in a NUL, since the build id follows. */
	const char *link =
		(const char *)elf_file_section_bytes(file, SHARED_DEBUG_LINK_SECTION).next;
	/* A relative link starts from the real file, which a build id's path only links to. */
	AUTO_FREE char *real_path = realpath(place.path, NULL);
	AUTO_FREE char *directory = path_directory(real_path ? real_path : place.path);

	add_in_both_roots(&paths, place.root, path_join(directory, link));
	add_by_build_id(&paths, search, place.root, build_id);
	directory_index_find(&search->symbol_files, path_base(link), &paths);
	return first_match(&paths, place, &(struct identity){.build_id = build_id});
}
