#include "web/certificate.h"

#include <gnutls/abstract.h>
#include <gnutls/crypto.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "web/base_url.h"

#define PEM_LIMIT_BYTES (1U << 20)
#define UNREADABLE_REMEDY "Check the path, and that the server's account can read the file."

enum {
	SHA256_BYTES = 32,
	DNS_NAME_BYTES = 256
};

struct chain {
	gnutls_x509_crt_t *items;
	unsigned count;
	unsigned used; /* those at the front, which lead from the server's own towards a root */
};

static void chain_deinit(struct chain *chain)
{
	for (unsigned i = 0; i < chain->count; i++)
		gnutls_x509_crt_deinit(chain->items[i]);
	gnutls_free(chain->items);
}
DEFINE_AUTO_DEINIT(chain)

void tls_key_close(gnutls_x509_privkey_t *key)
{
	gnutls_x509_privkey_deinit(TAKE(*key));
}

void tls_datum_deinit(gnutls_datum_t *datum)
{
	gnutls_free(datum->data);
}

static gnutls_datum_t as_datum(const struct buffer *content)
{
	return (gnutls_datum_t){(unsigned char *)buffer_text(content), (unsigned)content->size};
}

static gnutls_x509_crt_fmt_t format_of(const struct buffer *content)
{
	return strstr(buffer_text(content), "-----BEGIN") ? GNUTLS_X509_FMT_PEM
							  : GNUTLS_X509_FMT_DER;
}

struct error *tls_key_load(const char *path, gnutls_x509_privkey_t *out)
{
	AUTO(buffer) struct buffer content = {0};
	AUTO_TLS_KEY gnutls_x509_privkey_t key = NULL;

	TRY(error_with_remedy(file_read(path, PEM_LIMIT_BYTES, &content), UNREADABLE_REMEDY));
	if (strstr(buffer_text(&content), "BEGIN ENCRYPTED") ||
	    strstr(buffer_text(&content), "4,ENCRYPTED"))
		return error_create(ERROR_INVALID,
				    "Write a copy without it: `openssl pkey -in KEY -out NEW_KEY`.",
				    "The key in %s is encrypted with a passphrase", path);

	const gnutls_datum_t datum = as_datum(&content);

	if (gnutls_x509_privkey_init(&key) < 0 ||
	    gnutls_x509_privkey_import2(key, &datum, format_of(&content), NULL, 0) < 0)
		return error_create(ERROR_INVALID,
				    "Give --tls-key the PEM file that says BEGIN ... PRIVATE KEY.",
				    "%s holds no private key that can be read", path);
	*out = TAKE(key);
	return NULL;
}

static struct error *read_chain(const char *path, struct chain *chain)
{
	AUTO(buffer) struct buffer content = {0};

	TRY(error_with_remedy(file_read(path, PEM_LIMIT_BYTES, &content), UNREADABLE_REMEDY));

	const gnutls_datum_t datum = as_datum(&content);

	if (gnutls_x509_crt_list_import2(&chain->items, &chain->count, &datum, format_of(&content),
					 0) >= 0)
		return NULL;
	*chain = (struct chain){0};
	return error_create(
		ERROR_INVALID,
		"Give --tls-cert the PEM file that says BEGIN CERTIFICATE. For a .pfx or "
		".p12: `openssl pkcs12 -nodes -in FILE -out both.pem`.",
		"%s holds no certificate that can be read", path);
}

static bool is_for_key(gnutls_x509_crt_t certificate, gnutls_x509_privkey_t key)
{
	unsigned char ids[2][SHA256_BYTES];
	size_t sizes[2] = {SHA256_BYTES, SHA256_BYTES};

	return gnutls_x509_crt_get_key_id(certificate, GNUTLS_KEYID_USE_SHA256, ids[0],
					  &sizes[0]) >= 0 &&
	       gnutls_x509_privkey_get_key_id(key, GNUTLS_KEYID_USE_SHA256, ids[1], &sizes[1]) >=
		       0 &&
	       memcmp(ids[0], ids[1], SHA256_BYTES) == 0;
}

/* Moves the key's own certificate to the front, or after it the issuer of the last one there. */
static bool use_next(struct chain *chain, gnutls_x509_privkey_t key)
{
	for (unsigned i = chain->used; i < chain->count; i++) {
		gnutls_x509_crt_t next = chain->items[i];

		if (chain->used ? gnutls_x509_crt_check_issuer(chain->items[chain->used - 1], next)
				: is_for_key(next, key)) {
			chain->items[i] = chain->items[chain->used];
			chain->items[chain->used++] = next;
			return true;
		}
	}
	return false;
}

static bool is_trusted_here(const struct chain *chain)
{
	gnutls_x509_trust_list_t authorities = NULL;
	unsigned faults = 0;

	/* Reading the authorities takes a while, and none vouches for one that signs itself. */
	if (gnutls_x509_crt_check_issuer(chain->items[0], chain->items[0]) ||
	    gnutls_x509_trust_list_init(&authorities, 0) < 0)
		return false;

	bool is_trusted = gnutls_x509_trust_list_add_system_trust(authorities, 0, 0) > 0 &&
			  gnutls_x509_trust_list_verify_crt(authorities, chain->items, chain->used,
							    0, &faults, NULL) >= 0 &&
			  !faults;

	gnutls_x509_trust_list_deinit(authorities, true);
	return is_trusted;
}

static char *make_fingerprint(gnutls_x509_crt_t own)
{
	unsigned char digest[SHA256_BYTES];
	size_t size = sizeof(digest);
	AUTO(buffer) struct buffer text = {0};

	if (gnutls_x509_crt_get_fingerprint(own, GNUTLS_DIG_SHA256, digest, &size) < 0)
		return NULL;
	for (size_t i = 0; i < size; i++)
		buffer_format(&text, "%s%02X", i ? ":" : "", digest[i]);
	return buffer_take(&text);
}

static char *make_pin(gnutls_x509_crt_t own)
{
	unsigned char digest[SHA256_BYTES];
	size_t size = sizeof(digest);
	AUTO_TLS_DATUM gnutls_datum_t encoded = {0};

	/* This id is the digest of the SubjectPublicKeyInfo. */
	if (gnutls_x509_crt_get_key_id(own, GNUTLS_KEYID_USE_SHA256, digest, &size) < 0 ||
	    gnutls_base64_encode2(&(gnutls_datum_t){digest, SHA256_BYTES}, &encoded) < 0)
		return NULL;
	return text_format("sha256//%.*s", (int)encoded.size, encoded.data);
}

static char *chain_to_pem(const struct chain *chain)
{
	AUTO(buffer) struct buffer text = {0};

	for (unsigned i = 0; i < chain->used; i++) {
		AUTO_TLS_DATUM gnutls_datum_t pem = {0};

		if (gnutls_x509_crt_export2(chain->items[i], GNUTLS_X509_FMT_PEM, &pem) < 0)
			return NULL;
		buffer_append(&text, pem.data, pem.size);
	}
	return buffer_take(&text);
}

static char *key_to_pem(gnutls_x509_privkey_t key)
{
	AUTO_TLS_DATUM gnutls_datum_t pem = {0};

	if (gnutls_x509_privkey_export2_pkcs8(key, GNUTLS_X509_FMT_PEM, NULL, GNUTLS_PKCS_PLAIN,
					      &pem) < 0)
		return NULL;
	return memory_copy(pem.data, pem.size);
}

struct error *certificate_load(const char *path, const char *key_path, struct certificate *out)
{
	AUTO(chain) struct chain chain = {0};
	AUTO_TLS_KEY gnutls_x509_privkey_t key = NULL;

	TRY(read_chain(path, &chain));
	TRY(tls_key_load(key_path, &key));
	while (use_next(&chain, key))
		continue;
	if (!chain.used)
		return error_create(ERROR_INVALID, "Give --tls-key the key that it was issued for.",
				    "The key in %s does not belong to the certificate in %s",
				    key_path, path);
	out->chain_pem = chain_to_pem(&chain);
	out->key_pem = key_to_pem(key);
	out->is_trusted = is_trusted_here(&chain);
	out->own = TAKE(chain.items[0]);
	out->fingerprint = make_fingerprint(out->own);
	out->pin = make_pin(out->own);
	out->valid_from = gnutls_x509_crt_get_activation_time(out->own);
	out->valid_until = gnutls_x509_crt_get_expiration_time(out->own);
	if (out->chain_pem && out->key_pem && out->fingerprint && out->pin)
		return NULL;
	return error_create(ERROR_UNSUPPORTED, "Use an RSA, ECDSA or Ed25519 key.",
			    "The TLS library cannot use the certificate in %s", path);
}

void certificate_deinit(struct certificate *certificate)
{
	free(certificate->chain_pem);
	free(certificate->key_pem);
	free(certificate->fingerprint);
	free(certificate->pin);
	gnutls_x509_crt_deinit(certificate->own);
	*certificate = (struct certificate){0};
}

bool certificate_covers(const struct certificate *certificate, const char *host)
{
	AUTO_FREE char *bare = host_without_brackets(host);

	return certificate->own && gnutls_x509_crt_check_hostname(certificate->own, bare);
}

char *certificate_first_name(const struct certificate *certificate)
{
	for (unsigned i = 0; certificate->own; i++) {
		char name[DNS_NAME_BYTES] = "";
		size_t size = sizeof(name) - 1;
		int type = gnutls_x509_crt_get_subject_alt_name(certificate->own, i, name, &size,
								NULL);

		if (type < 0)
			break;
		if (type == GNUTLS_SAN_DNSNAME && host_is_name(name) && !host_is_loopback(name))
			return text_copy(name);
	}
	return NULL;
}
