bowhead_library(base PUBLIC fmt::fmt PRIVATE OpenSSL::Crypto PkgConfig::sodium Boost::headers)
