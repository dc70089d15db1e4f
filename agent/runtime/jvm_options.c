#include "agent/runtime/jvm_options.h"

#include <glob.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/text.h"

enum {
	PERFORMANCE_DATA_LIMIT_BYTES = 2 << 20
};

static void read_performance_data(const struct process_view *process, struct buffer *out)
{
	AUTO_FREE char *pattern = process_view_tmp_path(process, "hsperfdata_*/", "");
	glob_t found = {0};

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO_FD int fd = file_open_regular(found.gl_pathv[i]);

		if (fd >= 0)
			error_destroy(file_read_fd(fd, pattern, PERFORMANCE_DATA_LIMIT_BYTES, out));
	}
	globfree(&found);
}

/* The last mention counts. */
static bool is_on(const struct buffer *options, const char *name)
{
	const char *end = buffer_text(options) + options->size;
	const char *next = buffer_text(options);
	bool result = false;

	while (next < end &&
	       (next = memmem(next + 1, (size_t)(end - next - 1), name, strlen(name))))
		result = next[-1] == '+';
	return result;
}

struct jvm_options jvm_options_read(const struct process_view *process)
{
	AUTO(buffer) struct buffer options = {0};

	process_view_read(process, "environ", &options);
	process_view_read(process, "cmdline", &options);
	read_performance_data(process, &options);
	return (struct jvm_options){
		.are_known = options.size > 0,
		.keeps_frame_pointers = is_on(&options, "PreserveFramePointer"),
		.refuses_attach = is_on(&options, "DisableAttachMechanism"),
		.writes_map_at_exit = is_on(&options, "DumpPerfMapAtExit"),
	};
}
