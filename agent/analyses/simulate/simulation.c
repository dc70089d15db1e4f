#include "agent/analyses/simulate/simulation.h"

#include "agent/analyses/simulate/events.h"
#include "agent/analyses/simulate/loader.h"
#include "agent/process/job_metrics.h"

/* The caller owns *metrics, also after an error. */
static struct error *define_metrics(const struct job *job, json_t **metrics)
{
	TRY(job_define_metrics(job, metrics));
	return simulated_events_check(job->spec, *metrics);
}

struct error *simulation_check(const struct job *job)
{
	AUTO_JSON json_t *metrics = NULL;

	return job->spec->simulate ? define_metrics(job, &metrics) : NULL;
}

struct error *simulation_prepare(struct simulation *simulation, struct job *job)
{
	if (!job->spec->simulate)
		return NULL;
	TRY(simulation_folder_create(job, &simulation->folder));
	job->simulation_folder = simulation->folder.path;
	return NULL;
}

json_t *simulation_method(void)
{
	return json_pack("{s:s, s:b, s:s, s:s, s:b}", "target", target_kind_names[TARGET_LAUNCH],
			 "simulated", true, "call_stack", "none", "range", "user", "skid_corrected",
			 false);
}

struct error *simulation_start_loader(struct simulation *simulation, const struct job *job,
				      json_t *facts, struct child *loader)
{
	AUTO_JSON json_t *metrics = NULL;

	TRY(define_metrics(job, &metrics));
	json_object_set(facts, "metrics", metrics);
	return child_start(loader, loader_run,
			   &(struct loader_setup){job, &simulation->folder, facts});
}

void simulation_note_tree_gone(struct simulation *simulation, uint32_t execution,
			       struct channel *loader)
{
	if (!simulation->folder.path || simulation->ended_count > execution)
		return;
	simulation->ended_count = execution + 1;
	channel_post(loader, message_header(LOADER_TREE_GONE), NULL);
}

void simulation_deinit(struct simulation *simulation)
{
	simulation_folder_deinit(&simulation->folder);
}
