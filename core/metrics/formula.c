#include "core/metrics/formula.h"

#include <ctype.h>
#include <string.h>

#define SECONDS_NAME "seconds"
#define SYNTAX_REMEDY                                                                              \
	"A formula has events, numbers, seconds, + - * /, brackets, min(a, b) and max(a, b)."

/* Each level of brackets holds back at most a first argument, a sum and a product. */
#define STACK_LIMIT (3 * (FORMULA_DEPTH_LIMIT + 2))

enum step_kind {
	STEP_NUMBER,
	STEP_EVENT,
	STEP_SECONDS,
	STEP_ADD, /* from here on, a step replaces the two values before it */
	STEP_SUBTRACT,
	STEP_MULTIPLY,
	STEP_DIVIDE,
	STEP_MIN,
	STEP_MAX,
};

/* The steps are in postfix order. */
struct formula_step {
	enum step_kind kind;
	size_t event;
	double number;
};

struct parser {
	const char *next;
	struct formula *formula;
	int depth;
};

static char peek(struct parser *parser)
{
	parser->next += strspn(parser->next, " \t");
	return *parser->next;
}

static bool take(struct parser *parser, char symbol)
{
	if (peek(parser) != symbol)
		return false;
	parser->next++;
	return true;
}

static struct error *unexpected(struct parser *parser, const char *wanted)
{
	if (!peek(parser))
		return error_create(ERROR_INVALID, SYNTAX_REMEDY,
				    "The formula ends where %s is due", wanted);

	AUTO_FREE char *rest = text_copy(parser->next);

	text_cut(rest, 24);
	return error_create(ERROR_INVALID, SYNTAX_REMEDY, "The formula has \"%s\" where %s is due",
			    rest, wanted);
}

static struct error *expect(struct parser *parser, char symbol, const char *wanted)
{
	return take(parser, symbol) ? NULL : unexpected(parser, wanted);
}

static void emit(struct parser *parser, struct formula_step step)
{
	VECTOR_PUSH(&parser->formula->steps, step);
}

static bool is_letter(char symbol)
{
	return isalpha((unsigned char)symbol) || symbol == '_';
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	for (size_t i = 0; is_letter(text[i]) || (text[i] && strchr("0123456789-.:", text[i]));
	     i++) {
		if (!strchr("-.:", text[i]))
			length = i + 1;
	}
	return length;
}

static struct error *parse_number(struct parser *parser)
{
	char *end = NULL;
	double number = strtod(parser->next, &end);

	if (end == parser->next || !isfinite(number))
		return unexpected(parser, "a number");
	parser->next = end;
	emit(parser, (struct formula_step){STEP_NUMBER, .number = number});
	return NULL;
}

static struct error *use_event(struct parser *parser, const char *name)
{
	struct text_list *events = &parser->formula->events;
	int index = text_index(name, (const char *const *)events->items, events->count);

	if (index < 0 && events->count == FORMULA_EVENT_LIMIT)
		return error_create(ERROR_TOO_LARGE, "No CPU counts so many at once: split it.",
				    "The formula has more than %d events", FORMULA_EVENT_LIMIT);
	emit(parser, (struct formula_step){STEP_EVENT, index < 0 ? events->count : (size_t)index});
	if (index < 0)
		text_list_add(events, name);
	return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): FORMULA_DEPTH_LIMIT bounds it. */
static struct error *parse_sum(struct parser *parser);

static struct error *parse_call(struct parser *parser, const char *name)
{
	if (!text_equals(name, "min") && !text_equals(name, "max"))
		return error_create(ERROR_INVALID, SYNTAX_REMEDY, "There is no function \"%s\"",
				    name);
	TRY(parse_sum(parser));
	TRY(expect(parser, ',', "a comma"));
	TRY(parse_sum(parser));
	emit(parser, (struct formula_step){text_equals(name, "min") ? STEP_MIN : STEP_MAX});
	return expect(parser, ')', "a closing bracket");
}

static struct error *parse_operand(struct parser *parser)
{
	if (take(parser, '(')) {
		TRY(parse_sum(parser));
		return expect(parser, ')', "a closing bracket");
	}
	if (isdigit((unsigned char)peek(parser)) || peek(parser) == '.' || peek(parser) == '-')
		return parse_number(parser);
	if (!is_letter(peek(parser)))
		return unexpected(parser, "an event or a number");

	AUTO_FREE char *name = text_format("%.*s", (int)name_length(parser->next), parser->next);

	parser->next += strlen(name);
	if (take(parser, '('))
		return parse_call(parser, name);
	if (!text_equals(name, SECONDS_NAME))
		return use_event(parser, name);
	parser->formula->uses_seconds = true;
	emit(parser, (struct formula_step){STEP_SECONDS});
	return NULL;
}

static struct error *parse_product(struct parser *parser)
{
	TRY(parse_operand(parser));
	while (peek(parser) == '*' || peek(parser) == '/') {
		enum step_kind kind = *parser->next++ == '*' ? STEP_MULTIPLY : STEP_DIVIDE;

		TRY(parse_operand(parser));
		emit(parser, (struct formula_step){kind});
	}
	return NULL;
}

static struct error *parse_sum(struct parser *parser)
{
	if (parser->depth++ > FORMULA_DEPTH_LIMIT)
		return error_create(ERROR_TOO_LARGE, "Use fewer brackets.",
				    "The formula is more than %d brackets deep",
				    FORMULA_DEPTH_LIMIT);
	TRY(parse_product(parser));
	while (peek(parser) == '+' || peek(parser) == '-') {
		enum step_kind kind = *parser->next++ == '+' ? STEP_ADD : STEP_SUBTRACT;

		TRY(parse_product(parser));
		emit(parser, (struct formula_step){kind});
	}
	parser->depth--;
	return NULL;
}
/* NOLINTEND(misc-no-recursion) */

struct error *formula_parse(const char *text, struct formula *formula)
{
	struct parser parser = {text, formula};

	if (strnlen(text, FORMULA_LIMIT_BYTES + 1) > FORMULA_LIMIT_BYTES)
		return error_create(ERROR_TOO_LARGE, "Split it into several metrics.",
				    "The formula is longer than %d bytes", FORMULA_LIMIT_BYTES);
	TRY(parse_sum(&parser));
	if (peek(&parser))
		return unexpected(&parser, "one of + - * /");
	if (!formula->events.count)
		return error_create(ERROR_INVALID, "Name one, such as instructions.",
				    "The formula has no event");
	return NULL;
}

void formula_deinit(struct formula *formula)
{
	text_list_deinit(&formula->events);
	vector_deinit(&formula->steps);
}

static double combine(enum step_kind kind, double left, double right)
{
	switch (kind) {
	case STEP_ADD:
		return left + right;
	case STEP_SUBTRACT:
		return left - right;
	case STEP_MULTIPLY:
		return left * right;
	case STEP_DIVIDE:
		return left / right;
	case STEP_MIN:
		return fmin(left, right);
	default:
		return fmax(left, right);
	}
}

/* The source and note of the least certain count. */
static struct outcome worst_of(const struct formula *formula, const struct outcome *counts)
{
	struct outcome worst = {NAN, SOURCE_MEASURED};

	for (size_t i = 0; i < formula->events.count; i++) {
		enum value_source source =
			isfinite(counts[i].value) ? counts[i].source : SOURCE_UNAVAILABLE;

		if (source > worst.source)
			worst = (struct outcome){NAN, source, counts[i].note,
						 formula->events.items[i]};
	}
	if (worst.source == SOURCE_UNAVAILABLE && !worst.note)
		worst.note = "It was not counted";
	return worst;
}

static struct outcome zero_divisor(const struct formula *formula,
				   const struct formula_step *divisor, enum value_source source)
{
	if (divisor->kind == STEP_EVENT)
		return (struct outcome){NAN, source, "It is zero, so there is nothing to divide by",
					formula->events.items[divisor->event]};
	return (struct outcome){NAN, source, "The formula's divisor is zero"};
}

struct outcome formula_evaluate(const struct formula *formula, const struct outcome *counts,
				double seconds)
{
	struct outcome result = worst_of(formula, counts);
	double stack[STACK_LIMIT] = {0};
	size_t height = 0;

	if (result.source == SOURCE_UNAVAILABLE)
		return result;
	if (formula->uses_seconds && !isfinite(seconds))
		return outcome_unavailable("The elapsed time is not known here");
	VECTOR_EACH(step, &formula->steps) {
		if (step->kind < STEP_ADD) {
			stack[height++] = step->kind == STEP_EVENT    ? counts[step->event].value
					  : step->kind == STEP_NUMBER ? step->number
								      : seconds;
			continue;
		}
		if (height < 2)
			break;
		height--;
		if (step->kind == STEP_DIVIDE && stack[height] == 0)
			return zero_divisor(formula, step - 1, result.source);
		stack[height - 1] = combine(step->kind, stack[height - 1], stack[height]);
		if (!isfinite(stack[height - 1]))
			return (struct outcome){NAN, result.source, "The result is too large"};
	}
	result.value = stack[0];
	return result;
}

char *outcome_reason(const struct outcome *outcome)
{
	if (!outcome->note || !outcome->note[0])
		return NULL;
	return outcome->event ? text_format("%s: %s", outcome->event, outcome->note)
			      : text_copy(outcome->note);
}

void outcome_describe(json_t *json, const struct outcome *outcome)
{
	AUTO_FREE char *reason = outcome_reason(outcome);

	json_set_quantity(json, "value", outcome->value);
	json_set_text(json, "state", isfinite(outcome->value) ? "ok" : "unavailable");
	json_set_text(json, "source", value_source_names[outcome->source]);
	json_set_text(json, "note", reason);
}
