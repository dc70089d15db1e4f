#include "core/query/columns/sheet.h"

#include "core/base/memory.h"
#include "core/query/groupings.h"

enum {
	/* Under this many samples, chance alone can double or halve a divisor. */
	FEWEST_DIVISOR_SAMPLES = 10
};

#define DEVIATIONS_AT_95 1.96

/* A margin of this share of the value takes about 120 samples of each of two events. */
#define ROUGH_MARGIN 0.25

void sheet_init(struct sheet *sheet, const struct weighing *weighing)
{
	sheet->weighing = weighing;
	columns_init(&sheet->columns, weighing);
}

void sheet_deinit(struct sheet *sheet)
{
	columns_deinit(&sheet->columns);
	map_deinit(&sheet->slots);
	vector_deinit(&sheet->amounts);
}

static struct amount *slot_of(struct sheet *sheet, uint64_t group)
{
	size_t width = sheet->columns.events.count;
	size_t first = width * group_number(&sheet->slots, group);

	if (first == sheet->amounts.count)
		VECTOR_RESIZE(&sheet->amounts, first + width);
	return &sheet->amounts.items[first];
}

void sheet_fill(struct sheet *sheet, sheet_grouper *group_of, const void *context)
{
	const struct columns *columns = &sheet->columns;
	const struct profile *profile = sheet->weighing->profile;

	if (columns->events.count == 0)
		return;

	AUTO_FREE uint8_t *numbers = NEW_ARRAY(uint8_t, profile->metrics.count);

	for (size_t i = 0; i < columns->events.count; i++)
		numbers[columns->events.items[i].scale.base] = (uint8_t)(i + 1);
	VECTOR_EACH(sample, &profile->samples) {
		if (!numbers[sample->metric] || !filter_takes(&sheet->weighing->filter, sample))
			continue;

		size_t event = numbers[sample->metric] - 1U;
		struct amount amount = {scale_value(&columns->events.items[event].scale, sample),
					1};
		uint64_t group = group_of(context, sample);

		amount_add(&sheet->totals[event], amount);
		if (group != NO_GROUP)
			amount_add(&slot_of(sheet, group)[event], amount);
	}
}

const struct amount *sheet_amounts(const struct sheet *sheet, uint64_t group)
{
	static const struct amount nothing[EVENT_COLUMN_LIMIT];
	uint32_t slot = map_get(&sheet->slots, group);

	return slot == NO_INDEX ? nothing
				: &sheet->amounts.items[slot * sheet->columns.events.count];
}

bool sheet_has_group(const struct sheet *sheet, uint64_t group)
{
	const struct amount *amounts = sheet_amounts(sheet, group);

	for (size_t i = 0; i < sheet->columns.events.count; i++) {
		if (amounts[i].samples && sheet->columns.events.items[i].is_shown)
			return true;
	}
	return false;
}

/* How far chance moves a sum of samples. Where there is none, there might have been one. */
static double deviation_of(struct amount part, struct amount whole)
{
	struct amount typical = part.samples ? part : whole;

	if (typical.samples == 0)
		return 1;
	return fabs(typical.value) / (double)typical.samples * sqrt((double)part.samples + 1);
}

/* With the count of the formula's event `changed` replaced, unless that is NO_INDEX. */
static double evaluate(const struct ratio_column *ratio, const struct amount *amounts,
		       uint32_t changed, double value)
{
	struct outcome counts[FORMULA_EVENT_LIMIT] = {0};

	for (uint32_t i = 0; i < ratio_event_count(ratio); i++)
		counts[i].value = i == changed ? value : amounts[ratio->events[i]].value;
	return formula_evaluate(&ratio->metric->formula, counts, NAN).value;
}

/* Whether the ratio is lost without its sampled events that have only a few samples here. */
static bool divides_by_few(const struct sheet *sheet, const struct ratio_column *ratio,
			   const struct amount *amounts)
{
	struct amount solid[EVENT_COLUMN_LIMIT] = {0};
	bool has_few = false;

	for (size_t i = 0; i < ratio_event_count(ratio); i++) {
		uint32_t event = ratio->events[i];

		if (amounts[event].samples >= FEWEST_DIVISOR_SAMPLES ||
		    sheet->columns.events.items[event].traits.is_complete)
			solid[event] = amounts[event];
		else
			has_few = true;
	}
	return has_few && isnan(evaluate(ratio, solid, NO_INDEX, 0));
}

static struct cell ratio_cell(const struct sheet *sheet, const struct ratio_column *ratio,
			      const struct amount *amounts)
{
	struct cell cell = {evaluate(ratio, amounts, NO_INDEX, 0), 0, CELL_EXACT};
	bool is_skewed = false;

	if (divides_by_few(sheet, ratio, amounts))
		return (struct cell){NAN, NAN, CELL_WITHHELD};
	if (isnan(cell.value))
		return (struct cell){NAN, NAN, CELL_UNDEFINED};
	for (uint32_t i = 0; i < ratio_event_count(ratio); i++) {
		uint32_t event = ratio->events[i];
		struct event_traits traits = sheet->columns.events.items[event].traits;

		if (traits.is_complete)
			continue;

		double more =
			amounts[event].value + deviation_of(amounts[event], sheet->totals[event]);

		cell.state = CELL_SAMPLED;
		cell.margin =
			hypot(cell.margin,
			      DEVIATIONS_AT_95 * (evaluate(ratio, amounts, i, more) - cell.value));
		is_skewed |= traits.is_partial ||
			     (sheet->minds_skid && !traits.is_exact && amounts != sheet->totals);
	}
	is_skewed |=
		text_equals(ratio->metric->unit, "share") && (cell.value > 1 || cell.value < 0);
	if (cell.state == CELL_SAMPLED &&
	    (is_skewed || !(cell.margin <= ROUGH_MARGIN * fabs(cell.value))))
		cell.state = CELL_ROUGH;
	return cell;
}

struct cell sheet_cell(const struct sheet *sheet, const struct amount *amounts, uint32_t column)
{
	const struct ratio_column *ratio = columns_ratio(&sheet->columns, column);

	if (ratio)
		return ratio_cell(sheet, ratio, amounts);
	if (sheet->columns.events.items[column].traits.is_complete)
		return (struct cell){amounts[column].value, 0, CELL_EXACT};
	return (struct cell){amounts[column].value,
			     DEVIATIONS_AT_95 *
				     deviation_of(amounts[column], sheet->totals[column]),
			     CELL_SAMPLED};
}
