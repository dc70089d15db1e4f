#include "web/export.h"

#include "core/base/embedded.h"
#include "core/base/json_writer.h"
#include "core/formats/flame_svg.h"
#include "core/formats/folded.h"
#include "core/formats/markup.h"
#include "core/formats/pprof.h"
#include "core/formats/report_csv.h"
#include "core/formats/report_data.h"
#include "core/formats/speedscope.h"
#include "core/query/system/system.h"
#include "store/plain_tables.h"

/* Its style, and then its script. */
extern const struct embedded_file report_assets[];

static struct error *weigh(const struct export_request *request, struct weighing *out)
{
	return weighing_init(out, request->profile, &request->pairing.selection);
}

static struct error *write_pprof(const struct export_request *request, FILE *stream)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(weigh(request, &weighing));
	pprof_write(&weighing, stream);
	return NULL;
}

static struct error *write_folded(const struct export_request *request, FILE *stream)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(weigh(request, &weighing));
	folded_write(&weighing, stream);
	return NULL;
}

static struct error *write_speedscope(const struct export_request *request, FILE *stream)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(weigh(request, &weighing));
	speedscope_write(&weighing, request->names[0], stream);
	return NULL;
}

static struct error *write_tables(const struct export_request *request, FILE *stream)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(weigh(request, &weighing));
	return plain_tables_write(&weighing, request->has_source, stream);
}

static struct error *write_csv(const struct export_request *request, FILE *stream)
{
	const struct report_request query = {request->pairing.selection, request->by,
					     .brief = "true"};
	AUTO_JSON json_t *report = NULL;
	AUTO(buffer) struct buffer text = {0};

	TRY(query_report(request->profile, &query, &report));
	report_csv_write(report, &text);
	fwrite(text.bytes, 1, text.size, stream);
	return NULL;
}

static struct error *write_svg(const struct export_request *request, FILE *stream)
{
	return flame_svg_write(request->profile, &request->pairing.selection, request->names[0],
			       stream);
}

/* What is selected, by the parameters' names, so that a part never passes for the whole. */
static json_t *list_filters(struct selection selection)
{
	json_t *filters = json_array();

	selection.metric = NULL;
	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++) {
		if (*selection_slot(&selection, &selection_options[i]))
			json_array_append_new(filters, json_text(selection_options[i].flag));
	}
	return filters;
}

static void write_page(const json_t *data, const char *title, FILE *stream)
{
	AUTO(buffer) struct buffer text = {0};

	fputs("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>",
	      stream);
	markup_write_text(title, stream);
	fprintf(stream,
		"</title>\n<style>%s</style>\n<noscript>This report needs JavaScript.</noscript>\n"
		"<div id=\"report\"></div>\n<script id=\"data\" type=\"application/json\">",
		report_assets[0].start);
	json_write(data, &text);
	/* Nothing in it may end the script, or begin a comment. */
	for (size_t i = 0; i < text.size; i++) {
		if (text.bytes[i] == '<')
			fputs("\\u003c", stream);
		else
			fputc(text.bytes[i], stream);
	}
	fprintf(stream, "</script>\n<script>%s</script>\n</html>\n", report_assets[1].start);
}

static struct error *write_html(const struct export_request *request, FILE *stream)
{
	const struct selection *selection = &request->pairing.selection;
	AUTO_FREE char *title = request->candidate
					? text_format("%s against %s", request->names[CANDIDATE],
						      request->names[BASELINE])
					: text_copy(request->names[0]);
	AUTO_JSON json_t *data = NULL;

	TRY(request->candidate
		    ? report_data_of_comparison(request->profile, request->candidate,
						&request->pairing, request->has_source, &data)
		    : report_data_of_run(request->profile, selection, request->has_source, &data));
	json_set_text(data, "title", title);
	json_set_bool(data, "has_source", request->has_source);
	json_object_set_new(
		data, "filters",
		list_filters(request->candidate ? selection_for_any_run(selection) : *selection));
	json_object_set(data, "output", request->output);
	write_page(data, title, stream);
	return NULL;
}

static const struct export_format formats[] = {
	{"pprof", ".pb.gz", "application/octet-stream", true, write_pprof},
	{"folded", ".folded", "text/plain; charset=utf-8", false, write_folded},
	{"speedscope", ".speedscope.json", "application/json", false, write_speedscope},
	{"csv", ".csv", "text/csv; charset=utf-8", false, write_csv},
	{"svg", ".svg", "image/svg+xml", false, write_svg},
	{"sqlite", ".sqlite", "application/vnd.sqlite3", true, write_tables},
	{"html", ".html", "text/html; charset=utf-8", false, write_html},
};

struct error *export_format_find(const char *name, const struct export_format **out)
{
	AUTO(buffer) struct buffer choices = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
		*out = &formats[i];
		if (text_equals(name, formats[i].name))
			return NULL;
		buffer_format(&choices, "%s%s", i ? ", " : "", formats[i].name);
	}

	struct error *error =
		name ? error_create(ERROR_INVALID, NULL, "There is no format \"%.80s\"", name)
		     : error_create(ERROR_INVALID, NULL, "No format is given");

	return error_with_field(error_with_remedy(error, "Choose one of: %s.", choices.bytes),
				"format");
}

struct error *export_check(const struct export_format *format, const struct export_request *request)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(system_refuse(request->profile));
	if (!request->candidate)
		return weighing_init_unsummed(&weighing, request->profile,
					      &request->pairing.selection);
	if (format->write != write_html)
		return error_with_field(
			error_create(ERROR_INVALID, "Choose html, or export one run.",
				     "A comparison cannot be exported as %s", format->name),
			"format");
	return system_refuse(request->candidate);
}
