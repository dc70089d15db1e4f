#include "core/query/memory/places.h"

#include <inttypes.h>

#include "core/query/describe.h"
#include "core/query/ownership.h"

enum {
	SHOWN_FRAME_LIMIT = 32,
	/* Deeper than this, nothing is the user's line for an access any more. */
	SEARCHED_FRAME_LIMIT = 256,
};

/* From the innermost frame outwards. */
struct frame_walk {
	const struct profile *profile;
	uint32_t frame; /* NO_INDEX at the end */
	uint32_t stack;
};

static struct frame_walk walk_from(const struct profile *profile, uint32_t location, uint32_t stack)
{
	return (struct frame_walk){profile, profile->locations.items[location].frame, stack};
}

static void walk_on(struct frame_walk *walk)
{
	walk->frame = walk->profile->frames.items[walk->frame].caller;
	if (walk->frame != NO_INDEX)
		return;
	walk->stack = walk->profile->stacks.items[walk->stack].parent;
	if (walk->stack != NO_INDEX)
		walk->frame = stack_frame(walk->profile, walk->stack);
}

static const char *function_name(const struct profile *profile, uint32_t frame)
{
	return profile_string(profile, frame_function(profile, frame)->name);
}

static enum ownership ownership_of(const struct profile *profile, uint32_t frame)
{
	const char *name = function_name(profile, frame);

	/* The compiler links these into the program: its entry, and AArch64's atomics. */
	if (text_equals(name, "_start") || text_starts_with(name, "__aarch64_"))
		return OWNED_BY_RUNTIME;
	return function_ownership(profile, profile->frames.items[frame].function);
}

uint32_t access_own_frame(const struct profile *profile, uint32_t location, uint32_t stack)
{
	struct frame_walk walk = walk_from(profile, location, stack);
	enum ownership best = OWNED_BY_RUNTIME;
	uint32_t own = walk.frame;

	for (int depth = 0;
	     walk.frame != NO_INDEX && best < OWNED_BY_USER && depth < SEARCHED_FRAME_LIMIT;
	     depth++, walk_on(&walk)) {
		if (ownership_of(profile, walk.frame) > best) {
			best = ownership_of(profile, walk.frame);
			own = walk.frame;
		}
	}
	return own;
}

uint32_t stack_entry_function(const struct profile *profile, uint32_t stack)
{
	struct frame_walk walk = walk_from(profile, profile->stacks.items[stack].location, stack);
	enum ownership best = OWNED_BY_OTHERS;
	uint32_t entry = walk.frame;

	for (int depth = 0; walk.frame != NO_INDEX && depth < SEARCHED_FRAME_LIMIT;
	     depth++, walk_on(&walk)) {
		if (ownership_of(profile, walk.frame) >= best) {
			best = ownership_of(profile, walk.frame);
			entry = walk.frame;
		}
	}
	return profile->frames.items[entry].function;
}

static void describe_frame(json_t *json, const struct profile *profile, uint32_t frame)
{
	const struct frame *row = &profile->frames.items[frame];

	json_set_text(json, "function", function_name(profile, frame));
	json_set_integer(json, "function_id", row->function);
	describe_place(json, profile, row->file, row->line);
}

void describe_instruction(json_t *json, const struct profile *profile, uint32_t location,
			  uint32_t stack)
{
	const struct location *row = &profile->locations.items[location];
	uint32_t own = access_own_frame(profile, location, stack);
	AUTO_FREE char *address = text_format("0x%" PRIx64, row->credited_address);

	describe_frame(json, profile, own);
	json_set_text(json, "inner", own == row->frame ? NULL : function_name(profile, row->frame));
	json_set_text(json, "module",
		      profile_string(profile, profile->modules.items[row->module].name));
	json_set_text(json, "code_address", address);
}

json_t *access_stack_to_json(const struct profile *profile, uint32_t location, uint32_t stack)
{
	json_t *frames = json_array();

	for (struct frame_walk walk = walk_from(profile, location, stack);
	     walk.frame != NO_INDEX && json_array_size(frames) < SHOWN_FRAME_LIMIT;
	     walk_on(&walk)) {
		json_t *frame = json_object();

		describe_frame(frame, profile, walk.frame);
		json_array_append_new(frames, frame);
	}
	return frames;
}
