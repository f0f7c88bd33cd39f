bowhead_library(config PUBLIC bowhead_base
                PRIVATE Boost::headers OpenSSL::Crypto tomlplusplus::tomlplusplus)
