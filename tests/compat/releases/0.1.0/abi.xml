<abi-corpus version='2.1' soname='libhedgerow.so.0'>
  <elf-function-symbols>
    <elf-symbol name='hr_arrays_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_arrays_find' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_arrays_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_compare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_agree' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_device_reason' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_interrupt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_join' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_leave' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_message' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_n_ranks' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_on_progress' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_on_warning' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_context_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_cross_validate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_category' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_column_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_column_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_from_columns' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_from_csr' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_from_cuda' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_from_dense' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_inspect' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_is_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_kept_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_kept_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_n_categories' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_n_cols' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_n_rows' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_read_part' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_categories' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_date' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_first_row' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_groups' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_names' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_part' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_target' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_set_weights' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_target_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_data_view' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_learner_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_apply' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_arrays' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_class_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_decide' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_derive' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_diagnose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_evaluate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_export' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_fingerprint' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_first_class' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_learner' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_load_buffer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_classes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_cols' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_decisions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_outputs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_probabilities' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_shap_outputs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_n_trees' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_options' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_predict' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_predict_interval' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_predict_proba' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_save_buffer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_schema' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_set_option' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_shap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_model_task' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_option_describe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_set_array' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_set_callback' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_set_data' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_set_map' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_options_set_model' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_reader_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_reader_next' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_reader_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_row_predict' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_row_predictor_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_row_predictor_message' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_row_predictor_n_answers' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_row_predictor_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_row_predictor_new_interval' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_search_add_candidate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_search_add_split' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_search_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_search_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_search_vary' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_train' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_tune' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='hr_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='takes_hr_callback' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='takes_hr_loss_fn' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='takes_hr_progress_fn' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='takes_hr_warning_fn' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='hedgerow.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <type-decl name='double' size-in-bits='64' id='type-id-2'/>
    <enum-decl name='hr_answer' id='type-id-3'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_ANSWER_PREDICTION' value='0'/>
      <enumerator name='HR_ANSWER_DECISIONS' value='1'/>
      <enumerator name='HR_ANSWER_PROBABILITIES' value='2'/>
    </enum-decl>
    <enum-decl name='hr_column_kind' id='type-id-5'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_COLUMN_NUMBER' value='0'/>
      <enumerator name='HR_COLUMN_CATEGORY' value='1'/>
      <enumerator name='HR_COLUMN_DATE' value='2'/>
    </enum-decl>
    <enum-decl name='hr_dtype' id='type-id-6'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_F32' value='0'/>
      <enumerator name='HR_F64' value='1'/>
      <enumerator name='HR_I32' value='2'/>
      <enumerator name='HR_I64' value='3'/>
      <enumerator name='HR_U8' value='4'/>
      <enumerator name='HR_STRING' value='5'/>
    </enum-decl>
    <enum-decl name='hr_option_type' id='type-id-7'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_OPT_BOOL' value='0'/>
      <enumerator name='HR_OPT_INT' value='1'/>
      <enumerator name='HR_OPT_REAL' value='2'/>
      <enumerator name='HR_OPT_WORD' value='3'/>
      <enumerator name='HR_OPT_TEXT' value='4'/>
      <enumerator name='HR_OPT_BYTES' value='5'/>
      <enumerator name='HR_OPT_ARRAY' value='6'/>
      <enumerator name='HR_OPT_MAP' value='7'/>
      <enumerator name='HR_OPT_CALLBACK' value='8'/>
      <enumerator name='HR_OPT_MODEL' value='9'/>
      <enumerator name='HR_OPT_AMOUNT' value='10'/>
      <enumerator name='HR_OPT_DATA' value='11'/>
    </enum-decl>
    <enum-decl name='hr_status' id='type-id-8'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_OK' value='0'/>
      <enumerator name='HR_ERR_ARGUMENT' value='1'/>
      <enumerator name='HR_ERR_OPTION' value='2'/>
      <enumerator name='HR_ERR_DATA' value='3'/>
      <enumerator name='HR_ERR_SHAPE' value='4'/>
      <enumerator name='HR_ERR_IO' value='5'/>
      <enumerator name='HR_ERR_MODEL' value='6'/>
      <enumerator name='HR_ERR_MEMORY' value='7'/>
      <enumerator name='HR_ERR_DEVICE' value='8'/>
      <enumerator name='HR_ERR_NUMERIC' value='9'/>
      <enumerator name='HR_ERR_UNSUPPORTED' value='10'/>
      <enumerator name='HR_INTERRUPTED' value='11'/>
      <enumerator name='HR_ERR_RANKS' value='12'/>
    </enum-decl>
    <enum-decl name='hr_task_kind' id='type-id-9'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_TASK_CLASSIFY' value='0'/>
      <enumerator name='HR_TASK_REGRESS' value='1'/>
      <enumerator name='HR_TASK_DETECT' value='2'/>
      <enumerator name='HR_TASK_RANK' value='3'/>
    </enum-decl>
    <enum-decl name='hr_warning' id='type-id-10'>
      <underlying-type type-id='type-id-4'/>
      <enumerator name='HR_WARN_CONVERGENCE' value='0'/>
      <enumerator name='HR_WARN_DATA' value='1'/>
      <enumerator name='HR_WARN_DEVICE' value='2'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='type-id-11'/>
    <array-type-def dimensions='1' type-id='type-id-12' size-in-bits='256' id='type-id-13'>
      <subrange length='4' type-id='type-id-14' id='type-id-15'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='type-id-16'/>
    <class-decl name='hr_array' size-in-bits='512' is-struct='yes' visibility='default' id='type-id-17'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='values' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='n_values' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='type-id-13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='n_dims' type-id='type-id-20' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='dtype' type-id='type-id-21' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='hr_column' size-in-bits='192' is-struct='yes' visibility='default' id='type-id-22'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='values' type-id='type-id-19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='stride' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dtype' type-id='type-id-21' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='hr_device' size-in-bits='256' is-struct='yes' visibility='default' id='type-id-23'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='description' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='memory_bytes' type-id='type-id-12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='n_cores' type-id='type-id-12' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='hr_option_info' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-24'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='alias' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='words' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='default_text' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='help' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='type' type-id='type-id-25' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='flags' type-id='type-id-26' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='hr_progress' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-27'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='stage' type-id='type-id-18' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='fraction' type-id='type-id-2' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='type-id-11' id='type-id-28'/>
    <typedef-decl name='__int64_t' type-id='type-id-16' id='type-id-29'/>
    <typedef-decl name='__uint32_t' type-id='type-id-30' id='type-id-31'/>
    <typedef-decl name='__uint64_t' type-id='type-id-14' id='type-id-32'/>
    <typedef-decl name='hr_answer' type-id='type-id-3' id='type-id-33'/>
    <typedef-decl name='hr_array' type-id='type-id-17' id='type-id-34'/>
    <typedef-decl name='hr_arrays' type-id='type-id-35' id='type-id-36'/>
    <typedef-decl name='hr_callback' type-id='type-id-37' id='type-id-38'/>
    <typedef-decl name='hr_column' type-id='type-id-22' id='type-id-39'/>
    <typedef-decl name='hr_column_kind' type-id='type-id-5' id='type-id-40'/>
    <typedef-decl name='hr_context' type-id='type-id-41' id='type-id-42'/>
    <typedef-decl name='hr_data' type-id='type-id-43' id='type-id-44'/>
    <typedef-decl name='hr_device' type-id='type-id-23' id='type-id-45'/>
    <typedef-decl name='hr_dtype' type-id='type-id-6' id='type-id-21'/>
    <typedef-decl name='hr_loss_fn' type-id='type-id-46' id='type-id-47'/>
    <typedef-decl name='hr_model' type-id='type-id-48' id='type-id-49'/>
    <typedef-decl name='hr_option_info' type-id='type-id-24' id='type-id-50'/>
    <typedef-decl name='hr_option_type' type-id='type-id-7' id='type-id-25'/>
    <typedef-decl name='hr_options' type-id='type-id-51' id='type-id-52'/>
    <typedef-decl name='hr_progress' type-id='type-id-27' id='type-id-53'/>
    <typedef-decl name='hr_progress_fn' type-id='type-id-54' id='type-id-55'/>
    <typedef-decl name='hr_reader' type-id='type-id-56' id='type-id-57'/>
    <typedef-decl name='hr_row_predictor' type-id='type-id-58' id='type-id-59'/>
    <typedef-decl name='hr_search' type-id='type-id-60' id='type-id-61'/>
    <typedef-decl name='hr_status' type-id='type-id-8' id='type-id-62'/>
    <typedef-decl name='hr_task_kind' type-id='type-id-9' id='type-id-63'/>
    <typedef-decl name='hr_warning' type-id='type-id-10' id='type-id-64'/>
    <typedef-decl name='hr_warning_fn' type-id='type-id-65' id='type-id-66'/>
    <typedef-decl name='int32_t' type-id='type-id-28' id='type-id-20'/>
    <typedef-decl name='int64_t' type-id='type-id-29' id='type-id-12'/>
    <typedef-decl name='uint32_t' type-id='type-id-31' id='type-id-26'/>
    <typedef-decl name='uint64_t' type-id='type-id-32' id='type-id-67'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='type-id-4'/>
    <type-decl name='unsigned int' size-in-bits='32' id='type-id-30'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-14'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-68'/>
    <pointer-type-def type-id='type-id-68' size-in-bits='64' id='type-id-18'/>
    <qualified-type-def type-id='type-id-18' const='yes' id='type-id-69'/>
    <pointer-type-def type-id='type-id-69' size-in-bits='64' id='type-id-70'/>
    <qualified-type-def type-id='type-id-2' const='yes' id='type-id-71'/>
    <pointer-type-def type-id='type-id-71' size-in-bits='64' id='type-id-72'/>
    <qualified-type-def type-id='type-id-34' const='yes' id='type-id-73'/>
    <pointer-type-def type-id='type-id-73' size-in-bits='64' id='type-id-74'/>
    <qualified-type-def type-id='type-id-36' const='yes' id='type-id-75'/>
    <pointer-type-def type-id='type-id-75' size-in-bits='64' id='type-id-76'/>
    <qualified-type-def type-id='type-id-39' const='yes' id='type-id-77'/>
    <pointer-type-def type-id='type-id-77' size-in-bits='64' id='type-id-78'/>
    <qualified-type-def type-id='type-id-42' const='yes' id='type-id-79'/>
    <pointer-type-def type-id='type-id-79' size-in-bits='64' id='type-id-80'/>
    <qualified-type-def type-id='type-id-44' const='yes' id='type-id-81'/>
    <pointer-type-def type-id='type-id-81' size-in-bits='64' id='type-id-82'/>
    <qualified-type-def type-id='type-id-45' const='yes' id='type-id-83'/>
    <pointer-type-def type-id='type-id-83' size-in-bits='64' id='type-id-84'/>
    <pointer-type-def type-id='type-id-84' size-in-bits='64' id='type-id-85'/>
    <qualified-type-def type-id='type-id-49' const='yes' id='type-id-86'/>
    <pointer-type-def type-id='type-id-86' size-in-bits='64' id='type-id-87'/>
    <qualified-type-def type-id='type-id-50' const='yes' id='type-id-88'/>
    <pointer-type-def type-id='type-id-88' size-in-bits='64' id='type-id-89'/>
    <qualified-type-def type-id='type-id-52' const='yes' id='type-id-90'/>
    <pointer-type-def type-id='type-id-90' size-in-bits='64' id='type-id-91'/>
    <qualified-type-def type-id='type-id-53' const='yes' id='type-id-92'/>
    <pointer-type-def type-id='type-id-92' size-in-bits='64' id='type-id-93'/>
    <qualified-type-def type-id='type-id-59' const='yes' id='type-id-94'/>
    <pointer-type-def type-id='type-id-94' size-in-bits='64' id='type-id-95'/>
    <qualified-type-def type-id='type-id-61' const='yes' id='type-id-96'/>
    <pointer-type-def type-id='type-id-96' size-in-bits='64' id='type-id-97'/>
    <qualified-type-def type-id='type-id-20' const='yes' id='type-id-98'/>
    <pointer-type-def type-id='type-id-98' size-in-bits='64' id='type-id-99'/>
    <qualified-type-def type-id='type-id-12' const='yes' id='type-id-100'/>
    <pointer-type-def type-id='type-id-100' size-in-bits='64' id='type-id-101'/>
    <pointer-type-def type-id='type-id-2' size-in-bits='64' id='type-id-102'/>
    <pointer-type-def type-id='type-id-36' size-in-bits='64' id='type-id-103'/>
    <pointer-type-def type-id='type-id-103' size-in-bits='64' id='type-id-104'/>
    <pointer-type-def type-id='type-id-42' size-in-bits='64' id='type-id-105'/>
    <pointer-type-def type-id='type-id-105' size-in-bits='64' id='type-id-106'/>
    <pointer-type-def type-id='type-id-44' size-in-bits='64' id='type-id-107'/>
    <pointer-type-def type-id='type-id-107' size-in-bits='64' id='type-id-108'/>
    <pointer-type-def type-id='type-id-49' size-in-bits='64' id='type-id-109'/>
    <pointer-type-def type-id='type-id-109' size-in-bits='64' id='type-id-110'/>
    <pointer-type-def type-id='type-id-52' size-in-bits='64' id='type-id-111'/>
    <pointer-type-def type-id='type-id-111' size-in-bits='64' id='type-id-112'/>
    <pointer-type-def type-id='type-id-57' size-in-bits='64' id='type-id-113'/>
    <pointer-type-def type-id='type-id-113' size-in-bits='64' id='type-id-114'/>
    <pointer-type-def type-id='type-id-59' size-in-bits='64' id='type-id-115'/>
    <pointer-type-def type-id='type-id-115' size-in-bits='64' id='type-id-116'/>
    <pointer-type-def type-id='type-id-61' size-in-bits='64' id='type-id-117'/>
    <pointer-type-def type-id='type-id-117' size-in-bits='64' id='type-id-118'/>
    <pointer-type-def type-id='type-id-119' size-in-bits='64' id='type-id-54'/>
    <pointer-type-def type-id='type-id-120' size-in-bits='64' id='type-id-46'/>
    <pointer-type-def type-id='type-id-12' size-in-bits='64' id='type-id-121'/>
    <pointer-type-def type-id='type-id-122' size-in-bits='64' id='type-id-37'/>
    <pointer-type-def type-id='type-id-123' size-in-bits='64' id='type-id-65'/>
    <pointer-type-def type-id='type-id-124' size-in-bits='64' id='type-id-19'/>
    <class-decl name='hr_arrays' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-35'/>
    <class-decl name='hr_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-41'/>
    <class-decl name='hr_data' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-43'/>
    <class-decl name='hr_model' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-48'/>
    <class-decl name='hr_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-51'/>
    <class-decl name='hr_reader' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-56'/>
    <class-decl name='hr_row_predictor' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-58'/>
    <class-decl name='hr_search' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-60'/>
    <type-decl name='void' id='type-id-124'/>
    <function-decl name='hr_version' mangled-name='hr_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_version'>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_context_new' mangled-name='hr_context_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_new'>
      <parameter type-id='type-id-106' name='ctx'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_context_free' mangled-name='hr_context_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_free'>
      <parameter type-id='type-id-105' name='ctx'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_context_message' mangled-name='hr_context_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_message'>
      <parameter type-id='type-id-80' name='ctx'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_context_set' mangled-name='hr_context_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_set'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-18' name='value'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_context_on_progress' mangled-name='hr_context_on_progress' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_on_progress'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-55' name='callback'/>
      <parameter type-id='type-id-19' name='user'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_context_on_warning' mangled-name='hr_context_on_warning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_on_warning'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-66' name='callback'/>
      <parameter type-id='type-id-19' name='user'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_context_interrupt' mangled-name='hr_context_interrupt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_interrupt'>
      <parameter type-id='type-id-105' name='ctx'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_context_device' mangled-name='hr_context_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_device'>
      <parameter type-id='type-id-80' name='ctx'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_context_device_reason' mangled-name='hr_context_device_reason' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_device_reason'>
      <parameter type-id='type-id-80' name='ctx'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_context_describe' mangled-name='hr_context_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_describe'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-12' name='index'/>
      <parameter type-id='type-id-85' name='device'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_context_join' mangled-name='hr_context_join' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_join'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-99' name='communicator'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_context_leave' mangled-name='hr_context_leave' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_leave'>
      <parameter type-id='type-id-105' name='ctx'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_context_rank' mangled-name='hr_context_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_rank'>
      <parameter type-id='type-id-80' name='ctx'/>
      <return type-id='type-id-20'/>
    </function-decl>
    <function-decl name='hr_context_n_ranks' mangled-name='hr_context_n_ranks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_n_ranks'>
      <parameter type-id='type-id-80' name='ctx'/>
      <return type-id='type-id-20'/>
    </function-decl>
    <function-decl name='hr_context_agree' mangled-name='hr_context_agree' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_context_agree'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='failure'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_learner_name' mangled-name='hr_learner_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_learner_name'>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_option_describe' mangled-name='hr_option_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_option_describe'>
      <parameter type-id='type-id-18' name='group'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-89'/>
    </function-decl>
    <function-decl name='hr_options_new' mangled-name='hr_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_new'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='group'/>
      <parameter type-id='type-id-112' name='options'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_free' mangled-name='hr_options_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_free'>
      <parameter type-id='type-id-111' name='options'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_options_set' mangled-name='hr_options_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_set'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-111' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-18' name='value'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_set_array' mangled-name='hr_options_set_array' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_set_array'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-111' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-72' name='values'/>
      <parameter type-id='type-id-12' name='n_values'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_set_map' mangled-name='hr_options_set_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_set_map'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-111' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-70' name='labels'/>
      <parameter type-id='type-id-72' name='values'/>
      <parameter type-id='type-id-12' name='n_values'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_set_callback' mangled-name='hr_options_set_callback' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_set_callback'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-111' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-38' name='callback'/>
      <parameter type-id='type-id-19' name='user'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_set_model' mangled-name='hr_options_set_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_set_model'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-111' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_set_data' mangled-name='hr_options_set_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_set_data'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-111' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-82' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_options_get' mangled-name='hr_options_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_options_get'>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-18' name='name'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_arrays_find' mangled-name='hr_arrays_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_arrays_find'>
      <parameter type-id='type-id-76' name='arrays'/>
      <parameter type-id='type-id-18' name='name'/>
      <return type-id='type-id-74'/>
    </function-decl>
    <function-decl name='hr_arrays_at' mangled-name='hr_arrays_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_arrays_at'>
      <parameter type-id='type-id-76' name='arrays'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-74'/>
    </function-decl>
    <function-decl name='hr_arrays_free' mangled-name='hr_arrays_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_arrays_free'>
      <parameter type-id='type-id-103' name='arrays'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_data_from_dense' mangled-name='hr_data_from_dense' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_from_dense'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-19' name='values'/>
      <parameter type-id='type-id-21' name='dtype'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <parameter type-id='type-id-12' name='n_cols'/>
      <parameter type-id='type-id-12' name='row_stride'/>
      <parameter type-id='type-id-12' name='col_stride'/>
      <parameter type-id='type-id-108' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_from_columns' mangled-name='hr_data_from_columns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_from_columns'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-78' name='columns'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <parameter type-id='type-id-12' name='n_cols'/>
      <parameter type-id='type-id-108' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_from_csr' mangled-name='hr_data_from_csr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_from_csr'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-19' name='values'/>
      <parameter type-id='type-id-21' name='dtype'/>
      <parameter type-id='type-id-19' name='indices'/>
      <parameter type-id='type-id-19' name='row_starts'/>
      <parameter type-id='type-id-21' name='index_dtype'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <parameter type-id='type-id-12' name='n_cols'/>
      <parameter type-id='type-id-108' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_from_cuda' mangled-name='hr_data_from_cuda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_from_cuda'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-19' name='values'/>
      <parameter type-id='type-id-21' name='dtype'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <parameter type-id='type-id-12' name='n_cols'/>
      <parameter type-id='type-id-12' name='row_stride'/>
      <parameter type-id='type-id-12' name='col_stride'/>
      <parameter type-id='type-id-20' name='gpu'/>
      <parameter type-id='type-id-19' name='stream'/>
      <parameter type-id='type-id-108' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_view' mangled-name='hr_data_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_view'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-101' name='rows'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <parameter type-id='type-id-108' name='view'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_free' mangled-name='hr_data_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_free'>
      <parameter type-id='type-id-107' name='data'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_data_set_target' mangled-name='hr_data_set_target' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_target'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-19' name='values'/>
      <parameter type-id='type-id-21' name='dtype'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <parameter type-id='type-id-12' name='n_targets'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_weights' mangled-name='hr_data_set_weights' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_weights'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-72' name='weights'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_groups' mangled-name='hr_data_set_groups' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_groups'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-101' name='groups'/>
      <parameter type-id='type-id-12' name='n_rows'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_names' mangled-name='hr_data_set_names' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_names'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-70' name='names'/>
      <parameter type-id='type-id-12' name='n_cols'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_categories' mangled-name='hr_data_set_categories' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_categories'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-12' name='column'/>
      <parameter type-id='type-id-70' name='categories'/>
      <parameter type-id='type-id-12' name='n_categories'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_table' mangled-name='hr_data_set_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_table'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-70' name='targets'/>
      <parameter type-id='type-id-12' name='n_targets'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_date' mangled-name='hr_data_set_date' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_date'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-12' name='column'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_first_row' mangled-name='hr_data_set_first_row' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_first_row'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <parameter type-id='type-id-12' name='first_row'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_set_part' mangled-name='hr_data_set_part' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_set_part'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-107' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_n_rows' mangled-name='hr_data_n_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_n_rows'>
      <parameter type-id='type-id-82' name='data'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_data_n_cols' mangled-name='hr_data_n_cols' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_n_cols'>
      <parameter type-id='type-id-82' name='data'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_data_is_table' mangled-name='hr_data_is_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_is_table'>
      <parameter type-id='type-id-82' name='data'/>
      <return type-id='type-id-11'/>
    </function-decl>
    <function-decl name='hr_data_column_name' mangled-name='hr_data_column_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_column_name'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='column'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_data_column_kind' mangled-name='hr_data_column_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_column_kind'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='column'/>
      <return type-id='type-id-40'/>
    </function-decl>
    <function-decl name='hr_data_n_categories' mangled-name='hr_data_n_categories' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_n_categories'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='column'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_data_category' mangled-name='hr_data_category' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_category'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='column'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_data_target_name' mangled-name='hr_data_target_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_target_name'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_data_kept_name' mangled-name='hr_data_kept_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_kept_name'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_data_kept_text' mangled-name='hr_data_kept_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_kept_text'>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-12' name='row'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_data_read' mangled-name='hr_data_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_read'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='path'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-108' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_data_read_part' mangled-name='hr_data_read_part' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_read_part'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='path'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-91' name='learner_options'/>
      <parameter type-id='type-id-108' name='data'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_reader_open' mangled-name='hr_reader_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_reader_open'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='path'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-114' name='reader'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_reader_next' mangled-name='hr_reader_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_reader_next'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-113' name='reader'/>
      <parameter type-id='type-id-108' name='chunk'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_reader_free' mangled-name='hr_reader_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_reader_free'>
      <parameter type-id='type-id-113' name='reader'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_data_inspect' mangled-name='hr_data_inspect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_data_inspect'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='path'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-104' name='report'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_train' mangled-name='hr_train' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_train'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-110' name='model'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_free' mangled-name='hr_model_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_free'>
      <parameter type-id='type-id-109' name='model'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_model_learner' mangled-name='hr_model_learner' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_learner'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_model_task' mangled-name='hr_model_task' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_task'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-63'/>
    </function-decl>
    <function-decl name='hr_model_n_cols' mangled-name='hr_model_n_cols' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_cols'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_schema' mangled-name='hr_model_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_schema'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-82'/>
    </function-decl>
    <function-decl name='hr_model_n_classes' mangled-name='hr_model_n_classes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_classes'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_class_name' mangled-name='hr_model_class_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_class_name'>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-12' name='index'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_model_n_outputs' mangled-name='hr_model_n_outputs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_outputs'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_first_class' mangled-name='hr_model_first_class' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_first_class'>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-12' name='output'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_arrays' mangled-name='hr_model_arrays' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_arrays'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-76'/>
    </function-decl>
    <function-decl name='hr_model_derive' mangled-name='hr_model_derive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_derive'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-104' name='arrays'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_options' mangled-name='hr_model_options' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_options'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-91'/>
    </function-decl>
    <function-decl name='hr_model_set_option' mangled-name='hr_model_set_option' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_set_option'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-109' name='model'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-18' name='value'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_fingerprint' mangled-name='hr_model_fingerprint' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_fingerprint'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-67'/>
    </function-decl>
    <function-decl name='hr_model_predict' mangled-name='hr_model_predict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_predict'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-102' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_decide' mangled-name='hr_model_decide' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_decide'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-102' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_n_decisions' mangled-name='hr_model_n_decisions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_decisions'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_predict_proba' mangled-name='hr_model_predict_proba' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_predict_proba'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-102' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_n_probabilities' mangled-name='hr_model_n_probabilities' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_probabilities'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_predict_interval' mangled-name='hr_model_predict_interval' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_predict_interval'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-2' name='coverage'/>
      <parameter type-id='type-id-102' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_apply' mangled-name='hr_model_apply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_apply'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-121' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_n_trees' mangled-name='hr_model_n_trees' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_trees'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_model_evaluate' mangled-name='hr_model_evaluate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_evaluate'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-104' name='scores'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_diagnose' mangled-name='hr_model_diagnose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_diagnose'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-104' name='curves'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_save' mangled-name='hr_model_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_save'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-18' name='path'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_save_buffer' mangled-name='hr_model_save_buffer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_save_buffer'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-19' name='buffer'/>
      <parameter type-id='type-id-121' name='size'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_load' mangled-name='hr_model_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_load'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-18' name='path'/>
      <parameter type-id='type-id-110' name='model'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_load_buffer' mangled-name='hr_model_load_buffer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_load_buffer'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-19' name='buffer'/>
      <parameter type-id='type-id-12' name='size'/>
      <parameter type-id='type-id-110' name='model'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_export' mangled-name='hr_model_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_export'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-18' name='format'/>
      <parameter type-id='type-id-18' name='path'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_row_predictor_new' mangled-name='hr_row_predictor_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_row_predictor_new'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-33' name='answer'/>
      <parameter type-id='type-id-116' name='predictor'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_row_predictor_new_interval' mangled-name='hr_row_predictor_new_interval' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_row_predictor_new_interval'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-2' name='coverage'/>
      <parameter type-id='type-id-116' name='predictor'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_row_predictor_free' mangled-name='hr_row_predictor_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_row_predictor_free'>
      <parameter type-id='type-id-115' name='predictor'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_row_predictor_n_answers' mangled-name='hr_row_predictor_n_answers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_row_predictor_n_answers'>
      <parameter type-id='type-id-95' name='predictor'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_row_predict' mangled-name='hr_row_predict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_row_predict'>
      <parameter type-id='type-id-115' name='predictor'/>
      <parameter type-id='type-id-72' name='numbers'/>
      <parameter type-id='type-id-70' name='texts'/>
      <parameter type-id='type-id-102' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_row_predictor_message' mangled-name='hr_row_predictor_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_row_predictor_message'>
      <parameter type-id='type-id-95' name='predictor'/>
      <return type-id='type-id-18'/>
    </function-decl>
    <function-decl name='hr_model_explain' mangled-name='hr_model_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_explain'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-104' name='results'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_shap' mangled-name='hr_model_shap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_shap'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-87' name='model'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-102' name='out'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_model_n_shap_outputs' mangled-name='hr_model_n_shap_outputs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_model_n_shap_outputs'>
      <parameter type-id='type-id-87' name='model'/>
      <return type-id='type-id-12'/>
    </function-decl>
    <function-decl name='hr_search_new' mangled-name='hr_search_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_search_new'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-91' name='settings'/>
      <parameter type-id='type-id-118' name='search'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_search_free' mangled-name='hr_search_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_search_free'>
      <parameter type-id='type-id-117' name='search'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='hr_search_vary' mangled-name='hr_search_vary' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_search_vary'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-117' name='search'/>
      <parameter type-id='type-id-18' name='name'/>
      <parameter type-id='type-id-70' name='values'/>
      <parameter type-id='type-id-12' name='n_values'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_search_add_candidate' mangled-name='hr_search_add_candidate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_search_add_candidate'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-117' name='search'/>
      <parameter type-id='type-id-91' name='candidate'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_search_add_split' mangled-name='hr_search_add_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_search_add_split'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-117' name='search'/>
      <parameter type-id='type-id-101' name='train'/>
      <parameter type-id='type-id-12' name='n_train'/>
      <parameter type-id='type-id-101' name='test'/>
      <parameter type-id='type-id-12' name='n_test'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_cross_validate' mangled-name='hr_cross_validate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_cross_validate'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-97' name='search'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-104' name='results'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_tune' mangled-name='hr_tune' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_tune'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-97' name='search'/>
      <parameter type-id='type-id-91' name='options'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-104' name='results'/>
      <parameter type-id='type-id-110' name='best'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='hr_compare' mangled-name='hr_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='hr_compare'>
      <parameter type-id='type-id-105' name='ctx'/>
      <parameter type-id='type-id-97' name='search'/>
      <parameter type-id='type-id-18' name='task'/>
      <parameter type-id='type-id-82' name='data'/>
      <parameter type-id='type-id-104' name='results'/>
      <parameter type-id='type-id-110' name='best'/>
      <return type-id='type-id-62'/>
    </function-decl>
    <function-decl name='takes_hr_progress_fn' mangled-name='takes_hr_progress_fn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='takes_hr_progress_fn'>
      <parameter type-id='type-id-55' name='callback'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='takes_hr_warning_fn' mangled-name='takes_hr_warning_fn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='takes_hr_warning_fn'>
      <parameter type-id='type-id-66' name='callback'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='takes_hr_callback' mangled-name='takes_hr_callback' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='takes_hr_callback'>
      <parameter type-id='type-id-38' name='callback'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-decl name='takes_hr_loss_fn' mangled-name='takes_hr_loss_fn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='takes_hr_loss_fn'>
      <parameter type-id='type-id-47' name='callback'/>
      <return type-id='type-id-124'/>
    </function-decl>
    <function-type size-in-bits='64' id='type-id-119'>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-93'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-120'>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-12'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-72'/>
      <parameter type-id='type-id-102'/>
      <parameter type-id='type-id-102'/>
      <parameter type-id='type-id-102'/>
      <return type-id='type-id-11'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-122'>
      <return type-id='type-id-124'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-123'>
      <parameter type-id='type-id-19'/>
      <parameter type-id='type-id-64'/>
      <parameter type-id='type-id-18'/>
      <return type-id='type-id-124'/>
    </function-type>
  </abi-instr>
</abi-corpus>
