/* The arithmetic of secure sessions: each agrees on a key, signs, verifies and sends records. Prints one checksum. */
#include "mbedtls/chachapoly.h"
#include "mbedtls/ecdh.h"
#include "mbedtls/ecdsa.h"
#include "mbedtls/gcm.h"
#include "mbedtls/hmac_drbg.h"
#include "mbedtls/sha256.h"
#include <stdio.h>
#include <stdlib.h>

enum { SESSIONS = 110, RECORDS = 32, RECORD_BYTES = 16384, KEY_BYTES = 32 };
#define RANDOM mbedtls_hmac_drbg_random, &generator

static mbedtls_hmac_drbg_context generator;
static unsigned char record[RECORD_BYTES], sealed[RECORD_BYTES];

static void must(int error) {
  if (error)
    abort();
}

static void agree(unsigned char *key) {
  mbedtls_ecdh_context client, server;
  unsigned char message[256];
  const unsigned char *next = message;
  size_t size;
  mbedtls_ecdh_init(&client);
  mbedtls_ecdh_init(&server);
  must(mbedtls_ecdh_setup(&server, MBEDTLS_ECP_DP_SECP256R1));
  must(mbedtls_ecdh_make_params(&server, &size, message, sizeof message, RANDOM));
  must(mbedtls_ecdh_read_params(&client, &next, message + size));
  must(mbedtls_ecdh_make_public(&client, &size, message, sizeof message, RANDOM));
  must(mbedtls_ecdh_read_public(&server, message, size));
  must(mbedtls_ecdh_calc_secret(&server, &size, key, KEY_BYTES, RANDOM));
  mbedtls_ecdh_free(&client);
  mbedtls_ecdh_free(&server);
}

static void authenticate(mbedtls_ecdsa_context *identity, const unsigned char *hash) {
  unsigned char signature[MBEDTLS_ECDSA_MAX_LEN];
  size_t size;
  must(mbedtls_ecdsa_write_signature(identity, MBEDTLS_MD_SHA256, hash, KEY_BYTES, signature, &size, RANDOM));
  must(mbedtls_ecdsa_read_signature(identity, hash, KEY_BYTES, signature, size));
}

/* The two ciphers take turns, and each seals what the other made. */
static void sendRecords(const unsigned char *key, mbedtls_sha256_context *digest) {
  mbedtls_gcm_context gcm;
  mbedtls_chachapoly_context chacha;
  mbedtls_gcm_init(&gcm);
  mbedtls_chachapoly_init(&chacha);
  must(mbedtls_gcm_setkey(&gcm, MBEDTLS_CIPHER_ID_AES, key, 128));
  must(mbedtls_chachapoly_setkey(&chacha, key));
  for (int i = 0; i < RECORDS; i++) {
    unsigned char nonce[12] = {i}, tag[16];
    must(mbedtls_gcm_crypt_and_tag(&gcm, MBEDTLS_GCM_ENCRYPT, RECORD_BYTES, nonce, sizeof nonce, NULL, 0, record,
                                   sealed, sizeof tag, tag));
    must(mbedtls_sha256_update_ret(digest, tag, sizeof tag));
    must(mbedtls_chachapoly_encrypt_and_tag(&chacha, RECORD_BYTES, nonce, NULL, 0, sealed, record, tag));
    must(mbedtls_sha256_update_ret(digest, tag, sizeof tag));
    must(mbedtls_sha256_update_ret(digest, record, RECORD_BYTES));
  }
  mbedtls_gcm_free(&gcm);
  mbedtls_chachapoly_free(&chacha);
}

int main(void) {
  unsigned char key[KEY_BYTES] = {0};
  mbedtls_ecdsa_context identity;
  mbedtls_sha256_context digest;
  mbedtls_hmac_drbg_init(&generator);
  mbedtls_ecdsa_init(&identity);
  mbedtls_sha256_init(&digest);
  must(mbedtls_hmac_drbg_seed_buf(&generator, mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), key, sizeof key));
  must(mbedtls_ecdsa_genkey(&identity, MBEDTLS_ECP_DP_SECP256R1, RANDOM));
  must(mbedtls_sha256_starts_ret(&digest, 0));
  for (int session = 0; session < SESSIONS; session++) {
    agree(key);
    authenticate(&identity, key);
    sendRecords(key, &digest);
  }
  must(mbedtls_sha256_finish_ret(&digest, key));
  printf("%02x%02x%02x%02x\n", key[0], key[1], key[2], key[3]);
  return 0;
}
