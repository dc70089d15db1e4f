#include "web/download.h"

#include <ctype.h>
#include <microhttpd.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/buffer.h"
#include "core/base/text.h"

void download_deinit(struct download *download)
{
	if (download->content_type)
		fd_close(&download->fd);
	free(download->file_name);
	*download = (struct download){0};
}

/* RFC 6266: an ASCII name for every client, and the true one in UTF-8 for those that read it. */
static char *disposition(const char *file_name)
{
	AUTO_FREE char *name = text_to_utf8(file_name, strlen(file_name));
	AUTO(buffer) struct buffer plain = {0};
	AUTO(buffer) struct buffer encoded = {0};

	for (const char *next = name; *next; next++) {
		unsigned char byte = (unsigned char)*next;
		bool is_safe = isascii(byte) && (isalnum(byte) || strchr("._-", byte));
		bool is_unfit = byte < ' ' || byte == '/' || byte == '\\';
		AUTO_FREE char *escape = text_format("%%%02X", is_unfit ? '_' : byte);

		buffer_append(&plain, is_safe ? next : "_", 1);
		buffer_append(&encoded, is_safe ? next : escape, is_safe ? 1 : strlen(escape));
	}
	return text_format("attachment; filename=\"%s\"; filename*=UTF-8''%s", buffer_text(&plain),
			   buffer_text(&encoded));
}

static struct MHD_Response *take_content(struct download *download)
{
	struct stat status;

	if (fstat(download->fd, &status) != 0)
		return NULL;

	struct MHD_Response *response =
		MHD_create_response_from_fd64((uint64_t)status.st_size, download->fd);

	if (response)
		download->fd = -1;
	return response;
}

struct MHD_Response *download_to_response(struct download *download)
{
	struct MHD_Response *response = take_content(download);
	AUTO_FREE char *saving = download->file_name ? disposition(download->file_name) : NULL;

	if (!response)
		return NULL;
	MHD_add_response_header(response, "Content-Type", download->content_type);
	MHD_add_response_header(response, "Cache-Control", "no-store");
	if (saving)
		MHD_add_response_header(response, "Content-Disposition", saving);
	return response;
}
