#include "core/query/reshape.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/profile/arrange.h"
#include "core/query/ownership.h"

#define COPY_TABLE(table) copy_table((struct any_vector *)(table), sizeof(*(table)->items))

struct open_call {
	uint32_t stack;
	uint32_t function;
};

struct builder {
	const struct reshaping *reshaping;
	struct profile *profile;
	uint32_t empty; /* a stack in focus that has no frame yet; [hidden], if it can stay so */

	/* The recorded path to the stack at hand, so that few searches for recursion are in vain.
	 */
	VECTOR(struct open_call) path;
	uint32_t *open_calls; /* by function; NULL unless all recursion is collapsed */
	uint8_t *ownerships;  /* by function; NULL unless libraries are folded */
};

/* Makes a borrowed table the profile's own, with room for one more row. */
static void copy_table(struct any_vector *table, size_t row_size)
{
	const void *borrowed = TAKE(table->items);

	table->capacity = 0;
	any_vector_reserve(table, table->count + 1, row_size);
	if (table->count)
		memcpy(table->items, borrowed, table->count * row_size);
}

static void add_hidden_function(struct profile *profile)
{
	COPY_TABLE(&profile->strings.strings);
	COPY_TABLE(&profile->modules);
	COPY_TABLE(&profile->functions);
	COPY_TABLE(&profile->frames);

	uint32_t name = (uint32_t)VECTOR_PUSH(&profile->strings.strings,
					      (struct blob){HIDDEN_NAME, sizeof(HIDDEN_NAME) - 1});
	uint32_t module = (uint32_t)VECTOR_PUSH(
		&profile->modules,
		(struct module){.name = name, .path = name, .kind = MODULE_SYNTHETIC});
	uint32_t function = (uint32_t)VECTOR_PUSH(&profile->functions,
						  (struct function){.name = name,
								    .module = module,
								    .file = NO_INDEX,
								    .flags = FUNCTION_MARKER});

	VECTOR_PUSH(&profile->frames, (struct frame){function, NO_INDEX, 0, NO_INDEX});
}

static uint32_t function_of_stack(const struct profile *profile, uint32_t stack)
{
	return profile->call_table->calls.items[stack].function;
}

/* The call of `function` on `stack` that a further one would be collapsed into, or NO_INDEX. */
static uint32_t earlier_call(const struct builder *builder, uint32_t stack, uint32_t function)
{
	const struct profile *profile = builder->profile;
	enum recursion recursion = builder->reshaping->recursion;

	if (recursion == RECURSION_KEEP || stack == NO_INDEX)
		return NO_INDEX;
	if (!builder->open_calls)
		return function_of_stack(profile, stack) == function ? stack : NO_INDEX;
	if (builder->open_calls[function] == 0)
		return NO_INDEX;
	while (stack != NO_INDEX && function_of_stack(profile, stack) != function)
		stack = profile->stacks.items[stack].parent;
	return stack;
}

static uint32_t add_call(struct builder *builder, uint32_t parent, struct call call)
{
	struct profile *profile = builder->profile;
	uint32_t function = call.function;
	uint32_t earlier = earlier_call(builder, parent, function);

	/* The inner call takes the outer one's place, as it is the one with the sampled line. */
	if (earlier != NO_INDEX)
		parent = profile->stacks.items[earlier].parent;
	VECTOR_PUSH(&profile->call_table->starts, (uint32_t)profile->stacks.count);
	VECTOR_PUSH(&profile->call_table->calls, call);
	return (uint32_t)VECTOR_PUSH(&profile->stacks, (struct stack){NO_INDEX, parent});
}

static uint8_t *list_ownerships(const struct profile *run)
{
	uint8_t *ownerships = NEW_ARRAY(uint8_t, run->functions.count);

	for (uint32_t i = 0; i < run->functions.count; i++)
		ownerships[i] = (uint8_t)function_ownership(run, i);
	return ownerships;
}

/* Whether a call from `stack` goes to code that is further from the user's own. */
static bool enters_library(const struct builder *builder, uint32_t stack, struct call call)
{
	return builder->ownerships && stack != builder->empty &&
	       builder->ownerships[call.function] <
		       builder->ownerships[function_of_stack(builder->profile, stack)];
}

/* What `stack` becomes when the run's `call` is added to it. */
static uint32_t add_frame(struct builder *builder, uint32_t stack, struct call call)
{
	const struct reshaping *reshaping = builder->reshaping;
	bool starts_focus =
		stack == NO_INDEX && reshaping->focus && reshaping->focus[call.function];

	if (stack == NO_INDEX && !starts_focus)
		return NO_INDEX;
	if (starts_focus)
		stack = builder->empty;
	if (reshaping->hidden && reshaping->hidden[call.function])
		return stack;
	/* An inlined function in focus has no caller left to be folded into. */
	if (reshaping->folds_inlined && call.is_inlined && !starts_focus)
		return stack;
	if (enters_library(builder, stack, call))
		return stack;
	return add_call(builder, stack == builder->empty ? NO_INDEX : stack, call);
}

/* What `stack` becomes when the frames of the run's stack `recorded` are added to it. */
static uint32_t add_frames(struct builder *builder, uint32_t stack, const struct call_table *table,
			   uint32_t recorded)
{
	for (size_t i = table->starts.items[recorded]; i < table->starts.items[recorded + 1]; i++) {
		struct call call = table->calls.items[i];

		stack = add_frame(builder, stack, call);
		if (!builder->open_calls)
			continue;
		builder->open_calls[call.function]++;
		VECTOR_PUSH(&builder->path, (struct open_call){recorded, call.function});
	}
	return stack;
}

static void return_to(struct builder *builder, uint32_t recorded)
{
	while (builder->path.count && VECTOR_LAST(&builder->path).stack != recorded)
		builder->open_calls[builder->path.items[--builder->path.count].function]--;
}

/* What is not used costs no memory. */
static void make_room_for_stacks(struct builder *builder, size_t count)
{
	struct profile *profile = builder->profile;

	*(struct any_vector *)&profile->stacks = (struct any_vector){0};
	profile->call_table = NEW(struct call_table);
	VECTOR_RESERVE(&profile->stacks, count);
	VECTOR_RESERVE(&profile->call_table->calls, count);
	VECTOR_RESERVE(&profile->call_table->starts, count + 1);
}

struct reshaped *reshaped_create(const struct profile *run, const struct reshaping *reshaping)
{
	struct reshaped *reshaped = NEW(struct reshaped);
	struct profile *profile = &reshaped->profile;
	AUTO_FREE uint32_t *open_calls = reshaping->recursion == RECURSION_ALL
						 ? NEW_ARRAY(uint32_t, run->functions.count)
						 : NULL;
	AUTO_FREE uint8_t *ownerships = reshaping->folds_libraries ? list_ownerships(run) : NULL;
	struct builder builder = {reshaping, profile, NO_INDEX - 1, .open_calls = open_calls,
				  .ownerships = ownerships};
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(run, &owned);
	AUTO_FREE uint32_t *order = profile_depth_first_order(run);
	uint32_t *stacks = NEW_ARRAY(uint32_t, run->stacks.count);

	*reshaped = (struct reshaped){*run, stacks, reshaping->hidden};
	if (reshaping->hidden)
		add_hidden_function(profile);
	make_room_for_stacks(&builder, table->calls.count + 1);
	if (reshaping->hidden)
		builder.empty =
			add_call(&builder, NO_INDEX,
				 (struct call){(uint32_t)run->frames.count, run->functions.count});

	uint32_t above_roots = reshaping->focus ? NO_INDEX : builder.empty;

	for (uint32_t place = 0; place < run->stacks.count; place++) {
		uint32_t i = order ? order[place] : place;
		uint32_t parent = run->stacks.items[i].parent;

		return_to(&builder, parent);
		stacks[i] = add_frames(&builder, parent == NO_INDEX ? above_roots : stacks[parent],
				       table, i);
	}
	VECTOR_PUSH(&profile->call_table->starts, (uint32_t)profile->stacks.count);
	/* Taking frames out keeps the order, but moving them up does not. */
	profile->call_table->is_depth_first = reshaping->recursion == RECURSION_KEEP;
	vector_deinit(&builder.path);
	return reshaped;
}

void reshaped_destroy(struct reshaped *reshaped)
{
	if (!reshaped)
		return;
	if (reshaped->has_hidden) {
		vector_deinit(&reshaped->profile.strings.strings);
		vector_deinit(&reshaped->profile.modules);
		vector_deinit(&reshaped->profile.functions);
		vector_deinit(&reshaped->profile.frames);
	}
	vector_deinit(&reshaped->profile.stacks);
	call_table_destroy(reshaped->profile.call_table);
	free(reshaped->stack_of_recorded);
	free(reshaped);
}
