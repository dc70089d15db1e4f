#include "agent/recorder/jit_tracker.h"

#include "core/base/lock.h"
#include "core/base/memory.h"

static const char *const module_names[RUNTIME_COUNT] = {
	[RUNTIME_OTHER] = JIT_MODULE_NAME,
	[RUNTIME_PYTHON] = "[python]",
	[RUNTIME_NODE] = "[javascript]",
	[RUNTIME_JVM] = "[java]",
};

static void set_runtime(struct jit_tracker *tracker, struct jit_process *jit, enum runtime runtime)
{
	jit->now.runtime = runtime;
	jit->code->shown_as =
		binary_set_named(tracker->binaries, MODULE_JIT, module_names[runtime]);
}

static struct jit_process *add_process(struct jit_tracker *tracker, uint32_t pid,
				       const struct jit_process *parent)
{
	struct jit_process *jit = NEW(struct jit_process);

	jit->index = (uint32_t)VECTOR_PUSH(&tracker->all, jit);
	jit->parent = parent ? parent->index : NO_INDEX;
	jit->now.process = jit;
	jit->code = NEW(struct binary);
	*jit->code = (struct binary){.kind = MODULE_JIT, .path = JIT_MODULE_NAME, .jit = jit};
	set_runtime(tracker, jit, parent ? parent->now.runtime : RUNTIME_OTHER);
	process_view_init(&jit->view, pid, parent ? &parent->view : NULL);
	pthread_mutex_init(&jit->lock, NULL);
	VECTOR_PUSH(&tracker->live, jit);
	return jit;
}

struct binary *jit_tracker_map(struct jit_tracker *tracker, struct live_process *process,
			       struct binary *binary)
{
	enum runtime runtime = runtime_of_file(binary->path);

	if (runtime == RUNTIME_OTHER && binary->kind != MODULE_JIT)
		return binary;
	if (!process->jit)
		process->jit = add_process(tracker, process->pid, NULL);
	if (runtime > process->jit->now.runtime)
		set_runtime(tracker, process->jit, runtime);
	return binary->kind == MODULE_JIT ? process->jit->code : binary;
}

void jit_tracker_fork(struct jit_tracker *tracker, struct live_process *child,
		      const struct live_process *parent)
{
	if (child == parent)
		return;
	/* Its id was that of a process whose threads are not all forgotten yet. */
	if (child->jit)
		TAKE(child->jit)->now.has_ended = true;
	if (!parent->jit)
		return;
	parent->jit->now.has_children = true;
	child->jit = add_process(tracker, child->pid, parent->jit);
	VECTOR_EACH(mapping, &child->space.mappings) {
		if (mapping->binary == parent->jit->code)
			mapping->binary = child->jit->code;
	}
}

/* The next sample at such an address makes a new location, which gets the new name. */
static void forget_retired(struct jit_process *jit)
{
	LOCK_SCOPE(&jit->lock);

	VECTOR_EACH(key, &jit->retired_keys)
		map_remove(&jit->code->locations, *key);
	jit->retired_keys.count = 0;
}

static bool has_news(const struct jit_process *jit)
{
	return !jit->told.process || jit->now.has_ended || jit->now.samples != jit->told.samples ||
	       jit->now.runtime != jit->told.runtime ||
	       jit->now.has_children != jit->told.has_children;
}

void jit_tracker_report(struct jit_tracker *tracker, struct harvest *harvest)
{
	size_t kept = 0;

	VECTOR_EACH(item, &tracker->live) {
		struct jit_process *jit = *item;

		if (has_news(jit))
			VECTOR_PUSH(&harvest->jit_news, jit->now);
		jit->told = jit->now;
		forget_retired(jit);
		if (jit->now.has_ended)
			map_deinit(&jit->code->locations);
		else
			tracker->live.items[kept++] = jit;
	}
	tracker->live.count = kept;
}

void jit_tracker_deinit(struct jit_tracker *tracker)
{
	VECTOR_EACH(item, &tracker->all) {
		struct jit_process *jit = *item;

		process_view_deinit(&jit->view);
		map_deinit(&jit->code->locations);
		vector_deinit(&jit->retired_keys);
		pthread_mutex_destroy(&jit->lock);
		free(jit->code);
		free(jit);
	}
	vector_deinit(&tracker->all);
	vector_deinit(&tracker->live);
}
