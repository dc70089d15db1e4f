/*
 * large_run SAMPLES STACKS SEED FILE: writes a made-up run of that many samples on that many
 * distinct stacks, in the order and the batches that a recorder would give them. There is a
 * function for every ten stacks, with eight places in it; a third of those are in inlined code.
 */
#include <stdio.h>

#include "core/base/clock.h"
#include "core/profile/batch.h"
#include "store/run_file.h"

enum {
	STACKS_PER_FUNCTION = 10,
	PLACES_PER_FUNCTION = 8,
	FUNCTIONS_PER_FILE = 20,
	MODULE_COUNT = 8,
	THREAD_COUNT = 32,
	BATCH_SAMPLES = THREAD_COUNT * 1000,
	USUAL_DEPTH = 30,
};

struct maker {
	struct profile *profile;
	uint64_t state;
	struct map stack_by_call;
	VECTOR(uint32_t) depths; /* by stack */
	struct map sampled;
	VECTOR(uint32_t) sampled_stacks;
};

static uint32_t below(struct maker *maker, size_t bound)
{
	maker->state = maker->state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)((maker->state >> 32) * bound >> 32);
}

/* Low numbers are far likelier, as a few functions and stacks have most of a real run's cost. */
static uint32_t skewed_below(struct maker *maker, size_t bound)
{
	return below(maker, 1 + below(maker, 1 + below(maker, bound)));
}

static uint32_t intern_owned(struct profile *profile, char *text)
{
	AUTO_FREE char *owned = text;

	return profile_intern(profile, owned);
}

static uint32_t add_frame(struct profile *profile, uint32_t function, uint32_t line,
			  uint32_t caller)
{
	const struct function *row = &profile->functions.items[function];

	return (uint32_t)VECTOR_PUSH(&profile->frames,
				     (struct frame){function, row->file, row->line + line, caller});
}

static void add_functions(struct profile *profile, uint32_t count)
{
	for (uint32_t i = 0; i < MODULE_COUNT; i++) {
		uint32_t name = intern_owned(profile, text_format("libpart%u.so", i));

		VECTOR_PUSH(&profile->modules, (struct module){name, name, .names = NAMES_DEBUG});
	}
	for (uint32_t i = 0; i < count; i++) {
		uint32_t file = i / FUNCTIONS_PER_FILE;
		uint32_t name = intern_owned(
			profile,
			text_format("engine::unit%u::Table<std::string>::step_%u", file, i));

		if (file == profile->files.count)
			VECTOR_PUSH(&profile->files,
				    (struct source_file){intern_owned(
					    profile, text_format("/src/unit%u.cpp", file))});
		VECTOR_PUSH(&profile->functions,
			    (struct function){name, 0, file % MODULE_COUNT, file,
					      1 + i % FUNCTIONS_PER_FILE * 10});
	}
}

static void add_locations(struct maker *maker)
{
	struct profile *profile = maker->profile;

	for (uint32_t i = 0; i < profile->functions.count * PLACES_PER_FUNCTION; i++) {
		uint32_t function = i / PLACES_PER_FUNCTION;
		uint32_t frame = add_frame(profile, function, i % PLACES_PER_FUNCTION, NO_INDEX);

		if (below(maker, 3) == 0)
			frame = add_frame(profile, below(maker, profile->functions.count), 1,
					  frame);
		VECTOR_PUSH(&profile->locations,
			    (struct location){profile->functions.items[function].module, frame,
					      16ULL * i, 16ULL * i});
	}
}

static uint32_t add_call(struct maker *maker, uint32_t parent, uint32_t location)
{
	uint32_t stack = map_get(&maker->stack_by_call, map_pair_key(parent, location));

	if (stack != NO_INDEX)
		return stack;
	stack = (uint32_t)VECTOR_PUSH(&maker->profile->stacks, (struct stack){location, parent});
	VECTOR_PUSH(&maker->depths, parent == NO_INDEX ? 1 : maker->depths.items[parent] + 1);
	map_put(&maker->stack_by_call, map_pair_key(parent, location), stack);
	return stack;
}

/* Leaves a few frames of a known stack, and makes a few other calls. */
static uint32_t branch_off(struct maker *maker)
{
	const struct profile *profile = maker->profile;
	size_t known = maker->sampled_stacks.count;
	uint32_t stack = known ? maker->sampled_stacks.items[below(maker, known)] : 0;
	uint32_t depth = USUAL_DEPTH / 2 + below(maker, USUAL_DEPTH);

	for (uint32_t left = 1 + below(maker, 3);
	     stack && (left || maker->depths.items[stack] > depth); left -= left > 0)
		stack = profile->stacks.items[stack].parent;
	for (uint32_t left = 1 + below(maker, 8); left > 0; left--)
		stack = add_call(maker, stack, skewed_below(maker, profile->locations.count));
	return stack;
}

static uint32_t next_stack(struct maker *maker, size_t distinct)
{
	if (maker->sampled_stacks.count >= distinct)
		return maker->sampled_stacks.items[skewed_below(maker, distinct)];

	uint32_t stack = branch_off(maker);

	while (map_get(&maker->sampled, stack) != NO_INDEX)
		stack = branch_off(maker);
	map_put(&maker->sampled, stack, 0);
	VECTOR_PUSH(&maker->sampled_stacks, stack);
	return stack;
}

static void describe_run(struct profile *profile, size_t samples)
{
	uint32_t name = profile_intern(profile, "engine");

	VECTOR_PUSH(&profile->metrics, (struct metric){profile_intern(profile, "cpu-time"),
						       profile_intern(profile, "ns"), .scale = 1});
	VECTOR_PUSH(&profile->executions,
		    (struct execution){(int64_t)samples * NS_PER_MS / THREAD_COUNT, -1, -1,
				       ENDING_EXITED});
	for (uint32_t i = 0; i < THREAD_COUNT; i++)
		VECTOR_PUSH(&profile->threads, (struct thread){0, 100, 100 + i, name, name});
}

static struct error *write_samples(struct maker *maker, size_t samples, size_t stacks,
				   const char *path)
{
	AUTO(run_writer) struct run_writer *writer = NULL;
	AUTO(batch_encoder) struct batch_encoder encoder = {0};

	TRY(run_writer_create(path, RUN_SURVIVES_KILL, &writer));
	for (size_t i = 0; i < samples; i++) {
		AUTO(buffer) struct buffer batch = {0};
		struct sample sample = {
			.weight = NS_PER_MS,
			.time_ns = (int64_t)i * NS_PER_MS / THREAD_COUNT,
			.stack = next_stack(maker, 1 + i * stacks / samples),
			.labels = NO_INDEX,
			.thread = below(maker, THREAD_COUNT),
		};

		sample.cpu = sample.thread;
		VECTOR_PUSH(&maker->profile->samples, sample);
		if ((i + 1) % BATCH_SAMPLES && i + 1 < samples)
			continue;
		batch_encode(&encoder, maker->profile, &batch);
		TRY(run_writer_append(writer, &batch));
	}
	return NULL;
}

int main(int argc, char **argv)
{
	size_t samples = argc == 5 ? strtoul(argv[1], NULL, 10) : 0;
	size_t stacks = samples ? strtoul(argv[2], NULL, 10) : 0;

	if (stacks < STACKS_PER_FUNCTION * STACKS_PER_FUNCTION || samples < stacks) {
		fputs("Usage: large_run SAMPLES STACKS SEED FILE, with 100 stacks or more\n",
		      stderr);
		return 2;
	}

	AUTO(profile) struct profile *profile = profile_create();
	struct maker maker = {profile, strtoul(argv[3], NULL, 10)};

	describe_run(profile, samples);
	add_functions(profile, (uint32_t)(stacks / STACKS_PER_FUNCTION));
	add_locations(&maker);
	add_call(&maker, NO_INDEX, 0);

	AUTO(error) struct error *error = write_samples(&maker, samples, stacks, argv[4]);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	printf("{\"stack_rows\": %zu, \"functions\": %zu}\n", profile->stacks.count,
	       profile->functions.count);
	map_deinit(&maker.stack_by_call);
	map_deinit(&maker.sampled);
	vector_deinit(&maker.depths);
	vector_deinit(&maker.sampled_stacks);
	return error != NULL;
}
