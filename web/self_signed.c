#include "web/self_signed.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <gnutls/crypto.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/path.h"
#include "web/base_url.h"

#define DAY_S ((time_t)24 * 60 * 60)

enum {
	/* Apple's systems refuse one of more than 825 days. */
	LIFETIME_DAYS = 820,
	/* It is renewed only at a start, and a server may run for months. */
	RENEWAL_DAYS = 365,
	SERIAL_BYTES = 16
};

static struct error *check(int code)
{
	if (code >= 0)
		return NULL;
	return error_create(ERROR_FAILED, "Give a certificate with --tls-cert and --tls-key.",
			    "Cannot generate a certificate: %s", gnutls_strerror(code));
}

/* The file is whole or as it was, whenever the machine stops. */
static struct error *save(const char *path, const gnutls_datum_t *pem)
{
	AUTO_FREE char *draft = text_format("%s.new", path);
	AUTO_FD int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0 || !file_write_all(fd, pem->data, pem->size) || fsync(fd) != 0 ||
	    rename(draft, path) != 0)
		return error_from_errno(errno, "Check the data folder's owner and free space.",
					"Cannot write %s", path);
	return NULL;
}

static struct error *create_key(const char *path)
{
	AUTO_TLS_KEY gnutls_x509_privkey_t key = NULL;
	AUTO_TLS_DATUM gnutls_datum_t pem = {0};

	TRY(check(gnutls_x509_privkey_init(&key)));
	TRY(check(gnutls_x509_privkey_generate(
		key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0)));
	TRY(check(gnutls_x509_privkey_export2_pkcs8(key, GNUTLS_X509_FMT_PEM, NULL,
						    GNUTLS_PKCS_PLAIN, &pem)));
	return save(path, &pem);
}

static struct error *add_host(gnutls_x509_crt_t draft, const char *host)
{
	AUTO_FREE char *bare = host_without_brackets(host);
	bool is_ipv6 = host[0] == '[';
	struct in6_addr address;

	if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, bare, &address) == 1)
		return check(gnutls_x509_crt_set_subject_alt_name(
			draft, GNUTLS_SAN_IPADDRESS, &address,
			is_ipv6 ? sizeof(struct in6_addr) : sizeof(struct in_addr),
			GNUTLS_FSAN_APPEND));
	return check(gnutls_x509_crt_set_subject_alt_name(
		draft, GNUTLS_SAN_DNSNAME, host, (unsigned)strlen(host), GNUTLS_FSAN_APPEND));
}

static struct error *describe(gnutls_x509_crt_t draft, const struct text_list *hosts)
{
	/* A day early, for clients whose clocks are behind. */
	time_t start = time(NULL) - DAY_S;
	unsigned char serial[SERIAL_BYTES];

	TRY(check(gnutls_rnd(GNUTLS_RND_NONCE, serial, sizeof(serial))));
	/* It must be positive, and start with no zero. */
	serial[0] = 1;
	TRY(check(gnutls_x509_crt_set_version(draft, 3)));
	TRY(check(gnutls_x509_crt_set_serial(draft, serial, sizeof(serial))));
	TRY(check(gnutls_x509_crt_set_dn(draft, "CN=Perfboard server", NULL)));
	TRY(check(gnutls_x509_crt_set_activation_time(draft, start)));
	TRY(check(gnutls_x509_crt_set_expiration_time(draft, start + LIFETIME_DAYS * DAY_S)));
	/* No authority: whoever trusts it must not trust its key for other sites. */
	TRY(check(gnutls_x509_crt_set_basic_constraints(draft, false, -1)));
	TRY(check(gnutls_x509_crt_set_key_purpose_oid(draft, GNUTLS_KP_TLS_WWW_SERVER, false)));
	for (size_t i = 0; i < hosts->count; i++)
		TRY(add_host(draft, hosts->items[i]));
	return NULL;
}

static struct error *issue(const char *path, const char *key_path, const struct text_list *hosts)
{
	AUTO(certificate) struct certificate draft = {0};
	AUTO_TLS_KEY gnutls_x509_privkey_t key = NULL;
	AUTO_TLS_DATUM gnutls_datum_t pem = {0};

	TRY(error_with_remedy(tls_key_load(key_path, &key),
			      "Restore it from a backup. Or remove it to get a new one; every node "
			      "then needs the new pin."));
	TRY(check(gnutls_x509_crt_init(&draft.own)));
	TRY(check(gnutls_x509_crt_set_key(draft.own, key)));
	TRY(describe(draft.own, hosts));
	TRY(check(gnutls_x509_crt_sign2(draft.own, draft.own, key, GNUTLS_DIG_SHA256, 0)));
	TRY(check(gnutls_x509_crt_export2(draft.own, GNUTLS_X509_FMT_PEM, &pem)));
	return save(path, &pem);
}

static bool will_do(const struct certificate *certificate, const struct text_list *hosts)
{
	time_t now = time(NULL);

	for (size_t i = 0; i < hosts->count; i++) {
		if (!certificate_covers(certificate, hosts->items[i]))
			return false;
	}
	return certificate->valid_from <= now &&
	       now + RENEWAL_DAYS * DAY_S < certificate->valid_until;
}

struct error *self_signed_load(const char *data_folder, const struct text_list *hosts,
			       struct certificate *out)
{
	AUTO_FREE char *folder = path_join(data_folder, "tls");
	AUTO_FREE char *path = path_join(folder, "certificate.pem");
	AUTO_FREE char *key_path = path_join(folder, "key.pem");

	TRY(file_make_directories(folder, 0700));
	if (access(key_path, F_OK) != 0 && errno == ENOENT)
		TRY(create_key(key_path));

	AUTO(error) struct error *unusable = certificate_load(path, key_path, out);

	if (!unusable && will_do(out, hosts))
		return NULL;
	certificate_deinit(out);
	TRY(issue(path, key_path, hosts));
	return certificate_load(path, key_path, out);
}
