#include "agent/import/recorded_code.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "agent/import/named_code.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define KERNEL_NAME "[kernel]"

enum {
	NOTES_LIMIT_BYTES = 1 << 16,
	NOTE_ALIGNMENT = 4,
};

/* The latest moment at which the recording can have been made, in Unix seconds. */
static int64_t recorded_by(const struct recorded_code *code)
{
	int64_t booted_ns = clock_read_ns(CLOCK_REALTIME) - clock_monotonic_ns();

	return MIN(code->written_at, booted_ns / NS_PER_S + code->now_ns / NS_PER_S + 1);
}

/*
 * perf notes build ids only for binaries that a sample ended in, and not for their callers. Such a
 * one is still the same if it has the mapped inode, and has not changed since.
 */
static struct elf_file *open_unchanged(const struct recorded_code *code,
				       const struct mapping_record *mapping)
{
	AUTO_FD int fd = code->finder->is_sealed || !json_object_size(code->file->build_ids)
				 ? -1
				 : file_open_regular(mapping->path);
	uint64_t device = makedev((uint32_t)mapping->device, (uint32_t)(mapping->device >> 32));
	struct stat status;

	if (fstat(fd, &status) != 0 || status.st_ino != mapping->inode ||
	    status.st_ctime > recorded_by(code))
		return NULL;

	/* A stacked file system shows another device than the kernel records. */
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	return status.st_dev == device ||
			       text_equals(host, json_get_text(code->file->machine, "hostname"))
		       ? elf_file_open(fd)
		       : NULL;
}

static struct elf_file *find_file(void *context, const struct mapping_record *mapping,
				  const char *build_id)
{
	struct recorded_code *code = context;

	if (build_id)
		return binary_finder_by_id(code->finder, mapping->path, build_id);

	struct elf_file *file = open_unchanged(code, mapping);

	if (!file && (file = binary_finder_by_name(code->finder, mapping->path)))
		text_list_add(&code->unproven, path_base(mapping->path));
	return file;
}

struct binary *recorded_code_open(struct recorded_code *code, const struct mapping_record *mapping)
{
	AUTO_FREE char *own_id = build_id_format(mapping->build_id);

	return binary_set_open_recorded(
		code->binaries, mapping,
		own_id ?: json_get_text(code->file->build_ids, mapping->path), find_file, code);
}

/* The caller frees it. */
static char *running_kernel_id(void)
{
	AUTO(buffer) struct buffer bytes = {0};

	error_destroy(file_read("/sys/kernel/notes", NOTES_LIMIT_BYTES, &bytes));
	for (struct cursor notes = cursor_over(bytes.bytes, bytes.size); notes.left;) {
		Elf64_Nhdr note = CURSOR_READ(&notes, Elf64_Nhdr);
		const char *owner =
			cursor_bytes(&notes, roundup((uint64_t)note.n_namesz, NOTE_ALIGNMENT));
		const void *body =
			cursor_bytes(&notes, roundup((uint64_t)note.n_descsz, NOTE_ALIGNMENT));

		if (!notes.failed && note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof("GNU") && memcmp(owner, "GNU", sizeof("GNU")) == 0)
			return build_id_format(cursor_over(body, note.n_descsz));
	}
	return NULL;
}

int recorded_code_open_kernel_symbols(struct recorded_code *code)
{
	AUTO_FREE char *running = code->finder->is_sealed ? NULL : running_kernel_id();

	code->names_kernel =
		running && text_equals(running, json_get_text(code->file->build_ids, KERNEL_PATH));
	return code->names_kernel ? open("/proc/kallsyms", O_RDONLY | O_CLOEXEC) : -1;
}

/* Zero if it is hidden. The symbols that perf refers to come first. */
static uint64_t running_address_of(const char *symbol)
{
	AUTO_FREE char *ending = text_format(" %s\n", symbol);
	FILE *stream = fopen("/proc/kallsyms", "re");
	char line[BUFSIZ] = "";

	while (stream && fgets(line, sizeof(line), stream) && !text_ends_with(line, ending))
		continue;
	if (stream)
		fclose(stream);
	return text_ends_with(line, ending) ? strtoull(line, NULL, 16) : 0;
}

/* Its name ends in a symbol, and its offset is that symbol's address, which each boot moves. */
static void map_kernel_itself(struct recorded_code *code, const struct mapping_record *mapping)
{
	const char *symbol = strchr(mapping->path, ']');
	uint64_t now_at = code->names_kernel && symbol ? running_address_of(symbol + 1) : 0;
	uint64_t end = mapping->start + mapping->size;

	code->names_kernel = now_at && mapping->file_offset;
	code->kernel = (struct mapping){
		mapping->start,
		end > mapping->start ? end : UINT64_MAX,
		(mapping->file_offset ?: mapping->start) - (code->names_kernel ? now_at : 0),
		binary_set_named(code->binaries, MODULE_KERNEL, KERNEL_NAME),
	};
}

/* Only if it is still loaded, in the same place. */
static bool is_loaded_at(const char *name, uint64_t start)
{
	AUTO_FREE char *path =
		text_format("/sys/module/%.*s/sections/.text", (int)strlen(name) - 2, name + 1);
	AUTO_FREE char *address =
		name[0] == '[' && !strchr(name, '/') ? file_read_setting(path) : NULL;

	return address && start && strtoull(address, NULL, 16) == start;
}

void recorded_code_map_kernel(struct recorded_code *code, const struct mapping_record *mapping)
{
	AUTO_FREE char *name = kernel_module_name(mapping->path) ?: text_copy(mapping->path);
	struct mapping_record placed = *mapping;

	if (text_equals(name, KERNEL_NAME)) {
		map_kernel_itself(code, mapping);
		return;
	}
	placed.file_offset =
		code->names_kernel && is_loaded_at(name, mapping->start) ? mapping->start : 0;
	address_space_map(&code->kernel_parts, &placed,
			  binary_set_named(code->binaries, MODULE_KERNEL, name));
}

const struct mapping *recorded_code_in_kernel(const struct recorded_code *code, uint64_t address)
{
	const struct mapping *part = address_space_find(&code->kernel_parts, address);

	if (part)
		return part;
	return address >= code->kernel.start && address < code->kernel.end ? &code->kernel : NULL;
}

bool recorded_code_is_named(const struct recorded_code *code, const char *kernel_part)
{
	VECTOR_EACH(part, &code->kernel_parts.mappings) {
		if (text_equals(part->binary->path, kernel_part))
			return part->bias == 0;
	}
	return code->names_kernel;
}

void recorded_code_deinit(struct recorded_code *code)
{
	address_space_deinit(&code->kernel_parts);
	text_list_deinit(&code->unproven);
}
