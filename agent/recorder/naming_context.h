/* What the namers of all modules share. It belongs to the naming thread. */
#pragma once

#include "agent/binary/debug_search.h"
#include "agent/binary/source_search.h"
#include "agent/binary/symbolizer.h"
#include "agent/process/file_owner.h"
#include "agent/recorder/frame_table.h"

/* A source file is asked for by a module of the harvests, or by this plus a JIT process's index. */
#define JIT_ASKER 0x80000000U

struct naming_context {
	struct frame_table frames;
	struct source_search sources;
	struct map status_by_file; /* for each row of `files` whose text was looked for */
	struct map searches;	   /* pairs of a file and who has asked for it */
	const struct debug_search *debug_search;
	struct debuginfod *debuginfod; /* NULL unless the task allows it */
	struct symbolizer *c_library;  /* opened ahead of need, until it is taken; or NULL */
	struct file_rights rights;
	bool is_launch;
	json_t *warnings;
	uint32_t marked_path; /* string: of a binary that was built with markers, or 0 */
};

/* From now on files are opened as `owner`, which is borrowed, or as the recorder for NULL. */
void naming_context_act_for(struct naming_context *context, const struct file_owner *owner);

/*
 * The row of a source file. Its text is looked for once for each asker, until it is found: what one
 * owner cannot read, another may. `build_id` may be NULL.
 */
uint32_t naming_context_file(struct naming_context *context, const struct wanted_source *request,
			     uint32_t asker, const char *build_id);

/* A frame that is only a name. */
uint32_t naming_context_plain_frame(struct naming_context *context, uint32_t module,
				    const char *name, uint32_t flags);

void naming_context_deinit(struct naming_context *context);
