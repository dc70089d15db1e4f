#include "cli/scratch_run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/base/path.h"
#include "core/base/text.h"

struct error *scratch_run_init(struct scratch_run *scratch, int64_t run_id)
{
	const char *parent = getenv("TMPDIR");
	AUTO_FREE char *folder =
		path_join(parent && parent[0] ? parent : P_tmpdir, "perfboard-XXXXXX");

	if (!mkdtemp(folder))
		return error_from_errno(errno, "Set TMPDIR to a folder that can be written to.",
					"Cannot create %s", folder);
	scratch->path = text_format("%s/run-%" PRId64 ".perfboard", folder, run_id);
	scratch->folder = TAKE(folder);
	return NULL;
}

void scratch_run_deinit(struct scratch_run *scratch)
{
	if (!scratch->folder)
		return;
	unlink(scratch->path);
	rmdir(scratch->folder);
	text_replace(&scratch->path, NULL);
	text_replace(&scratch->folder, NULL);
}
