/* Names of projects and templates, as requests give them. */
#pragma once

#include "store/catalog_projects.h"
#include "web/request.h"

/* One short line of text, trimmed. `noun` is for errors. The caller frees *out. */
struct error *given_name_parse(const char *typed, const char *noun, char **out);
struct error *given_name_from_json(const json_t *value, const char *noun, char **out);

/*
 * Checks a project's name before a task is made for it; catalog_set_task_project() then files the
 * task. NULL, null and blank text leave *out NULL. Errors name the field "project".
 */
struct error *project_name_parse(const struct request *request, const char *typed, char **out);
struct error *project_name_from_json(const struct request *request, const json_t *value,
				     char **out);
