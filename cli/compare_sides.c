#include "cli/compare_sides.h"

#include <stdio.h>

#include "cli/results.h"
#include "core/query/compare/pairing.h"

void compare_sides_deinit(struct compare_sides *sides)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		server_run_deinit(&sides->runs[side]);
	text_list_deinit(&sides->names);
}

struct loading {
	const struct text_list *operands;
	enum operand_kind kinds[SIDE_COUNT];
	struct compare_sides *sides;
	struct error *errors[SIDE_COUNT];
};

static void load_file(void *context, enum side side)
{
	struct loading *loading = context;

	if (loading->kinds[side] == OPERAND_FILE)
		loading->errors[side] = results_load(loading->operands->items[side],
						     &loading->sides->runs[side].profile);
}

static struct error *load_from_server(const struct loading *loading,
				      const struct remote_flags *flags, enum side side)
{
	struct server_run *runs = loading->sides->runs;

	if (loading->kinds[side] == OPERAND_FILE)
		return NULL;
	TRY(server_run_load(loading->operands->items[side], flags,
			    runs[side == BASELINE ? CANDIDATE : BASELINE].profile, &runs[side]));

	const char *url = json_get_text(runs[side].run, "url");
	AUTO_FREE char *title = server_run_title(runs[side].run);
	AUTO_FREE char *line =
		text_format("The %s is %s: %s", side_names[side], title, url ? url : "");
	AUTO_FREE char *printable = text_printable(line);

	fprintf(stderr, "%s\n", printable);
	return NULL;
}

struct error *compare_sides_load(const struct text_list *operands, const struct remote_flags *flags,
				 struct compare_sides *out)
{
	struct loading loading = {.operands = operands, .sides = out};

	for (enum side side = 0; side < SIDE_COUNT; side++)
		loading.kinds[side] = server_run_kind(operands->items[side], flags);
	sides_run(load_file, &loading, SIZE_MAX);

	AUTO(error) struct error *second_error = loading.errors[CANDIDATE];

	TRY(loading.errors[BASELINE]);
	TRY(TAKE(second_error));
	/* The candidate first, so that "latest" on both sides means the last two runs. */
	TRY(load_from_server(&loading, flags, CANDIDATE));
	TRY(load_from_server(&loading, flags, BASELINE));
	for (enum side side = 0; side < SIDE_COUNT; side++)
		text_list_adopt(&out->names, out->runs[side].run
						     ? server_run_title(out->runs[side].run)
						     : text_copy(operands->items[side]));
	return NULL;
}
