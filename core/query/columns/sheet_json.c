/* A sheet as the JSON of docs/results.md. */
#include "core/query/columns/sheet.h"

static const char *const cell_state_names[CELL_STATE_COUNT] = {"exact", "sampled", "rough",
							       "withheld", "undefined"};

static json_t *cell_to_json(const struct sheet *sheet, const struct amount *amounts,
			    uint32_t column)
{
	struct cell cell = sheet_cell(sheet, amounts, column);
	json_t *json = json_object();

	if (columns_ratio(&sheet->columns, column)) {
		json_set_quantity(json, "value", cell.value);
		json_set_text(json, "state", cell_state_names[cell.state]);
		json_set_quantity(json, "margin", cell.margin);
	} else {
		json_set_quantity(json, "value", round(cell.value));
		json_set_integer(json, "samples", (int64_t)amounts[column].samples);
	}
	return json;
}

static bool has_samples(const struct sheet *sheet, const struct amount *amounts, uint32_t column)
{
	const struct ratio_column *ratio = columns_ratio(&sheet->columns, column);
	size_t samples = ratio ? 0 : amounts[column].samples;

	for (size_t i = 0; ratio && i < ratio_event_count(ratio); i++)
		samples += amounts[ratio->events[i]].samples;
	return samples > 0;
}

void sheet_set_values(json_t *json, const struct sheet *sheet, uint64_t group)
{
	const struct columns *columns = &sheet->columns;
	const struct amount *amounts = sheet_amounts(sheet, group);

	if (columns->events.count == 0)
		return;

	json_t *values = json_object();

	for (uint32_t i = 0; i < columns_count(columns); i++) {
		if (!columns_is_shown(columns, i) || !has_samples(sheet, amounts, i))
			continue;

		AUTO_JSON json_t *name = json_text(columns_name(columns, i));

		json_object_set_new(values, json_string_value(name),
				    cell_to_json(sheet, amounts, i));
	}
	json_object_set_new(json, "values", values);
}

static void describe_event(json_t *json, const struct columns *columns,
			   const struct event_column *event)
{
	const json_t *entry = metric_set_entry(&columns->of_run, "events", event->name)
				      ?: metric_set_entry(&columns->generic, "events", event->name);

	json_set_text(json, "label", event->name);
	json_set_text(json, "unit", event->scale.unit);
	json_set_text(json, "source", value_source_names[event->scale.source]);
	json_set_text(json, "meaning", json_get_text(entry, "meaning"));
	json_set_text(json, "formula", NULL);
	json_object_set_new(json, "events", json_array());
}

static void describe_ratio(json_t *json, const struct columns *columns,
			   const struct ratio_column *ratio)
{
	enum value_source source = SOURCE_MEASURED;
	json_t *events = json_array();

	for (size_t i = 0; i < ratio_event_count(ratio); i++) {
		const struct event_column *event = &columns->events.items[ratio->events[i]];

		source = MAX(source, event->scale.source);
		json_array_append_new(events, json_text(event->name));
	}
	json_set_text(json, "label", ratio->metric->label);
	json_set_text(json, "unit", ratio->metric->unit);
	json_set_text(json, "source", value_source_names[source]);
	json_set_text(json, "meaning", ratio->metric->meaning);
	json_set_text(json, "formula", ratio->metric->formula_text);
	json_object_set_new(json, "events", events);
}

static void list_column(json_t *list, const struct sheet *sheet, uint32_t column, bool *is_listed)
{
	const struct columns *columns = &sheet->columns;
	const struct ratio_column *ratio = columns_ratio(columns, column);

	if (is_listed[column])
		return;

	json_t *json = json_object();

	is_listed[column] = true;
	json_set_text(json, "name", columns_name(columns, column));
	json_set_text(json, "kind", ratio ? "ratio" : "event");
	if (ratio)
		describe_ratio(json, columns, ratio);
	else
		describe_event(json, columns, &columns->events.items[column]);
	json_set_bool(json, "shown", columns_is_shown(columns, column));
	json_object_set_new(json, "total", cell_to_json(sheet, sheet->totals, column));
	json_array_append_new(list, json);
}

json_t *sheet_columns_to_json(const struct sheet *sheet)
{
	const struct columns *columns = &sheet->columns;
	bool is_listed[EVENT_COLUMN_LIMIT + RATIO_COLUMN_LIMIT] = {0};
	json_t *list = json_array();

	/* Each ratio follows its counts. */
	for (uint32_t i = (uint32_t)columns->events.count; i < columns_count(columns); i++) {
		const struct ratio_column *ratio = columns_ratio(columns, i);

		for (size_t event = 0; event < ratio_event_count(ratio); event++)
			list_column(list, sheet, ratio->events[event], is_listed);
		list_column(list, sheet, i, is_listed);
	}
	for (uint32_t i = 0; i < columns->events.count; i++)
		list_column(list, sheet, i, is_listed);
	return list;
}
