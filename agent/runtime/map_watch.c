#include "agent/runtime/map_watch.h"

#include "core/base/clock.h"

/* A younger JVM has compiled little, and may not be ready for a request. */
#define JVM_WARM_AFTER_NS (2 * NS_PER_S)

void map_watch_init(struct map_watch *watch, const struct process_view *process,
		    enum map_policy policy)
{
	*watch = (struct map_watch){.process = process, .policy = policy};
	perf_map_file_init(&watch->file);
}

/* A JVM lists all of its code at one moment; the others add a line as they compile. */
static void read_map(struct map_watch *watch)
{
	perf_map_file_read(&watch->file, watch->process, watch->runtime == RUNTIME_JVM,
			   &watch->map);
}

/* Returns false if the JVM is gone. */
static bool read_options(struct map_watch *watch)
{
	struct jvm_options options = jvm_options_read(watch->process);

	if (options.are_known)
		watch->options = options;
	return options.are_known;
}

/* A JVM that is being ended gets no further signal: it writes its map as it exits. */
static void ask(struct map_watch *watch)
{
	watch->has_asked = true;
	if (read_options(watch) && watch->policy != MAPS_AS_LAUNCHED)
		jvm_request_begin(&watch->request,
				  !watch->is_being_ended && !watch->options.refuses_attach);
}

void map_watch_poll(struct map_watch *watch)
{
	int64_t age_ns = clock_read_ns(CLOCK_REALTIME) - watch->process->started_unix_ns;

	if (watch->runtime == RUNTIME_JVM && !watch->has_asked) {
		if (age_ns > JVM_WARM_AFTER_NS)
			ask(watch);
		else if (!watch->options.are_known)
			read_options(watch);
	}
	if (!jvm_request_step(&watch->request, watch->process))
		read_map(watch);
}

void map_watch_ask_again(struct map_watch *watch)
{
	watch->is_being_ended = watch->policy != MAPS_ON_REQUEST;
	if (watch->runtime == RUNTIME_JVM)
		ask(watch);
}

bool map_watch_is_busy(const struct map_watch *watch)
{
	bool has_answered = watch->policy != MAPS_AS_LAUNCHED && !watch->request.failure;

	if (watch->request.state != JVM_REQUEST_IDLE)
		return true;
	return watch->is_being_ended && watch->options.writes_map_at_exit && !has_answered &&
	       process_view_is_running(watch->process);
}

void map_watch_close(struct map_watch *watch)
{
	jvm_request_cancel(&watch->request, watch->process);
	read_map(watch);
	if (!process_view_is_running(watch->process))
		perf_map_file_take_last_line(&watch->file, &watch->map);
	perf_map_file_deinit(&watch->file);
}
