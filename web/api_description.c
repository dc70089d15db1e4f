/* The API's OpenAPI description, which the build has joined from docs/openapi/. */
#include <string.h>

#include "web/arrival.h"
#include "web/handlers.h"

extern const struct embedded_file api_description[];

struct error *api_describe(struct request *request, json_t **out)
{
	AUTO_FREE char *url = server_public_url(request);

	*out = json_loads(api_description[0].start, 0, NULL);
	if (!*out)
		return error_create(ERROR_CORRUPT, "Build Perfboard again.",
				    "The API's description is damaged");
	/* Its paths start with a slash of their own. */
	url[strlen(url) - 1] = '\0';
	json_object_set_new(*out, "servers", json_pack("[{s:s}]", "url", url));
	return NULL;
}
