/* GNU ld keeps every entry of a section whose __start_ symbol is used, and so every global. With
   --gc-sections the link wraps those symbols, and these take their place. */
PROVIDE_HIDDEN(__wrap___start_weavec_globals = ADDR(weavec_globals));
PROVIDE_HIDDEN(__wrap___stop_weavec_globals = ADDR(weavec_globals) + SIZEOF(weavec_globals));
