bowhead_test(client bowhead_client)
