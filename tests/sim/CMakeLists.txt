bowhead_test(sim bowhead_sim)
