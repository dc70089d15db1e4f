#include "core/query/compare/lambdas.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

enum {
	/* How far back a lambda's scope is followed, which keeps enormous names linear. */
	SCOPE_LIMIT_BYTES = 256,
	/* Shorter lines, such as "});", say nothing about whose they are. */
	SHORTEST_TELLING_LINE = 6,
};

/* Stands for "several" where a map would hold the one. */
#define AMBIGUOUS (NO_INDEX - 1)

/* Where a lambda stands in a name: its scope and kind from `start`, its number from `digits`. */
struct lambda {
	const char *start;
	const char *digits;
	const char *end;
};

static const char *scope_start(const char *name, const char *digits)
{
	const char *at = digits;

	/* "{lambda(int)#1}" and "{closure#1}" have their number inside braces. */
	for (int depth = digits[-1] == '#'; at > name && digits - at < SCOPE_LIMIT_BYTES; at--) {
		if (strchr(")>}]", at[-1]))
			depth++;
		else if (strchr("(<{[", at[-1]) ? depth-- == 0 : at[-1] == ' ' && depth == 0)
			break;
	}
	return at;
}

/* Finds the first lambda from `from` on, as g++, clang++, rustc, Go and Java spell them. */
static bool find_lambda(const char *name, const char *from, struct lambda *out)
{
	static const char *const markers[] = {"#", "$_", ".func", "$$Lambda$"};

	for (const char *at = from; (at = strpbrk(at, "#$.")); at++) {
		for (size_t i = 0; i < ARRAY_LENGTH(markers); i++) {
			if (!text_starts_with(at, markers[i]))
				continue;

			const char *digits = at + strlen(markers[i]);
			const char *end = digits + strspn(digits, "0123456789");

			if (end == digits || (*at == '#' && *end != '}'))
				continue;
			/* Java adds the address that the class was loaded at. */
			if (text_starts_with(end, "/0x"))
				end += 3 + strspn(end + 3, "0123456789abcdef");
			*out = (struct lambda){scope_start(name, digits), digits, end};
			return true;
		}
	}
	return false;
}

char *lambda_numbers_erase(const char *name)
{
	AUTO(buffer) struct buffer erased = {0};
	const char *rest = name;

	for (struct lambda lambda; find_lambda(name, rest, &lambda); rest = lambda.end)
		buffer_append(&erased, rest, (size_t)(lambda.digits - rest));
	if (rest == name)
		return NULL;
	buffer_append_text(&erased, rest);
	return buffer_take(&erased);
}

static uint32_t intern_lambda(struct string_pool *names, const struct lambda *lambda)
{
	return string_pool_intern_bytes(names, lambda->start,
					(size_t)(lambda->end - lambda->start));
}

/* A function that is a lambda's own body. Both texts are in the renames' pool. */
struct body {
	uint32_t lambda; /* NO_INDEX for any other function */
	uint32_t family; /* the lambda without its number */
};

static struct body body_of(struct string_pool *names, const char *name)
{
	struct lambda last = {0};

	for (const char *rest = name; find_lambda(name, rest, &last);)
		rest = last.end;
	if (!last.end)
		return (struct body){NO_INDEX};

	const char *tail = last.end + (*last.end == '}');

	if (*tail && !text_equals(tail, "::operator()"))
		return (struct body){NO_INDEX};
	return (struct body){
		intern_lambda(names, &last),
		string_pool_intern_bytes(names, last.start, (size_t)(last.digits - last.start))};
}

/* A line of source in a lambda. */
struct clue {
	uint64_t place; /* file and line */
	struct body body;
	uint64_t key; /* family and text; zero if the text is not known */
};

typedef VECTOR(struct clue) clue_list;

static uint32_t intern_without_spaces(struct string_pool *names, const char *line, const char *end)
{
	AUTO(buffer) struct buffer text = {0};

	for (; line < end; line++) {
		if (*line && !isspace((unsigned char)*line))
			buffer_append_byte(&text, *line);
	}
	return text.size < SHORTEST_TELLING_LINE ? NO_INDEX : string_pool_intern(names, text.bytes);
}

/* The clues are in the order of their places, so each file is read once. */
static void read_lines(struct string_pool *names, const struct source_text *source,
		       clue_list *clues)
{
	const char *line = source->text.bytes;
	size_t next = VECTOR_UPPER_BOUND(clues, place, map_pair_key(source->file, 0));

	for (size_t left = source->text.size, number = 1;
	     left > 0 && next < clues->count && clues->items[next].place >> 32 == source->file;
	     number++) {
		const char *newline = memchr(line, '\n', left);
		size_t size = newline ? (size_t)(newline - line) + 1 : left;
		uint64_t place = map_pair_key(source->file, (uint32_t)number);
		uint32_t text = clues->items[next].place == place
					? intern_without_spaces(names, line, line + size)
					: NO_INDEX;

		for (; next < clues->count && clues->items[next].place == place; next++) {
			if (text != NO_INDEX)
				clues->items[next].key =
					map_pair_key(clues->items[next].body.family, text);
		}
		line += size;
		left -= size;
	}
}

/* g++ gives lambdas no declaration, so the lines that were sampled count too. */
static clue_list collect_clues(struct string_pool *names, const struct profile *profile)
{
	AUTO_FREE struct body *bodies = NEW_ARRAY(struct body, profile->functions.count);
	clue_list clues = {0};

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = &profile->functions.items[i];

		bodies[i] = body_of(names, profile_string(profile, function->name));
		if (bodies[i].lambda != NO_INDEX)
			VECTOR_PUSH(&clues,
				    (struct clue){map_pair_key(function->file, function->line),
						  bodies[i]});
	}
	VECTOR_EACH(frame, &profile->frames) {
		if (bodies[frame->function].lambda != NO_INDEX)
			VECTOR_PUSH(&clues, (struct clue){map_pair_key(frame->file, frame->line),
							  bodies[frame->function]});
	}
	VECTOR_SORT_BY(&clues, place);
	VECTOR_EACH(source, &profile->sources) {
		if (source->status == SOURCE_TEXT_FOUND)
			read_lines(names, source, &clues);
	}
	return clues;
}

static void put_unless_ambiguous(struct map *map, uint64_t key, uint32_t value)
{
	uint32_t known = map_get(map, key);

	map_put(map, key, known == NO_INDEX || known == value ? value : AMBIGUOUS);
}

/* For each lambda, the other run's one that has a line which only these two have. */
static void find_twins(const clue_list clues[SIDE_COUNT], struct map twins[SIDE_COUNT])
{
	struct map owners[SIDE_COUNT] = {0};

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		VECTOR_EACH(clue, &clues[side])
			put_unless_ambiguous(&owners[side], clue->key, clue->body.lambda);
	}
	VECTOR_EACH(clue, &clues[CANDIDATE]) {
		uint32_t before = map_get(&owners[BASELINE], clue->key);

		if (!clue->key || before >= AMBIGUOUS ||
		    map_get(&owners[CANDIDATE], clue->key) == AMBIGUOUS)
			continue;
		put_unless_ambiguous(&twins[CANDIDATE], clue->body.lambda, before);
		put_unless_ambiguous(&twins[BASELINE], before, clue->body.lambda);
	}
	for (enum side side = 0; side < SIDE_COUNT; side++)
		map_deinit(&owners[side]);
}

/* NO_INDEX unless the two name each other. */
static uint32_t twin_of(const struct map twins[SIDE_COUNT], enum side side, uint32_t lambda)
{
	uint32_t twin = map_get(&twins[side], lambda);

	return twin < AMBIGUOUS && map_get(&twins[other_side(side)], twin) == lambda ? twin
										     : NO_INDEX;
}

struct lambda_renames lambda_renames_find(const struct profile *const profiles[SIDE_COUNT])
{
	struct lambda_renames renames = {0};
	clue_list clues[SIDE_COUNT];
	struct map twins[SIDE_COUNT] = {0};

	/* No family and no text is string 0, so no key is zero. */
	string_pool_intern(&renames.names, "");
	for (enum side side = 0; side < SIDE_COUNT; side++)
		clues[side] = collect_clues(&renames.names, profiles[side]);
	find_twins(clues, twins);
	VECTOR_EACH(clue, &clues[CANDIDATE]) {
		uint32_t lambda = clue->body.lambda;
		uint32_t twin = twin_of(twins, CANDIDATE, lambda);

		/* One whose number is taken gets a number that no compiler gives. */
		if (twin == NO_INDEX && twin_of(twins, BASELINE, lambda) != NO_INDEX) {
			AUTO_FREE char *unused = text_format(
				"%s00%u", string_pool_get(&renames.names, clue->body.family),
				lambda);

			twin = string_pool_intern(&renames.names, unused);
		}
		if (twin != NO_INDEX && twin != lambda)
			map_put(&renames.renamed, lambda, twin);
	}
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		vector_deinit(&clues[side]);
		map_deinit(&twins[side]);
	}
	return renames;
}

void lambda_renames_deinit(struct lambda_renames *renames)
{
	string_pool_deinit(&renames->names);
	map_deinit(&renames->renamed);
}

char *lambda_renames_apply(struct lambda_renames *renames, const char *name)
{
	AUTO(buffer) struct buffer result = {0};
	const char *copied = name;
	struct lambda lambda = {.end = name};

	while (renames->renamed.count && find_lambda(name, lambda.end, &lambda)) {
		uint32_t twin = map_get(&renames->renamed, intern_lambda(&renames->names, &lambda));

		if (twin == NO_INDEX)
			continue;
		/* Twins are of one family, so they differ only from the digits on. */
		buffer_append(&result, copied, (size_t)(lambda.digits - copied));
		buffer_append_text(&result, string_pool_get(&renames->names, twin) +
						    (lambda.digits - lambda.start));
		copied = lambda.end;
	}
	if (copied == name)
		return NULL;
	buffer_append_text(&result, copied);
	return buffer_take(&result);
}
