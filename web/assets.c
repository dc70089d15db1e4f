#include "web/assets.h"

#include <libdeflate.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "web/secret.h"

extern const struct embedded_file web_assets[];

enum {
	/* Every start pays for it, and higher levels gain little. */
	GZIP_LEVEL = 3
};

static const char *content_type(const char *name)
{
	static const char *const types[][2] = {
		{".html", "text/html; charset=utf-8"},
		{".js", "text/javascript; charset=utf-8"},
		{".css", "text/css; charset=utf-8"},
		{".svg", "image/svg+xml"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
		if (text_ends_with(name, types[i][0]))
			return types[i][1];
	}
	return "application/octet-stream";
}

char *asset_version(const void *bytes, size_t size)
{
	AUTO_FREE char *digest = digest_bytes("asset", bytes, size);

	return text_format("%.16s", digest);
}

/* Leaves `out` empty unless that makes the file smaller. */
static void compress(const struct embedded_file *file, struct buffer *out)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	size_t size = embedded_file_size(file);

	if (!compressor)
		return;
	buffer_set_size(out, libdeflate_gzip_compress(compressor, file->start, size,
						      buffer_reserve(out, size), size));
	libdeflate_free_compressor(compressor);
}

void assets_init(struct assets *assets)
{
	for (const struct embedded_file *file = web_assets; file->name; file++) {
		struct asset asset = {file, content_type(file->name),
				      asset_version(file->start, embedded_file_size(file))};

		compress(file, &asset.gzipped);
		VECTOR_PUSH(&assets->files, asset);
	}
}

void assets_deinit(struct assets *assets)
{
	VECTOR_EACH(asset, &assets->files) {
		free(asset->version);
		buffer_deinit(&asset->gzipped);
	}
	vector_deinit(&assets->files);
}

const struct asset *assets_find(const struct assets *assets, const char *name)
{
	VECTOR_EACH(asset, &assets->files) {
		if (text_equals(asset->file->name, name))
			return asset;
	}
	return NULL;
}

char *assets_link_page(const struct assets *assets, const struct asset *page, const char *sub_path)
{
	AUTO_FREE char *source = text_copy(page->file->start);
	AUTO(buffer) struct buffer linked = {0};

	for (char *rest = source, *piece; (piece = strsep(&rest, "\""));) {
		const struct asset *asset = assets_find(assets, piece);

		if (asset)
			buffer_format(&linked, "%s%s?v=%s", sub_path[1] ? sub_path : "", piece,
				      asset->version);
		else
			buffer_append_text(&linked, piece);
		if (rest)
			buffer_append_byte(&linked, '"');
	}
	return buffer_take(&linked);
}
