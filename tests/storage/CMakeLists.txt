bowhead_test(storage bowhead_storage)
