#include "core/base/line_diff.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/alignment.h"
#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/string_pool.h"

#define FULL_SCORE 1000U
/* Lines that share less than half of their pairs of characters are not alike. */
#define LEAST_SCORE 500U
#define PRINT_WORDS 4

/* The pairs of neighbouring characters in a line, hashed into a set of bits. */
struct fingerprint {
	uint64_t bits[PRINT_WORDS];
	unsigned count;
};

struct versions {
	struct string_pool keys; /* lines without their white space */
	VECTOR(uint32_t) symbols[2];
	VECTOR(const char *) lines[2];
	struct fingerprint *prints; /* for each key */
};

static void versions_deinit(struct versions *versions)
{
	string_pool_deinit(&versions->keys);
	for (int side = 0; side < 2; side++) {
		vector_deinit(&versions->symbols[side]);
		vector_deinit(&versions->lines[side]);
	}
	free(versions->prints);
}
DEFINE_AUTO_DEINIT(versions)

static size_t line_length(const char *line)
{
	return strcspn(line, "\n");
}

static void read_lines(struct versions *versions, int side, const char *text)
{
	AUTO(buffer) struct buffer key = {0};

	while (*text) {
		size_t length = line_length(text);
		char *kept = buffer_reserve(&key, length + 1);
		size_t size = 0;

		for (size_t i = 0; i < length; i++) {
			if ((unsigned char)text[i] > ' ')
				kept[size++] = text[i];
		}
		VECTOR_PUSH(&versions->symbols[side],
			    string_pool_intern_bytes(&versions->keys, kept, size));
		VECTOR_PUSH(&versions->lines[side], text);
		text += length + (text[length] == '\n');
	}
}

static struct fingerprint fingerprint_of(const char *key)
{
	struct fingerprint print = {0};

	for (; *key; key++) {
		uint32_t pair = (uint32_t)(unsigned char)key[0] << 8 | (unsigned char)key[1];
		uint32_t bit = pair * 0x9e3779b1U >> 24;

		print.bits[bit / 64] |= (uint64_t)1 << bit % 64;
	}
	for (size_t i = 0; i < PRINT_WORDS; i++)
		print.count += (unsigned)__builtin_popcountll(print.bits[i]);
	return print;
}

static bool has_same_key(const struct versions *versions, uint32_t left, uint32_t right)
{
	return versions->symbols[0].items[left] == versions->symbols[1].items[right];
}

static unsigned score_likeness(const void *context, uint32_t left, uint32_t right)
{
	const struct versions *versions = context;
	const struct fingerprint *before = &versions->prints[versions->symbols[0].items[left]];
	const struct fingerprint *after = &versions->prints[versions->symbols[1].items[right]];
	unsigned shared = 0;

	if (before == after)
		return FULL_SCORE;
	for (size_t i = 0; i < PRINT_WORDS; i++)
		shared += (unsigned)__builtin_popcountll(before->bits[i] & after->bits[i]);

	unsigned score = 2 * FULL_SCORE * shared / (before->count + after->count + 1);

	return score < LEAST_SCORE ? 0 : score;
}

static enum row_kind kind_of_pair(const struct versions *versions, uint32_t left, uint32_t right)
{
	const char *before = versions->lines[0].items[left];
	const char *after = versions->lines[1].items[right];
	size_t length = line_length(before);

	if (!has_same_key(versions, left, right))
		return ROW_EDITED;
	if (length == line_length(after) && memcmp(before, after, length) == 0)
		return ROW_SAME;
	return ROW_SPACED;
}

/* A lone line at another depth is weak evidence: two loops that swapped are two edited lines. */
static bool is_firm(const struct versions *versions, const uint32_t *partners,
		    const struct stretch *stretch, uint32_t left)
{
	uint32_t right = partners[left];

	return (left > stretch->start[0] && right > 0 && partners[left - 1] == right - 1) ||
	       (left + 1 < stretch->end[0] && partners[left + 1] == right + 1) ||
	       kind_of_pair(versions, left, right) == ROW_SAME;
}

/* Pairs equal lines, and then similar ones in the gaps between those. */
static void pair_lines(struct alignment *alignment, const struct versions *versions,
		       struct stretch stretch)
{
	const uint32_t *const symbols[] = {versions->symbols[0].items, versions->symbols[1].items};
	uint32_t *partners = alignment->partners;
	struct stretch gap = stretch;

	alignment_pair_equal(alignment, stretch, symbols, versions->keys.strings.count);
	for (uint32_t i = stretch.start[0]; i < stretch.end[0]; i++) {
		if (partners[i] != NO_INDEX && !alignment->is_rough &&
		    !is_firm(versions, partners, &stretch, i))
			partners[i] = NO_INDEX;
	}
	for (uint32_t i = stretch.start[0]; i <= stretch.end[0]; i++) {
		uint32_t right = i < stretch.end[0] ? partners[i] : stretch.end[1];

		if (right == NO_INDEX)
			continue;
		gap.end[0] = i;
		gap.end[1] = right;
		alignment_pair_best(alignment, gap, score_likeness, versions);
		gap.start[0] = i + 1;
		gap.start[1] = right + 1;
	}
}

/* Blank lines and lone braces are everywhere. */
static bool is_telling(const struct versions *versions, uint32_t symbol)
{
	return versions->keys.strings.items[symbol].size > 2;
}

/* Whether the alignment has the line `left` somewhere else altogether than at `right`. */
static bool is_crossed(const struct alignment *alignment, const struct versions *versions,
		       uint32_t left, uint32_t right)
{
	for (uint32_t i = 0; i < versions->lines[0].count; i++) {
		uint32_t partner = alignment->partners[i];
		uint32_t symbol = versions->symbols[0].items[i];

		if (partner != NO_INDEX && is_telling(versions, symbol) &&
		    has_same_key(versions, i, partner) &&
		    COMPARE(i, left) * COMPARE(partner, right) < 0)
			return true;
	}
	return false;
}

struct line_diff line_diff_find(const char *const texts[2], const uint32_t pin[2])
{
	AUTO(versions) struct versions versions = {0};
	struct line_diff diff = {0};

	read_lines(&versions, 0, texts[0]);
	read_lines(&versions, 1, texts[1]);
	versions.prints = NEW_ARRAY(struct fingerprint, versions.keys.strings.count);
	for (uint32_t i = 0; i < versions.keys.strings.count; i++)
		versions.prints[i] = fingerprint_of(string_pool_get(&versions.keys, i));

	uint32_t counts[] = {(uint32_t)versions.lines[0].count, (uint32_t)versions.lines[1].count};
	uint32_t left = pin[0] - 1;
	uint32_t right = pin[1] - 1;
	AUTO(alignment) struct alignment alignment = alignment_init(counts[0]);

	pair_lines(&alignment, &versions, (struct stretch){{0, 0}, {counts[0], counts[1]}});
	if (left < counts[0] && right < counts[1] && alignment.partners[left] != right) {
		diff.is_moved = is_crossed(&alignment, &versions, left, right);
		alignment_deinit(&alignment);
		alignment = alignment_init(counts[0]);
		alignment.partners[left] = right;
		pair_lines(&alignment, &versions,
			   (struct stretch){{pin[0], pin[1]}, {counts[0], counts[1]}});
		pair_lines(&alignment, &versions, (struct stretch){{0, 0}, {left, right}});
	}
	for (uint32_t i = 0; i < counts[0]; i++) {
		uint32_t partner = alignment.partners[i];

		if (partner == NO_INDEX)
			continue;
		line_diff_extend(&diff, ROW_REPLACED, (uint64_t[]){i, partner});
		line_diff_append(&diff, kind_of_pair(&versions, i, partner), 1);
	}
	line_diff_extend(&diff, ROW_REPLACED, (uint64_t[]){counts[0], counts[1]});
	diff.is_rough = alignment.is_rough;
	return diff;
}

void line_diff_deinit(struct line_diff *diff)
{
	vector_deinit(&diff->blocks);
}

void line_diff_append(struct line_diff *diff, enum row_kind kind, uint64_t count)
{
	uint64_t *lines = diff->line_counts;

	if (count == 0)
		return;
	if (diff->blocks.count == 0 || VECTOR_LAST(&diff->blocks).kind != kind)
		VECTOR_PUSH(&diff->blocks,
			    (struct diff_block){kind, diff->row_count, {lines[0], lines[1]}, 0});
	VECTOR_LAST(&diff->blocks).count += count;
	diff->row_count += count;
	lines[0] += kind == ROW_ADDED ? 0 : count;
	lines[1] += kind == ROW_REMOVED ? 0 : count;
}

void line_diff_extend(struct line_diff *diff, enum row_kind kind, const uint64_t line_counts[2])
{
	uint64_t left = line_counts[0] - MIN(line_counts[0], diff->line_counts[0]);
	uint64_t right = line_counts[1] - MIN(line_counts[1], diff->line_counts[1]);
	uint64_t both = MIN(left, right);

	line_diff_append(diff, kind, both);
	line_diff_append(diff, ROW_REMOVED, left - both);
	line_diff_append(diff, ROW_ADDED, right - both);
}

/* A block without lines of this side starts where the next does, so the last that fits has it. */
static const struct diff_block *block_of(const struct line_diff *diff, int side, uint64_t line)
{
	return &diff->blocks.items[VECTOR_UPPER_BOUND(&diff->blocks, start[side], line - 1) - 1];
}

uint64_t line_diff_row(const struct line_diff *diff, int side, uint64_t line)
{
	const struct diff_block *block = block_of(diff, side, line);

	return block->row + (line - 1 - block->start[side]);
}

uint64_t line_diff_partner(const struct line_diff *diff, int side, uint64_t line)
{
	const struct diff_block *block = block_of(diff, side, line);

	if (block->kind == ROW_REMOVED || block->kind == ROW_ADDED)
		return 0;
	return block->start[!side] + (line - block->start[side]);
}

double line_diff_likeness(const char *const texts[2])
{
	AUTO(versions) struct versions versions = {0};
	size_t telling = 0;
	size_t shared = 0;

	read_lines(&versions, 0, texts[0]);
	read_lines(&versions, 1, texts[1]);

	AUTO_FREE size_t *unused = NEW_ARRAY(size_t, versions.keys.strings.count);

	VECTOR_EACH(symbol, &versions.symbols[0]) {
		telling += is_telling(&versions, *symbol);
		unused[*symbol] += is_telling(&versions, *symbol);
	}
	VECTOR_EACH(symbol, &versions.symbols[1]) {
		telling += is_telling(&versions, *symbol);
		if (unused[*symbol]) {
			unused[*symbol]--;
			shared += 2;
		}
	}
	return shared ? (double)shared / (double)telling : 0;
}
