#include "agent/binary/split_dwarf.h"

#include <dwarf.h>
#include <sys/stat.h>

#include "agent/process/owned_path.h"
#include "core/base/path.h"

static const char *unit_text(Dwarf_Die *unit, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(unit, name, &attribute));
}

static bool is_harmless(const char *path, const struct file_owner *owner,
			struct number_list *authors)
{
	struct stat seen;
	struct stat opened;

	if (stat(path, &seen) != 0)
		return true;

	AUTO_FD int fd = owned_path_open(owner, NULL, path);
	AUTO(elf_file) struct elf_file *file = elf_file_open(fd);

	if (fstat(fd, &opened) != 0 || opened.st_dev != seen.st_dev || opened.st_ino != seen.st_ino)
		return false;
	if (!number_list_has(authors, opened.st_uid))
		VECTOR_PUSH(authors, opened.st_uid);
	/* libdw would follow such a link too. */
	return !file || !elf_file_section(file, SHARED_DEBUG_LINK_SECTION, NULL);
}

bool split_dwarf_may_open(const struct elf_file *file, Dwarf_Die *unit,
			  const struct file_owner *owner, struct number_list *authors)
{
	const char *name = unit_text(unit, DW_AT_dwo_name);

	if (!name)
		name = unit_text(unit, DW_AT_GNU_dwo_name);
	if (!name)
		return true;

	AUTO_FREE char *link = text_format("/proc/self/fd/%d", file->fd);
	AUTO_FREE char *real = realpath(link, NULL);
	AUTO_FREE char *folder = real ? path_directory(real) : NULL;
	AUTO_FREE char *package = text_format("%s.dwp", real ? real : link);
	AUTO_FREE char *beside = path_join(folder, name);
	AUTO_FREE char *compiled = path_join(unit_text(unit, DW_AT_comp_dir), name);
	AUTO_FREE char *as_compiled = path_join(folder, compiled);

	return is_harmless(package, owner, authors) && is_harmless(beside, owner, authors) &&
	       is_harmless(as_compiled, owner, authors);
}
