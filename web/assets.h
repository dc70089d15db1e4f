/* The files of the web UI, made ready to serve. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/embedded.h"
#include "core/base/vector.h"

struct asset {
	const struct embedded_file *file;
	const char *content_type;
	char *version; /* changes with the content */
	struct buffer gzipped;
};

struct assets {
	VECTOR(struct asset) files;
};

void assets_init(struct assets *assets);
void assets_deinit(struct assets *assets);

/* Returns NULL if there is none. */
const struct asset *assets_find(const struct assets *assets, const char *name);

/* The caller frees it. */
char *asset_version(const void *bytes, size_t size);

/*
 * A page whose links to the other files carry their versions, so that browsers can keep those for
 * good. Under a sub-path they also carry that, since the page may have been opened without its
 * final slash. The caller frees it.
 */
char *assets_link_page(const struct assets *assets, const struct asset *page, const char *sub_path);
