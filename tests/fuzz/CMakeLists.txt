bowhead_test(fuzz bowhead_fuzz)
