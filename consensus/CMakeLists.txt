bowhead_library(consensus SUBFOLDERS rules PUBLIC bowhead_base bowhead_proto Boost::headers)
