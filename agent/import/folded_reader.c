/* Folded stacks: "main;parse;read token 12". A differential file has two weights on each line. */
#include <math.h>
#include <sys/param.h>

#include "agent/import/named_code.h"
#include "agent/import/readers.h"
#include "agent/import/text_lines.h"
#include "core/profile/problem.h"

#define LINE_REMEDY "Each line should have names joined by \";\", a space, and a weight."
#define WEIGHT_LIMIT 4e18L

/* Weights that would stand for more samples than this are of something else, such as time. */
#define LIKELY_SAMPLE_LIMIT 1e7L

enum {
	COLUMN_LIMIT = 2,
	SURVEYED_LINES = 5000,
	DECIMAL_LIMIT = 12,
	/* The greatest common divisor of fewer weights may be an accident. */
	FEWEST_ROWS_FOR_A_PERIOD = 8,
};

struct stack_weights {
	long double columns[COLUMN_LIMIT];
	bool is_listed;
};

struct folded_reader {
	struct named_code code;
	struct string_pool names;
	VECTOR(uint32_t) location_of_name;
	VECTOR(struct stack_weights) weights; /* by stack */
	unsigned column_count;
};

static void folded_reader_deinit(struct folded_reader *reader)
{
	named_code_deinit(&reader->code);
	string_pool_deinit(&reader->names);
	vector_deinit(&reader->location_of_name);
	vector_deinit(&reader->weights);
}
DEFINE_AUTO_DEINIT(folded_reader)

static bool is_comment(const char *line)
{
	const char *text = skip_blanks(line);

	return !*text || *text == '#' || text_starts_with(text, "//");
}

/* Takes the last word off the line, if it is a decimal number after a blank. */
static bool take_weight(char *line, long double *out)
{
	char *word = line + strlen(line);
	char *end = NULL;

	while (word > line && strchr("0123456789.eE+-", word[-1]))
		word--;

	bool follows_hard_space = word - line >= 2 && text_starts_with(word - 2, "\u00a0");

	if (word == line || !*word || !(word[-1] == ' ' || word[-1] == '\t' || follows_hard_space))
		return false;
	*out = strtold(word, &end);
	if (*end || !(fabsl(*out) < WEIGHT_LIMIT))
		return false;
	cut_with_blanks(line, word - (follows_hard_space ? 2 : 0));
	return true;
}

struct line_census {
	size_t lines;
	size_t weighed;
	size_t nested; /* of those, with several frames */
	size_t twice_weighed;
};

static struct line_census survey(struct input *input)
{
	AUTO(text_lines) struct text_lines lines = text_lines_over(input);
	struct line_census census = {0};
	long double weight = 0;

	for (char *line; census.lines < SURVEYED_LINES && (line = text_lines_next(&lines));) {
		if (is_comment(line))
			continue;
		census.lines++;
		if (!take_weight(line, &weight) || !*skip_blanks(line))
			continue;
		census.weighed++;
		census.nested += strchr(line, ';') != NULL;
		census.twice_weighed += take_weight(line, &weight) && *skip_blanks(line);
	}
	return census;
}

static uint32_t location_of(struct folded_reader *reader, const char *name)
{
	uint32_t index = string_pool_intern(&reader->names, name);

	if (index == reader->location_of_name.count)
		VECTOR_PUSH(&reader->location_of_name, named_code_plain(&reader->code, name));
	return reader->location_of_name.items[index];
}

/* Without a last separator, or the quotes that a spreadsheet puts around a cell. */
static char *bare_stack(char *line)
{
	char *text = skip_blanks(line);
	size_t size = strlen(text);

	if (size > 2 && text[0] == '"' && strchr(text + 1, '"') == text + size - 1) {
		text++;
		size -= 2;
	}
	text[size - (size && text[size - 1] == ';')] = '\0';
	return text;
}

static bool add_line(struct folded_reader *reader, char *line)
{
	long double weights[COLUMN_LIMIT] = {0};
	uint32_t stack = NO_INDEX;
	size_t depth = 1;

	for (unsigned column = reader->column_count; column-- > 0;) {
		if (!take_weight(line, &weights[column]))
			return false;
	}
	for (const char *rest = line; (rest = strchr(rest, ';')); rest++)
		depth++;
	if (depth > PROFILE_STACK_DEPTH_LIMIT)
		return false;
	for (char *rest = bare_stack(line), *name; (name = strsep(&rest, ";"));) {
		cut_with_blanks(name, name + strlen(name));
		stack = named_code_stack(&reader->code, stack,
					 location_of(reader, skip_blanks(name)));
	}
	VECTOR_RESIZE(&reader->weights, reader->code.frames.profile->stacks.count);
	reader->weights.items[stack].is_listed = true;
	for (unsigned column = 0; column < reader->column_count; column++)
		reader->weights.items[stack].columns[column] += weights[column];
	return true;
}

/* The power of ten that makes every weight whole, as far as 64 bits allow. */
static long double find_multiplier(const struct folded_reader *reader, unsigned column)
{
	long double largest = 0;
	long double multiplier = 1;

	VECTOR_EACH(row, &reader->weights)
		largest = fmaxl(largest, fabsl(row->columns[column]));
	while (largest * multiplier >= WEIGHT_LIMIT)
		multiplier /= 10;

	long double limit =
		fminl(WEIGHT_LIMIT / largest, powl(10, DECIMAL_LIMIT) / fminl(largest, 1));

	VECTOR_EACH(row, &reader->weights) {
		long double weight = fabsl(row->columns[column]);

		while (10 * multiplier <= limit &&
		       fabsl(remainderl(weight * multiplier, 1)) > 1e-16L * weight * multiplier)
			multiplier *= 10;
	}
	return multiplier;
}

static int64_t common_divisor(int64_t left, int64_t right)
{
	return right ? common_divisor(right, left % right) : left;
}

static void add_column(const struct folded_reader *reader, unsigned column, const char *name,
		       struct imported_run *run)
{
	uint32_t metric = imported_run_add_metric(run, name, "count");
	long double multiplier = find_multiplier(reader, column);
	long double total = 0;
	int64_t divisor = 0;
	size_t rows = 0;

	run->profile->metrics.items[metric].scale = (double)(1 / multiplier);
	for (uint32_t stack = 0; stack < reader->weights.count; stack++) {
		const struct stack_weights *row = &reader->weights.items[stack];
		int64_t weight = llroundl(row->columns[column] * multiplier);

		if (!row->is_listed || (!weight && reader->column_count > 1))
			continue;
		VECTOR_PUSH(&run->profile->samples, bare_sample(metric, stack, weight));
		divisor = common_divisor(llabs(weight), divisor);
		total += (long double)llabs(weight);
		rows++;
	}
	divisor = rows < FEWEST_ROWS_FOR_A_PERIOD ? 1 : divisor;
	imported_run_set_period(run, metric,
				multiplier == 1 &&
						total <= LIKELY_SAMPLE_LIMIT * (long double)divisor
					? (double)divisor
					: 0);
}

static void add_columns(const struct folded_reader *reader, struct imported_run *run)
{
	if (reader->column_count == 1) {
		add_column(reader, 0, "samples", run);
		return;
	}
	add_column(reader, 0, "before", run);
	add_column(reader, 1, "after", run);
	json_set_text(run->recording, "default_metric", "after");
	problem_add(run->warnings, "differential",
		    "If its names merely end in numbers, use `perfboard import --one-column`.",
		    "Each line has two weights, so it was read as a differential file, with the "
		    "metrics \"before\" and \"after\"");
}

static struct error *refuse(const struct input *input, struct line_census census)
{
	if (census.lines == 0)
		return error_create(ERROR_CORRUPT, FORMATS_REMEDY,
				    "The file is empty but for blank lines and comments");
	if (strchr("{[<", input->bytes.next[0]))
		return error_create(
			ERROR_UNSUPPORTED, FORMATS_REMEDY,
			"The file seems to be JSON or markup, which cannot be imported");
	return error_create(ERROR_UNSUPPORTED, FORMATS_REMEDY " " LINE_REMEDY,
			    "The file is text, but neither folded stacks nor `perf script` output");
}

struct error *folded_read(struct input *input, bool has_one_column, struct imported_run *run)
{
	struct line_census census = survey(input);
	bool has_two = !has_one_column && 10 * census.twice_weighed >= 9 * census.weighed;
	AUTO(folded_reader) struct folded_reader reader = {.code.frames.profile = run->profile,
							   .column_count = has_two ? 2 : 1};
	AUTO(text_lines) struct text_lines lines = text_lines_over(input);

	if (2 * census.weighed <= census.lines && 5 * census.nested <= census.lines)
		return refuse(input, census);
	for (char *line; (line = text_lines_next(&lines));) {
		/* A stream that broke off may end in half a number. */
		if (!is_comment(line) &&
		    ((input->is_cut && !lines.rest.left) || !add_line(&reader, line)))
			text_lines_skip(&lines);
	}
	json_set_text(run->recording, "imported", "folded stacks");
	named_code_grade_modules(&reader.code);
	add_columns(&reader, run);
	text_lines_warn(&lines, LINE_REMEDY, run->warnings);
	return NULL;
}
