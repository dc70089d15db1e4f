#include "agent/import/formats.h"

#include <sys/param.h>

#define FREE_EXPANSION_BYTES (128ULL << 20)
#define EXPANSION_LIMIT 500

#define MAGIC(text) text, sizeof(text) - 1
#define UNPACK_REMEDY "Unpack it first. Only gzip and zstd are unwrapped."
#define LEGACY_REMEDY "Convert it with `go tool pprof -proto PROGRAM FILE > new.pb.gz`."
#define SCRIPT_REMEDY "Import the text that `perf script` prints for it."

static const struct {
	const char *magic;
	size_t size;
	enum file_format format;
} known[] = {
	{MAGIC("\x1f\x8b"), FORMAT_GZIP},
	{MAGIC("\x28\xb5\x2f\xfd"), FORMAT_ZSTD},
	{MAGIC("\x50\x2a\x4d\x18"), FORMAT_ZSTD}, /* a skippable frame, as pzstd writes first */
	{MAGIC("PERFILE2"), FORMAT_PERF_DATA},
};

static const struct {
	const char *magic;
	size_t size;
	const char *what;
	const char *remedy;
} foreign[] = {
	{MAGIC("2ELIFREP"), "a perf.data file of a big-endian machine", SCRIPT_REMEDY},
	{MAGIC("PERFFILE"), "a perf.data file of the first version", SCRIPT_REMEDY},
	{MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), "a legacy gperftools CPU profile",
	 LEGACY_REMEDY},
	{MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0"), "a legacy gperftools CPU profile", LEGACY_REMEDY},
	{MAGIC("heap profile:"), "a legacy pprof heap profile", LEGACY_REMEDY},
	{MAGIC("# callgrind format"), "a Callgrind profile", FORMATS_REMEDY},
	{MAGIC("FLR\0"), "a Java Flight Recorder file", "Convert it to folded stacks or pprof."},
	{MAGIC("SQLite format 3"), "an SQLite database", "A run opens as it is, once unpacked."},
	{MAGIC("\177ELF"), "a program or a debug file", "Add it to a run as its symbols."},
	{MAGIC("PK\3\4"), "a zip archive", UNPACK_REMEDY},
	{MAGIC("\3757zXZ"), "compressed with xz", UNPACK_REMEDY},
	{MAGIC("BZh9"), "compressed with bzip2", UNPACK_REMEDY},
};

static bool starts_with(struct cursor head, const char *magic, size_t size)
{
	return head.left >= size && memcmp(head.next, magic, size) == 0;
}

struct text_encoding format_text_encoding(struct cursor head)
{
	size_t units = MIN(head.left, FORMAT_HEAD_BYTES) / 2;
	size_t lone_zeros[2] = {0};

	if (starts_with(head, MAGIC("\xff\xfe\0\0")) || starts_with(head, MAGIC("\0\0\xfe\xff")))
		return (struct text_encoding){4, head.next[0] == 0};
	if (starts_with(head, MAGIC("\xff\xfe")) || starts_with(head, MAGIC("\xfe\xff")))
		return (struct text_encoding){2, head.next[0] == 0xfe};
	/* Without a mark, its Latin letters give UTF-16 away. */
	for (size_t i = 0; i < 2 * units; i++)
		lone_zeros[i % 2] += head.next[i] == 0 && head.next[i ^ 1] >= '\t';
	if (2 * MAX(lone_zeros[0], lone_zeros[1]) > units)
		return (struct text_encoding){2, lone_zeros[0] > lone_zeros[1]};
	return (struct text_encoding){1};
}

static size_t count_control_bytes(struct cursor head)
{
	size_t count = 0;

	for (size_t i = 0; i < head.left; i++)
		count += head.next[i] < '\t' || (head.next[i] > '\r' && head.next[i] < ' ');
	return count;
}

/* Its fields are numbers or have a length, as far as the head goes. */
static bool reads_as_pprof(struct cursor head)
{
	enum {
		LAST_FIELD = 15,
		NUMBER = 0,
		SIZED = 2
	};

	while (head.left) {
		uint8_t tag = cursor_u8(&head);
		uint64_t value = cursor_uleb(&head);

		if (tag >> 3 == 0 || tag >> 3 > LAST_FIELD ||
		    (tag % 8 != NUMBER && tag % 8 != SIZED))
			return false;
		if (tag % 8 == SIZED)
			cursor_bytes(&head, value);
	}
	return true;
}

struct error *format_sniff(struct cursor head, enum file_format *out)
{
	head.left = MIN(head.left, FORMAT_HEAD_BYTES);
	if (head.left == 0)
		return error_create(ERROR_CORRUPT, FORMATS_REMEDY, "The file is empty");
	for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
		*out = known[i].format;
		if (starts_with(head, known[i].magic, known[i].size))
			return NULL;
	}
	for (size_t i = 0; i < ARRAY_LENGTH(foreign); i++) {
		if (starts_with(head, foreign[i].magic, foreign[i].size))
			return error_create(ERROR_UNSUPPORTED, foreign[i].remedy,
					    "The file is %s, which cannot be imported",
					    foreign[i].what);
	}

	size_t control_bytes = count_control_bytes(head);

	*out = control_bytes && reads_as_pprof(head) ? FORMAT_PPROF : FORMAT_TEXT;
	if (*out == FORMAT_PPROF || control_bytes <= head.left / 50 ||
	    format_text_encoding(head).unit_bytes > 1)
		return NULL;
	return error_create(ERROR_UNSUPPORTED, FORMATS_REMEDY,
			    "The file is not a profile in any known format");
}

struct error *format_check_size(enum file_format format, uint64_t size_bytes)
{
	/* A pprof profile is read whole, and takes ten times its size in memory. */
	uint64_t limit_mib = format == FORMAT_PPROF ? 256 : format == FORMAT_TEXT ? 8192 : 65536;

	if (size_bytes <= limit_mib << 20)
		return NULL;
	return error_create(ERROR_TOO_LARGE, "Record for a shorter time, or at a lower rate.",
			    "The file is larger than the limit of %u MiB for its format",
			    (unsigned)limit_mib);
}

struct error *format_check_expansion(uint64_t packed_bytes, uint64_t unpacked_bytes)
{
	if (unpacked_bytes <= MAX(FREE_EXPANSION_BYTES, EXPANSION_LIMIT * packed_bytes))
		return NULL;
	return error_create(ERROR_TOO_LARGE, "If it is what it seems, unpack it yourself.",
			    "The file unpacks to over %d times its size, like a decompression bomb",
			    EXPANSION_LIMIT);
}
