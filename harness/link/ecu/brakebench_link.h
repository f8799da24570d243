/* The ECU's side of the link to brakebench, over a serial port or UDP.
 *
 * Build brakebench_link.c into your firmware beside a controller that keeps to brakebench.h. Define
 * the three functions at the end of this file, and pass what arrives to brakebench_link_receive.
 * It is freestanding C99 that allocates nothing. The processor must be little-endian, with a
 * 64-bit double.
 *
 * MIT OR Apache-2.0.
 */
#ifndef BRAKEBENCH_LINK_H
#define BRAKEBENCH_LINK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The room that is set aside. If the controller needs more, the bench says which one to raise. */
#ifndef BRAKEBENCH_LINK_PARAMETERS
#define BRAKEBENCH_LINK_PARAMETERS 256 /* with every number of the tables */
#endif
#ifndef BRAKEBENCH_LINK_TABLES
#define BRAKEBENCH_LINK_TABLES 16
#endif
#ifndef BRAKEBENCH_LINK_SIGNALS
#define BRAKEBENCH_LINK_SIGNALS 32 /* up to 128 */
#endif
#ifndef BRAKEBENCH_LINK_NVM_BYTES
#define BRAKEBENCH_LINK_NVM_BYTES 1024
#endif

/* Takes bytes from the bench, in pieces of any size. When they complete a request, it calls the
 * controller and sends the answer, so call it from one task and not from an interrupt. */
void brakebench_link_receive(const uint8_t *bytes, size_t count);

/* The CRC-32 of Ethernet and zlib. Begin with 0, or go on from an earlier result. */
uint32_t brakebench_link_crc(uint32_t crc, const void *bytes, size_t count);

/* ---- You define these ---- */

/* Sends one whole frame; over UDP, as one datagram to the sender of the last one. The bytes stay
 * valid until the next request is complete. */
void brakebench_link_send(const uint8_t *bytes, size_t count);

/* Gives every variable of the controller the value that it has at power-on, so that no run
 * inherits anything from an earlier one. The sure way is to reset the processor: it need not return. */
void brakebench_link_restart(void);

/* A number that changes whenever the code does, such as the CRC of the flash. It goes into the
 * controller's hash. */
uint32_t brakebench_link_build_id(void);

#ifdef __cplusplus
}
#endif

#endif
