#include "agent/recorder/jit_namer.h"

#include <poll.h>

#include "agent/recorder/jit_code.h"
#include "agent/runtime/map_warnings.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/profile/problem.h"

#define LAST_MAPS_PATIENCE_NS (6 * NS_PER_S)

enum {
	LAST_MAPS_POLL_MS = 5,
	/* Before the last batch, a location is sent again at most this often on average. */
	RESTATEMENTS_PER_LOCATION = 3,
	NOTABLE_ONE_IN = 100
};

struct jit_namer {
	struct jit_ledger ledger;
	enum map_policy policy;
	VECTOR(struct jit_code *) all; /* by the index of their process */
	VECTOR(struct jit_code *) live;
	uint64_t all_samples;
	size_t restated_rows;
	bool is_finished;
};

struct jit_namer *jit_namer_create(struct naming_context *context, enum map_policy policy)
{
	struct jit_namer *namer = NEW(struct jit_namer);

	namer->ledger = (struct jit_ledger){context, SIZE_MAX, SIZE_MAX};
	namer->policy = policy;
	return namer;
}

void jit_namer_destroy(struct jit_namer *namer)
{
	if (!namer)
		return;
	VECTOR_EACH(code, &namer->all) {
		jit_code_deinit(*code);
		free(*code);
	}
	vector_deinit(&namer->all);
	vector_deinit(&namer->live);
	free(namer);
}

static void take_news(struct jit_namer *namer, const struct jit_news *news)
{
	const struct jit_process *process = news->process;

	if (process->index == namer->all.count) {
		struct jit_code *added = NEW(struct jit_code);

		added->ledger = &namer->ledger;
		if (process->parent != NO_INDEX)
			added->parent = namer->all.items[process->parent];
		map_watch_init(&added->watch, &process->view, namer->policy);
		VECTOR_PUSH(&namer->all, added);
		VECTOR_PUSH(&namer->live, added);
	}
	namer->all.items[process->index]->news = *news;
	namer->all.items[process->index]->watch.runtime = news->runtime;
}

/* A process that does nothing is left alone. */
static bool is_of_interest(const struct jit_code *code)
{
	return code->news.samples || code->news.has_children;
}

static void update(struct jit_code *code, void (*step)(struct map_watch *))
{
	if (!is_of_interest(code))
		return;
	naming_context_act_for(code->ledger->context, &code->watch.process->owner);
	step(&code->watch);
	jit_code_apply_map(code);
}

void jit_namer_begin_harvest(struct jit_namer *namer, const struct harvest *harvest)
{
	namer->all_samples += harvest->samples.count;
	VECTOR_EACH(news, &harvest->jit_news)
		take_news(namer, news);
	VECTOR_EACH(code, &namer->live)
		update(*code, (*code)->news.has_ended ? map_watch_close : map_watch_poll);
}

struct location jit_namer_locate(struct jit_namer *namer, const struct new_location *location)
{
	return jit_code_locate(namer->all.items[location->jit->index], location);
}

static void release(struct jit_code *code)
{
	process_view_close(&code->news.process->view);
	/* A parent's map may yet name its code, and its own map that of a child. */
	if (!code->parent && !code->news.has_children)
		jit_code_deinit(code);
}

void jit_namer_end_harvest(struct jit_namer *namer)
{
	size_t kept = 0;

	VECTOR_EACH(code, &namer->live) {
		if ((*code)->news.has_ended)
			release(*code);
		else
			namer->live.items[kept++] = *code;
	}
	namer->live.count = kept;
}

static void wait_for_last_maps(struct jit_namer *namer)
{
	int64_t deadline_ns = clock_monotonic_ns() + LAST_MAPS_PATIENCE_NS;

	VECTOR_EACH(code, &namer->live)
		update(*code, map_watch_ask_again);
	for (;;) {
		bool is_busy = false;

		VECTOR_EACH(code, &namer->live) {
			update(*code, map_watch_poll);
			is_busy |= map_watch_is_busy(&(*code)->watch);
		}
		if (!is_busy || clock_monotonic_ns() > deadline_ns)
			return;
		poll(NULL, 0, LAST_MAPS_POLL_MS);
	}
}

void jit_namer_finish(struct jit_namer *namer)
{
	json_t *warnings = namer->ledger.context->warnings;
	struct map_warnings tally = {0};

	wait_for_last_maps(namer);
	VECTOR_EACH(code, &namer->live)
		update(*code, map_watch_close);
	VECTOR_EACH(item, &namer->all) {
		struct jit_code *code = *item;

		jit_code_inherit(code);
		if (code->news.samples)
			map_warnings_count(&tally, &code->watch, code->news.samples,
					   code->has_names);
	}
	map_warnings_write(&tally, namer->all_samples, warnings);
	if (namer->ledger.doubtful_count * NOTABLE_ONE_IN > namer->ledger.location_count)
		problem_add(
			warnings, "jit-code-reused",
			"Record for a shorter time, once the program has warmed up.",
			"%zu of %zu sampled addresses in generated code held several functions in "
			"turn, so some of their samples may have the wrong name",
			namer->ledger.doubtful_count, namer->ledger.location_count);
	namer->is_finished = true;
}

void jit_namer_restate(struct jit_namer *namer, struct batch_encoder *encoder)
{
	struct jit_ledger *ledger = &namer->ledger;
	size_t count = ledger->context->frames.profile->locations.count;

	if (ledger->first_changed_location < count) {
		size_t rows = namer->restated_rows + count - ledger->first_changed_location;

		if (rows > count * RESTATEMENTS_PER_LOCATION && !namer->is_finished)
			return;
		namer->restated_rows = rows;
	}
	batch_restate(encoder, TABLE_LOCATIONS, ledger->first_changed_location);
	batch_restate(encoder, TABLE_MODULES, ledger->first_changed_module);
	ledger->first_changed_location = SIZE_MAX;
	ledger->first_changed_module = SIZE_MAX;
}
