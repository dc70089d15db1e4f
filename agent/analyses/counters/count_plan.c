#include "agent/analyses/counters/count_plan.h"

#include "agent/analyses/counters/trial.h"
#include "agent/process/job_metrics.h"
#include "core/profile/problem.h"

struct error *count_plan_init(struct count_plan *plan, const struct job *job, const char *directory)
{
	const struct task_spec *spec = job->spec;

	event_catalog_init(&plan->catalog, directory);
	VECTOR_EACH(pmu, &plan->catalog.pmus) {
		if (pmu->kind == PMU_CORE && plan->lanes.count < 32)
			VECTOR_PUSH(&plan->lanes, pmu);
	}
	plan->range = (enum sampling_range)spec->range;
	plan->is_of_whole_cpus = task_spec_target(spec) == TARGET_SYSTEM && !spec->cgroup;
	plan->sees_others = job->access->is_everything;
	plan->is_refused = true;
	TRY(perf_abilities_probe(&plan->abilities));
	plan->is_refused = false;
	if (plan->abilities.can_sample_kernel)
		return NULL;
	if (plan->range == RANGE_KERNEL)
		return error_with_field(
			error_create(ERROR_FORBIDDEN,
				     "Run `" ALLOW_KERNEL_SAMPLES_COMMAND "`, or count user mode.",
				     "kernel.perf_event_paranoid is %d, which keeps this account "
				     "from counting in the kernel",
				     perf_paranoid_level()),
			"range");
	plan->range = RANGE_USER;
	return NULL;
}

void count_plan_deinit(struct count_plan *plan)
{
	VECTOR_EACH(event, &plan->events) {
		free(event->name);
		free(event->lack);
		named_event_deinit(&event->named);
	}
	VECTOR_EACH(slot, &plan->slots)
		free(slot->note);
	vector_deinit(&plan->slots);
	group_list_deinit(&plan->groups);
	vector_deinit(&plan->events);
	json_decref(plan->metrics);
	vector_deinit(&plan->lanes);
	event_catalog_deinit(&plan->catalog);
}

int counted_event_software_id(const struct counted_event *event)
{
	if (!event->named.encodings.count)
		return -1;

	const struct perf_event_attr *attr = &event->named.encodings.items[0].attr;

	return attr->type == PERF_TYPE_SOFTWARE ? (int)attr->config : -1;
}

bool counted_event_is_of_machine(const struct counted_event *event)
{
	const struct pmu *pmu =
		event->named.encodings.count ? event->named.encodings.items[0].pmu : NULL;

	return pmu && pmu->kind == PMU_MACHINE;
}

const struct event_encoding *counted_event_on(const struct counted_event *event,
					      const struct pmu *lane)
{
	VECTOR_EACH(encoding, &event->named.encodings) {
		if (encoding->pmu == lane)
			return encoding;
	}
	return NULL;
}

const struct counted_event *count_plan_find(const struct count_plan *plan, const char *name)
{
	VECTOR_EACH(event, &plan->events) {
		if (text_equals(event->name, name))
			return event;
	}
	return NULL;
}

struct error *count_plan_add_event(struct count_plan *plan, const char *name, const char *encoding)
{
	size_t index = VECTOR_PUSH(&plan->events, (struct counted_event){text_copy(name)});
	struct counted_event *event = &plan->events.items[index];
	AUTO(error) struct error *error =
		named_event_resolve(&plan->catalog, encoding ? encoding : name, &event->named);

	/* Errors are to name it as the user knows it. */
	if (encoding)
		text_replace(&event->named.name, text_copy(name));
	if (!error && !plan->is_refused)
		error = trial_of_event(plan, (uint32_t)index, &event->lanes);
	if (!error)
		return NULL;
	event->lack = error_to_sentences(error);
	return error->kind == ERROR_INVALID ? TAKE(error) : NULL;
}

static struct error *too_many_events(size_t count, const char *field)
{
	return error_with_field(error_create(ERROR_INVALID, "Count them in several runs.",
					     "That takes %zu events, and a run can count %d", count,
					     COUNTED_EVENT_LIMIT),
				field);
}

static struct error *add_events(struct count_plan *plan)
{
	const json_t *events = json_object_get(plan->metrics, "events");

	if (json_array_size(events) > COUNTED_EVENT_LIMIT)
		return too_many_events(json_array_size(events), "metrics");
	TRY(count_plan_add_event(plan, "task-clock", NULL));
	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);
		const char *name = json_get_text(event, "name");

		if (count_plan_find(plan, name))
			continue;

		AUTO(error) struct error *error =
			count_plan_add_event(plan, name, json_get_text(event, "encoding"));

		/* A metric's file may be meant for other CPUs too. */
		if (error && json_get_bool(event, "chosen") && !json_get_text(event, "encoding"))
			return error_with_field(TAKE(error), "event");
	}
	return NULL;
}

static void warn_of_lacks(const struct count_plan *plan, const struct task_spec *spec,
			  json_t *warnings)
{
	size_t without_pmu = 0;

	VECTOR_EACH(event, &plan->events)
		without_pmu += event->lack && text_starts_with(event->lack, NO_PMU_REASON);
	if (without_pmu)
		problem_add(warnings, "no-hardware-counters",
			    "For caches and branches, launch the program with --simulate.",
			    NO_PMU_REASON ", so %zu of the %zu events could not be counted",
			    without_pmu, plan->events.count);
	if (plan->range != (enum sampling_range)spec->range)
		problem_add(warnings, "kernel-not-allowed",
			    "To count in the kernel too, run `" ALLOW_KERNEL_SAMPLES_COMMAND "`.",
			    "Only user mode was counted, as kernel.perf_event_paranoid is %d: that "
			    "leaves out system calls, the page faults in them, and migrations",
			    perf_paranoid_level());
}

struct error *count_plan_create(struct count_plan *plan, const struct job *job, json_t *warnings)
{
	TRY(count_plan_init(plan, job, PMU_DIRECTORY));
	if (job->spec->events.count > COUNTED_EVENT_LIMIT)
		return too_many_events(job->spec->events.count, "event");
	TRY(job_define_metrics(job, &plan->metrics));
	TRY(add_events(plan));
	count_plan_arrange(plan, trial_judge(plan), warnings);
	warn_of_lacks(plan, job->spec, warnings);
	return NULL;
}
