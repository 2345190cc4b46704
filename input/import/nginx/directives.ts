/**
 * The directives of NGINX and NGINX Plus for HTTP: by the blocks that allow them, then by their number of arguments
 * and their kind. A directive with a kind other than `block` may stand once in a block. `*` is each of the protocols.
 */
export const DIRECTIVES: Record<string, Record<string, string>> = {
  main: {
    "0 block": "events http mail mgmt stream",
    "1": "debug_points env load_module ssl_engine worker_priority",
    "1 flag": "daemon master_process pcre_jit quic_bpf ssl_object_cache_inheritable",
    "1 number": "worker_rlimit_nofile",
    "1 offset": "worker_rlimit_core",
    "1 once": "lock_file pid worker_processes working_directory",
    "1 time": "timer_resolution worker_shutdown_timeout",
    "1+": "error_log worker_cpu_affinity",
    "1-2": "user",
    "2-3": "thread_pool",
  },
  events: {
    "1": "debug_connection use",
    "1 flag": "accept_mutex multi_accept",
    "1 number": "epoll_events worker_aio_requests worker_connections",
    "1 time": "accept_mutex_delay",
  },
  upstream: {
    "0": "ip_hash least_conn ntlm",
    "0-2": "random",
    "1 number": "keepalive_requests",
    "1 once": "state",
    "1 time": "keepalive_time keepalive_timeout resolver_timeout",
    "1+": "least_time resolver server sticky",
    "1-2": "hash queue zone",
    "1-2 once": "keepalive",
  },
  http: {
    "0 block": "server",
    "1 block": "match upstream",
    "1 number": `map_hash_bucket_size map_hash_max_size server_names_hash_bucket_size server_names_hash_max_size
      variables_hash_bucket_size variables_hash_max_size`,
    "1 size": "http2_recv_buffer_size",
    "1-2 block": "geo",
    "2": "limit_conn_zone",
    "2 block": "charset_map map split_clients",
    "2+": "*_cache_path log_format",
    "3-4": "limit_req_zone",
  },
  "http server": {
    "1": `http2_idle_timeout http2_max_field_size http2_max_header_size http2_max_requests http2_recv_timeout ssl
      ssl_certificate ssl_certificate_key ssl_ocsp ssl_ocsp_cache ssl_password_file ssl_session_ticket_key
      ssl_verify_client`,
    "1 flag": `http2 http3 http3_hq ignore_invalid_headers merge_slashes quic_gso quic_retry ssl_early_data
      ssl_prefer_server_ciphers ssl_reject_handshake ssl_session_tickets ssl_stapling ssl_stapling_verify
      underscores_in_headers`,
    "1 number": `http2_max_concurrent_pushes http2_max_concurrent_streams http2_streams_index_size max_headers
      ssl_verify_depth`,
    "1 once": `ssl_ciphers ssl_client_certificate ssl_crl ssl_dhparam ssl_ecdh_curve ssl_ocsp_responder
      ssl_stapling_file ssl_stapling_responder ssl_trusted_certificate`,
    "1 seconds": "ssl_session_timeout",
    "1 size": `client_header_buffer_size connection_pool_size http2_body_preread_size http2_pool_size
      request_pool_size ssl_buffer_size`,
    "1 time": "client_header_timeout",
    "1+": `http3_max_concurrent_streams http3_stream_buffer_size quic_active_connection_id_limit quic_host_key
      ssl_certificate_cache ssl_key_log ssl_protocols`,
    "1-2": "ssl_session_cache",
    "2": "large_client_header_buffers ssl_conf_command",
  },
  "http server location": {
    "0 block": "types",
    "1": `*_hide_header *_pass_header *_ssl_certificate *_ssl_certificate_key *_ssl_name *_ssl_password_file *_store
      aio ancient_browser_value auth_request autoindex_format client_body_in_file_only directio fastcgi_catch_stderr
      fastcgi_split_path_info gzip_http_version gzip_static http2_push if_modified_since limit_conn_log_level
      limit_req_log_level lingering_close mirror modern_browser_value proxy_method real_ip_header satisfy secure_link
      secure_link_md5 server_tokens set_real_ip_from userid userid_expires userid_mark`,
    "1 flag": `*_buffering *_cache_background_update *_cache_lock *_cache_revalidate *_force_ranges
      *_ignore_client_abort *_intercept_errors *_pass_request_body *_pass_request_headers *_request_buffering
      *_socket_keepalive *_ssl_server_name *_ssl_session_reuse *_ssl_verify absolute_redirect aio_write autoindex
      autoindex_exact_size autoindex_localtime chunked_transfer_encoding client_body_in_single_buffer
      create_full_put_path etag fastcgi_keep_conn gunzip gzip_no_buffer gzip_vary http2_push_preload
      limit_conn_dry_run limit_req_dry_run log_not_found log_subrequest mirror_request_body mp4_start_key_frame
      msie_padding msie_refresh open_file_cache_errors open_file_cache_events port_in_redirect
      proxy_cache_convert_head real_ip_recursive recursive_error_pages reset_timedout_connection
      server_name_in_redirect ssi_ignore_recycled_buffers ssi_last_modified ssi_silent_errors
      sub_filter_last_modified sub_filter_once tcp_nodelay tcp_nopush`,
    "1 number": `*_cache_min_uses *_next_upstream_tries *_ssl_verify_depth gzip_comp_level keepalive_requests
      limit_conn_status limit_req_status max_ranges memcached_gzip_flag min_delete_depth open_file_cache_min_uses
      proxy_headers_hash_bucket_size proxy_headers_hash_max_size types_hash_bucket_size types_hash_max_size
      userid_service uwsgi_modifier1 uwsgi_modifier2`,
    "1 offset": "*_cache_max_range_offset client_max_body_size directio_alignment",
    "1 once": `*_cache *_cache_key *_ssl_ciphers *_ssl_crl *_ssl_trusted_certificate add_after_body add_before_body
      default_type fastcgi_index proxy_http_version proxy_set_body secure_link_secret userid_domain userid_name
      userid_p3p userid_path uwsgi_string`,
    "1 seconds": "open_file_cache_valid",
    "1 size": `*_buffer_size *_busy_buffers_size *_limit_rate *_max_temp_file_size *_send_lowat
      *_temp_file_write_size client_body_buffer_size gzip_hash gzip_min_length gzip_window http2_chunk_size
      mp4_buffer_size mp4_max_buffer_size postpone_gzipping postpone_output read_ahead send_lowat sendfile_max_chunk
      slice ssi_min_file_chunk ssi_value_length subrequest_output_buffer_size`,
    "1 time": `*_cache_lock_age *_cache_lock_timeout *_connect_timeout *_next_upstream_timeout *_read_timeout
      *_send_timeout auth_delay client_body_timeout keepalive_min_timeout keepalive_time lingering_time
      lingering_timeout resolver_timeout send_timeout`,
    "1+": `*_cache_bypass *_cache_methods *_cache_purge *_cache_use_stale *_cache_valid *_ignore_headers
      *_next_upstream *_no_cache *_ssl_certificate_cache *_ssl_protocols addition_types ancient_browser charset_types
      dav_methods early_hints error_log gzip_disable gzip_proxied gzip_types index resolver ssi_types
      sub_filter_types`,
    "1-2": `*_bind disable_symlinks keepalive_disable modern_browser open_file_cache
      proxy_cookie_domain proxy_cookie_path proxy_redirect status_format`,
    "1-2 once": "keepalive_timeout",
    "1-3": "*_store_access dav_access limit_req userid_flags",
    "1-4": "*_temp_path client_body_temp_path open_log_file_cache proxy_cookie_flags",
    "2": `*_buffers *_set_header *_ssl_conf_command auth_request_set gunzip_buffers gzip_buffers limit_conn
      output_buffers sub_filter`,
    "2-3": "*_param",
  },
  "http server location limit_except": {
    "1": "allow auth_basic auth_basic_user_file deny",
  },
  "http server location location_if": {
    "1": "charset limit_rate limit_rate_after source_charset",
    "1 flag": "gzip override_charset sendfile ssi",
    "1 once": "post_action root",
    "1-2 once": "expires",
    "2+": "error_page",
    "2-3": "add_header add_trailer",
  },
  "http server location location_if limit_except": {
    "1+": "access_log",
  },
  "http server location server_if location_if": {
    "1 flag": "rewrite_log uninitialized_variable_warn",
  },
  server: {
    "1+": "listen server_name",
  },
  "server location": {
    "0-1": "stub_status",
    "1 number": "referer_hash_bucket_size referer_hash_max_size",
    "1+": "valid_referers",
    "1+ block": "if",
    "1-2 block": "location",
    "2+ once": "try_files",
  },
  "server location location_if": {
    "1": "status_zone",
  },
  "server location server_if location_if": {
    "0": "break",
    "1-2": "return",
    "2": "set",
    "2-3": "rewrite",
  },
  location: {
    "0": "empty_gif flv internal mp4 status upstream_conf",
    "0+": "api health_check",
    "1 flag": "random_index",
    "1 once": "alias",
    "1+ block": "limit_except",
  },
  "location location_if": {
    "1 once": "*_pass",
  },
  "location location_if limit_except": {
    "1 once": "proxy_pass",
  },
};
