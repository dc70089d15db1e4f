/* What the routes do; see docs/api.md. A handler runs once the caller has passed the guards. */
#pragma once

#include "web/request.h"

/* The caller owns *out, which answers with status 200. Left NULL, it answers `{}`. */
typedef struct error *handler(struct request *request, json_t **out);

/* api_session.c */
handler api_health, api_login, api_setup, api_open_view, api_session, api_logout,
	api_change_password;

/* api_users.c */
handler api_list_users, api_get_user, api_create_user, api_change_user, api_delete_user;

/* api_links.c */
handler api_create_invitation, api_create_reset_link, api_get_link, api_accept_invitation,
	api_reset_password;

/* api_credentials.c */
handler api_list_sessions, api_list_tokens, api_list_user_sessions, api_list_user_tokens,
	api_list_links, api_create_token, api_end_session, api_revoke_token, api_revoke_link;

/* api_audit.c */
handler api_list_audit, api_download_audit;

/* api_description.c */
handler api_describe;

/* api_nodes.c */
handler api_list_nodes, api_get_node, api_list_processes, api_list_events, api_doctor;

/* api_node_admin.c */
handler api_add_node, api_invite_node, api_rename_node, api_revoke_node, api_delete_node;

/* api_agent.c */
handler api_agent_join, api_agent_poll, api_agent_reply, api_agent_deliver;

/* api_tasks.c */
handler api_task_options, api_list_tasks, api_create_task, api_get_task, api_stop_task,
	api_run_task, api_delete_task, api_queue_examples;

/* api_projects.c */
handler api_list_projects, api_create_project, api_rename_project, api_delete_project,
	api_move_task;

/* api_templates.c */
handler api_list_templates, api_get_template, api_create_template, api_change_template,
	api_delete_template;

/* api_schedules.c */
handler api_list_schedules, api_add_schedule, api_change_schedule, api_pause_schedule,
	api_resume_schedule, api_remove_schedule;

/* api_storage.c */
handler api_get_storage, api_preview_retention, api_set_retention, api_pin_run, api_unpin_run,
	api_delete_run;

/* api_trend.c */
handler api_task_trend;

/* api_remarks.c */
handler api_change_run;

/* api_runs.c */
handler api_run_counters;
handler api_run_series;
handler api_run_waits;
handler api_run_regions, api_run_memory;
handler api_export_run, api_export_comparison, api_resolve_run;
handler api_get_run, api_run_output, api_run_summary, api_run_report, api_run_timeline,
	api_run_source, api_run_hotspot_task;

/* api_system.c */
handler api_run_system, api_run_processes;

/* api_uploads.c */
handler api_upload_options, api_upload_run, api_download_run;

/* api_find_runs.c */
handler api_find_runs;

/* api_assembly.c */
handler api_run_assembly;

/* api_compare.c */
handler api_compare;

/* api_compare_source.c */
handler api_compare_source;

/* api_trees.c */
handler api_run_tree, api_run_calls, api_compare_tree;
