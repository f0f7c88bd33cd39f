bowhead_library(network PUBLIC bowhead_consensus PkgConfig::grpc
                        PRIVATE spdlog::spdlog OpenSSL::Crypto)
