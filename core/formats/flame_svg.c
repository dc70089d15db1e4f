#include "core/formats/flame_svg.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/memory.h"
#include "core/formats/markup.h"
#include "core/query/units.h"

#define NARROWEST_PX 0.1
#define LETTER_PX 6.7

enum {
	NODE_LIMIT = 20000,
	WIDTH_PX = 1200,
	MARGIN_PX = 10,
	HEAD_PX = 48,
	ROW_PX = 17,
	PADDING_PX = 3,
	FEWEST_LETTERS = 3,
};

struct box {
	double left;
	double width;
	double filled; /* by its children so far */
	size_t depth;
};

static double node_number(const json_t *tree, const char *column, size_t node)
{
	return json_number_value(
		json_array_get(json_object_get(json_object_get(tree, "nodes"), column), node));
}

/* Parents come first. A negative cost has no width, and its siblings stay within their parent. */
static size_t lay_out(const json_t *tree, struct box *boxes, size_t count)
{
	double whole = node_number(tree, "total", 0);
	size_t deepest = 0;

	boxes[0] = (struct box){MARGIN_PX, whole > 0 ? WIDTH_PX - 2 * MARGIN_PX : 0};
	for (size_t i = 1; i < count && whole > 0; i++) {
		struct box *parent = &boxes[(size_t)node_number(tree, "parent", i)];
		double width = MAX(0, node_number(tree, "total", i)) / whole * boxes[0].width;

		boxes[i] = (struct box){parent->left + parent->filled,
					MIN(width, parent->width - parent->filled), 0,
					parent->depth + 1};
		parent->filled += boxes[i].width;
		deepest = boxes[i].width >= NARROWEST_PX ? MAX(deepest, boxes[i].depth) : deepest;
	}
	return deepest;
}

static const char *colour_of(const json_t *function)
{
	static const char *const colours[] = {"#f8c291", "#fad390", "#b8e0b0", "#f5b7b1",
					      "#a9d6e5", "#e8d5a3", "#c5d3f2"};
	unsigned hash = 0;

	for (const char *next = json_get_text(function, "module"); next && *next; next++)
		hash = 31 * hash + (unsigned char)*next;
	if (!function)
		return "#e1e4ea";
	return json_get_bool(function, "kernel") ? "#d7bde2"
						 : colours[hash % ARRAY_LENGTH(colours)];
}

static void write_label(const char *name, const struct box *box, size_t top, FILE *stream)
{
	double room = (box->width - 2 * PADDING_PX) / LETTER_PX;
	AUTO_FREE char *label = text_printable(name);
	bool is_cut = (double)strlen(label) > room;

	if (room < FEWEST_LETTERS)
		return;
	text_cut(label, (size_t)room - is_cut);
	fprintf(stream, "<text x=\"%.1f\" y=\"%zu\">", box->left + PADDING_PX, top + ROW_PX - 5);
	markup_write_text(label, stream);
	fprintf(stream, "%s</text>", is_cut ? "…" : "");
}

static void write_box(const json_t *tree, size_t node, const struct box *box, size_t top,
		      FILE *stream)
{
	const json_t *function = node ? json_array_get(json_object_get(tree, "functions"),
						       (size_t)node_number(tree, "function", node))
				      : NULL;
	const char *name = json_get_text(function, "function") ?: "all";
	const char *unit = json_get_text(json_object_get(tree, "metric"), "unit");
	double total = node_number(tree, "total", node);
	AUTO_FREE char *amount = units_format(total, unit);
	AUTO_FREE char *share = units_format_share(total / node_number(tree, "total", 0));
	AUTO_FREE char *tip = text_format("%s (%s, %s)", name, amount, share);

	fputs("<g><title>", stream);
	markup_write_text(tip, stream);
	fprintf(stream,
		"</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
		box->left, top, box->width - (box->width > PADDING_PX), ROW_PX - 1,
		colour_of(function));
	write_label(name, box, top, stream);
	fputs("</g>\n", stream);
}

static void write_head(const json_t *tree, const char *title, size_t height, FILE *stream)
{
	const json_t *metric = json_object_get(tree, "metric");
	AUTO_FREE char *total =
		units_format(json_get_number(tree, "total"), json_get_text(metric, "unit"));
	AUTO_FREE char *remark = text_format("%s of %s (%s)", total, json_get_text(metric, "name"),
					     json_get_text(metric, "source"));

	fprintf(stream,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		"viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"11\" "
		"fill=\"#1a1f29\">\n"
		"<style>g:hover rect { stroke: #000 "
		"}</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text x=\"%d\" y=\"20\" font-size=\"15\" font-weight=\"bold\">",
		WIDTH_PX, height, WIDTH_PX, height, MARGIN_PX);
	markup_write_text(title, stream);
	fprintf(stream, "</text>\n<text x=\"%d\" y=\"37\">", MARGIN_PX);
	markup_write_text(remark, stream);
	fputs("</text>\n", stream);
}

struct error *flame_svg_write(const struct profile *profile, const struct selection *selection,
			      const char *title, FILE *stream)
{
	AUTO_JSON json_t *tree = NULL;

	TRY(query_tree(profile, &(struct tree_request){*selection, {.limit = NODE_LIMIT}}, &tree));

	size_t count = json_array_size(json_object_get(json_object_get(tree, "nodes"), "parent"));
	AUTO_FREE struct box *boxes = NEW_ARRAY(struct box, count);
	size_t deepest = lay_out(tree, boxes, count);

	write_head(tree, title, HEAD_PX + (deepest + 1) * ROW_PX + MARGIN_PX, stream);
	for (size_t i = 0; i < count; i++) {
		if (boxes[i].width >= NARROWEST_PX)
			write_box(tree, i, &boxes[i], HEAD_PX + (deepest - boxes[i].depth) * ROW_PX,
				  stream);
	}
	fputs("</svg>\n", stream);
	return NULL;
}
