// One end's credentials for the client port, as a directory: ca.crt, tls.crt and tls.key. A
// server's certificate names the hosts that clients dial.
#pragma once

#include <filesystem>

#include "config/certificates.h"
#include "config/node_config.h"

namespace bowhead {

// Throws UsageError if a file is missing or unreadable, or the key is not the certificate's.
TlsCredentials LoadTlsCredentials(const std::filesystem::path& directory);
// Throws UsageError, and writes nothing, if one of the files exists.
void SaveTlsCredentials(const std::filesystem::path& directory, const TlsCredentials& credentials);

// The same for an authority's directory: ca.crt and ca.key.
TlsIdentity LoadAuthority(const std::filesystem::path& directory);
void SaveAuthority(const std::filesystem::path& directory, const TlsIdentity& authority);

}  // namespace bowhead
