/* An answer that is a file to save, in place of JSON. */
#pragma once

struct MHD_Response;

/* All zeros is no download. */
struct download {
	const char *content_type; /* a constant */
	char *file_name;	  /* any text; NULL to have the browser show it instead */
	int fd;
};

void download_deinit(struct download *download);

/* Moves the content into a response. Returns NULL if that fails. */
struct MHD_Response *download_to_response(struct download *download);
