/* All that a self-contained HTML report shows, as static/report/data.ts describes it. */
#pragma once

#include "core/query/compare/pairing.h"

struct error *report_data_of_run(const struct profile *profile, const struct selection *selection,
				 bool has_source, json_t **out);

struct error *report_data_of_comparison(const struct profile *baseline,
					const struct profile *candidate,
					const struct pairing_request *pairing, bool has_source,
					json_t **out);
