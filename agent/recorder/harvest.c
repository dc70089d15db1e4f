#include "agent/recorder/harvest.h"

void harvest_deinit(struct harvest *harvest)
{
	VECTOR_EACH(module, &harvest->modules) {
		free(module->path);
		free(module->build_id);
		free(module->root);
		fd_close(&module->fd);
	}
	vector_deinit(&harvest->modules);
	vector_deinit(&harvest->locations);
	vector_deinit(&harvest->jit_news);
	VECTOR_EACH(clue, &harvest->clues)
		free(clue->locked_path);
	vector_deinit(&harvest->clues);
	vector_deinit(&harvest->stacks);
	vector_deinit(&harvest->threads);
	vector_deinit(&harvest->samples);
	vector_deinit(&harvest->waits.samples);
	vector_deinit(&harvest->waits.thread_times);
	memory_harvest_deinit(&harvest->memory);
	region_harvest_deinit(&harvest->regions);
	VECTOR_EACH(report, &harvest->reports)
		message_deinit(report);
	vector_deinit(&harvest->reports);
}

void harvest_write_threads(const struct harvest *harvest, struct profile *profile,
			   struct batch_encoder *encoder)
{
	VECTOR_EACH(change, &harvest->threads) {
		if (change->row == profile->threads.count)
			VECTOR_PUSH(&profile->threads, (struct thread){0});
		profile->threads.items[change->row] = (struct thread){
			.execution = change->execution,
			.pid = change->pid,
			.tid = change->tid,
			.name = profile_intern(profile, change->name),
			.process_name = profile_intern(profile, change->process_name),
		};
		batch_restate(encoder, TABLE_THREADS, change->row);
	}
}
