/* The certificate and key that the server shows to its clients. */
#pragma once

#include <gnutls/x509.h>
#include <time.h>

#include "core/base/error.h"
#include "core/base/text.h"

/* All zeros is none. */
struct certificate {
	char *chain_pem; /* the server's own certificate first, and then its issuers */
	char *key_pem;
	char *fingerprint; /* SHA-256 of the certificate, as browsers show it */
	char *pin;	   /* SHA-256 of the public key, as curl takes it: sha256//BASE64 */
	time_t valid_from;
	time_t valid_until;
	bool is_trusted; /* an authority that this machine trusts vouches for it */
	gnutls_x509_crt_t own;
};

/* The files are PEM or DER, and may be the same one. A chain may be in any order. */
struct error *certificate_load(const char *path, const char *key_path, struct certificate *out);
void certificate_deinit(struct certificate *certificate);
DEFINE_AUTO_DEINIT(certificate)

/* `host` is as in a URL. */
bool certificate_covers(const struct certificate *certificate, const char *host);

/* The first DNS name that it is for, other than a wildcard or localhost, or NULL. Free it. */
char *certificate_first_name(const struct certificate *certificate);

/* For the files that work with GnuTLS. */
struct error *tls_key_load(const char *path, gnutls_x509_privkey_t *out);
void tls_key_close(gnutls_x509_privkey_t *key);
void tls_datum_deinit(gnutls_datum_t *datum);
#define AUTO_TLS_KEY __attribute__((cleanup(tls_key_close)))
#define AUTO_TLS_DATUM __attribute__((cleanup(tls_datum_deinit)))
