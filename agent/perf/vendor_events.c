#include "agent/perf/vendor_events.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#include "core/base/memory.h"

#define PFM_FUNCTIONS(EACH)                                                                        \
	EACH(initialize)                                                                           \
	EACH(strerror)                                                                             \
	EACH(get_os_event_encoding)                                                                \
	EACH(get_pmu_info)                                                                         \
	EACH(get_event_next)                                                                       \
	EACH(get_event_info)                                                                       \
	EACH(get_event_attr_info)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member. */
#define DECLARE_FUNCTION(name) __typeof__(pfm_##name) *name;
#define FIND_FUNCTION(name) is_whole &= (vendor->name = dlsym(library, "pfm_" #name)) != NULL;

/* The installed library may know more PMUs than the header did. */
#define PMU_LIMIT (4 * PFM_PMU_MAX)

struct vendor_events {
	PFM_FUNCTIONS(DECLARE_FUNCTION)
};

struct vendor_events *vendor_events_create(void)
{
	AUTO_FREE struct vendor_events *vendor = NEW(struct vendor_events);
	void *library = dlopen("libpfm.so.4", RTLD_LAZY);
	bool is_whole = true;

	if (!library)
		return NULL;
	PFM_FUNCTIONS(FIND_FUNCTION)
	return is_whole && vendor->initialize() == PFM_SUCCESS ? TAKE(vendor) : NULL;
}

void vendor_events_destroy(struct vendor_events *vendor)
{
	free(vendor);
}

struct error *vendor_events_encode(const struct vendor_events *vendor, const char *name,
				   struct vendor_event *out)
{
	struct perf_event_attr attr = {.size = sizeof(attr)};
	pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof(request)};
	int code = vendor->get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						 &request);

	if (code != PFM_SUCCESS)
		return error_create(code == PFM_ERR_NOTFOUND ? ERROR_NOT_FOUND : ERROR_INVALID,
				    NULL, "libpfm4 cannot encode %s: %s", name,
				    vendor->strerror(code));
	*out = (struct vendor_event){attr.type,
				     {attr.config, attr.config1, attr.config2},
				     attr.exclude_user,
				     attr.exclude_kernel};
	return NULL;
}

/* An event with unit masks is listed once for each. */
static void list_event(const struct vendor_events *vendor, int index, json_t *meanings)
{
	pfm_event_info_t event = {.size = sizeof(event)};
	size_t count_before = json_object_size(meanings);

	if (vendor->get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = {.size = sizeof(mask)};

		if (vendor->get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) !=
			    PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;

		AUTO_FREE char *name = text_format("%s.%s", event.name, mask.name);

		json_set_text(meanings, name, mask.desc);
	}
	if (json_object_size(meanings) == count_before)
		json_set_text(meanings, event.name, event.desc);
}

json_t *vendor_events_list(const struct vendor_events *vendor)
{
	json_t *meanings = json_object();

	for (int id = 0; id < PMU_LIMIT; id++) {
		pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

		if (vendor->get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = pmu.first_event; index >= 0; index = vendor->get_event_next(index))
			list_event(vendor, index, meanings);
	}
	return meanings;
}
