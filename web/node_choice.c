#include "web/node_choice.h"

#include <inttypes.h>

#include "store/catalog_nodes.h"

static struct error *find_node(struct catalog *catalog, const char *typed, const char *field,
			       int64_t *id)
{
	AUTO(node) struct node node = {0};
	struct error *error = catalog_find_node(catalog, typed, &node);

	*id = node.id;
	if (!error || error->kind != ERROR_NOT_FOUND)
		return error;
	error->kind = ERROR_INVALID;
	return error_with_field(error, field);
}

static struct error *add_node(struct catalog *catalog, const json_t *value, const char *field,
			      struct id_list *out)
{
	int64_t id = 0;

	if (!value || json_is_null(value))
		return NULL;
	if (!json_is_integer(value) && !json_is_string(value))
		return error_with_field(
			error_create(ERROR_INVALID, "Give a node's name or its id.",
				     "The field %s holds something else than a node", field),
			field);

	AUTO_FREE char *typed =
		json_is_string(value) ? text_trim(json_string_value(value))
				      : text_format("%" PRId64, (int64_t)json_integer_value(value));

	if (!typed[0])
		return NULL;
	TRY(find_node(catalog, typed, field, &id));
	if (!id_list_has(out, id))
		VECTOR_PUSH(out, id);
	return NULL;
}

static struct error *take_field(struct catalog *catalog, json_t *body, const char *field,
				struct id_list *out)
{
	AUTO_JSON json_t *value = json_incref(json_object_get(body, field));

	json_object_del(body, field);
	if (!json_is_array(value))
		return add_node(catalog, value, field, out);
	if (json_array_size(value) > NODE_LIMIT)
		return error_with_field(error_create(ERROR_INVALID, "Name each node once.",
						     "A task takes at most %d nodes", NODE_LIMIT),
					field);
	for (size_t i = 0; i < json_array_size(value); i++)
		TRY(add_node(catalog, json_array_get(value, i), field, out));
	return NULL;
}

struct error *nodes_from_json(struct catalog *catalog, json_t *body, struct id_list *out)
{
	TRY(take_field(catalog, body, "node", out));
	return take_field(catalog, body, "nodes", out);
}

struct error *request_node(const struct request *request, int64_t *id)
{
	const char *typed = request_parameter(request, "node");

	return typed ? find_node(request->server->catalog, typed, "node", id) : NULL;
}

struct error *request_node_or_default(const struct request *request, int64_t *id)
{
	if (request_parameter(request, "node"))
		return request_node(request, id);
	return scheduler_default_node(request->server->scheduler, id);
}
