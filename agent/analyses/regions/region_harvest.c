#include "agent/analyses/regions/region_harvest.h"

void region_harvest_deinit(struct region_harvest *harvest)
{
	text_list_deinit(&harvest->names);
	vector_deinit(&harvest->accounts);
	vector_deinit(&harvest->threads);
	vector_deinit(&harvest->figures);
	vector_deinit(&harvest->readings);
	vector_deinit(&harvest->refusals);
}
