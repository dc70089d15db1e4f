/* What the routes that take or give whole files have in common. */
#pragma once

#include "web/request.h"

/* Waits for a turn at the server's `file_gate`, which the caller then leaves. */
struct error *enter_file_gate(struct server *server);

struct error *refuse_multipart(const struct request *request);

/* The parameter `source`, which is on unless it is switched off. */
struct error *read_source_switch(const struct request *request, bool *out);

/* "nightly-build-12.perfboard": letters of any script, and nothing that a shell would mind. */
char *download_name(const char *title, int64_t run_id, const char *suffix);
