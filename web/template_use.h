/* Making a task from a template. */
#pragma once

#include "web/request.h"

/*
 * Takes "template" out of the fields of a new task, and fills in from that template what they do
 * not give. Environment values are filled in only for those who may see them.
 */
struct error *template_fill_in(const struct request *request, json_t *fields);
