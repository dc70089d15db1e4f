#include "agent/recorder/naming_context.h"

#include "agent/binary/debuginfod.h"

void naming_context_act_for(struct naming_context *context, const struct file_owner *owner)
{
	/* The one list of the source directory must not depend on who needed it first. */
	if (owner && owner != context->rights.owner && !context->sources.is_indexed &&
	    owner->uid != geteuid()) {
		file_rights_use(&context->rights, NULL);
		source_search_index(&context->sources);
	}
	file_rights_use(&context->rights, owner);
}

static void fetch_source(struct naming_context *context, const char *build_id, const char *path,
			 struct found_source *found)
{
	AUTO_FREE char *cached_path = NULL;
	AUTO_FD int fd = debuginfod_fetch_source(context->debuginfod, build_id, path, &cached_path);

	source_search_take(&context->sources, fd, cached_path, INT64_MAX, found);
}

uint32_t naming_context_file(struct naming_context *context, const struct wanted_source *request,
			     uint32_t asker, const char *build_id)
{
	struct profile *profile = context->frames.profile;
	uint32_t file = frame_table_file(&context->frames, request->path);
	uint32_t earlier = map_get(&context->status_by_file, file);

	if ((earlier != NO_INDEX && earlier != SOURCE_TEXT_MISSING) ||
	    map_get(&context->searches, map_pair_key(file, asker)) != NO_INDEX)
		return file;
	map_put(&context->searches, map_pair_key(file, asker), 0);

	AUTO(found_source) struct found_source found =
		source_search_find(&context->sources, request);

	if (found.status == SOURCE_TEXT_MISSING && context->debuginfod)
		fetch_source(context, build_id, request->path, &found);
	if (found.status == SOURCE_TEXT_MISSING && earlier != NO_INDEX)
		return file;

	struct source_text row = {
		.file = file,
		.found_path = profile_intern(profile, found.path),
		.status = found.status,
		.text.size = found.text.size,
	};

	row.text.bytes = buffer_take(&found.text);
	VECTOR_PUSH(&profile->sources, row);
	map_put(&context->status_by_file, file, found.status);
	return file;
}

uint32_t naming_context_plain_frame(struct naming_context *context, uint32_t module,
				    const char *name, uint32_t flags)
{
	struct function function = {
		.name = profile_intern(context->frames.profile, name),
		.module = module,
		.file = NO_INDEX,
		.flags = flags,
	};
	struct frame frame = {
		.function = frame_table_function(&context->frames, function),
		.file = NO_INDEX,
		.caller = NO_INDEX,
	};

	return frame_table_frame(&context->frames, frame);
}

void naming_context_deinit(struct naming_context *context)
{
	symbolizer_destroy(context->c_library);
	debuginfod_destroy(context->debuginfod);
	file_rights_deinit(&context->rights);
	frame_table_deinit(&context->frames);
	map_deinit(&context->status_by_file);
	map_deinit(&context->searches);
	source_search_deinit(&context->sources);
	json_decref(context->warnings);
}
