/* The type of products. The code in svm/, linear/ and vector/ is written once in terms of hr_real,
 * and compiled twice: in float, and with HR_WIDE in double, under names of its own. */
#pragma once

#define HR_REAL_DTYPE HR_BY_PRECISION(HR_F32, HR_F64)

#ifndef HR_WIDE

typedef float hr_real;
#define HR_BY_PRECISION(narrow, wide) narrow

#else

typedef double hr_real;
#define HR_BY_PRECISION(narrow, wide) wide

/* Every external name. One that is missing here is defined twice, which the linker refuses. */
#define hr_active_carve hr_active_carve_wide
#define hr_active_restore hr_active_restore_wide
#define hr_active_shrink hr_active_shrink_wide
#define hr_active_start hr_active_start_wide
#define hr_active_survey hr_active_survey_wide
#define hr_add_extra hr_add_extra_wide
#define hr_all_finite hr_all_finite_wide
#define hr_cache_carve hr_cache_carve_wide
#define hr_cache_claim hr_cache_claim_wide
#define hr_cache_find hr_cache_find_wide
#define hr_cache_next_turn hr_cache_next_turn_wide
#define hr_cache_reset hr_cache_reset_wide
#define hr_count_entries hr_count_entries_wide
#define hr_cpu_rooms hr_cpu_rooms_wide
#define hr_cpu_svm_predict hr_cpu_svm_predict_wide
#define hr_cpu_svm_solve hr_cpu_svm_solve_wide
#define hr_dense_load hr_dense_load_wide
#define hr_dense_pass hr_dense_pass_wide
#define hr_gram_bind hr_gram_bind_wide
#define hr_gram_carve hr_gram_carve_wide
#define hr_gram_retarget hr_gram_retarget_wide
#define hr_gram_tile hr_gram_tile_wide
#define hr_gram_update hr_gram_update_wide
#define hr_gram_update_cached hr_gram_update_cached_wide
#define hr_gram_wants_cache hr_gram_wants_cache_wide
#define hr_hessian_follow hr_hessian_follow_wide
#define hr_hessian_load hr_hessian_load_wide
#define hr_hessian_pass hr_hessian_pass_wide
#define hr_isa_available hr_isa_available_wide
#define hr_isa_avx2 hr_isa_avx2_wide
#define hr_isa_avx512 hr_isa_avx512_wide
#define hr_isa_baseline hr_isa_baseline_wide
#define hr_isa_choose hr_isa_choose_wide
#define hr_isa_requested hr_isa_requested_wide
#define hr_machine_layout_get hr_machine_layout_get_wide
#define hr_panel_shape_of hr_panel_shape_of_wide
#define hr_panel_width hr_panel_width_wide
#define hr_panels_carve hr_panels_carve_wide
#define hr_panels_clear hr_panels_clear_wide
#define hr_panels_erase hr_panels_erase_wide
#define hr_panels_fill hr_panels_fill_wide
#define hr_room_clear_through hr_room_clear_through_wide
#define hr_room_descend hr_room_descend_wide
#define hr_room_run hr_room_run_wide
#define hr_room_step hr_room_step_wide
#define hr_room_tasks hr_room_tasks_wide
#define hr_row_window_carve hr_row_window_carve_wide
#define hr_row_window_read hr_row_window_read_wide
#define hr_rows_choose_form hr_rows_choose_form_wide
#define hr_rows_cost hr_rows_cost_wide
#define hr_rows_free hr_rows_free_wide
#define hr_rows_measure hr_rows_measure_wide
#define hr_rows_new hr_rows_new_wide
#define hr_solver_carve hr_solver_carve_wide
#define hr_solver_run hr_solver_run_wide
#define hr_solver_set_sizes hr_solver_set_sizes_wide
#define hr_sparse_load hr_sparse_load_wide
#define hr_sparse_pass hr_sparse_pass_wide
#define hr_square_carve hr_square_carve_wide
#define hr_square_renew hr_square_renew_wide
#define hr_square_start hr_square_start_wide
#define hr_square_update hr_square_update_wide
#define hr_stream_carve hr_stream_carve_wide
#define hr_stream_shape hr_stream_shape_wide
#define hr_stream_sum hr_stream_sum_wide
#define hr_sweep_begin hr_sweep_begin_wide
#define hr_sweep_end hr_sweep_end_wide
#define hr_table_share hr_table_share_wide
#define hr_working_set_carve hr_working_set_carve_wide
#define hr_working_set_renew hr_working_set_renew_wide
#define hr_working_set_start hr_working_set_start_wide

#endif
