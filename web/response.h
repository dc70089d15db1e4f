/* Sending the answer to a request. Each returns false if the connection should be closed. */
#pragma once

#include "web/request.h"

bool respond_with_json(const struct request *request, const json_t *json);

/* Under the status that the error's kind stands for. */
bool respond_with_download(struct request *request);
bool respond_with_error(const struct request *request, const struct error *error);

/* A file of the web UI, or 404. */
bool respond_with_asset(const struct request *request);
