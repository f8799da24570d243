/* A Linux process in the place of an ECU, to try the link without hardware, and as a model for a port.
 *
 *     cc -O2 -ffp-contract=off -o ecu controller.c brakebench_link.c brakebench_host.c -lm
 *     ./ecu serial      makes a pseudo-terminal
 *     ./ecu udp 5000    listens on 127.0.0.1 alone; port 0 takes any free one
 *
 * It prints what to give to --controller.
 *
 * MIT OR Apache-2.0.
 */
#define _GNU_SOURCE

#include "brakebench_link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#define PROGRAM "/proc/self/exe"
/* Hands the open line to the process after a restart. */
#define LINE_VARIABLE "BRAKEBENCH_HOST_LINE"

static char **arguments;
static int line, is_udp;
static struct sockaddr_in bench;

static void require(int has_worked, const char *what)
{
    if (!has_worked) {
        perror(what);
        exit(1);
    }
}

void brakebench_link_send(const uint8_t *bytes, size_t count)
{
    ssize_t sent = is_udp ? sendto(line, bytes, count, 0, (struct sockaddr *)&bench, sizeof bench)
                          : write(line, bytes, count);
    (void)sent; /* The bench asks again for an answer that is lost. */
}

void brakebench_link_restart(void)
{
    fflush(NULL);
    require(execv(PROGRAM, arguments) != -1, "cannot restart");
}

uint32_t brakebench_link_build_id(void)
{
    uint8_t bytes[4096];
    uint32_t crc = 0;
    FILE *program = fopen(PROGRAM, "rb");
    require(program != NULL, PROGRAM);
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, program)) > 0;)
        crc = brakebench_link_crc(crc, bytes, count);
    fclose(program);
    return crc;
}

static void open_terminal(void)
{
    struct termios settings;
    line = posix_openpt(O_RDWR | O_NOCTTY);
    require(line >= 0 && grantpt(line) == 0 && unlockpt(line) == 0, "cannot make a pseudo-terminal");
    /* The other end stays open, or reading would fail between two commands of the bench. */
    int other_end = open(ptsname(line), O_RDWR | O_NOCTTY);
    require(other_end >= 0 && tcgetattr(other_end, &settings) == 0, ptsname(line));
    cfmakeraw(&settings);
    require(tcsetattr(other_end, TCSANOW, &settings) == 0, ptsname(line));
    printf("serial:%s\n", ptsname(line));
}

static void open_socket(uint16_t port)
{
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_port = htons(port)};
    socklen_t size = sizeof own;
    own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    line = socket(AF_INET, SOCK_DGRAM, 0);
    require(line >= 0 && bind(line, (struct sockaddr *)&own, size) == 0
        && getsockname(line, (struct sockaddr *)&own, &size) == 0, "cannot listen");
    printf("udp:127.0.0.1:%d\n", ntohs(own.sin_port));
}

int main(int count, char **words)
{
    char *rest = "", number[16];
    is_udp = count == 3 && strcmp(words[1], "udp") == 0;
    unsigned long port = is_udp ? strtoul(words[2], &rest, 10) : 0;
    if (is_udp ? *rest || port > 65535 : count != 2 || strcmp(words[1], "serial") != 0) {
        fprintf(stderr, "usage: %s serial, or %s udp PORT\n", words[0], words[0]);
        return 2;
    }
    arguments = words;
    if (getenv(LINE_VARIABLE))
        line = atoi(getenv(LINE_VARIABLE));
    else if (is_udp)
        open_socket((uint16_t)port);
    else
        open_terminal();
    fflush(stdout);
    snprintf(number, sizeof number, "%d", line);
    setenv(LINE_VARIABLE, number, 1);

    for (;;) {
        uint8_t bytes[2048];
        socklen_t size = sizeof bench;
        ssize_t received = is_udp ? recvfrom(line, bytes, sizeof bytes, 0, (struct sockaddr *)&bench, &size)
                                  : read(line, bytes, sizeof bytes);
        require(received >= 0 || errno == EINTR, "cannot receive");
        if (received > 0)
            brakebench_link_receive(bytes, (size_t)received);
    }
}
