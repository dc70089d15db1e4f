#include "agent/analyses/counters/countable.h"

#include "agent/analyses/counters/count_plan.h"
#include "agent/analyses/simulate/events.h"
#include "agent/analyses/simulate/valgrind.h"
#include "agent/process/job_metrics.h"

struct survey {
	struct count_plan plan;
	char *refusal;	   /* why nothing can be counted, or NULL */
	json_t *events;	   /* the rows so far, by name */
	json_t *simulated; /* its keys are the metrics that a simulation gives */
};

static void survey_deinit(struct survey *survey)
{
	count_plan_deinit(&survey->plan);
	free(survey->refusal);
	json_decref(survey->events);
	json_decref(survey->simulated);
}
DEFINE_AUTO_DEINIT(survey)

static void set_reason(json_t *row, const char *reason)
{
	json_set_bool(row, "available", !reason);
	json_set_text(row, "reason", reason);
}

static void add_row(struct survey *survey, const char *name, const char *kind, const char *meaning,
		    const char *reason)
{
	json_t *row = json_object();

	json_set_text(row, "name", name);
	json_set_text(row, "kind", kind);
	json_set_text(row, "meaning", meaning);
	set_reason(row, survey->refusal ? survey->refusal : reason);
	json_set_bool(row, "can_simulate", simulated_event_find(name));
	json_object_set_new(survey->events, name, row);
}

static const char *kind_of(const struct counted_event *event)
{
	if (counted_event_is_of_machine(event))
		return "machine";
	return event->named.encodings.count && !named_event_is_hardware(&event->named) ? "software"
										       : "hardware";
}

static void try_event(struct survey *survey, const char *name, const char *encoding,
		      const char *meaning)
{
	if (json_object_get(survey->events, name))
		return;
	error_destroy(count_plan_add_event(&survey->plan, name, encoding));

	const struct counted_event *event = &VECTOR_LAST(&survey->plan.events);

	add_row(survey, name, kind_of(event), meaning, event->lack);
}

static bool has_pmu(const struct survey *survey)
{
	VECTOR_EACH(event, &survey->plan.events) {
		if (event->lanes)
			return true;
	}
	return false;
}

static void list_events(struct survey *survey, const json_t *defined)
{
	AUTO_JSON json_t *meanings = event_catalog_list(&survey->plan.catalog);
	const char *name;
	json_t *meaning;

	for (size_t i = 0; i < json_array_size(defined); i++) {
		const json_t *event = json_array_get(defined, i);

		try_event(survey, json_get_text(event, "name"), json_get_text(event, "encoding"),
			  json_get_text(event, "meaning"));
	}
	/* Only the vendor's come with a meaning, and those come last. */
	json_object_foreach(meanings, name, meaning) {
		if (json_is_null(meaning))
			try_event(survey, name, NULL, NULL);
		else if (has_pmu(survey) && !json_object_get(survey->events, name))
			add_row(survey, name, "vendor", json_string_value(meaning), NULL);
	}
}

static void judge_metric(const struct survey *survey, json_t *metric)
{
	const json_t *names = json_object_get(metric, "events");
	const char *reason = NULL;

	for (size_t i = 0; !reason && i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		reason = json_get_text(json_object_get(survey->events, name), "reason");
	}
	json_object_del(metric, "better");
	json_object_del(metric, "high");
	set_reason(metric, reason);
	json_set_bool(metric, "can_simulate",
		      json_object_get(survey->simulated, json_get_text(metric, "name")));
}

static void judge_category(json_t *category, const json_t *metrics)
{
	const char *reason = NULL;
	bool is_available = false;
	bool can_simulate = false;

	for (size_t i = 0; i < json_array_size(metrics); i++) {
		const json_t *metric = json_array_get(metrics, i);

		if (!text_equals(json_get_text(metric, "category"),
				 json_get_text(category, "name")))
			continue;
		is_available |= json_get_bool(metric, "available");
		can_simulate |= json_get_bool(metric, "can_simulate");
		if (!reason)
			reason = json_get_text(metric, "reason");
	}
	set_reason(category, is_available ? NULL : reason);
	json_set_bool(category, "can_simulate", can_simulate);
}

static json_t *values_of(json_t *object)
{
	json_t *values = json_array();

	for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
		json_array_append(values, json_object_iter_value(at));
	return values;
}

/* A simulation has the generic set's formulas, whatever the CPU. */
static struct error *list_simulated_metrics(const struct job *job, json_t *names)
{
	struct task_spec spec = *job->spec;
	struct job simulation = *job;
	AUTO_JSON json_t *defined = NULL;
	size_t index;
	json_t *metric;

	spec.simulate = true;
	simulation.spec = &spec;
	TRY(job_list_metrics(&simulation, &defined));
	json_array_foreach(json_object_get(defined, "metrics"), index, metric) {
		if (simulated_metric_subject(metric))
			json_set_bool(names, json_get_text(metric, "name"), true);
	}
	return NULL;
}

static json_t *describe_simulation(void)
{
	AUTO_FREE char *path = NULL;
	AUTO(error) struct error *error = valgrind_find(&path);
	json_t *json = json_object();

	set_reason(json, error ? error->message : NULL);
	json_set_text(json, "remedy", error ? error->remedy : NULL);
	return json;
}

struct error *countable_list(const struct job *job, json_t *result)
{
	AUTO(survey) struct survey survey = {.events = json_object(), .simulated = json_object()};
	AUTO(error) struct error *refusal = count_plan_init(&survey.plan, job, PMU_DIRECTORY);

	if (refusal)
		survey.refusal = error_to_sentences(refusal);
	survey.plan.is_of_whole_cpus = job->access->is_everything;
	TRY(job_list_metrics(job, &survey.plan.metrics));
	TRY(list_simulated_metrics(job, survey.simulated));
	list_events(&survey, json_object_get(survey.plan.metrics, "events"));

	json_t *metrics = json_object_get(survey.plan.metrics, "metrics");
	json_t *categories = json_object_get(survey.plan.metrics, "categories");

	for (size_t i = 0; i < json_array_size(metrics); i++)
		judge_metric(&survey, json_array_get(metrics, i));
	for (size_t i = 0; i < json_array_size(categories); i++)
		judge_category(json_array_get(categories, i), metrics);
	json_object_update(result, survey.plan.metrics);
	json_object_set_new(result, "events", values_of(survey.events));
	json_set_bool(result, "has_pmu", has_pmu(&survey));
	json_set_bool(result, "counts_kernel", survey.plan.abilities.can_sample_kernel);
	json_object_set_new(result, "simulation", describe_simulation());
	return NULL;
}
