bowhead_library(network PUBLIC bowhead_consensus PkgConfig::grpc
                        PRIVATE bowhead_config spdlog::spdlog OpenSSL::Crypto)
