#include "tests/bench/sample_store.h"

#include <signal.h>
#include <sys/wait.h>

#include "agent/perf/event_set.h"
#include "agent/perf/ring_reader.h"
#include "agent/process/launcher.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

static const void *keep(struct sample_store *store, const void *bytes, size_t size)
{
	VECTOR_PUSH(&store->copies, memory_copy(bytes, size));
	return VECTOR_LAST(&store->copies);
}

static void keep_cursor(struct sample_store *store, struct cursor *cursor)
{
	cursor->next = keep(store, cursor->next, cursor->left);
}

static void keep_record(struct sample_store *store, struct perf_record record)
{
	if (record.kind == RECORD_SAMPLE) {
		keep_cursor(store, &record.sample.callchain);
		keep_cursor(store, &record.sample.registers);
		keep_cursor(store, &record.sample.stack);
		store->sample_count++;
	} else if (record.kind == RECORD_MAPPING) {
		keep_cursor(store, &record.mapping.build_id);
		record.mapping.path = keep(store, record.mapping.path, strlen(record.mapping.path));
	} else if (record.kind == RECORD_NAME) {
		record.name.text = keep(store, record.name.text, strlen(record.name.text));
	}
	VECTOR_PUSH(&store->records, record);
}

static bool replay(struct record_source *source, struct perf_record *out)
{
	struct sample_store *store = (struct sample_store *)source;

	if (store->next_record == store->records.count)
		return false;
	*out = store->records.items[store->next_record++];
	source->upcoming = store->next_record < store->records.count
				   ? &store->records.items[store->next_record]
				   : NULL;
	return true;
}

static struct error *drain(struct sample_store *store, const struct event_set *events,
			   size_t wanted)
{
	AUTO(ring_reader) struct ring_reader *reader =
		ring_reader_create(events->rings, events->plan);
	struct perf_record record;

	while (store->sample_count < wanted) {
		struct record_source *source =
			ring_reader_start_round(reader, clock_monotonic_ns());

		while (source->next(source, &record))
			keep_record(store, record);
		if (waitpid(store->pid, NULL, WNOHANG) != 0) {
			store->pid = 0;
			return error_create(ERROR_INVALID, NULL,
					    "The program ended after %zu samples",
					    store->sample_count);
		}
		poll(NULL, 0, 2);
	}
	kill(store->pid, SIGSTOP);
	return NULL;
}

static struct error *sample(struct sample_store *store, const struct job *job, size_t wanted,
			    struct child *child, struct event_set *events, struct ring_set *rings)
{
	AUTO_JSON json_t *warnings = json_array();
	struct sampling_plan plan;

	TRY(launcher_prepare(child, job, -1, NULL, warnings));
	store->pid = child->pid;
	TRY(sampling_plan_create(job->spec, warnings, &plan));
	TRY(sampling_plan_open_rings(&plan, rings));
	*events = (struct event_set){.plan = &plan, .rings = rings};
	TRY(event_set_add_thread(events, child->pid, START_AT_EXEC));
	TRY(launcher_release(child));
	return drain(store, events, wanted);
}

struct error *sample_store_fill(struct sample_store *store, char **command, size_t wanted)
{
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO(account) struct account account = {0};
	struct event_set events = {0};
	struct ring_set rings = {0};
	struct child child = {0};

	store->source.next = replay;
	task_spec_init(&spec);
	spec.frequency_hz = 10000;
	spec.range = RANGE_USER;
	for (; *command; command++)
		text_list_add(&spec.command, *command);
	account_current(&account);

	const struct job job = {.spec = &spec, .account = &account, .is_in_terminal = true};
	struct error *error = sample(store, &job, wanted, &child, &events, &rings);

	event_set_deinit(&events);
	ring_set_deinit(&rings);
	channel_destroy(child.channel);
	/* The kernel frees the rings a moment later, at the cost of whoever is running then. */
	poll(NULL, 0, 200);
	return error;
}

void sample_store_deinit(struct sample_store *store)
{
	if (store->pid) {
		kill(store->pid, SIGKILL);
		waitpid(store->pid, NULL, 0);
	}
	VECTOR_EACH(copy, &store->copies)
		free(*copy);
	vector_deinit(&store->copies);
	vector_deinit(&store->records);
}
